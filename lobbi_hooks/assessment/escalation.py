"""How deep an assessment goes, and why."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from lobbi_hooks.assessment.probe import ALGORITHMS, CONCURRENCY, Sign, probe
from lobbi_hooks.assessment.ratings import band_of
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.wording import count
from lobbi_hooks.scan import Scanned

_MOST_HIGH = 3


class Depth(Struct, frozen=True):
    level: int
    reasons: tuple[str, ...]
    """A sentence for each step that was or was not taken."""
    is_forced: bool = False

    @property
    def escalated(self) -> bool:
        return self.level > 1 and not self.is_forced


def scan_deep_enough(scan_at: Callable[[int], Scanned], level: int | None) -> tuple[Scanned, Depth]:
    if level is not None:
        return scan_at(level), Depth(level, (f"Level {level} was asked for with --level.",), True)
    first = scan_at(1)
    goes_on, reason = _past_level_1(first.report.findings)
    if not goes_on:
        return first, Depth(1, (reason,))
    signs = probe(first.project)
    depth = Depth(3 if signs else 2, (reason, _past_level_2(signs)))
    return scan_at(depth.level), depth


def _past_level_1(findings: Sequence[Finding]) -> tuple[bool, str]:
    high = sum(band_of(finding) == "high" for finding in findings)
    in_database = sum(finding.layer == "database" for finding in findings)
    counts = (
        f"{count(high, 'high-impact finding')} and {in_database or 'none'} in the database layer"
    )
    if high > _MOST_HIGH or in_database:
        return True, f"Went to level 2: level 1 has {counts}."
    needed = f"level 2 takes more than {_MOST_HIGH}, or any in that layer"
    return False, f"Stayed at level 1: it has {counts}; {needed}."


def _past_level_2(signs: Sequence[Sign]) -> str:
    if not signs:
        return f"Stayed at level 2: a probe met no sign of {CONCURRENCY} or {ALGORITHMS}."
    by_kind = ([sign for sign in signs if sign.kind == kind] for kind in (CONCURRENCY, ALGORITHMS))
    met = (
        f"{its[0].kind} in {count(len(its), 'file')}, "
        f"such as {its[0].what} at {its[0].path}:{its[0].line}"
        for its in by_kind
        if its
    )
    return f"Went to level 3: a probe met signs of {'; and of '.join(met)}."
