"""Where a text gives a value to a secret-like name, whatever the value looks like."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.offsets import Span
from lobbi_hooks.languages.secrets.naming import is_secret_like

_NAME = r"(?<![\w.-])[\w.-]{2,100}+"
_LITERAL = re.compile(
    r"""[bruf]{0,2}(\"{3}|'{3}|`)((?s:.){0,5000}?)\1"""
    r"""|[bruf]{0,2}(\\?["'])((?:(?!\3)(?:[^\\\n]|\\.)){0,5000}+)\3"""
)
_GIVEN = re.compile(
    r"""(?:\\?["'])?[\])]*+ [ \t]*+ (?::\ ?[\w\[\]|.\ ]{1,60}?(?=\ =\ ))? [ \t]*+
    (?:[=!]==?|:=|=>|\?=|[=:]) [ \t]*+""",
    re.VERBOSE,
)
# What may stand before the literal: brackets, a look-up that it is the default of, or a wrapper.
_LEADS = tuple(
    re.compile(one)
    for one in (
        r"[\s(\[{\\]{0,100}+",
        r"[^\n]{0,120}?(?:\bor|\belse|\|\||\?\?|\bdefault ?=)\s{0,100}+",
        r"""[\w.]{1,60}+\(\s{0,100}+["'][\w.-]{1,80}+["'],\s{0,100}+""",
        r"(?:Secret\w{0,5}|str|String)\(\s{0,100}+",
    )
)
_AS_ARGUMENT = re.compile(r"""["'],\s{0,100}+""")
_TAKES_A_VALUE = re.compile(r"""(?:get|[eE]nv|config|default|set|str)\(\s*["']\Z""")
_NEXT = re.compile(r"[\s+\\]{0,100}+")
_BARE = re.compile(r"""(?![|>$\[{"'`])((?:(?! #)[^\n])*+)""")


def named_values(text: str, *, is_code: bool) -> Iterator[Span]:
    """Outside code a value needs no quotes, and runs to the end of its line."""
    for name in re.finditer(_NAME, text):
        if not is_secret_like(name[0]) or name[0].lower() in ("credentials", "auth"):
            continue
        if given := _GIVEN.match(text, name.end()):
            starts = (lead.match(text, given.end()) for lead in _LEADS)
            spans = [span for start in starts if start for span in _literals(text, start.end())]
            bare = None if is_code or spans else _BARE.match(text, given.end())
            yield from [bare.span(1)] if bare else spans
        elif (comma := _AS_ARGUMENT.match(text, name.end())) and _TAKES_A_VALUE.search(
            text, max(0, name.start() - 40), name.start()
        ):
            yield from _literals(text, comma.end())


def _literals(text: str, start: int) -> Iterator[Span]:
    """The insides of a literal, and of those that are joined to it."""
    while literal := _LITERAL.match(text, start):
        if text.startswith((":", "]:"), literal.end()) and text[start - 1] != " ":
            return  # a key
        yield literal.span(2 if literal[1] else 4)
        gap = _NEXT.match(text, literal.end())
        start = gap.end() if gap else literal.end()
        if text.startswith(":", (_LITERAL.match(text, start) or literal).end()):
            return
