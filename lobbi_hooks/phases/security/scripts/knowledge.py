"""What the language's own functions, and those of frameworks, do with a value."""

import re

from lobbi_hooks.core.regex import regex


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NUMBERS = words("Number parseInt parseFloat BigInt Boolean Date isNaN btoa crypto.randomUUID")
PASSING: dict[str, int | None] = {
    **dict.fromkeys(words("String decodeURIComponent decodeURI unescape atob structuredClone"), 1),
    **dict.fromkeys(words("URL URLSearchParams Map Set Array.from JSON.parse Promise.resolve"), 1),
    **dict.fromkeys(words("Object.freeze Object.fromEntries Promise.all unref toRefs"), 1),
    **dict.fromkeys(words("Object.assign $.extend jQuery.extend Array"), None),
}
"""How many of their first arguments the result is made of."""
EVALUATING = words("computed useMemo useRef ref shallowRef reactive $derived $derived.by $state")
"""They hold their first argument or, if that is a function, what it returns."""
PROPS = words("defineProps withDefaults $props")
LISTING = {"Object.keys": 1, "Object.values": 1, "Object.entries": 2}
"""With how deeply the result nests the entries."""
ITERATORS = words("$ jQuery _")

PLAIN_METHODS = words("""
    toFixed toPrecision toLocaleString toLocaleDateString toLocaleTimeString toISOString
    toDateString toTimeString toUTCString getTime getFullYear getMonth getDate getDay getHours
    getMinutes getSeconds indexOf lastIndexOf findIndex includes startsWith endsWith test some every
    charCodeAt has width height
""")
SAME_METHODS = words("""
    trim trimStart trimEnd toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase toString
    slice substring substr padStart padEnd repeat split filter sort toSorted reverse flat catch
    finally clone entries
""")
ITEM_METHODS = words("find at pop shift")
READERS = words("json text formData get getAll getItem val html attr data getAttribute param")
"""They read something from their receiver, and are kept as a key such as `json()`."""
COMMON_NAMES = words("find get getAll filter join text json html data")
"""A module of the project's may well export a function by such a name."""
ITERATING = words("forEach map flatMap filter find each reduce reduceRight some every")

ESCAPER = regex(
    r"(?<!un)escap|saniti[sz]|purif|^_?esc($|[A-Z_])|(?<!un)safe_?(html|text|tags|string)|xss"
    r"|(html|xml|attr)_?(encode|entities|special|esc|safe)|(encode|clean|strip)_?(html|tags|entit)",
    re.IGNORECASE,
)
