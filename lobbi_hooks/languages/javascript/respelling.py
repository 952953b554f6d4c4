"""Valid syntax that the grammar lacks, spelt in ways that it knows."""

import re

from lobbi_hooks.core.regex import regex

# In each, the group is blanked, which changes nothing that a rule asks about.
_DISPENSABLE = regex(
    rb"""\bstatic\s+(accessor)\s+(?=[\w$\#\[])
    | [<,]\s*(in\s+out|in|out)\s+(?=[\w$]+\s*(?:[,>=]|extends\b))
    | \bfrom\s*["'][^"'\n]*["'][ \t]*((?:with|assert)\s*\{[^{}]*\})
    | \b(import\(\s*["'][^"'\n]*["']\s*\)\.)(?!then\b)(?=[\w$.]+\s*[<>\[,|&])
    | \(\s*(await)\s+(?=using\s+[\w$]+\s+of\b)
    | (<\s*typeof\s(?:[\w$.\s]|\(\s*["'][^"'\n]*["']\s*\))+>)(?=\()""",
    re.VERBOSE,
)
_REPLACED = (
    (regex(rb"\busing(?=\s+[\w$]+\s+of\b)"), b"const"),
    (regex(rb"\bexport(?=\s+type\s*\*\s*as\b)"), b"import"),
    (regex(rb"\bexport(\s+type\s+)\*"), rb"import\1_"),
    # JSX text may hold a `|`, which in code is an operator wherever `&` is.
    (regex(rb"&&"), b"||"),
    (regex(rb"&(?!#?\w+;)"), b"|"),
)
_VISIBLE = regex(rb"\S")


def respelt(data: bytes) -> bytes:
    """It keeps every offset, so a node's text is still read from the file as written."""
    data = _DISPENSABLE.sub(_without_group, data)
    for pattern, replacement in _REPLACED:
        data = pattern.sub(replacement, data)
    return data


def _without_group(match: re.Match[bytes]) -> bytes:
    group = match.lastindex or 0
    start, end = (place - match.start() for place in match.span(group))
    return match[0][:start] + _VISIBLE.sub(b" ", match[group]) + match[0][end:]
