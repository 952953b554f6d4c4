"""Findings grouped by their cure and rated: cheap enough to do for every finding."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from lobbi_hooks.core.advice import DAY, HOUR
from lobbi_hooks.core.finding import Finding, Remedy
from lobbi_hooks.core.rule import Category, Rule

MINUTES = {
    10: 5,
    9: 10,
    8: 30,
    7: HOUR,
    6: 2 * HOUR,
    5: 4 * HOUR,
    4: DAY,
    3: 2 * DAY,
    2: 5 * DAY,
    1: 10 * DAY,
}
"""By effort, the time that the first place takes."""
_FURTHER_PLACE = 0.25
WHOLE_PROJECT_RELEVANCE = 5


class Proposal(Struct, frozen=True, kw_only=True):
    """A suggestion that is rated but not yet spelled out."""

    findings: tuple[Finding, ...]
    """The gravest first."""
    rule: Rule
    remedy: Remedy
    relevance: int
    confidence: float
    votes: tuple[Category, ...] = ()
    parts: tuple[str, ...] = ()
    """The action of each cure, if it speaks for several."""

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    @property
    def impact(self) -> int:
        return max(finding.impact for finding in self.findings)

    @property
    def places(self) -> tuple[str, ...]:
        """Where the changes go."""
        return tuple(dict.fromkeys(map(place_of, self.findings)))

    @property
    def paths(self) -> set[str]:
        return {path for finding in self.findings for path in paths_of(finding)}

    @property
    def minutes(self) -> int:
        # What cannot be rewritten safely has to be thought through first.
        effort = (self.remedy.effort or self.lead.effort) - bool(self.remedy.obstacle)
        first = MINUTES[min(max(effort, 1), 10)]
        return round(first * (1 + _FURTHER_PLACE * (len(self.places) - 1)))

    @property
    def effort(self) -> int:
        """That of one place, lowered where many places make it take longer."""
        minutes = self.minutes
        return min(effort for effort, least in MINUTES.items() if minutes >= least)

    @property
    def is_critical(self) -> bool:
        return any(finding.caps for finding in self.findings)

    @property
    def is_confirmed(self) -> bool:
        return any(finding.confirmed for finding in self.findings)


def proposals(
    findings: Iterable[Finding], rules: Mapping[str, Rule], relevance: Mapping[str, int]
) -> list[Proposal]:
    """One for each cure. `relevance` is by path."""
    groups: dict[tuple[str, object], list[Finding]] = defaultdict(list)
    remedies: dict[tuple[str, object], Remedy] = {}
    for finding in sorted(findings, key=gravity):
        if finding.rule in rules:
            remedy = finding.remedy or _general_remedy(finding, rules[finding.rule])
            key = finding.rule, cure_of(remedy)
            groups[key].append(finding)
            remedies.setdefault(key, remedy)
    return [
        Proposal(
            findings=tuple(group),
            rule=rules[key[0]],
            remedy=remedies[key],
            relevance=max(_relevance(one, relevance) for one in group),
            confidence=max(one.confidence for one in group),
        )
        for key, group in groups.items()
    ]


def gravity(finding: Finding) -> tuple[bool, int, int, float]:
    """Sorts the gravest first."""
    return not finding.confirmed, -finding.severity.weight, -finding.impact, -finding.confidence


def cure_of(remedy: Remedy) -> object:
    """What the remedies of one cure have in common."""
    return remedy.action, remedy.place and (remedy.place.path, remedy.place.line)


def place_of(finding: Finding) -> str:
    place = finding.cure_place
    if place is None:
        return finding.location
    return f"{place.path}:{place.line}" if place.line > 0 else place.path


def paths_of(finding: Finding) -> list[str]:
    """The file that it is in, and the one that its cure changes."""
    place = finding.cure_place
    return [path for path in (finding.path, place.path if place else None) if path]


def _relevance(finding: Finding, relevance: Mapping[str, int]) -> int:
    least = WHOLE_PROJECT_RELEVANCE if finding.path is None else 1
    return max([least, *(relevance.get(path, 1) for path in paths_of(finding))])


def _general_remedy(finding: Finding, rule: Rule) -> Remedy:
    """For a rule that gives none: its cure, said of the symbol and the file."""
    cure = rule.cure.removesuffix(".")
    if finding.path is None:
        return Remedy(f"{cure} ({finding.message.removesuffix('.')})")
    where = " in ".join(filter(None, [finding.anchor.symbol, finding.path]))
    return Remedy(f"{cure}: {where}")
