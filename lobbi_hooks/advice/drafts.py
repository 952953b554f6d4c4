"""A file as it might be after a cure. Nothing here is shown before `checking` has passed it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import dedent, indent

from msgspec import Struct

from lobbi_hooks.advice.bound_sql import with_bound_values
from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.advice.swapping import swapped
from lobbi_hooks.core.finding import SAME_CODE, Evidence, Remedy
from lobbi_hooks.core.sketching import BINDS_SQL, COMMENT, Swap
from lobbi_hooks.fixes import Advised
from lobbi_hooks.languages.encodings import decoded
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.secrets.masking import MASK
from lobbi_hooks.project.excerpts import MaskedLines
from lobbi_hooks.project.project import Project

_LONGEST_CALL = 60


class Draft(Struct, frozen=True):
    text: str
    is_fix: bool = False
    """`lobbi fix` would write it."""


def drafts(proposal: Proposal, place: Evidence, data: bytes, project: Project) -> Iterator[Draft]:
    """The best first."""
    remedy, old, outcome = proposal.remedy, decoded(place.path, data), None
    with suppress(Exception):  # a plugin's fix must not cost the report; `lobbi fix` names it
        outcome = proposal.rule.fix(proposal.lead, data) if proposal.rule.fix else None
    if isinstance(outcome, bytes):
        yield Draft(decoded(place.path, outcome), is_fix=True)
    elif isinstance(outcome, Advised):
        yield Draft(decoded(place.path, outcome.data))
    if BINDS_SQL in remedy.operands and (bound := with_bound_values(place, old, project)):
        yield Draft(bound)
    if place.line:
        yield from map(Draft, _in_place(remedy, place, old, data))
    elif remedy.sketch:
        yield Draft(f"{old.rstrip()}\n\n{_filled(remedy.sketch, '')}\n".lstrip())


def _in_place(remedy: Remedy, place: Evidence, old: str, data: bytes) -> Iterator[str]:
    lines = old.split("\n")
    span = statement_at(lines, place, _LONGEST_CALL)
    code = "\n".join(lines[span])
    swaps = [_in_style(swap, place.path, old) for swap in (remedy.swap, *remedy.swaps) if swap]
    # A remedy holds no secret, so a swap names one by its mask.
    masked = "\n".join(MaskedLines(place.path, data, None)[span])
    tries = (
        edited
        for swap in swaps
        for given in [masked if MASK in swap[0] else code]
        if (edited := swapped(f"{given}\n", *swap).removesuffix("\n")) != given
        and edited.count(MASK) <= code.count(MASK)
    )
    new = next(tries, None)
    if new is not None and remedy.around:
        new = _filled(remedy.around, new)
    elif new is None and remedy.sketch:
        new = _filled(remedy.sketch, code)
    if new is not None:
        yield "\n".join([*lines[: span.start], *[new] * bool(new.strip()), *lines[span.stop :]])


def statement_at(lines: Sequence[str], place: Evidence, most: int) -> slice:
    """The place's lines, through the end of a call that they leave open if that is near."""
    start = max(min(place.line, len(lines)), 1) - 1
    end = max(place.end_line, start + 1)
    for stop in range(end, min(start + most, len(lines)) + 1):
        code = "".join(lines[start:stop])
        if code.count("(") <= code.count(")"):
            return slice(start, stop)
    return slice(start, end)


def _in_style(swap: Swap, path: str, file: str) -> Swap:
    """With the quotes that a Python file mostly uses."""
    old, new = swap
    is_single = PYTHON.claims(path) and file.count("'") > file.replace('"""', "").count('"')
    return old, new.replace('"', "'") if is_single else new


def _filled(sketch: str, code: str) -> str:
    """The sketch, around the code where it asks for that, and indented like it."""
    margin = _margin(code)
    bare = "\n".join(line.removeprefix(margin) for line in code.split("\n"))
    lines = dedent(re.sub(f".*{COMMENT}.*\n?", "", sketch)).strip("\n").split("\n")
    filled = (line.replace(SAME_CODE, bare.replace("\n", f"\n{_margin(line)}")) for line in lines)
    return indent("\n".join(filled), margin).rstrip()


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
