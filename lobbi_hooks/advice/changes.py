"""Code before and after: the rule's own rewrite where it has one, else a sketch."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import PurePosixPath
from textwrap import dedent, indent

from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.advice.swapping import swapped
from lobbi_hooks.core.advice import Change
from lobbi_hooks.core.finding import SAME_CODE, Evidence, Remedy
from lobbi_hooks.core.sketching import (
    COMMENT,
    under_comment,
)
from lobbi_hooks.project.excerpts import MaskedLines
from lobbi_hooks.project.snapshot import Snapshot

_MOST_LINES = 8
_LONGEST_CALL = 60
_GAP = "..."
_COMMENTS = {
    "// {}": ".js .jsx .mjs .cjs .ts .tsx .mts .cts .json .prisma",
    "<!-- {} -->": ".html .htm .vue .svelte .xml .svg .jinja .jinja2 .j2",
    "/* {} */": ".css",
    "-- {}": ".sql",
}


def change_for(
    proposal: Proposal, snapshot: Snapshot, lines_of: Callable[[str], Sequence[str]]
) -> Change:
    place = _place(proposal)
    lines = lines_of(place.path)
    return _rewritten(proposal, place, snapshot, lines) or _sketched(proposal, place, lines)


def _place(proposal: Proposal) -> Evidence:
    lead = proposal.lead
    if place := proposal.remedy.place or lead.cure_place:
        return place
    parts = (one for one in lead.evidence if lead.path in (None, one.path))
    return next(parts, Evidence(lead.location, 1, _MOST_LINES, ""))


def _rewritten(
    proposal: Proposal, place: Evidence, snapshot: Snapshot, lines: Sequence[str]
) -> Change | None:
    if proposal.rule.fix is None or not lines:
        return None
    old = snapshot.read(place.path)
    try:
        new = proposal.rule.fix(proposal.lead, old)
    except Exception:  # a plugin's broken fix must not cost the report; `lobbi fix` names it
        return None
    if not isinstance(new, bytes):
        return None
    new_lines = MaskedLines(place.path, new)
    matcher = SequenceMatcher(None, old.splitlines(), new.splitlines())
    hunks = [
        (group[0][1], group[-1][2], group[0][3], group[-1][4])
        for group in matcher.get_grouped_opcodes(0)
    ]
    if not hunks:
        return None
    near = [h for h in hunks if h[0] <= place.end_line and h[1] >= place.line - 1 and h[1] > h[0]]
    near = near or hunks[-1:]
    start, end, new_start, new_end = near[0][0], near[-1][1], near[0][2], near[-1][3]
    if 0 < (above := start - (place.line - 1)) < _MOST_LINES:
        # A call is added at the end of a statement, which means little without its start.
        start, new_start = start - above, new_start - above
    if start == end or new_start == new_end:
        # With one side empty, a line that stays shows where the change is.
        above = min(start, 1)
        start, new_start = start - above, new_start - above
        end, new_end = end + 1 - above, new_end + 1 - above
    imports = [
        line for _, _, a, b in hunks if b <= new_start for line in new_lines[a:b] if line.strip()
    ]
    after = [*imports, *[_GAP] * bool(imports), *new_lines[new_start:new_end]]
    return Change(
        path=place.path,
        line=start + 1,
        before="\n".join(lines[start:end]),
        after="\n".join(after),
        is_sketch=False,
    )


def _sketched(proposal: Proposal, place: Evidence, lines: Sequence[str]) -> Change:
    remedy = proposal.remedy
    start = max(min(place.line, len(lines)), 1)
    span = range(start - 1, min(max(place.end_line, start), len(lines)))
    if change := _swapped(remedy, place.path, lines, _closed(lines, span, _LONGEST_CALL)):
        return change
    span = _closed(lines, span, _MOST_LINES)
    shown = list(lines[span.start : min(span.stop, span.start + _MOST_LINES)])
    if len(span) > _MOST_LINES:
        shown.append((_margin(shown[-1]) or _margin(shown[0])) + _GAP)
    before = "\n".join(shown)
    comment = _comment_form(place.path, lines[: span.start])
    after = _filled(remedy.sketch or under_comment(proposal.rule.cure), before, comment)
    line = span.start + 1 if lines else None
    return Change(path=place.path, line=line, before=before, after=after, is_sketch=True)


def _closed(lines: Sequence[str], span: range, most: int) -> range:
    """Through the end of a call that the span leaves open, if that is near."""
    for stop in range(span.stop, min(span.start + most, len(lines)) + 1):
        code = "".join(lines[span.start : stop])
        if code.count("(") <= code.count(")"):
            return range(span.start, stop)
    return span


def _swapped(remedy: Remedy, path: str, lines: Sequence[str], span: range) -> Change | None:
    """By the first swap that fits. Long code is cut to the lines around the change."""
    old = list(lines[span.start : span.stop])
    code = "\n".join(old)
    tries = (
        swapped(f"{code}\n", *swap).removesuffix("\n")
        for swap in (remedy.swap, *remedy.swaps)
        if swap
    )
    new = next((one for one in tries if one != code), code).split("\n")
    if not old or new == old:
        return None
    if len(new) == len(old):
        new = [now for now, then in zip(new, old, strict=True) if now.strip() or not then.strip()]
    same_above = _alike(old, new)
    same_below = _alike(old[same_above:][::-1], new[same_above:][::-1])
    start = max(0, min(same_above, len(old) - same_below - _MOST_LINES))
    cut = max(0, min(same_below, len(old) - start - _MOST_LINES))
    gap = [_margin(old[-cut - 1]) + _GAP] if cut else []
    before, after = ("\n".join([*one[start : len(one) - cut], *gap]) for one in (old, new))
    if remedy.around:
        after = _filled(remedy.around, after, _comment_form(path, lines[: span.start]))
    line = span.start + start + 1
    return Change(path=path, line=line, before=before, after=after, is_sketch=True)


def _alike(old: Sequence[str], new: Sequence[str]) -> int:
    """How many lines they start with in common."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, old, new)))


def _filled(sketch: str, code: str, comment: str) -> str:
    """The sketch, around the code where it asks for that, and indented like it."""
    margin = _margin(code)
    bare = "\n".join(line.removeprefix(margin) for line in code.split("\n"))
    sketch = re.sub(f"{COMMENT}(.*)", lambda found: comment.format(found[1]), sketch)
    lines = dedent(sketch).strip("\n").split("\n")
    filled = (line.replace(SAME_CODE, bare.replace("\n", f"\n{_margin(line)}")) for line in lines)
    return indent("\n".join(filled), margin).rstrip()


def _margin(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def _comment_form(path: str, above: Sequence[str]) -> str:
    suffix, text = PurePosixPath(path).suffix, "".join(above)
    if suffix in (".vue", ".svelte") and text.rfind("<script") > text.rfind("</script"):
        suffix = ".js"
    return next((form for form, theirs in _COMMENTS.items() if suffix in theirs.split()), "# {}")
