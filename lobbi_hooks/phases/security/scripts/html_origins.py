"""What a script's HTML is made of, and how likely each part is to be a user's."""

import re
from enum import IntEnum, auto

from msgspec.structs import replace

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript.names import parts_of
from lobbi_hooks.phases.security.scripts.facts import Call, Function
from lobbi_hooks.phases.security.scripts.knowledge import ESCAPER, words
from lobbi_hooks.phases.security.scripts.links import Links
from lobbi_hooks.phases.security.scripts.parts import EACH, Part, Parts, Source, as_checked, as_text


class Risk(IntEnum):
    NONE = auto()
    UNKNOWN = auto()
    FIELD = auto()
    """A raw prop, or a field of a record."""
    OUTSIDE = auto()
    """The address, a control or a message."""


_SAFE_LIBRARIES = regex(
    r"(?:isomorphic-|vue-)?dompurify|sanitize-html|xss|insane|escape-(html|goat)|html-escaper"
    r"|lodash[./]escape|serialize-javascript|katex|shiki|prismjs|highlight\.js|react-dom/server"
    r"|dayjs|moment|date-fns|luxon|numeral|uuid|nanoid|clsx|classnames|handlebars|mustache"
)
_SAFE_CALLS = words("""
    encodeURIComponent encodeURI highlight highlightAuto renderToString renderToStaticMarkup
    createHTML he:encode html-entities:encode entities:encode
""")
_TRANSLATIONS = words("t $t $tc tc _ __ $_ gettext ngettext pgettext translate formatMessage i18n")
_CATALOGUES = words("$strings strings i18n translations")
_PASSING = regex(r"(marked|snarkdown|showdown)(:.*|\.parse)?|lodash.*:(truncate|capitalize)")
_ASSET = regex(r"\.(svg|json|html|png|jpe?g|css|md|txt)(\?\w+)?:")
_DOM_MARKUP = words("innerHTML outerHTML html()")
_DOM_TEXT = words("dataset attr() data() getAttribute() textContent innerText text() getItem()")
_OUTSIDE = regex(
    r"(^|\.)(location\.(search|hash|href)|document\.(URL|documentURI|referrer|cookie)|window\.name"
    r"|\$?route\.(query|params|hash)|searchParams|use(SearchParams|Params)|prompt"
    r"|use(Router|Route|Location)\.(query|params|search|hash)|target\.value"
    r"|files\.\*\.name)(\.|$)"
)
_MESSAGE = regex(r"(e|ev|evt|event)\.data\b")
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NUMBERS = words("""
    id ids pk uuid count total index idx depth width height size percent percentage year month day
    hours minutes seconds number num length price amount quantity qty score rating offset
    top left x y i n duration progress
""")
_MADE_BY_CODE = words("""
    html markup svg safe rendered escaped sanitized sanitised highlighted highlight formatted
    template tpl tmpl icon css class classes cls style styles color colour attrs prefix suffix
    separator slug date time at timestamp status state type kind version translation key
""")
_SETTINGS = words("""
    options opts option settings config cfg conf defaults i18n lang locale strings labels messages
    translations theme env constants
""")
_WRITTEN_BY_USER = words("""
    name username title body bio comment description text content message msg note notes email
    summary author query term search subject caption filename nickname
""")
# Used whole, such a field is HTML by contract, which the server cleans; unless its owner says not.
_RICH_TEXT = words("content description info details subtitle summary excerpt help hint notice")
_BY_USERS = words("comment review user post message reply note member profile chat author")
_LOADS_DATA = regex(
    r"(^|[:.])\$?(use|get(?!Element)|fetch|load|find|list|search|request|post|read|query(?!Selector))"
    r"|axios|[aA]pi|swr"
)


class HtmlLinks(Links):
    def through_library(self, call: Call, reference: str, arguments: Parts) -> Parts | None:
        library = parts_of(reference)[0] or ""
        is_escaper = ESCAPER.search(call.name) or ESCAPER.search(reference.rpartition(":")[2])
        if is_escaper or _SAFE_LIBRARIES.match(library) or {call.name, reference} & _SAFE_CALLS:
            return ()
        if call.name in _TRANSLATIONS:
            # Some libraries escape what they fill in, and some do not.
            return as_checked(as_text(tuple(one for given in call.arguments[1:] for one in given)))
        if reference == "JSON.stringify":
            return as_checked(as_text(arguments))
        return call.arguments[0] if _PASSING.fullmatch(reference) and call.arguments else None

    def is_opaque(self, call: Call, function: Function) -> bool:
        """An escaper is taken at its word, unless it plainly hands back what it was given."""
        is_idle = all(one.source is Source.PARAMETER for one in function.returns)
        return bool(ESCAPER.search(call.name) and not is_idle) or call.name in _TRANSLATIONS


def risk_of(part: Part) -> Risk:
    if part.numeric or _is_the_pages_own(part):
        return Risk.NONE
    if not part.checked and _is_outside(part):
        return Risk.OUTSIDE
    keys = [one for one in part.keys if one != EACH and one != "json()"]
    name = keys[-1] if keys else part.label.rpartition(".")[2]
    said = [one.lower() for one in _WORD.findall(name)] or [""]
    if said[-1] in _NUMBERS or said[0] in ("num", "is", "has"):
        # A variable of one letter that is the whole of the HTML may be anything.
        return Risk.UNKNOWN if len(part.label) == 1 and not part.formatted else Risk.NONE
    if part.checked or name.isupper() or _MADE_BY_CODE & {said[0], said[-1]}:
        return Risk.UNKNOWN
    return Risk.FIELD if _is_raw_field(replace(part, keys=tuple(keys)), said[-1]) else Risk.UNKNOWN


def _is_the_pages_own(part: Part) -> bool:
    """The DOM's markup, an imported file, a translation or a setting of the build."""
    is_setting = part.keys[:1] == ("env",) and part.source is not Source.PARAMETER
    is_markup = _DOM_MARKUP.intersection(part.keys[-1:]) or _ASSET.search(part.name)
    return bool(is_setting or is_markup or _CATALOGUES.intersection(part.keys[:-1]))


def _is_outside(part: Part) -> bool:
    root = "" if part.source is Source.PARAMETER else re.split(r"[:.]", part.name)[-1]
    if part.source is Source.TYPED or _OUTSIDE.search(".".join([root, *part.keys])):
        return True
    is_message = part.keys[:1] == ("data",) and _MESSAGE.match(part.label)
    return bool(is_message and len(part.keys) == 1)


def _is_raw_field(part: Part, last_word: str) -> bool:
    owners = [*part.label.split(".")[:-1], *part.keys[:-1]]
    said = {word.lower() for owner in owners for word in _WORD.findall(owner)[-1:]}
    if _SETTINGS & {*said, last_word} or not _DOM_TEXT.isdisjoint(part.keys):
        return False
    if last_word in _RICH_TEXT and not part.formatted and not said & _BY_USERS:
        return False
    is_written = last_word in _WRITTEN_BY_USER
    match part.source:
        case Source.PROP:
            return is_written or len(part.keys) > 1 or not part.formatted
        case Source.RESULT if not _LOADS_DATA.search(part.name):
            return False
        case Source.PARAMETER:
            return bool(part.keys) or (is_written and part.formatted)
        case Source.RESPONSE | Source.RESULT:
            # A field that is used whole is, as a rule, markup that the server rendered.
            is_markup = last_word in ("content", "body", "text", "message", "msg")
            return bool(part.keys) and is_written and (part.formatted or not is_markup)
    return False
