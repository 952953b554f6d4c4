"""Valid syntax that the grammar lacks, spelt in ways that it knows."""

import re

_TYPE_KEYWORDS = b"any|boolean|never|number|object|readonly|string|symbol|unknown"
_TYPE_PARAMETERS = rb"<\s*(?:const\s+)?[A-Z]\w*(?:>\(|,|\s+extends\s|\s+=)"
# In each, the group is blanked, which changes nothing that a rule asks about.
_DISPENSABLE = rb"""(?x)\b(?:static|override|abstract)\s+(accessor)\s+(?=[\w$\#\["'])
    | \b(override)\s+(?=abstract\s) | \babstract\s+(override)\s+(?=readonly\s)
    | \bstatic\s+(declare)\s+(?=[\w$]) | \b(static)\s+(?=\[\s*[\w$]+\s*:)
    | \n[ \t]+(global)(?=\s*\{)
    | \bimport(\.defer)(?=\s*\() | \bimport\s+(defer)(?=\s*\*)
    | \bkeyof\s+(import\(\s*["'][^"'\n]*["']\s*\)\.)
    | [<,]\s*(in\s+out|in|out)\s+(?=[\w$]+\s*(?:[,>=]|extends\b))
    | \bfrom\s*["'][^"'\n]*["'][ \t]*((?:with|assert)\s*\{[^{}]*\})
    | \b(import\(\s*["'][^"'\n]*["']\s*\)\.)(?!then\b)(?=[\w$.]+\s*[<>\[,|&])
    | \(\s*(await)\s+(?=using\s+[\w$]+\s+of\b)
    | (<\s*typeof\s(?:[\w$.\s]|\(\s*["'][^"'\n]*["']\s*\))+>)(?=\()"""
_REPLACED = (
    (re.compile(rb"\busing(?=\s+[\w$]+\s+of\b)"), b"const"),
    (re.compile(rb"\bexport(?=\s+type\s*\*\s*as\b)"), b"import"),
    (re.compile(rb"\bexport(\s+type\s+)\*"), rb"import\1_"),
    # Names that the grammar takes for keywords. Any other spelling of them is a name.
    (re.compile(rb"\b(?:a(?=bstract\s*[.=]|ccessor\s*[(=])|u(?=sing\b(?![ \t]+[\w$])))"), b"_"),
    (re.compile(rb"(?m)^([ \t]*)in(?=[_$\d]|\??:|stanceof\??:)"), rb"\1_n"),
    (re.compile(rb"([\[,]\s*)(?=(?:%s)\??:)\w" % _TYPE_KEYWORDS), rb"\1_"),
    # Without a semicolon, a generic call signature is read as part of the member before it.
    (re.compile(rb"""(?<=[\w\])}>"'])(?<!=>)(\n\s*)[ \t](?=%s)""" % _TYPE_PARAMETERS), rb"\1;"),
    # A tagged template may hold what is no escape, as in String.raw`C:\users`.
    (re.compile(rb"\\(?:u(?![\da-fA-F]{4}|\{[\da-fA-F]+\})|x(?![\da-fA-F]{2}))"), rb"\\_"),
    # JSX text may hold a `|`, which in code is an operator wherever `&` is.
    (re.compile(rb"&&"), b"||"),
    (re.compile(rb"&(?!(?:#[xX][\da-fA-F]{1,6}|#\d{1,5}|[A-Za-z]{1,30});)"), b"|"),
)
_VISIBLE = rb"\S"


def respelt(data: bytes) -> bytes:
    """It keeps every offset, so a node's text is still read from the file as written."""
    data = re.sub(_DISPENSABLE, _without_group, data)
    for pattern, replacement in _REPLACED:
        data = pattern.sub(replacement, data)
    return data


def _without_group(match: re.Match[bytes]) -> bytes:
    group = match.lastindex or 0
    start, end = (place - match.start() for place in match.span(group))
    return match[0][:start] + re.sub(_VISIBLE, b" ", match[group]) + match[0][end:]
