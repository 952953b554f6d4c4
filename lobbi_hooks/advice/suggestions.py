"""Spelling out the few proposals that are shown: code, points, counts and steps."""

import shlex
from collections import defaultdict

from lobbi_hooks.advice.changes import checked_change, quotation
from lobbi_hooks.advice.proposals import Proposal, place_of
from lobbi_hooks.advice.ranking import rank
from lobbi_hooks.advice.reach import effect_of
from lobbi_hooks.advice.rescoring import points_regained
from lobbi_hooks.core.advice import DAY, HOUR, Change, Mode, Size, Suggestion
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.scan import Scanned


class Writer:
    def __init__(self, scanned: Scanned, mode: Mode, *, in_full: bool) -> None:
        """Only `in_full` is code drafted and scanned, and are routes counted."""
        self._scanned = scanned
        self._report = scanned.report
        self._project = scanned.project
        self._mode = mode
        self._in_full = in_full
        self._written: dict[tuple[str, ...], Suggestion] = {}

    def __call__(self, proposal: Proposal) -> Suggestion:
        ids = tuple(finding.id for finding in proposal.findings)
        if ids not in self._written:
            self._written[ids] = self._write(proposal, ids)
        return self._written[ids]

    def _write(self, proposal: Proposal, ids: tuple[str, ...]) -> Suggestion:
        rule, size, parts = proposal.rule, size_of(proposal.minutes), len(proposal.parts)
        snapshot = self._project.snapshot
        checked = checked_change(proposal, self._scanned) if self._in_full else None
        change = checked or quotation(proposal, self._scanned)
        # A file that is yet to be made has no lines to name.
        places = (
            _without_line(place) if _without_line(place) not in snapshot else place
            for place in proposal.places
        )
        return Suggestion(
            title=proposal.remedy.action + f" (first of {parts} steps)" * bool(parts),
            rule=rule.id,
            category=rule.category,
            rank=rank(proposal, self._mode),
            findings=ids,
            impact=proposal.impact,
            effort=proposal.effort,
            minutes=proposal.minutes,
            size=size,
            relevance=proposal.relevance,
            innovation=rule.innovation,
            confidence=round(proposal.confidence, 6),
            votes=proposal.votes,
            tags=_tags(proposal),
            points=points_regained(proposal.findings, self._report, self._project.config),
            effect=effect_of(proposal, self._project) if self._in_full else "",
            counted=_counted(proposal),
            places=tuple(
                dict.fromkeys([*places, *(f.location for f in proposal.findings if f.path)])
            ),
            change=change,
            first_step=_first_step(proposal, change),
            steps=proposal.parts or (_steps(proposal) if size == "strategic" else ()),
        )


def size_of(minutes: int) -> Size:
    return "quick win" if minutes <= HOUR else "project" if minutes <= DAY else "strategic"


def _without_line(place: str) -> str:
    path, _, line = place.rpartition(":")
    return path if line.isdecimal() else place


def _tags(proposal: Proposal) -> tuple[str, ...]:
    lead = proposal.lead
    marks = ["critical"] * proposal.is_critical + ["confirmed"] * proposal.is_confirmed
    return tuple(dict.fromkeys(filter(None, [*marks, *proposal.rule.tags, lead.layer, lead.phase])))


def _counted(proposal: Proposal) -> str:
    lead, findings = proposal.lead, proposal.findings
    files = {finding.path for finding in findings if finding.path}
    parts = [
        count(len(findings), "finding") + (f" in {len(files)} files" if len(files) > 1 else "")
    ]
    if seen := lead.confirmed:
        in_test = f"seen {count(seen.count, 'time')} in {seen.test}"
        parts.append(in_test if seen.test else "confirmed by coverage")
    elif lead.not_reproduced:
        parts.append("not reproduced under test")
    if lead.bound:
        parts.append(f"bounded by {lead.bound}")
    return f"{', '.join(parts)}{', such as' if len(findings) > 1 else ''}: {lead.message}"


def _first_step(proposal: Proposal, change: Change) -> str:
    remedy = proposal.remedy
    if not change.is_sketch:
        path = f"./{change.path}" if change.path.startswith("-") else change.path
        command = shlex.join(["lobbi", "fix", "--rule", proposal.rule.id, path])
        return f"Run `{command}`, read the diff, then add `--write`."
    step = remedy.first_step or _said_of(change, proposal.rule.cure)
    return f"{step} Take care: {remedy.obstacle}." if remedy.obstacle else step


def _said_of(change: Change, cure: str) -> str:
    if change.line is None:
        return cure
    # A capital that starts a name, as in `SQL`, stays.
    said = cure[:1].lower() + cure[1:] if cure[1:2].islower() else cure
    return f"At {change.path}:{change.line}, {said}"


def _steps(proposal: Proposal) -> tuple[str, ...]:
    """A file at a time; in one file, a place at a time; else the parts that the rule names."""
    by_file: dict[str, dict[str, None]] = defaultdict(dict)
    for finding in proposal.findings:
        by_file[_without_line(place_of(finding))][place_of(finding)] = None
    if len(by_file) > 1:
        return tuple(listing(list(places)) for places in by_file.values())
    if len(proposal.places) > 1 and proposal.lead.line is not None:
        return proposal.places
    parts = tuple(
        f"{evidence.path}:{evidence.line}: {evidence.note}" for evidence in proposal.lead.evidence
    )
    return parts if len(parts) > 1 else ()
