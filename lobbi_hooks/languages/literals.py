"""What a literal is like. Facts keep these traits in place of its text, which may be a secret."""

import re

from lobbi_hooks.core.regex import regex

_ONE_SLASH = regex(r"\A\^\\?/\(?(\?!|\[(\^|a-z|\\w))")
"""A pattern for a path that does not start with two slashes."""
_PARENT = regex(r"\A(\\?\.){2}(\\?/|\\+|\[[\\/]+\])\Z")
"""`../`, which `....//` still holds once that is taken out."""
_TRAITS = {
    "sql": regex(r"(?is)\A\W*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b"),
    # MySQL's drivers spread an object there.
    "sets-row": regex(r"(?i)\bSET \?"),
    "html": regex(r"<"),
    "in-tag": regex(r"<\w[^<>]*=[^<>]*([?%{]|\Z)"),
    "media-type": regex(r"\A(text|application|image)/"),
    "html-type": regex(r"(?i)\A(\.?html\Z|text/html|application/xhtml|image/svg)"),
    "type-header": regex(r"(?i)\Acontent-(type|disposition)\Z"),
    "tag-start": regex(r"\A<\Z"),
    "rooted": regex(r"\A/"),
    "bare": regex(r"\A/?\Z"),
    "opens-host": regex(r"\A[\w+.-]*:?//[^/?#]*\Z"),
    "any-host": regex(r"\A(/[/\\]|://)\Z"),
    "fixes-host": regex(r"\A(([\w+.-]*:)?//[^/?#]+[/?#]|/[^/\\])"),
    "location": regex(r"\A[Ll]ocation\Z"),
    "one-slash": _ONE_SLASH,
    "separator": regex(r"\A(\.\.[/\\]?|[/\\'])\Z"),
    "parent": _PARENT,
    "slash-among-signs": regex(r"\A(?=.*/)[^\w\s]{2,32}\Z"),
    "dot": regex(r"\A\.\Z"),
    "double-quote": regex(r'\A[";`]\Z'),
    "shell": regex(r"\A([\w/]*/)?(ba|z|da)?sh\Z"),
    "anchored": regex(r"(?s)\A(\^|\\A).*(\$|\\Z)\Z"),
    "to-end": regex(r"(\$|\\Z)\Z"),
    "login": regex(r"\A[\w/]{0,24}/(log|sign)[-_]?in\b"),
    "refusal": regex(
        r"(?i)\A.{0,24}?(unauth|forbidden|not.auth|(access|permission).denied|(log|sign)g?ed.in)"
    ),
}
# Of a pattern that is replaced everywhere: `<` alone or in a class, or all but some characters.
_REPLACING = {
    "keeps-only": regex(r"\A(\[\^[^\]]*\]|\\W|\\D)\+?\Z"),
    "removes-tags": regex(r"(?<!\?)<(?!\\?/?[a-z])|\A\[\^|\\W|\\D|\\x3c|\\u003c"),
}
_OF_PATTERNS = {
    "from-start": regex(r"\A\^"),
    "one-slash": _ONE_SLASH,
    "parent": _PARENT,
    "removes-quotes": regex(r"""['"]"""),
    "removes-slashes": regex(r"\.\.|\\\.\\\.|/(?!\]?\w)"),
}
_CONVERSION = regex(r"%(?:%|(?:\(\w+\))?[-+#\d.]*([a-zA-Z]))")
_FIELD = r"\{(\w*)[^{}]*\}|%[sdr]"
_THROUGH_HOST = regex(rf"(?:{_FIELD}|[\w+.-]*):?//[^/?#]*|/?(?:{_FIELD})")
_READ = 2000
HOST = "host:"
"""Starts a trait that names a field of a template which, in an address, chooses the host."""
SCRIPT, LINK = "in-script", "in-link"
"""Where HTML escaping does not protect a value. With a field's position, they are traits."""
_HANDLER = regex(r"""\son[a-z]+=("[^"<>]*|'[^'<>]*)\Z""")
_SCRIPT = regex(r"(?is)<script\b(?![^>]*type=\W?text/(?!java))[^>]*>((?!</script).)*\Z")
_OPERAND = regex(r"""(?:[^"'`]|"[^"]*"|'[^']*'|`[^`]*`)*[=(,:\[]\s*""")
_LINK = regex(r"""<a\s[^<>]*(?<![\w-])href=["']?\Z""")


def place_after(markup: str) -> str:
    """What a value that follows this markup is part of, if that is no text and no quoted string."""
    markup = markup[-_READ:]
    is_operand = _SCRIPT.search(markup) and _OPERAND.fullmatch(
        re.split(r"\n|<script.*?>", markup)[-1]
    )
    return SCRIPT if is_operand or _HANDLER.search(markup) else LINK * bool(_LINK.search(markup))


def traits_of(text: str) -> tuple[str, ...]:
    text = text[:_READ]
    traits = [trait for trait, pattern in _TRAITS.items() if pattern.search(text)]
    gaps = re.finditer(rf"{_FIELD}|\Z", text) if "<" in text else ()
    places = enumerate(place_after(text[: gap.start()]) for gap in gaps)
    traits += (f"{place}:{at}" for at, place in places if place)
    start = _THROUGH_HOST.match(text)
    fields = enumerate(re.findall(_FIELD, start[0]) if start else ())
    return "literal", *traits, *(f"{HOST}{name or at}" for at, name in fields)


def traits_of_pattern(pattern: str, *, is_global: bool) -> tuple[str, ...]:
    """Of a regular expression."""
    traits = ["literal", *(["anchored"] if _TRAITS["anchored"].search(pattern) else ())]
    traits += (name for name, shape in _REPLACING.items() if is_global and shape.search(pattern))
    return *traits, *(name for name, shape in _OF_PATTERNS.items() if shape.search(pattern))


def conversions_in(template: str) -> tuple[str, ...]:
    """The letter of each of its `%` fields."""
    return tuple(letter for letter in _CONVERSION.findall(template) if letter)
