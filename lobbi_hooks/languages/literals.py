"""What a literal is like. Facts keep these traits in place of its text, which may be a secret."""

import re

_ONE_SLASH = r"\A\^\\?/\(?(\?!|\[(\^|a-z|\\w))"
"""A pattern for a path that does not start with two slashes."""
_PARENT = r"\A(\\?\.){2}(\\?/|\\+|\[[\\/]+\])\Z"
"""`../`, which `....//` still holds once that is taken out."""
_ANCHORED = r"(?s)\A(\^|\\A).*(\$|\\Z)\Z"
_TRAITS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    (
        "sql",
        ("select", "insert", "update", "delete"),
        r"(?is)\A\W*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b",
    ),
    # MySQL's drivers spread an object there.
    ("sets-row", ("set ?",), r"(?i)\bSET \?"),
    ("html", ("<",), r"<"),
    ("in-tag", ("<",), r"<\w[^<>]*=[^<>]*([?%{]|\Z)"),
    ("media-type", ("/",), r"\A(text|application|image)/"),
    (
        "html-type",
        ("html", "image/svg"),
        r"(?i)\A(\.?html\Z|text/html|application/xhtml|image/svg)",
    ),
    ("type-header", ("content-",), r"(?i)\Acontent-(type|disposition)\Z"),
    ("tag-start", ("<",), r"\A<\Z"),
    ("rooted", ("/",), r"\A/"),
    ("bare", ("",), r"\A/?\Z"),
    ("opens-host", ("//",), r"\A[\w+.-]*:?//[^/?#]*\Z"),
    ("any-host", ("//", "/\\"), r"\A(/[/\\]|://)\Z"),
    ("fixes-host", ("/",), r"\A(([\w+.-]*:)?//[^/?#]+[/?#]|/[^/\\])"),
    ("location", ("location",), r"\A[Ll]ocation\Z"),
    ("one-slash", ("^",), _ONE_SLASH),
    ("separator", ("..", "/", "\\", "'"), r"\A(\.\.[/\\]?|[/\\'])\Z"),
    ("parent", ("..", ".\\."), _PARENT),
    ("slash-among-signs", ("/",), r"\A(?=.*/)[^\w\s]{2,32}\Z"),
    ("dot", (".",), r"\A\.\Z"),
    ("double-quote", ('"', ";", "`"), r'\A[";`]\Z'),
    ("shell", ("sh",), r"\A([\w/]*/)?(ba|z|da)?sh\Z"),
    ("anchored", ("^", "\\a"), _ANCHORED),
    ("to-end", ("$", "\\z"), r"(\$|\\Z)\Z"),
    ("login", ("/log", "/sign"), r"\A[\w/]{0,24}/(log|sign)[-_]?in\b"),
    (
        "refusal",
        ("auth", "forbidden", "denied", "log", "sign"),
        r"(?i)\A.{0,24}?(unauth|forbidden|not.auth|(access|permission).denied|(log|sign)g?ed.in)",
    ),
)
"""A trait's pattern is tried only on a text that, in lower case, has one of its signs."""
_SIGNS = [(sign, trait, pattern) for trait, signs, pattern in _TRAITS for sign in signs]
# Of a pattern that is replaced everywhere: `<` alone or in a class, or all but some characters.
_REPLACING = {
    "keeps-only": r"\A(\[\^[^\]]*\]|\\W|\\D)\+?\Z",
    "removes-tags": r"(?<!\?)<(?!\\?/?[a-z])|\A\[\^|\\W|\\D|\\x3c|\\u003c",
}
_OF_PATTERNS = {
    "from-start": r"\A\^",
    "one-slash": _ONE_SLASH,
    "parent": _PARENT,
    "removes-quotes": r"""['"]""",
    "removes-slashes": r"\.\.|\\\.\\\.|/(?!\]?\w)",
}
_CONVERSION = r"%(?:%|(?:\(\w+\))?[-+#\d.]*([a-zA-Z]))"
_FIELD = r"\{(\w*)[^{}]*\}|%[sdr]"
_THROUGH_HOST = rf"(?:{_FIELD}|[\w+.-]*):?//[^/?#]*|/?(?:{_FIELD})"
_READ = 2000
HOST = "host:"
"""Starts a trait that names a field of a template which, in an address, chooses the host."""
SCRIPT, LINK = "in-script", "in-link"
"""Where HTML escaping does not protect a value. With a field's position, they are traits."""
_HANDLER = r"""\son[a-z]+=("[^"<>]*|'[^'<>]*)\Z"""
_SCRIPT = r"(?is)<script\b(?![^>]*type=\W?text/(?!java))[^>]*>((?!</script).)*\Z"
_OPERAND = r"""(?:[^"'`]|"[^"]*"|'[^']*'|`[^`]*`)*[=(,:\[]\s*"""
_LINK = r"""<a\s[^<>]*(?<![\w-])href=["']?\Z"""


def place_after(markup: str) -> str:
    """What a value that follows this markup is part of, if that is no text and no quoted string."""
    markup = markup[-_READ:]
    is_operand = re.search(_SCRIPT, markup) and re.fullmatch(
        _OPERAND, re.split(r"\n|<script.*?>", markup)[-1]
    )
    return (
        SCRIPT
        if is_operand or re.search(_HANDLER, markup)
        else LINK * bool(re.search(_LINK, markup))
    )


def traits_of(text: str) -> tuple[str, ...]:
    text = text[:_READ]
    lowered = text.lower()
    likely = {trait: pattern for sign, trait, pattern in _SIGNS if sign in lowered}
    traits = [trait for trait, pattern in likely.items() if re.search(pattern, text)]
    gaps = re.finditer(rf"{_FIELD}|\Z", text) if "<" in text else ()
    places = enumerate(place_after(text[: gap.start()]) for gap in gaps)
    traits += (f"{place}:{at}" for at, place in places if place)
    start = re.match(_THROUGH_HOST, text) if "{" in text or "%" in text else None
    fields = enumerate(re.findall(_FIELD, start[0]) if start else ())
    return "literal", *traits, *(f"{HOST}{name or at}" for at, name in fields)


def traits_of_pattern(pattern: str, *, is_global: bool) -> tuple[str, ...]:
    """Of a regular expression."""
    traits = ["literal", *(["anchored"] if re.search(_ANCHORED, pattern) else ())]
    traits += (
        name for name, shape in _REPLACING.items() if is_global and re.search(shape, pattern)
    )
    return *traits, *(name for name, shape in _OF_PATTERNS.items() if re.search(shape, pattern))


def conversions_in(template: str) -> tuple[str, ...]:
    """The letter of each of its `%` fields."""
    return tuple(letter for letter in re.findall(_CONVERSION, template) if letter)
