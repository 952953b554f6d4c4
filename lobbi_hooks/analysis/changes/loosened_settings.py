"""The settings that a change loosens, and the findings that each then hides."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from msgspec import Struct

from lobbi_hooks.core.config import Config, PackageConfig
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.report import Loosening, LooseningKind, Report
from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.manifests.toml_text import KeyLines
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import matcher
from lobbi_hooks.project.settings import (
    BASELINE_FILE,
    PYPROJECT,
    Settings,
    load_settings,
    setting_file,
)
from lobbi_hooks.project.snapshot import Snapshot

_Keys = tuple[str, ...]
_Concerns = Callable[[Finding], bool]
_LEAST = ("fail_under", "warn_under", "diff_coverage")


class _Change(Struct, frozen=True):
    kind: LooseningKind
    keys: _Keys
    how: str
    concerns: _Concerns | None = None
    """Whether it could hide a finding."""


def loosened_settings(
    report: Report,
    project: Project,
    settings: Settings,
    base: Snapshot,
    phases: Sequence[Phase],
    judged_under: Callable[[Config], Report],
) -> Iterator[Loosening]:
    try:
        old = load_settings(base, project.cache).config
    except LobbiError:
        return  # the change repairs it
    new, now = settings.config, {(finding.id, finding.location) for finding in report.findings}
    changes = list(_general(old, new, report, project.paths))
    for path in old.packages:
        if any(one.startswith(f"{path}/") for one in project.paths):
            changes += _of_package(old, new, path, phases)
    for phase in phases:
        changes += _of_phase(old, new, phase)
    for rule in report.rules.values():
        if old.phase(rule.phase).enabled and new.phase(rule.phase).enabled:
            changes += _of_rule(old, new, rule, report, project.paths)

    @cache
    def hidden() -> list[Finding]:
        before = judged_under(old)
        spared = before.verdict.failing - report.verdict.failing
        return [f for f in before.findings if f.id in spared or (f.id, f.location) not in now]

    home = ("tool", "lobbi") if settings.source == PYPROJECT else ()
    # The change that adopts Lobbi has no gate to loosen, but may hide what it brings itself.
    adopts = old == Config() and BASELINE_FILE in project.snapshot and BASELINE_FILE not in base
    for change in changes:
        text = setting_file(project.snapshot, settings.source)
        line = KeyLines(text).of_key(*home, *change.keys) if text else None
        hides = tuple(filter(change.concerns, hidden())) if change.concerns else ()
        message = f"`{'.'.join(change.keys)}` {change.how}"
        if not adopts or any(finding.new for finding in hides):
            yield Loosening(change.kind, message, settings.source, line, hides)


def _general(old: Config, new: Config, report: Report, paths: Sequence[str]) -> Iterator[_Change]:
    yield from _excluded(("exclude",), old.exclude, new.exclude, paths, None)
    yield from _thresholds((), old, new)
    if old.max_drop is not None and (new.max_drop is None or new.max_drop > old.max_drop):
        yield _Change("threshold", ("max_drop",), _moved(old.max_drop, new.max_drop))
    if _weight(new.fail_on) > _weight(old.fail_on):
        yield _Change(
            "threshold",
            ("fail_on",),
            _moved(old.fail_on, new.fail_on),
            lambda finding: (
                finding.new
                and _weight(old.fail_on) <= finding.severity.weight < _weight(new.fail_on)
            ),
        )
    if new.min_confidence > old.min_confidence:
        yield _Change(
            "threshold",
            ("min_confidence",),
            _moved(old.min_confidence, new.min_confidence),
            lambda finding: (
                finding.new and old.min_confidence <= finding.confidence < new.min_confidence
            ),
        )
    if deeper := {rule.id for rule in report.rules.values() if new.level < rule.level <= old.level}:
        yield _Change("rule", ("level",), _moved(old.level, new.level), lambda f: f.rule in deeper)


def _of_phase(old: Config, new: Config, phase: Phase) -> Iterator[_Change]:
    keys, before, after = ("phases", phase.name), old.phase(phase.name), new.phase(phase.name)
    if before.enabled and not after.enabled:
        yield _Change("phase", keys, "is turned off", lambda finding: finding.phase == phase.name)
    elif before.enabled:
        yield from _thresholds(keys, before, after)
        then, now = (
            phase.weight if config.weight is None else config.weight for config in (before, after)
        )
        if now < then:
            yield _Change("phase", (*keys, "weight"), _moved(then, now))


def _of_package(old: Config, new: Config, path: str, phases: Sequence[Phase]) -> Iterator[_Change]:
    before, after = old.packages[path], new.packages.get(path, PackageConfig())
    yield from _thresholds(("packages", path), before, after)
    for name in (phase.name for phase in phases):
        keys = ("packages", path, "phases", name)
        yield from _thresholds(keys, before.phases.get(name), after.phases.get(name))


def _of_rule(
    old: Config, new: Config, rule: Rule, report: Report, paths: Sequence[str]
) -> Iterator[_Change]:
    def is_its(finding: Finding) -> bool:
        return finding.rule == rule.id

    keys, before, after = ("rules", rule.id), old.rule(rule.id), new.rule(rule.id)
    if before == after or not old.runs(rule) or rule.level > new.level:
        return
    if not new.runs(rule):
        yield _Change("rule", keys, "is turned off", is_its)
        return
    yield from _excluded((*keys, "exclude"), before.exclude, after.exclude, paths, rule.id)
    impacts = [rule.impact, *(finding.impact for finding in filter(is_its, report.findings))]
    usual = rule.severity or Severity.of_impact(max(impacts))
    was, is_now = before.severity or usual, after.severity or usual
    if _weight(is_now) < _weight(was):
        yield _Change("rule", (*keys, "severity"), _moved(was, is_now), is_its)
    then, now = old.settings_of(rule).limit, new.settings_of(rule).limit
    if now != then and (now < then) == rule.limit_is_least:
        yield _Change("rule", (*keys, "limit"), _moved(then, now), is_its)


def _thresholds(keys: _Keys, old: object, new: object) -> Iterator[_Change]:
    for name in _LEAST:
        then, now = getattr(old, name, None), getattr(new, name, None)
        if (now or 0) < (then or 0):
            yield _Change("threshold", (*keys, name), _moved(then, now))


def _excluded(
    keys: _Keys, old: list[str], new: list[str], paths: Sequence[str], rule: str | None
) -> Iterator[_Change]:
    """A pattern that is only spelt anew, and so takes in no more files, loosens nothing."""
    if old == new:
        return
    was, is_now = matcher(old), matcher(new)
    more = {path for path in paths if is_now(path) and not was(path)}
    for pattern in (one for one in new if one not in old and not one.startswith("!")):
        matched = set(filter(matcher([pattern]), paths))
        if (files := matched & more) or not matched:
            how = f"gains `{pattern}`, which takes in {count(len(files), 'file')}"
            yield _Change("exclude", keys, how, partial(_lies_in, files, rule))
            more -= files
    if more:  # through an exception that is gone
        how = f"now takes in {listing(sorted(more))}"
        yield _Change("exclude", keys, how, partial(_lies_in, more, rule))


def _lies_in(paths: set[str], rule: str | None, finding: Finding) -> bool:
    places = {finding.path, *(evidence.path for evidence in finding.evidence)}
    return rule in (None, finding.rule) and not places.isdisjoint(paths)


def _weight(severity: str) -> float:
    return math.inf if severity == "never" else Severity(severity).weight


def _moved(then: float | str | None, now: float | str | None) -> str:
    before, after = (f"{one:g}" if isinstance(one, float) else one for one in (then, now))
    return f"was {before}, and is removed" if now is None else f"goes from {before} to {after}"
