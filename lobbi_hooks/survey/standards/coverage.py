"""What a scan has to say on each criterion."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.advice.not_analysed import with_gaps
from lobbi_hooks.analysis.entrypoints.service import ENTRY_POINT_FACTS, entry_points
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.rule import Rule
from lobbi_hooks.core.wording import words
from lobbi_hooks.rule_runner import files_read, had_files, needs_of
from lobbi_hooks.scan import Scanned
from lobbi_hooks.survey.standards.catalogue import Catalogue, Criterion
from lobbi_hooks.survey.standards.links import Links, narrowed

OFF, NO_ROUTE = "off", "no route was recognised"
_OF_REQUESTS = words(
    "missing-auth exposed-field unvalidated-input code-injection ssrf open-redirect"
)
"""The rules that start from a request, and so check routes rather than files."""


class CoverageRow(Struct, frozen=True):
    criterion: Criterion
    rules: dict[str, str]
    """The kind of link to each rule that covers it and is for the project's languages."""
    idle: dict[str, str]
    """Why each of those that checked nothing did not."""
    findings: tuple[Finding, ...]
    suppressed: int
    tolerated: int
    """Occurrences within the limit of a rule that counts."""
    files: int
    routes: int

    @property
    def was_checked(self) -> bool:
        """Whether a rule ran for it. Access control counts only if `missing-auth` saw routes."""
        return len(self.idle) < len(self.rules) and self.idle.get("missing-auth") != NO_ROUTE


class Coverage:
    def __init__(self, scanned: Scanned, crash: Crash | None) -> None:
        """`crash` is that of route analysis, which then joins those of the scan."""
        project = self._project = scanned.project
        project.prepare((*ENTRY_POINT_FACTS, *needs_of(scanned.report.rules.values())))
        report = with_gaps(scanned.report, project)
        crashes = (*filter(None, [crash]), *report.judgement.crashes)
        self.report = replace(report, judgement=replace(report.judgement, crashes=crashes))
        self._fired = {finding.rule for finding in report.findings}
        self._suppressed = Counter(finding.rule for finding in report.judgement.silenced)
        self._tolerated = Counter(finding.rule for finding in report.judgement.dormant)
        self._rules = {
            name: rule
            for name, rule in report.rules.items()
            if name in self._fired or (had_files(rule, project) and _is_in_use(rule, report))
        }
        self._routes = 0 if crash else len(project.once(entry_points))
        self._idle = dict(self._idle_rules())

    def _idle_rules(self) -> Iterator[tuple[str, str]]:
        judgement = self.report.judgement
        crashed = {crash.rule for crash in judgement.crashes}
        unscored = {phase.name for phase in judgement.phases if not phase.lines}
        for rule in self._rules.values():
            if rule.id not in judgement.rules:
                yield rule.id, OFF
            elif any(_is_part_of(rule, name) for name in crashed):
                yield rule.id, "crashed"
            elif rule.id in self._fired or self._suppressed[rule.id]:
                continue
            elif rule.phase in unscored:
                yield rule.id, "no file to read"
            elif rule.id in _OF_REQUESTS and not self._routes:
                yield rule.id, NO_ROUTE
            elif why := self.report.unchecked.get(rule.id):
                yield rule.id, why.partition(", ")[2].partition(" ")[2]

    def rows(self, catalogue: Catalogue) -> list[CoverageRow]:
        links = Links(catalogue)
        kinds: dict[str, dict[str, str]] = defaultdict(dict)
        for rule in self._rules.values():
            for link in links.of(rule):
                kinds[link.criterion.id][rule.id] = link.kind
        return [
            self._row(criterion, kinds[criterion.id], links) for criterion in catalogue.criteria
        ]

    def _row(self, criterion: Criterion, rules: dict[str, str], links: Links) -> CoverageRow:
        # Where two rules see one fault, only the one that absorbs the other reports it.
        findings = (
            finding
            for finding in self.report.findings
            if any(rule in rules for rule, _ in finding.merged)
            or (finding.rule in rules and self._falls_under(finding, criterion, links))
        )
        ran = rules.keys() - self._idle.keys()
        by_file = ran - _OF_REQUESTS if self._routes else ran
        return CoverageRow(
            criterion,
            rules,
            {rule: self._idle[rule] for rule in rules if rule in self._idle},
            tuple(sorted(findings, key=lambda finding: -finding.weight)),
            sum(self._suppressed[rule] for rule in rules),
            sum(self._tolerated[rule] for rule in rules),
            len(
                {path for rule in by_file for path in files_read(self._rules[rule], self._project)}
            ),
            self._routes if ran & _OF_REQUESTS else 0,
        )

    def _falls_under(self, finding: Finding, criterion: Criterion, links: Links) -> bool:
        rule = narrowed(self._rules[finding.rule], finding)
        return any(link.criterion == criterion for link in links.of(rule))


def _is_in_use(rule: Rule, report: Report) -> bool:
    return rule.enabled or rule.id in report.judgement.rules


def _is_part_of(rule: Rule, crashed: str) -> bool:
    """Whether a crash affects the rule: it names the rule, an extractor or a phase's checks."""
    names = (rule.id, *(need.name for need in needs_of([rule])))
    return crashed in names or crashed.startswith(f"{rule.phase}-checks-")
