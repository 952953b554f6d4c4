"""Running the rules of some phases on one tree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.provenance import PROVENANCE_FACTS, load_project, set_aside
from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import LobbiError, UnreadableError
from lobbi_hooks.core.finding import Finding, Hit
from lobbi_hooks.core.judgement import Crash, Judgement, PhaseRun, Skipped
from lobbi_hooks.core.packages import package_of
from lobbi_hooks.core.rule import Phase, Rule, RuleSettings
from lobbi_hooks.core.triage import triage
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.source import OWN_CODE, SOURCE_ONLY, Language
from lobbi_hooks.project.extraction import Inspection
from lobbi_hooks.project.extractor import (
    ChangeCheck,
    CoverageCheck,
    Extractor,
    FileCheck,
    OnlineCheck,
    ProjectCheck,
)
from lobbi_hooks.project.facts import FactStore
from lobbi_hooks.project.judgements import Judgements
from lobbi_hooks.project.members import members
from lobbi_hooks.project.project import Project, outlines_of
from lobbi_hooks.project.rule_index import checks_of, has_check, reading
from lobbi_hooks.project.snapshot import Snapshot
from lobbi_hooks.project.workers import meanwhile

_Checks = Sequence[tuple[str, FileCheck]]
"""Each with the id of its rule."""


_FILES_FOR_A_WORKER = 400


class _Outcome(Struct, frozen=True):
    hits: list[Hit]
    notes: list[str]
    crash: Crash | None = None
    state: bytes = b""


class _Run(Struct, frozen=True):
    """What some rules found, with all that running them left in the project."""

    outcomes: dict[str, _Outcome]
    skipped: tuple[Skipped, ...]
    crashes: list[Crash]
    consulted: set[str]
    measured: dict[str, int | None]

    def joined(self, other: "_Run") -> "_Run":
        skipped = {one.path: one for one in (*self.skipped, *other.skipped)}
        return _Run(
            self.outcomes | other.outcomes,
            tuple(skipped[path] for path in sorted(skipped)),
            list(dict.fromkeys(self.crashes + other.crashes)),
            self.consulted | other.consulted,
            self.measured | other.measured,
        )


class RuleRunner:
    def __init__(self, phases: Sequence[Phase], rules: Iterable[Rule], store: FactStore) -> None:
        self._store = store
        self._config = store.config
        self._phases = phases
        names = {phase.name for phase in phases}
        running = [rule for rule in rules if rule.phase in names and self._config.runs(rule)]
        self._rules = [rule for rule in running if not is_unscored(rule)]
        setup = [*(phase.name for phase in phases), *(rule.id for rule in self._rules)]
        setup += [repr(self._config), repr(store.models)]
        self._judgements = Judgements(store, " ".join(setup), self._extractors)

    def judge(self, snapshot: Snapshot, bases: Iterable[Snapshot] = ()) -> Judgement:
        """No rule runs, and few are imported, if it has the facts of a base judged before."""
        return self._judgements.of(snapshot, self._judge, bases)

    def _extractors(self, languages: Collection[str] | None = None) -> list[Extractor[Any]]:
        """Those of the named languages, or of all."""
        rules = self._rules if languages is None else reading(self._rules, languages)
        wanted = [*self._inspectors(rules), *needs_of(rules), *PROVENANCE_FACTS]
        wanted += [outlines_of(extractor.language) for extractor in wanted]
        unique = {extractor.name: extractor for extractor in wanted}.values()
        return [each for each in unique if languages is None or each.language.name in languages]

    def _judge(self, snapshot: Snapshot) -> Judgement:
        project = load_project(snapshot, self._store, self._extractors())
        run = self._run_all(project)
        outcomes = [run.outcomes[rule.id] for rule in self._rules]
        wanted = [(rule, one.hits) for rule, one in zip(self._rules, outcomes, strict=True)]
        triaged = triage(wanted, project.suppressions_in, self._config)
        return Judgement(
            phases=tuple(self._phase_run(phase, project) for phase in self._phases),
            rules=tuple(rule.id for rule in self._rules),
            findings=triaged.findings,
            dormant=triaged.dormant,
            suppressed=triaged.suppressed,
            skipped=run.skipped,
            crashes=(*run.crashes, *(one.crash for one in outcomes if one.crash)),
            notes=(*(note for one in outcomes for note in one.notes), *_partly_read(project)),
            silenced=triaged.silenced,
            set_aside=tuple(set_aside(project)),
            own=tuple(sorted(project.own)),
            states={rule: one.state for rule, one in run.outcomes.items() if one.state},
        )

    def compared(
        self, snapshot: Snapshot, head: Judgement, bases: Sequence[Judgement]
    ) -> Judgement:
        """With what rules find in the change itself."""
        changed = [
            rule
            for rule in self._rules
            if any(base.states.get(rule.id) != head.states.get(rule.id) for base in bases)
        ]
        wanted = [
            (rule, hits)
            for rule, check in checks_of(changed, ChangeCheck)
            if (
                hits := check.against(
                    [base.states.get(rule.id) for base in bases], head.states.get(rule.id)
                )
            )
        ]
        if not wanted:
            return head
        project = load_project(snapshot, self._store, needs_of(rule for rule, _ in wanted))
        wanted = [(rule, _not_excluded(rule, hits, project)) for rule, hits in wanted]
        found = triage(wanted, project.suppressions_in, self._config)
        cleared = {(rule.id, one.anchor) for rule, hits in wanted for one in hits if one.harmless}
        kept = tuple(one for one in head.findings if (one.rule, one.anchor) not in cleared)
        return replace(head, findings=kept).with_findings(found.findings, found.silenced)

    def _run_all(self, project: Project) -> _Run:
        """One phase links far more than the others, which a worker can judge in the meantime."""
        heaviest = max(self._phases, key=self._breadth, default=None)
        lighter = {phase.name for phase in self._phases if phase is not heaviest}
        theirs = [rule for rule in self._rules if rule.phase in lighter and _is_built_in(rule)]
        apart = {rule.id for rule in theirs}
        ours = [rule for rule in self._rules if rule.id not in apart]
        is_worth = bool(theirs) and project.forks > 1 and len(project.paths) > _FILES_FOR_A_WORKER
        with meanwhile(partial(self._run, theirs, project), apart=is_worth) as their_run:
            run = self._run(ours, project).joined(their_run())
        project.snapshot.consulted |= run.consulted
        project.snapshot.measured |= run.measured
        return run

    def _breadth(self, phase: Phase) -> int:
        checks = (check for rule in self._rules_of(phase) for check in rule.checks)
        finders = (check.find for check in checks if isinstance(check, ProjectCheck))
        return len({getattr(find, "func", find) for find in finders})

    def _run(self, rules: Sequence[Rule], project: Project) -> _Run:
        hits: dict[str, list[Hit]] = defaultdict(list)
        for inspector in self._inspectors(self._rules):
            for inspection in project.facts(inspector).values():
                for rule_id, found in inspection.hits.items():
                    hits[rule_id] += found
        outcomes = {rule.id: self._outcome(rule, hits[rule.id], project) for rule in rules}
        tree = project.snapshot
        return _Run(outcomes, project.skipped(), project.crashes(), tree.consulted, tree.measured)

    def _outcome(self, rule: Rule, in_files: list[Hit], project: Project) -> _Outcome:
        noted = len(project.notes)
        try:
            hits = _reviewed(rule, in_files, project) + self._project_hits(rule, project)
            state = b"".join(check.state(project) for _, check in checks_of([rule], ChangeCheck))
        except Exception as error:
            if self._store.debug or isinstance(error, LobbiError):
                raise
            return _Outcome([], project.notes[noted:], Crash.of(rule.id, None, error))
        kept = _not_excluded(rule, hits, project)
        return _Outcome(kept, project.notes[noted:], state=state)

    def _rules_of(self, phase: Phase) -> list[Rule]:
        return [rule for rule in self._rules if rule.phase == phase.name]

    def _inspectors(self, rules: Iterable[Rule]) -> Iterator[Extractor[Inspection]]:
        """A phase's file checks as one extractor for each language, so one cache entry a file."""
        groups: dict[tuple[str, Language[Any]], list[tuple[Rule, FileCheck]]] = defaultdict(list)
        for rule, check in checks_of(rules, FileCheck):
            groups[rule.phase, check.language].append((rule, check))
        for (phase, language), checks in groups.items():
            yield Extractor(
                name=f"{phase}-checks-{language.name}",
                language=language,
                extract=partial(
                    _inspect, [(r.id, check) for r, check in checks], self._store.debug
                ),
                returns=Inspection,
                roles=frozenset(role for _, check in checks for role in check.roles),
                settings=partial(_settings, [rule for rule, _ in checks]),
            )

    def _project_hits(self, rule: Rule, project: Project) -> list[Hit]:
        settings = self._config.settings_of(rule)
        checks = (check for check in rule.checks if isinstance(check, ProjectCheck))
        return [hit for check in checks for hit in check.find(project, settings)]

    def _phase_run(self, phase: Phase, project: Project) -> PhaseRun:
        rules = self._rules_of(phase)
        languages = {one.language for one in needs_of(rules)}
        languages |= {c.language for r in rules for c in r.checks if isinstance(c, FileCheck)}
        roles = OWN_CODE if phase.counts_tests else SOURCE_ONLY
        sizes = [
            (path, outline.lines_of_code)
            for language in languages
            for path, outline in project.facts(outlines_of(language)).items()
            if outline.role in roles and (outline.has_markup or not phase.interface_only)
        ]
        by_package = dict.fromkeys(project.once(members), 0)
        for path, size in sizes if by_package else ():
            if package := package_of(path, by_package):
                by_package[package] += size
        lines = sum(size for _, size in sizes)
        weight = self._config.phase(phase.name).weight
        return PhaseRun(phase.name, phase.weight if weight is None else weight, lines, by_package)


def _is_built_in(rule: Rule) -> bool:
    """Another's rule may start processes or read a new language, which a worker cannot."""
    finders = (getattr(check, "find", None) for check in rule.checks)
    modules = (getattr(getattr(one, "func", one), "__module__", "") for one in finders)
    return all(str(module).partition(".")[0] == __package__ for module in modules)


def is_unscored(rule: Rule) -> bool:
    """It needs more than a tree of files, and so is in no judgement."""
    return has_check(rule, OnlineCheck, CoverageCheck)


def unscored_findings(project: Project, hits: Sequence[tuple[Rule, list[Hit]]]) -> list[Finding]:
    wanted = [(rule, _not_excluded(rule, found, project)) for rule, found in hits]
    found = triage(wanted, project.suppressions_in, project.config).findings
    return [replace(one, free=True) for one in found]


def _not_excluded(rule: Rule, hits: list[Hit], project: Project) -> list[Hit]:
    return [hit for hit in hits if hit.path is None or project.applies(rule.id, hit.path)]


def _partly_read(project: Project) -> Iterator[str]:
    if places := project.unread_parts():
        yield f"the parser did not understand, and Lobbi left out, the code at {listing(places)}"


def needs_of(rules: Iterable[Rule]) -> list[Extractor[Any]]:
    checks = (c for rule in rules for c in rule.checks if isinstance(c, FileCheck | ProjectCheck))
    return [extractor for check in checks for extractor in check.needs]


def had_files(rule: Rule, project: Project) -> bool:
    """A rule for Python counts as run on a project in Go, where it has read nothing."""
    return not _languages_of(rule) or bool(files_read(rule, project))


def files_read(rule: Rule, project: Project) -> set[str]:
    """The source files in the rule's languages."""
    outlines = (project.facts(outlines_of(one)) for one in _languages_of(rule))
    return {path for each in outlines for path, one in each.items() if one.role in SOURCE_ONLY}


def _languages_of(rule: Rule) -> set[Language[Any]]:
    read = {one.language for one in rule.checks if isinstance(one, FileCheck)}
    needed = {n.language for one in rule.checks if isinstance(one, ProjectCheck) for n in one.needs}
    return read | ({one for one in needed if one.required} or needed)


def _reviewed(rule: Rule, hits: list[Hit], project: Project) -> list[Hit]:
    for check in rule.checks:
        if isinstance(check, FileCheck) and (review := check.review):
            claims = check.language.claims
            kept = (review(project, hit) if claims(hit.path or "") else hit for hit in hits)
            hits = [hit for hit in kept if hit]
    return hits


def _settings(rules: Iterable[Rule], _: Snapshot, config: Config) -> dict[str, RuleSettings]:
    return {rule.id: config.settings_of(rule) for rule in rules}


def _inspect(
    checks: _Checks, debug: bool, parsed: Any, settings: dict[str, RuleSettings]
) -> Inspection:
    hits: dict[str, tuple[Hit, ...]] = {}
    crashes = []
    for rule_id, check in checks:
        try:
            if parsed.role in check.roles and (
                found := tuple(check.find(parsed, settings[rule_id]))
            ):
                hits[rule_id] = hits.get(rule_id, ()) + found
        except Exception as error:
            if debug or isinstance(error, UnreadableError):
                raise
            crashes.append(Crash.of(rule_id, parsed.path, error))
    return Inspection(hits, tuple(crashes))
