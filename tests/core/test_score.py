"""The score's formulas, and the promises that hold for any findings."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from lobbi_hooks.core.finding import Anchor, Finding, Severity
from lobbi_hooks.core.judgement import PhaseRun
from lobbi_hooks.core.score import score

NAMES = ("one", "two", "three")


def finding(severity, confidence=1.0, phase="one", whole_project=False, free=False):
    return Finding(
        id="",
        rule="rule",
        phase=phase,
        category="dx",
        severity=Severity(severity),
        impact=5,
        effort=5,
        confidence=confidence,
        message="",
        path=None,
        line=None,
        end_line=None,
        evidence=(),
        anchor=Anchor(""),
        whole_project=whole_project,
        free=free,
    )


def scored(phases, findings):
    return score(phases, [replace(finding, id=str(n)) for n, finding in enumerate(findings)])


any_finding = st.builds(
    finding,
    st.sampled_from(Severity),
    st.floats(0.05, 1),
    st.sampled_from(NAMES),
    st.booleans(),
    st.booleans(),
)
any_findings = st.lists(any_finding, max_size=25)
any_phases = st.tuples(
    *(st.builds(PhaseRun, st.just(n), st.integers(1, 25), st.integers(1, 10**6)) for n in NAMES)
)


@pytest.mark.parametrize(
    ("impact", "weight"), [(1, 3), (4, 3), (5, 8), (6, 8), (7, 15), (8, 15), (9, 25), (10, 25)]
)
def test_weight_follows_impact(impact, weight):
    assert finding(Severity.of_impact(impact), 0.5).weight == weight / 2


@pytest.mark.parametrize(
    ("lines", "whole_project", "expected"),
    [(10, False, 86.1), (500, False, 86.1), (1500, False, 94.0), (1500, True, 86.1)],
)
def test_only_findings_in_code_are_divided_by_size(lines, whole_project, expected):
    scores = scored([PhaseRun("one", 1, lines)], [finding("high", whole_project=whole_project)])
    assert scores.phases["one"].value == expected


def test_overall_is_the_weighted_mean_of_the_phases_with_something_to_look_at():
    phases = [PhaseRun("one", 25, 10), PhaseRun("two", 15, 10), PhaseRun("three", 10, 0)]
    scores = scored(phases, [finding("high")])
    assert scores.phases["three"] is None
    assert scores.overall.value == round((25 * 100 * math.exp(-0.15) + 15 * 100) / 40, 1)


def test_with_nothing_to_look_at_there_is_no_score():
    assert scored([PhaseRun("one", 25, 0)], []).overall is None


def test_the_points_of_the_cap_go_to_the_critical_finding():
    phases = [PhaseRun("one", 1, 10), PhaseRun("two", 1, 10)]
    scores = scored(phases, [finding("critical"), finding("low", phase="two")])
    low = 50 * (1 - math.exp(-0.03))
    assert scores.points == pytest.approx({"0": 41 - low, "1": low})


@given(any_phases, any_findings)
def test_points_add_up_to_what_was_lost(phases, findings):
    scores = scored(phases, findings)
    assert math.fsum(scores.points.values()) == pytest.approx(100 - scores.overall.value)
    assert all(points >= -1e-9 for points in scores.points.values())


@given(any_phases, any_findings, st.sampled_from(NAMES))
def test_a_critical_finding_caps_its_phase_and_the_whole(phases, findings, name):
    scores = scored(phases, [*findings, finding("critical", phase=name)])
    assert scores.overall.value <= 59
    assert scores.phases[name].value <= 59


@given(any_phases, any_findings, any_finding)
def test_another_finding_raises_no_score(phases, findings, another):
    before, after = scored(phases, findings), scored(phases, [*findings, another])
    for name in (None, *NAMES):
        assert 0 <= after.of(name).value <= before.of(name).value <= 100


@given(any_phases, any_findings, st.randoms(use_true_random=False))
def test_the_order_of_findings_does_not_matter(phases, findings, random):
    shuffled = random.sample(findings, len(findings))
    assert scored(phases, shuffled).overall == scored(phases, findings).overall


def test_repeats_of_a_rule_weigh_less_and_less_and_never_empty_a_phase():
    def left(count):
        return scored([PhaseRun("one", 1, 10)], [finding("high")] * count).overall.uncapped

    costs = [left(count) - left(count + 1) for count in range(40)]
    assert costs == sorted(costs, reverse=True)
    assert costs[-1] > 0
    assert left(1000) > 20


def test_different_rules_add_up():
    pair = [finding("high"), replace(finding("high"), rule="other")]
    assert scored([PhaseRun("one", 1, 10)], pair).overall.value == round(100 * math.exp(-0.3), 1)


@pytest.mark.parametrize(("confidence", "is_capped"), [(0.95, True), (0.8, True), (0.75, False)])
def test_only_a_sure_critical_finding_caps(confidence, is_capped):
    scores = scored([PhaseRun("one", 1, 10**6)], [finding("critical", confidence)])
    assert (scores.overall.value == 59) == is_capped
    assert (scores.overall.uncapped < 90) == is_capped
