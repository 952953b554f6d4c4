"""The gate: whether a run passes, and why not."""

import json
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.core.comparison import Comparison
from lobbi_hooks.core.config import Config
from lobbi_hooks.core.finding import Finding, Severity
from lobbi_hooks.core.wording import count

_MOST_EXCLUDED = 10


class Verdict(Struct, frozen=True):
    reasons: tuple[str, ...] = ()
    """Why it failed."""
    warnings: tuple[str, ...] = ()
    failing: frozenset[str] = frozenset()
    """The ids of the findings that failed it."""
    undecided: bool = False
    """A rule crashed, so part of the job was not done."""

    @property
    def passed(self) -> bool:
        return not self.reasons

    @property
    def exit_status(self) -> int:
        return 2 if self.undecided else int(not self.passed)


class _Threshold(Struct, frozen=True):
    phase: str | None
    least: float
    name: str
    absolute: bool = False


class _Breach(Struct, frozen=True):
    text: str
    fails: bool


def gate(comparison: Comparison, config: Config, fail_under: float | None = None) -> Verdict:
    """Judge a run of the hook or of `lobbi check`. `fail_under` holds whatever the base is."""
    thresholds = _thresholds(comparison, config, "fail_under", fail_under)
    failing = []
    breaches = []
    if comparison.has_past or not thresholds:
        failing = [
            finding for finding in comparison.findings if _fails(finding, comparison, config)
        ]
    else:
        unchecked = "nothing was checked for being new: there is no base and no baseline"
        breaches.append(_Breach(unchecked, fails=False))
    if failing:
        breaches.append(_Breach(_failing_text(len(failing), comparison, config), fails=True))
    breaches += _score_breaches(comparison, config, thresholds)
    breaches += _drop_breaches(comparison, config)
    breaches += _coverage_breaches(comparison, config)
    return _verdict(breaches, comparison, frozenset(finding.id for finding in failing))


def gate_on_thresholds(
    comparison: Comparison, config: Config, fail_under: float | None = None
) -> Verdict:
    """Judge a pytest run, which no single finding and no skipped file fails."""
    thresholds = _thresholds(comparison, config, "fail_under", fail_under)
    breaches = list(_score_breaches(comparison, config, thresholds))
    breaches += [_Breach(str(crash), fails=False) for crash in comparison.head.crashes]
    return Verdict(_texts(breaches, fails=True), _texts(breaches, fails=False))


def _verdict(breaches: list[_Breach], comparison: Comparison, failing: frozenset[str]) -> Verdict:
    reasons, warnings = _texts(breaches, fails=True), _texts(breaches, fails=False)
    return Verdict(reasons, warnings, failing, undecided=bool(comparison.new_crashes()))


def _texts(breaches: list[_Breach], *, fails: bool) -> tuple[str, ...]:
    return tuple(breach.text for breach in breaches if breach.fails == fails)


def is_serious(finding: Finding, config: Config) -> bool:
    return (
        config.fail_on != "never"
        and finding.severity.weight >= Severity(config.fail_on).weight
        and finding.confidence >= config.min_confidence
    )


def _fails(finding: Finding, comparison: Comparison, config: Config) -> bool:
    return (
        is_serious(finding, config)
        and not finding.whole_project
        and comparison.is_new(finding)
        and not comparison.is_on_trial(finding)
    )


def _failing_text(number: int, comparison: Comparison, config: Config) -> str:
    severity = f"of {config.fail_on} severity or worse"
    if comparison.has_past:
        return f"{count(number, 'new finding')} {severity}"
    offer = "run `lobbi init` to accept today's findings and fail only on new ones"
    return f"{count(number, 'finding')} {severity}; {offer}"


def _thresholds(
    comparison: Comparison, config: Config, name: str, override: float | None = None
) -> list[_Threshold]:
    """The `fail_under` or `warn_under` values that apply to the phases that ran."""
    ran = list(comparison.scores.phases)
    own = [
        _Threshold(phase, least, name)
        for phase in ran
        if (least := getattr(config.phase(phase), name)) is not None
    ]
    alone = ran[0] if len(ran) == 1 else None
    if override is not None:
        given = _Threshold(alone, override, "--fail-under", absolute=True)
        return [given] if alone else [given, *own]
    general = getattr(config, name)
    if general is None or (alone and own):
        return own
    return [_Threshold(alone, general, name), *own]


def _score_breaches(
    comparison: Comparison, config: Config, thresholds: list[_Threshold]
) -> Iterator[_Breach]:
    failed = set()
    for threshold in [*thresholds, *_thresholds(comparison, config, "warn_under")]:
        found = comparison.scores.of(threshold.phase)
        if found is None and threshold.absolute:
            yield _Breach(f"{threshold.name} was not checked: there is nothing to score", False)
        if found is None or found.value >= threshold.least or threshold.phase in failed:
            continue
        failed.add(threshold.phase)
        text = (
            f"the {threshold.phase or 'overall'} score {found.value:g} is under "
            f"{threshold.name} {threshold.least:g}"
        )
        if threshold.name == "warn_under":
            yield _Breach(text, fails=False)
        else:
            excuse = "" if threshold.absolute else _excuse(comparison, config, threshold)
            yield _Breach(text + excuse, fails=not excuse)


def _excuse(comparison: Comparison, config: Config, threshold: _Threshold) -> str:
    if comparison.bases and not comparison.adds_weight(threshold.phase, config.min_confidence):
        return ", but this change adds no weight to it"
    before = (scores.of(threshold.phase) for scores in comparison.base_scores)
    was_under = any(score and score.value < threshold.least for score in before)
    annotation = Severity.MEDIUM.weight * (config.score_version > 1)
    if was_under and not comparison.adds_weight(threshold.phase, config.min_confidence, annotation):
        return ", but it was so before, and this change adds no more than one annotation"
    settled = comparison.settled_score(threshold.phase)
    if settled is None or settled >= threshold.least:
        return ", but only through rules that the baseline does not know; run `lobbi baseline`"
    return ""


def _drop_breaches(comparison: Comparison, config: Config) -> Iterator[_Breach]:
    drop = None if config.max_drop is None else comparison.drop()
    if drop is None or config.max_drop is None or round(drop, 1) <= config.max_drop:
        return
    text = f"the score dropped {drop:.1f} points, over max_drop {config.max_drop:g}"
    if comparison.bases and not comparison.adds_weight(None, config.min_confidence):
        yield _Breach(f"{text}, but this change adds no weight to it", fails=False)
    else:
        yield _Breach(text, fails=True)


def _way_out(paths: list[str], config: Config) -> str:
    if len(paths) > _MOST_EXCLUDED:
        return "`lobbi baseline` accepts them, or add their folder to `exclude`"
    patterns = [*config.exclude, *("/" + re.sub(r"[][*?\\]", r"\\\g<0>", path) for path in paths)]
    line = f"exclude = {json.dumps(patterns, ensure_ascii=False)}"
    return f"put this under [tool.lobbi], or at the top of lobbi.toml: {line}"


def _coverage_breaches(comparison: Comparison, config: Config) -> Iterator[_Breach]:
    """Not checked is not passed: skipped files, crashed rules and rules on trial."""
    for file in comparison.newly_skipped():
        text = f"{file.path} could not be analysed ({file.reason}); repair or exclude it"
        yield _Breach(text, fails=True)
    if paths := [file.path for file in comparison.newly_skipped()]:
        yield _Breach(f"for files that are broken on purpose, {_way_out(paths, config)}", False)
    new_crashes = comparison.new_crashes()
    for crash in {crash.rule: crash for crash in reversed(comparison.head.crashes)}.values():
        if crash in new_crashes:
            yield _Breach(f"{crash}; rerun with --debug, or disable the rule", fails=True)
        else:
            yield _Breach(f"{crash}, as it does on the base", fails=False)
    on_trial = sorted(
        {finding.rule for finding in comparison.head.findings if comparison.is_on_trial(finding)}
    )
    if on_trial:
        names = ", ".join(on_trial)
        yield _Breach(f"these rules only annotate until `lobbi baseline` is run: {names}", False)
