"""Running the rules of some phases on one tree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.provenance import PROVENANCE_FACTS, load_project, set_aside
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.finding import Finding, Hit
from lobbi_hooks.core.judgement import Crash, Judgement, PhaseRun, Skipped
from lobbi_hooks.core.packages import package_of
from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.core.triage import Suppression, triage
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.source import OWN_CODE, SOURCE_ONLY, Language
from lobbi_hooks.project.extractor import (
    ChangeCheck,
    CoverageCheck,
    Extractor,
    FileCheck,
    OnlineCheck,
    ProjectCheck,
)
from lobbi_hooks.project.facts import ExtractedRows, FactStore
from lobbi_hooks.project.inspectors import inspectors_of
from lobbi_hooks.project.judgements import Judgements
from lobbi_hooks.project.members import members
from lobbi_hooks.project.project import Project, outlines_of
from lobbi_hooks.project.rule_index import IndexedRule, checks_of, has_check, reading
from lobbi_hooks.project.snapshot import Snapshot
from lobbi_hooks.project.workers import meanwhile

_FILES_FOR_A_WORKER = 400
_FEW_FILES = 30
"""If no more differ from a base, parsing them twice costs less than importing all rules first."""


class _Outcome(Struct, frozen=True):
    hits: list[Hit]
    notes: list[str]
    crash: Crash | None = None
    state: bytes = b""


class _Run(Struct, frozen=True):
    """What the rules of some phases found, with all that running them left behind."""

    outcomes: dict[str, _Outcome]
    phases: dict[str, PhaseRun]
    suppressions: dict[str, list[Suppression]]
    skipped: list[Skipped]
    crashes: list[Crash]
    unread: list[str]
    consulted: set[str]
    measured: dict[str, int | None]
    extracted: ExtractedRows

    def joined(self, other: "_Run") -> "_Run":
        either = sorted((*self.skipped, *other.skipped), key=attrgetter("path", "scored"))
        return replace(
            self,
            outcomes=self.outcomes | other.outcomes,
            phases=self.phases | other.phases,
            suppressions={
                path: self.suppressions.get(path, []) + other.suppressions.get(path, [])
                for path in self.suppressions | other.suppressions
            },
            skipped=list({file.path: file for file in either}.values()),
            crashes=list(dict.fromkeys(self.crashes + other.crashes)),
            unread=sorted({*self.unread, *other.unread}),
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

    def judge(self, snapshot: Snapshot, bases: Sequence[Snapshot] = ()) -> Judgement:
        """No rule runs, and few are imported, if it has the facts of a base judged before."""
        return self._judgements.of(snapshot, partial(self._judge, bases=bases), bases)

    def _extractors(self, languages: Collection[str] | None = None) -> list[Extractor[Any]]:
        """Those of the named languages, or of all."""
        rules = self._rules if languages is None else reading(self._rules, languages)
        needed = self._extractors_of(rules)
        return [
            extractor
            for extractor in needed
            if languages is None or extractor.language.name in languages
        ]

    def _extractors_of(self, rules: Sequence[Rule]) -> Iterable[Extractor[Any]]:
        inspectors = inspectors_of(rules, debug=self._store.debug)
        wanted = [*inspectors, *needs_of(rules), *PROVENANCE_FACTS]
        wanted += [outlines_of(extractor.language) for extractor in wanted]
        return {extractor.name: extractor for extractor in wanted}.values()

    def _judge(self, snapshot: Snapshot, bases: Sequence[Snapshot]) -> Judgement:
        project, run = self._run_all(snapshot, bases)
        outcomes = [run.outcomes[rule.id] for rule in self._rules]
        wanted = [(rule, run.outcomes[rule.id].hits) for rule in self._rules]
        triaged = triage(wanted, lambda path: run.suppressions.get(path, ()), self._config)
        notes = sorted({note for outcome in outcomes for note in outcome.notes})
        return Judgement(
            phases=tuple(run.phases[phase.name] for phase in self._phases),
            rules=tuple(rule.id for rule in self._rules),
            findings=triaged.findings,
            dormant=triaged.dormant,
            suppressed=triaged.suppressed,
            skipped=tuple(run.skipped),
            crashes=(*run.crashes, *(outcome.crash for outcome in outcomes if outcome.crash)),
            notes=(*notes, *_partly_read(run.unread)),
            silenced=triaged.silenced,
            set_aside=tuple(set_aside(project)),
            own=tuple(sorted(project.own)),
            states={name: found.state for name, found in run.outcomes.items() if found.state},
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
        cleared = {(rule.id, hit.anchor) for rule, hits in wanted for hit in hits if hit.harmless}
        kept = tuple(
            finding for finding in head.findings if (finding.rule, finding.anchor) not in cleared
        )
        return replace(head, findings=kept).with_findings(found.findings, found.silenced)

    def _run_all(self, snapshot: Snapshot, bases: Sequence[Snapshot]) -> tuple[Project, _Run]:
        """The last phase links as much as all the others, so two processes share the work.

        After a small change they part at once, and each imports only its own rules.
        """
        is_large = self._store.forks > 1 and len(snapshot.paths) > _FILES_FOR_A_WORKER
        is_quick = is_large and bool(bases) and len(snapshot.differing(bases)) <= _FEW_FILES
        phases = self._phases if is_large else ()
        movable = [phase for phase in phases if all(map(_is_built_in, self._rules_of([phase])))]
        # The last is better off here if it has much to do, since a worker can start no others.
        theirs = (movable[-1:] if is_quick else movable[:-1]) if len(movable) > 1 else []
        whole = None if is_quick else self._loaded(snapshot, self._phases)

        def run(phases: Sequence[Phase]) -> tuple[Project, _Run]:
            before = len(self._store.extracted)
            project = whole or self._loaded(snapshot, phases)
            return project, self._run(phases, project, before)

        if not theirs:
            return run(self._phases)
        with meanwhile(lambda: run(theirs)[1]) as their_result:
            project, ours = run([phase for phase in self._phases if phase not in theirs])
            other = their_result()
        snapshot.consulted |= other.consulted
        snapshot.measured |= other.measured
        self._store.adopt(other.extracted)
        return project, ours.joined(other)

    def _loaded(self, snapshot: Snapshot, phases: Sequence[Phase]) -> Project:
        return load_project(snapshot, self._store, self._extractors_of(self._rules_of(phases)))

    def _run(self, phases: Sequence[Phase], project: Project, extracted_before: int) -> _Run:
        rules, hits = self._rules_of(phases), defaultdict[str, list[Hit]](list)
        for inspector in inspectors_of(rules, debug=self._store.debug):
            for inspection in project.facts(inspector).values():
                for rule_id, found in inspection.hits.items():
                    hits[rule_id] += found
        return _Run(
            {rule.id: self._outcome(rule, hits[rule.id], project) for rule in rules},
            {phase.name: self._phase_run(phase, project) for phase in phases},
            project.suppressions(),
            project.skipped(),
            project.crashes(),
            project.unread_parts(),
            project.snapshot.consulted,
            project.snapshot.measured,
            self._store.rows_since(extracted_before),
        )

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

    def _rules_of(self, phases: Iterable[Phase]) -> list[Rule]:
        names = {phase.name for phase in phases}
        return [rule for rule in self._rules if rule.phase in names]

    def _project_hits(self, rule: Rule, project: Project) -> list[Hit]:
        settings = self._config.settings_of(rule)
        checks = (check for check in rule.checks if isinstance(check, ProjectCheck))
        return [hit for check in checks for hit in check.find(project, settings)]

    def _phase_run(self, phase: Phase, project: Project) -> PhaseRun:
        rules = self._rules_of([phase])
        languages = {need.language for need in needs_of(rules)}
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
    if isinstance(rule, IndexedRule):
        return True
    finders = (getattr(check, "find", None) for check in rule.checks)
    modules = (getattr(getattr(finder, "func", finder), "__module__", "") for finder in finders)
    return all(str(module).partition(".")[0] == __package__ for module in modules)


def is_unscored(rule: Rule) -> bool:
    """It needs more than a tree of files, and so is in no judgement."""
    return has_check(rule, OnlineCheck, CoverageCheck)


def unscored_findings(project: Project, hits: Sequence[tuple[Rule, list[Hit]]]) -> list[Finding]:
    wanted = [(rule, _not_excluded(rule, found, project)) for rule, found in hits]
    found = triage(wanted, project.suppressions_in, project.config).findings
    return [replace(finding, free=True) for finding in found]


def _not_excluded(rule: Rule, hits: list[Hit], project: Project) -> list[Hit]:
    return [hit for hit in hits if hit.path is None or project.applies(rule.id, hit.path)]


def _partly_read(places: list[str]) -> Iterator[str]:
    if places:
        yield f"the parser did not understand, and Lobbi left out, the code at {listing(places)}"


def needs_of(rules: Iterable[Rule]) -> list[Extractor[Any]]:
    checks = (c for rule in rules for c in rule.checks if isinstance(c, FileCheck | ProjectCheck))
    return [extractor for check in checks for extractor in check.needs]


def had_files(rule: Rule, project: Project) -> bool:
    """A rule for Python counts as run on a project in Go, where it has read nothing."""
    return not _languages_of(rule) or bool(files_read(rule, project))


def files_read(rule: Rule, project: Project) -> set[str]:
    """The source files in the rule's languages."""
    outlines = (project.facts(outlines_of(language)) for language in _languages_of(rule))
    return {
        path for outline in outlines for path, one in outline.items() if one.role in SOURCE_ONLY
    }


def _languages_of(rule: Rule) -> set[Language[Any]]:
    read = {check.language for check in rule.checks if isinstance(check, FileCheck)}
    needed = {
        n.language for check in rule.checks if isinstance(check, ProjectCheck) for n in check.needs
    }
    return read | ({language for language in needed if language.required} or needed)


def _reviewed(rule: Rule, hits: list[Hit], project: Project) -> list[Hit]:
    for check in rule.checks:
        if isinstance(check, FileCheck) and (review := check.review):
            claims = check.language.claims
            kept = (review(project, hit) if claims(hit.path or "") else hit for hit in hits)
            hits = [hit for hit in kept if hit]
    return hits
