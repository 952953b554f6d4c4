"""What a literal is like. Facts keep these traits in place of its text, which may be a secret."""

import re

from lobbi_hooks.core.regex import regex

_ONE_SLASH = regex(r"\A\^\\?/\(?(\?!|\[(\^|a-z|\\w))")
"""A pattern for a path that does not start with two slashes."""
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
    "dot": regex(r"\A\.\Z"),
    "spacing": regex(r"\A[ _,\n\r\t-]+\Z"),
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
    "removes-quotes": regex(r"""['"]"""),
    "removes-slashes": regex(r"\.\.|\\\.\\\.|/(?!\]?\w)"),
}
_CONVERSION = regex(r"%(?:%|(?:\(\w+\))?[-+#\d.]*([a-zA-Z]))")
_FIELD = r"\{(\w*)[^{}]*\}|%[sdr]"
_THROUGH_HOST = regex(rf"(?:{_FIELD}|[\w+.-]*):?//[^/?#]*|/?(?:{_FIELD})")
_READ = 2000
HOST = "host:"
"""Starts a trait that names a field of a template which, in an address, chooses the host."""


def traits_of(text: str) -> tuple[str, ...]:
    text = text[:_READ]
    traits = [trait for trait, pattern in _TRAITS.items() if pattern.search(text)]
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
