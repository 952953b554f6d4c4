"""What a scan has to say on each criterion."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.rule_runner import had_files, needs_of
from lobbi_hooks.scan import Scanned
from lobbi_hooks.survey.standards.catalogue import Catalogue, Criterion
from lobbi_hooks.survey.standards.links import RELATED, Links, narrowed


class Row(Struct, frozen=True):
    criterion: Criterion
    rules: dict[str, str]
    """The kind of link to each rule that covers it."""
    idle: dict[str, str]
    """Why each of those that checked nothing did not."""
    findings: tuple[Finding, ...]
    suppressed: int
    tolerated: int
    """Occurrences within the limit of a rule that counts."""

    @property
    def was_checked(self) -> bool:
        return len(self.idle) < len(self.rules)


class Coverage:
    def __init__(self, scanned: Scanned) -> None:
        report = scanned.report
        self._rules = report.rules
        self._findings: dict[str, list[Finding]] = defaultdict(list)
        for one in report.findings:
            self._findings[one.rule].append(one)
        self._suppressed = Counter(one.rule for one in report.judgement.silenced)
        self._tolerated = Counter(one.rule for one in report.judgement.dormant)
        self._idle = dict(self._idle_rules(scanned))

    def _idle_rules(self, scanned: Scanned) -> Iterator[tuple[str, str]]:
        judgement = scanned.report.judgement
        crashed = {one.rule for one in judgement.crashes}
        unscored = {one.name for one in judgement.phases if not one.lines}
        for rule in self._rules.values():
            if rule.id not in judgement.rules:
                yield rule.id, "off"
            elif any(_is_part_of(rule, name) for name in crashed):
                yield rule.id, "crashed"
            elif rule.id not in self._findings and (
                rule.phase in unscored or not had_files(rule, scanned.project)
            ):
                yield rule.id, "no file to read"

    def rows(self, catalogue: Catalogue) -> list[Row]:
        links = Links(catalogue)
        kinds: dict[str, dict[str, str]] = defaultdict(dict)
        for rule in self._rules.values():
            for link in links.of(rule):
                kinds[link.criterion.id][rule.id] = link.kind
        return [self._row(one, kinds[one.id], links) for one in catalogue.criteria]

    def _row(self, criterion: Criterion, linked: dict[str, str], links: Links) -> Row:
        # Where two rules see one fault, only the one that absorbs the other reports it.
        absorbing = (one for one in self._rules.values() if linked.keys() & one.absorbs)
        rules = linked | {one.id: RELATED for one in absorbing if one.id not in linked}
        findings = (
            finding
            for one in rules
            for finding in self._findings.get(one, ())
            if one not in linked or self._falls_under(finding, criterion, links)
        )
        return Row(
            criterion,
            rules,
            {one: self._idle[one] for one in rules if one in self._idle},
            tuple(findings),
            sum(self._suppressed[one] for one in rules),
            sum(self._tolerated[one] for one in rules),
        )

    def _falls_under(self, finding: Finding, criterion: Criterion, links: Links) -> bool:
        rule = narrowed(self._rules[finding.rule], finding)
        return any(one.criterion == criterion for one in links.of(rule))


def _is_part_of(rule: Rule, crashed: str) -> bool:
    """A crash bears the name of a rule, of an extractor, or of all a phase's file checks."""
    names = (rule.id, *(one.name for one in needs_of([rule])))
    return crashed in names or crashed.startswith(f"{rule.phase}-checks-")
