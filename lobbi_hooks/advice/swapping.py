"""Applying a remedy's swap: a search and replace, with wildcards, in today's code."""

import re
from collections.abc import Iterator, Sequence

from lobbi_hooks.core.sketching import DROPPED, KEPT, OWNER

_HOLE = re.compile(f"([{KEPT}{DROPPED}])")
_STRING = r"""\"\"\".*?\"\"\"|'''.*?'''|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_TOKEN = re.compile(rf"{_STRING}|(?<=\s)(?:#|//) [^\n]*|\w+|.", re.DOTALL)
_END_OF_CHAIN = re.compile(r"(?![\w(\[]|\s*\??\.)")
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")


def swapped(code: str, old: str, new: str) -> str:
    """The first match is replaced. A whole word is preferred: `eval` in `evaluated = eval(x)`."""
    head, *rest = _HOLE.split(old.removeprefix(OWNER))
    start = _pattern(head)
    before = r"(?<!\w)" if re.match(r"\w", head) else ""
    after = r"(?!\w)" if re.search(r"\w$", head) else ""
    # Where a hole follows, only `Field(` may be the end of a longer name.
    starts = [before + start + after, *[start] * (not rest or head.endswith("("))]
    if old.startswith(OWNER):
        starts = [rf"(?<![\w.])((?:\w+\.)*){start}"]
    for found in (match for pattern in starts for match in re.finditer(pattern, code)):
        if matched := _matched(code, found.end(), rest):
            end, kept = matched
            text = _written(new.replace(OWNER, "".join(found.groups())), kept)
            if text.startswith("await ") and code[end:].startswith((".", "[", "?.", "(")):
                text = f"({text})"
            return code[: found.start()] + text + code[end:]
    return code


def _pattern(text: str) -> str:
    """Spaces may differ, and a chain may go on in the next line."""
    chained = re.sub(r"(?<=[\w)])\.", " .", text)
    return r"\s*".join(map(re.escape, chained.split(" ")))


def _matched(code: str, at: int, parts: Sequence[str]) -> tuple[int, list[str]] | None:
    """Where holes and texts, by turns, end; and what is kept. A hole is as short as it can be."""
    if not parts:
        return at, []
    hole, text, *rest = parts
    following = re.compile(_pattern(text)) if text else _END_OF_CHAIN
    for stop in _stops(code, at):
        if (found := following.match(code, stop)) and (more := _matched(code, found.end(), rest)):
            return more[0], [code[at:stop]] * (hole == KEPT) + more[1]
    return None


def _stops(code: str, at: int) -> Iterator[int]:
    """Each offset up to which the brackets are whole."""
    depth = 0
    yield at
    for token in _TOKEN.finditer(code, at):
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        if depth < 0:
            return
        if depth == 0:
            yield token.end()


def _written(new: str, kept: Sequence[str]) -> str:
    text, *parts = new.split(KEPT)
    for code, part in zip(kept, parts, strict=False):
        if text.endswith(", ") and not code.strip():
            text = text.removesuffix(", ") + part
        elif text.endswith("(") and part.startswith(", ") and part.endswith(")"):
            text += _with_argument(code, part[2:-1]) + ")"
        else:
            text = (text.rstrip(" ") if code.startswith("\n") else text) + code + part
    return text


def _with_argument(arguments: str, last: str) -> str:
    """Laid out like the others."""
    given = arguments.rstrip(", \t\n")
    tail, line = arguments[len(given) :], given.rpartition("\n")[2]
    if not given:
        return last
    margin = line[: len(line) - len(line.lstrip())]
    if "\n" in tail and re.search(r"\s(#|//) ", line):
        return f"{arguments.rstrip()}\n{margin}{last},{tail.lstrip(', ')}"
    gap = f"\n{margin}" if "," in tail and "\n" in tail else " "
    return f"{given},{gap}{last}{tail}"
