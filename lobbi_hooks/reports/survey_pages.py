"""The files of a survey."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby

import msgspec

from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.markdown_text import bullets, code, document, fenced, prose, table
from lobbi_hooks.reports.plain import inert
from lobbi_hooks.reports.survey_tables import module_tables, overview, route_tables
from lobbi_hooks.survey.cross_validation import CheckResult, TrialResult
from lobbi_hooks.survey.facts import Fact
from lobbi_hooks.survey.reuse import FINGERPRINT_FILE, STORE_FILE
from lobbi_hooks.survey.run import SurveyRun

_TAG = re.compile(r"(?<=\[)(CB-FINDING|EVIDENCE|CONFIDENCE)(?=:)|verified-runnable(?=:)")
_OURS = "\0"
"""Stands before the colon of a real tag. No text from the project holds it once it is inert."""
_table = partial(table, empty="None was found.")
_CONTENTS = {
    "README.md": "The survey in brief",
    "file-inventory.txt": "Every file, with its size and time",
    "INVENTORY-FINDINGS.md": "Facts on languages and landmarks",
    "deps-summary.md": "The direct dependencies, by manifest",
    "DEPS-FINDINGS.md": "Facts on dependencies",
    "hot-paths.md": "Each route with its guards and its work; commands and mains",
    "ENTRYPOINTS-FINDINGS.md": "Facts on entry points",
    "proving-commands.json": "The commands that prove a change, for scripts",
    "PROVING-FINDINGS.md": "What each witness says of those commands",
    "module-map.md": "The modules, the central ones first, and the other directories",
    "MODULES-FINDINGS.md": "Facts on directories",
    "CROSS-VALIDATION.md": "The survey, checked against the project and itself",
    STORE_FILE: "What the next survey may reuse; its format is not stable",
    FINGERPRINT_FILE: "HEAD, the count of dirty files, and the date of the last full survey",
}


def survey_files(run: SurveyRun) -> dict[str, str]:
    """By name. The fingerprint comes last, so that an interrupted run is never reused."""
    pages = _Pages(run)
    texts = {
        "INDEX.md": _page("Index", pages.index()),
        "README.md": _page("Codebase analysis", pages.readme()),
        "file-inventory.txt": "".join(f"{line}\n" for line in pages.inventory()),
        "deps-summary.md": _page("Dependencies", pages.dependencies()),
        "hot-paths.md": _page("Entry points", pages.entry_points()),
        "module-map.md": _page("Module map", pages.module_map()),
        "CROSS-VALIDATION.md": _page("Cross-validation", pages.validation()),
        **{name: _page(_CONTENTS[name], pages.findings(name)) for name in pages.facts},
    }
    documents = {
        "proving-commands.json": json.dumps(pages.commands(), indent=2),
        STORE_FILE: msgspec.json.encode(run.stored).decode(),
    }
    return {
        **{name: _TAG.sub(r"\g<0>\\", text).replace(_OURS, "") for name, text in texts.items()},
        **{name: _TAG.sub(_escaped, text) + "\n" for name, text in documents.items()},
        FINGERPRINT_FILE: str(run.plan.fingerprint),
    }


def _escaped(tag: re.Match[str]) -> str:
    """The same JSON, in which no search finds the tag."""
    return f"\\u{ord(tag[0][0]):04x}{tag[0][1:]}"


def _page(title: str, blocks: Iterable[str]) -> str:
    return document([f"# {title}", *blocks])


class _Pages:
    def __init__(self, run: SurveyRun) -> None:
        self._run = run
        self._survey = survey = run.stored.survey
        self.facts: dict[str, list[Fact]] = {
            "INVENTORY-FINDINGS.md": list(survey.inventory.facts),
            "DEPS-FINDINGS.md": [*survey.dependencies.facts, *run.outdated],
            "ENTRYPOINTS-FINDINGS.md": [entry.fact for entry in survey.entry_points],
            "PROVING-FINDINGS.md": [
                testimony.fact for c in survey.commands for testimony in c.testimonies
            ],
            "MODULES-FINDINGS.md": [folder.fact for folder in survey.folders if folder.fact],
        }
        self.facts = {name: list(dict.fromkeys(facts)) for name, facts in self.facts.items()}
        every = (fact for facts in self.facts.values() for fact in facts)
        self._ids: dict[Fact | None, str] = {fact: f"F{n}" for n, fact in enumerate(every, 1)}

    def findings(self, name: str) -> Iterator[str]:
        if name == "PROVING-FINDINGS.md":
            yield self._command_table()
        yield from map(self._fact, self.facts[name])
        yield "" if self.facts[name] else "Nothing was found that lines of a file could show."

    def _fact(self, fact: Fact) -> str:
        """A fact as a code block, so that it reads the same to a person and to grep."""
        number, cited = self._ids[fact], fact.evidence
        fence, claim, evidence, *quote, confidence, end = fenced(
            [
                fact.claim,
                f"file: {cited.path} lines: {cited.first}-{cited.last}",
                *(f"    {line}".rstrip() for line in cited.quote),
                fact.confidence,
            ],
            "text",
        ).split("\n")
        return "\n".join(
            [
                fence,
                f"[CB-FINDING{_OURS}:{number}] {claim}",
                f"[EVIDENCE{_OURS}:{number}] {evidence}",
                *quote,
                f"[CONFIDENCE{_OURS}:{number}] {confidence}",
                end,
            ]
        )

    def index(self) -> Iterator[str]:
        def ids(name: str) -> str:
            facts = self.facts.get(name)
            return f"{self._ids[facts[0]]} to {self._ids[facts[-1]]}" if facts else ""

        rows = ((f"[{name}]({name})", what, ids(name)) for name, what in _CONTENTS.items())
        yield _table(("File", "Holds", "Facts"), rows)

    def readme(self) -> Iterator[str]:
        yield f"Commit {code(self._run.plan.fingerprint.head or 'none')}; {self._run.plan.message}."
        yield bullets(totals(self._run))
        yield "## Run and test"
        named = bullets(
            f"{code(command.key)}: {code(command.value or '') or 'null'}. {prose(command.reason)}"
            for command in self._survey.commands
            if command.value or command.is_disputed
        )
        yield named or "No manifest, task runner or CI names a command."
        yield from overview(self._survey)
        yield from self._skipped()
        yield "`lobbi docs` lists the deprecated calls that an upgrade may break."
        yield "[INDEX.md](INDEX.md) lists the files."

    def _skipped(self) -> Iterator[str]:
        if skipped := self._survey.skipped:
            yield "## Files that could not be read"
            yield bullets(f"{code(path)}: {prose(why)}" for path, why in skipped.items())

    def _command_table(self) -> str:
        rows = (
            (
                code(command.key),
                code(command.value or "") or "null",
                prose(command.reason),
                self._of(facts),
            )
            for command in self._survey.commands
            for facts in [[testimony.fact for testimony in command.testimonies]]
        )
        return _table(("Purpose", "Command", "Why", "Facts"), rows)

    def _of(self, facts: Iterable[Fact | None]) -> str:
        return ", ".join(self._ids[fact] for fact in facts if fact)

    def commands(self) -> dict[str, object]:
        found = self._survey.commands
        paths = {
            testimony.fact.evidence.path for command in found for testimony in command.testimonies
        }
        return {
            **{command.key: command.value for command in found},
            "extracted_from": sorted(paths),
        }

    def inventory(self) -> Iterator[str]:
        for file in self._survey.inventory.files:
            yield f"{file.size}\t{file.modified}\t{inert(file.path)}"

    def dependencies(self) -> Iterator[str]:
        declared, standings = self._survey.dependencies.declared, self._run.standings
        if not declared:
            yield "No dependency was found."
        elif standings is None:
            yield "Latest versions were not looked up; give `--online` for that."
        heads = (
            "Name",
            "Requirement",
            "Needed",
            "Line",
            *(("Latest", "Standing") * bool(standings)),
        )
        for (path, ecosystem), listed in groupby(declared, lambda dep: (dep.path, dep.ecosystem)):
            rows = []
            for dep in listed:
                need = "at run time" if dep.runtime else "for development, or optional"
                row = [code(dep.name), code(dep.requirement), need, str(dep.line)]
                if standings:
                    row += [code(standings[dep].latest or "") or "unknown", str(standings[dep])]
                rows.append(row)
            yield f"## {code(path)} ({ecosystem})"
            yield _table(heads, rows)
        yield from self._skipped()

    def entry_points(self) -> Iterator[str]:
        yield from route_tables(self._survey, self._ids)
        for kind in ("command", "main"):
            rows = [
                (code(e.name), code(e.target), code(e.fact.evidence.place), self._ids[e.fact])
                for e in self._survey.entry_points
                if e.kind == kind
            ]
            yield from (
                f"## {kind.title()}s",
                _table(("Name", "Runs", "Where", "Fact"), rows),
            ) * bool(rows)
        if self._survey.crash:
            yield f"Routes are missing: {prose(str(self._survey.crash))}."
        elif not self._survey.entry_points:
            yield "No command, main or route was found."

    def module_map(self) -> Iterator[str]:
        return module_tables(self._survey, self._ids)

    def validation(self) -> Iterator[str]:
        validation = self._run.validation
        yield f"{count(len(validation.failures), 'check')} failed; {self._run.plan.message}."
        for title, results in validation.checks.items():
            yield f"## {title}"
            yield bullets(map(self._result, results)) or "There is nothing to check."
        yield "## Entry points and commands run"
        yield bullets(map(_attempt, validation.attempts)) or "There is nothing to try."

    def _result(self, result: CheckResult) -> str:
        return f"{result.state}: {prose(result.text)} {self._of([result.fact])}".rstrip()


def _attempt(attempt: TrialResult) -> str:
    form, outcome = f"{code(attempt.form)}: " if attempt.form else "", attempt.outcome
    runnable = f"verified-runnable{_OURS}: {outcome.runnable}"
    return f"{prose(attempt.what)}: {runnable} ({form}{prose(outcome.detail)})"


def totals(run: SurveyRun) -> Iterator[str]:
    survey = run.stored.survey
    kinds = [entry.kind for entry in survey.entry_points]
    entries = ", ".join(count(kinds.count(kind), kind) for kind in ("command", "main", "route"))
    yield f"Files: {len(survey.inventory.files):,}; directories: {len(survey.folders):,}"
    line = f"Dependencies: {len(survey.dependencies.declared):,}"
    if run.standings is not None:
        unknown = sum(bool(standing.why_unknown) for standing in run.standings.values())
        line += f"; outdated-major: {len(run.outdated)}; unknown: {unknown}"
    yield line
    yield f"Entry points: {entries}"
    if survey.crash:
        yield f"Routes are missing: {survey.crash}; rerun with --debug and report the traceback"
    said = [attempt.outcome.runnable for attempt in run.validation.attempts]
    tried = f"; runnable: {said.count('yes')} yes, {said.count('no')} no" * (
        "yes" in said or "no" in said
    )
    yield f"Cross-validation: {count(len(run.validation.failures), 'check')} failed{tried}"
