"""From the hits of every rule to findings: merge, suppress, count and rate."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.finding import Anchor, Evidence, Finding, Hit, Severity, digest
from lobbi_hooks.core.rule import Rule


class Suppression(Struct, frozen=True, array_like=True):
    """A comment that silences rules, by id or alias, on one line or in its whole file."""

    names: tuple[str, ...]
    line: int | None
    last_line: int | None = None
    """Set if it holds for a run of lines."""

    def silences(self, rule: Rule, hit: Hit) -> bool:
        aliases = hit.aliases or rule.aliases
        names = [name for name in self.names if name == rule.id or _is_among(name, aliases)]
        if not names or self.line is None:
            return bool(names)
        if hit.line is None:
            # A blanket over one line says nothing of the file as a whole.
            return self.last_line is not None or not all(name.endswith("*") for name in names)
        first, last = hit.opening_line or hit.line, hit.end_line or hit.line
        return first <= (self.last_line or self.line) and self.line <= last


def _is_among(name: str, aliases: Iterable[str]) -> bool:
    """Whether a comment names one of the aliases. Either side may be a wildcard."""
    return any(fnmatchcase(alias, name) or fnmatchcase(name, alias) for alias in aliases)


class Triaged(Struct, frozen=True):
    findings: tuple[Finding, ...]
    dormant: tuple[Finding, ...]
    suppressed: int
    silenced: tuple[Finding, ...] = ()


def triage(
    hits: Sequence[tuple[Rule, Sequence[Hit]]],
    suppressions_in: Callable[[str], Iterable[Suppression]],
    config: Config,
) -> Triaged:
    absorbed, hits = _absorbed_lines(hits), _with_merged(hits, suppressions_in)
    findings: list[Finding] = []
    dormant: list[Finding] = []
    silenced: list[Finding] = []
    for rule, found in hits:
        merged = [
            hit
            for hit in sorted(found, key=_order)
            if not hit.harmless and hit.line not in absorbed.get((rule.id, hit.path), ())
        ]
        kept = []
        for hit in merged:
            if is_silenced(rule, hit, suppressions_in):
                silenced.append(_rated(rule, hit, hit.impact or rule.impact, config))
            else:
                kept.append(hit)
        for finding, reported in _counted(rule, kept, config):
            (findings if reported else dormant).append(finding)
    findings.sort(key=lambda finding: (finding.path or "", finding.line or 0, finding.rule))
    return Triaged(tuple(findings), tuple(dormant), len(silenced), tuple(silenced))


def _order(hit: Hit) -> tuple[str, int]:
    return hit.path or "", hit.line or 0


def _absorbed_lines(
    hits: Iterable[tuple[Rule, Sequence[Hit]]],
) -> dict[tuple[str, str | None], set[int]]:
    """By rule and file, the lines where the rule's hits merge into another rule's."""
    lines: dict[tuple[str, str | None], set[int]] = defaultdict(set)
    for rule, found in hits:
        for absorbed, hit in product(rule.absorbs, found):
            places: tuple[Hit | Evidence, ...] = (hit, *hit.evidence)
            for place in places:
                first = place.line or 0
                lines[absorbed, place.path].update(range(first, (place.end_line or first) + 1))
    return lines


def _with_merged(
    hits: Sequence[tuple[Rule, Sequence[Hit]]],
    suppressions_in: Callable[[str], Iterable[Suppression]],
) -> list[tuple[Rule, Sequence[Hit]]]:
    """A hit inherits the comments and the identity of those that it absorbs on its own lines."""
    absorbable = {name for rule, _ in hits for name in rule.absorbs}
    by_path = defaultdict(list)
    for rule, found in hits:
        for hit in found if rule.id in absorbable else ():
            by_path[hit.path].append((rule, hit))

    def merged(rule: Rule, hit: Hit) -> Hit:
        lines = range(hit.line or 0, (hit.end_line or hit.line or 0) + 1)
        own = [(r, h) for r, h in by_path[hit.path] if r.id in rule.absorbs and h.line in lines]
        return replace(
            hit,
            silenced=hit.silenced or any(is_silenced(*pair, suppressions_in) for pair in own),
            merged=tuple((other.id, twin.anchor) for other, twin in own if twin.anchor),
        )

    return [
        (rule, [merged(rule, hit) for hit in found] if rule.absorbs else found)
        for rule, found in hits
    ]


def is_silenced(
    rule: Rule, hit: Hit, suppressions_in: Callable[[str], Iterable[Suppression]]
) -> bool:
    comments = suppressions_in(hit.path) if hit.path else ()
    if hit.silenced or any(comment.silences(rule, hit) for comment in comments):
        return True
    # A fault that spans files can be accepted where it belongs: at one loop, or at one column.
    return any(
        rule.id in comment.names and place.line <= (comment.line or 0) <= place.end_line
        for place in hit.evidence
        for comment in suppressions_in(place.path)
    )


def recounted(rule: Rule, findings: Iterable[Finding], config: Config) -> list[Finding]:
    """What a rule that counts would weigh if only these of its findings were left."""
    rises = rule.tally and rule.tally.impact_by_excess
    hits = [
        Hit(
            finding.message,
            anchor=finding.anchor,
            impact=None if rises else finding.impact,
            confidence=finding.confidence,
            counted=finding.counted,
        )
        for finding in findings
    ]
    return [finding for finding, reported in _counted(rule, hits, config) if reported]


def _counted(rule: Rule, hits: Sequence[Hit], config: Config) -> Iterator[tuple[Finding, bool]]:
    """Each hit as a finding, and whether its rule's limit lets it be reported."""
    allowance = int(config.settings_of(rule).limit) if rule.tally else 0
    excess = sum(hit.counted for hit in hits) - allowance
    steps = rule.tally.impact_by_excess if rule.tally else ()
    usual = max((impact for over, impact in steps if excess > over), default=rule.impact)
    copies: Counter[str] = Counter()
    for hit in hits:
        finding = _rated(rule, hit, hit.impact or usual, config)
        copies[finding.id] += 1
        if copies[finding.id] > 1:
            finding = replace(finding, id=f"{finding.id}-{copies[finding.id]}")
        if hit.counted and allowance > 0:
            allowance -= 1
            finding = replace(finding, free=True)
        yield finding, excess > 0 or not hit.counted


def _rated(rule: Rule, hit: Hit, impact: int, config: Config) -> Finding:
    anchor = hit.anchor or Anchor(digest(hit.message))
    severity = config.rule(rule.id).severity or rule.severity or Severity.of_impact(impact)
    return Finding(
        id=digest(rule.id, anchor.code, anchor.symbol),
        rule=rule.id,
        phase=rule.phase,
        category=rule.category,
        severity=Severity(severity),
        impact=impact,
        effort=rule.effort,
        confidence=rule.confidence if hit.confidence is None else hit.confidence,
        message=hit.message,
        path=hit.path,
        line=hit.line,
        end_line=hit.end_line or hit.line,
        evidence=hit.evidence,
        anchor=anchor,
        whole_project=rule.whole_project,
        remedy=hit.remedy,
        layer=hit.layer or rule.layer,
        tables=hit.tables,
        bound=hit.bound,
        counted=hit.counted,
        reasoning=hit.reasoning,
        standards=hit.standards,
        merged=hit.merged,
        cause=hit.cause,
        scale=hit.scale,
    )
