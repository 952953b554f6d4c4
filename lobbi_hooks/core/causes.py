"""One cause is one finding: the places that share a cause are its evidence.

A judgement keeps each place apart, so that each is matched against the past by itself.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from lobbi_hooks.core.finding import Evidence, Finding, Severity

SAME_CAUSE = "same cause: "
_MOST_PLACES = 30


def cause_of(finding: Finding) -> tuple[str, str]:
    return finding.rule, finding.cause or finding.id


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Group findings by their cause, with the weightiest first in each group."""
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[cause_of(finding)].append(finding)
    ranked = (sorted(group, key=_rank) for group in groups.values())
    return sorted(ranked, key=lambda group: (group[0].path or "", group[0].line or 0))


def _rank(finding: Finding) -> tuple[int, float]:
    return -finding.severity.weight, -finding.confidence


def as_one(group: Sequence[Finding], old: Collection[str]) -> Finding:
    """Merge a cause's findings. The result is new if all of them are, or a serious one is."""
    added = [finding for finding in group if finding.id not in old]
    serious = [finding for finding in added if finding.severity.weight >= Severity.HIGH.weight]
    shown = (serious or group)[0]
    others = (place for other in group if other is not shown for place in _places(other, shown))
    own = set(_places(shown, shown))
    places = [evidence for evidence in dict.fromkeys(others) if evidence not in own][:_MOST_PLACES]
    is_new = bool(serious) or len(added) == len(group)
    return replace(shown, evidence=(*shown.evidence, *places), new=is_new)


def _places(finding: Finding, shown: Finding) -> Iterator[Evidence]:
    """A finding's place as evidence. On the shown line, its own evidence tells it apart."""
    if finding.path and finding.line:
        last = finding.end_line or finding.line
        yield Evidence(finding.path, finding.line, last, SAME_CAUSE + _fault(finding))
    if finding.location == shown.location:
        ways = (evidence for evidence in finding.evidence if evidence not in shown.evidence)
        yield from (replace(way, note=SAME_CAUSE + way.note) for way in ways)


def _fault(finding: Finding) -> str:
    """Its message without the cure."""
    return finding.message.partition("; ")[0]
