"""Code before and after. Without a draft that passes every check, there is no code after."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from lobbi_hooks.advice.checking import clears, completed
from lobbi_hooks.advice.drafts import drafts, statement_at
from lobbi_hooks.advice.proposals import Proposal
from lobbi_hooks.core.advice import Change
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.encodings import decoded, encoded
from lobbi_hooks.project.excerpts import MaskedLines
from lobbi_hooks.scan import Scanned

_MOST_LINES = 8
_GAP = "..."
_IMPORT = re.compile(r"(?m)^(?:from [\w.]+ )?import (?:\([^)]*\)|[\w., ]+)(?: +#.*)?$")


def quotation(proposal: Proposal, scanned: Scanned) -> Change:
    """Today's code at the place of the cure."""
    place = _place(proposal)
    lines = scanned.report.lines_of(place.path) if place.line else ()
    span = statement_at(lines, place, _MOST_LINES)
    before = "\n".join(lines[span][:_MOST_LINES])
    line = span.start + 1 if lines else None
    return Change(path=place.path, line=line, before=before, after="", is_sketch=True)


def checked_change(proposal: Proposal, scanned: Scanned) -> Change | None:
    place, project = _place(proposal), scanned.project
    path = place.path
    with suppress(UnreadableError, UnicodeError):
        data = project.snapshot.read(path) if path in project.snapshot else b""
        old = decoded(path, data)
        for draft in drafts(proposal, place, data, project):
            new = completed(path, old, draft.text, project)
            if new and new != old and clears(proposal, path, encoded(path, new), scanned):
                return _difference(place, old, new, is_sketch=not draft.is_fix)
    return None


def _place(proposal: Proposal) -> Evidence:
    lead = proposal.lead
    if place := proposal.remedy.place or lead.cure_place:
        return place
    parts = (evidence for evidence in lead.evidence if lead.path in (None, evidence.path))
    return next(parts, Evidence(lead.location, 1, _MOST_LINES, ""))


def _difference(place: Evidence, old: str, new: str, *, is_sketch: bool) -> Change:
    """From the first changed line to the last. New imports stand above that, before a gap."""
    before, after = (
        MaskedLines(place.path, encoded(place.path, one), None) if one else () for one in (old, new)
    )
    imports = [match for match in _IMPORT.finditer(new) if match[0] not in _IMPORT.findall(old)]
    last = new.count("\n", 0, imports[-1].end()) + 2 if imports else 0
    matcher = SequenceMatcher(None, _lines(old), _lines(new), autojunk=False)
    hunks = [opcode[1:] for opcode in matcher.get_opcodes() if opcode[0] != "equal"]
    body = [hunk for hunk in hunks if hunk[3] > last or not imports] or hunks
    start, end, new_start, new_end = body[0][0], body[-1][1], body[0][2], body[-1][3]
    # A call that is added at the end of a statement means little without its start.
    above = start - (place.line - 1)
    above = above if place.line and 0 < above < _MOST_LINES else 0
    if start == end or new_start == new_end:
        # With one side empty, a line that stays shows where the change is.
        above = above or min(start, 1)
        end, new_end = (end, new_end) if above else (end + 1, new_end + 1)
    needed = [*(imported[0] for imported in imports), _GAP] if len(body) < len(hunks) else []
    return Change(
        path=place.path,
        line=start - above + 1 if old else None,
        before="\n".join(before[start - above : end]),
        after="\n".join([*needed, *after[new_start - above : new_end]]),
        is_sketch=is_sketch,
    )


def _lines(text: str) -> Sequence[str]:
    return text.removesuffix("\n").split("\n") if text else ()
