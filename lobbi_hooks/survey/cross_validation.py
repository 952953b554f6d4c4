"""Checking a survey, fresh or cached, against the project as it is now and against itself."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.manifests.facts import squashed
from lobbi_hooks.survey.dependencies import uses
from lobbi_hooks.survey.facts import Command, Fact, Survey, Trial
from lobbi_hooks.survey.subject import Subject
from lobbi_hooks.survey.trials import Outcome, try_all

_FROM_A_PACKAGE = frozenset(
    {"pytest", "ruff", "flake8", "pylint", "mypy", "jest", "vitest", "mocha", "eslint", "rspec"}
)
_FRAMEWORKS = {"django", "flask", "fastapi", "express", "fastify", "koa", "hono", "next"}
_NEAR_KIN = {"flask": "quart", "fastapi": "starlette", "django": "wagtail"}


class CheckResult(Struct, frozen=True):
    state: Literal["ok", "FAILED", "unknown"]
    text: str
    fact: Fact | None = None


class TrialResult(Struct, frozen=True):
    what: str
    form: str
    """What was started; empty if nothing was."""
    outcome: Outcome


class Validation(Struct, frozen=True):
    checks: dict[str, tuple[CheckResult, ...]]
    attempts: tuple[TrialResult, ...]

    @property
    def failures(self) -> list[CheckResult]:
        return [
            result for found in self.checks.values() for result in found if result.state == "FAILED"
        ]


def validate(subject: Subject, survey: Survey, *, execute: bool) -> Validation:
    contradictions = tuple(_contradictions(survey))
    checks = {
        "Cited lines say what is quoted": tuple(_citations(subject, survey)),
        "Commands and their targets exist": tuple(_targets(survey)),
        "Declared dependencies are used": tuple(_uses(subject, survey)),
        "Surveyors agree": contradictions or (CheckResult("ok", "No contradiction was found."),),
    }
    return Validation(checks, tuple(_attempts(subject, survey, execute=execute)))


def _citations(subject: Subject, survey: Survey) -> Iterator[CheckResult]:
    facts, holding = list(survey.facts()), 0
    for fact in facts:
        cited = fact.evidence
        if tuple(subject.lines_of(cited.path)[cited.first - 1 : cited.last]) == cited.quote:
            holding += 1
        else:
            yield CheckResult("FAILED", f"`{cited.place}` no longer says what is quoted.", fact)
    yield CheckResult("ok", f"{holding:,} of {count(len(facts), 'citation')} hold.")


def _targets(survey: Survey) -> Iterator[CheckResult]:
    declared = [entry for entry in survey.entry_points if entry.kind == "command"]
    lost = {entry.name for entry in declared if entry.missing}
    for command in survey.commands:
        for given in command.testimonies:
            what = f"{command.key}: `{given.command}` ({given.witness})"
            if given.missing:
                missing = listing(given.missing)
                yield CheckResult(
                    "FAILED", f"{what} needs {missing}, which is missing.", given.fact
                )
            elif given is command.testimonies[0] and given.command in {command.value} - lost:
                yield CheckResult("ok", f"{what} names no missing task or file.", given.fact)
    for entry in (entry for entry in declared if entry.missing):
        yield CheckResult(
            "FAILED", f"`{entry.name}` runs `{entry.target}`, which is missing.", entry.fact
        )
    if whole := sum(not entry.missing for entry in declared):
        yield CheckResult("ok", f"No target is missing for {count(whole, 'declared command')}.")


def _uses(subject: Subject, survey: Survey) -> Iterator[CheckResult]:
    used = 0
    for dependency, is_used in uses(subject, survey.dependencies.declared):
        what = f"`{dependency.name}` at `{dependency.path}:{dependency.line}`"
        if is_used is None:
            yield CheckResult("unknown", f"{what} is named in no code, but may work without that.")
        elif not is_used:
            yield CheckResult("FAILED", f"{what} is unused: nothing imports or names it.")
        used += bool(is_used)
    rest = "Development and optional ones are not judged"
    yield CheckResult(
        "ok", f"Runtime dependencies in use, or that need no import: {used:,}. {rest}."
    )


def _contradictions(survey: Survey) -> Iterator[CheckResult]:
    listed = {file.path for file in survey.inventory.files}
    for fact in survey.facts():
        if fact.evidence.path not in listed:
            yield _contradiction(f"`{fact.evidence.path}` is cited but not in the inventory.", fact)
    names = " ".join(squashed(dependency.name) for dependency in survey.dependencies.declared)
    for command in survey.commands:
        if command.is_disputed:
            yield _contradiction(f"{command.key}: {command.reason}")
        elif command.value and command.testimonies:
            testimony = command.testimonies[0]
            if names and testimony.tool in _FROM_A_PACKAGE and testimony.tool not in names:
                text = f"{command.key} runs {testimony.tool}, which is not among the dependencies."
                yield CheckResult(
                    "unknown", f"{text} It may be installed another way.", testimony.fact
                )
    served = {entry.framework: entry.fact for entry in reversed(survey.entry_points)}
    for framework in sorted(_FRAMEWORKS & served.keys()):
        if names and framework not in names and _NEAR_KIN.get(framework, framework) not in names:
            text = f"Routes are served by {framework}, which is not among the dependencies."
            yield _contradiction(text, served[framework])
    yield from _pins(survey)


def _pins(survey: Survey) -> Iterator[CheckResult]:
    """Two manifests side by side that hold one package to different versions."""
    pins: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for dep in survey.dependencies.declared:
        if dep.ecosystem is Ecosystem.PYPI and dep.requirement.startswith("=="):
            pins[folder_of(dep.path), dep.published_as or dep.name][dep.path] = dep.requirement
    for (_, name), by_path in pins.items():
        if len(set(by_path.values())) > 1:
            said = listing([f"`{version}` in `{path}`" for path, version in by_path.items()])
            yield _contradiction(f"`{name}` is pinned to {said}.")


def _contradiction(text: str, fact: Fact | None = None) -> CheckResult:
    return CheckResult("FAILED", f"Contradiction: {text}", fact)


def _trial(command: Command, survey: Survey) -> Trial:
    """A command that is just an entry point is tried as that is."""
    cited = [testimony.fact.evidence for testimony in command.testimonies[:1]]
    same = (entry.trial for entry in survey.entry_points if entry.fact.evidence in cited)
    return command.trial if command.trial.words else next(same, command.trial)


def _attempts(subject: Subject, survey: Survey, *, execute: bool) -> Iterator[TrialResult]:
    wanted: list[tuple[str, Trial]] = [
        *(
            (f"{command.key} `{command.value}`", _trial(command, survey))
            for command in survey.commands
            if command.value
        ),
        *((f"{e.kind} `{e.name}`", e.trial) for e in survey.entry_points if e.kind != "route"),
    ]
    root = subject.project.snapshot.root
    outcomes = try_all((trial for _, trial in wanted), root) if execute else {}
    for what, trial in wanted:
        outcome = outcomes.get(trial, Outcome("not tried", "give --execute to try it"))
        yield TrialResult(what, shlex.join(trial.words) if execute else "", outcome)
