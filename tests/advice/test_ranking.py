"""The formulas of rank, and what makes the list."""

import pytest
from advising import proposal, rule

from lobbi_hooks.advice.ranking import rank, shortlist
from lobbi_hooks.core.config import Config
from lobbi_hooks.core.finding import Confirmation, Remedy


def chore(name):
    return proposal(rule(name, "dx", impact=7, effort=10, phase="health", whole_project=True), 10)


def critical(name, **fields):
    return proposal(rule(name, "security", impact=9, effort=1, **fields))


def titles(proposals, most=3, focus=None, **settings):
    chosen = shortlist(proposals, Config(**settings), "council", most, focus)
    return [one.remedy.action for one in chosen]


SLOW = rule("slow", impact=8)
TANGLE = rule("tangle", "architecture", impact=7, tags=("refactoring",))
TIDY = proposal(rule("tidy", "dx", impact=5, effort=10), relevance=10)
BY_HARM = [
    critical("sql", tags=("injection",), confidence=0.8),
    critical("key", confidence=1.0),
    proposal(rule("hole", "security", impact=7, effort=2)),
    proposal(SLOW),
    proposal(rule("B602", "security", impact=8, effort=10, tags=("bandit",))),
    proposal(rule("alt", "ux", impact=6, effort=10)),
    proposal(TANGLE),
    chore("no-linter"),
    TIDY,
]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("quick", 3.2 + 1.8 + 0.9),  # 0.4 x 8 + 0.3 x 6 + 0.3 x 3
        ("council", 2.4 + 1.2 + 1.75 + 0.45 + 0.5),  # ... + 0.25 x 7 + 0.15 x 3 + 0.1 x 5
    ],
)
def test_rank(mode, expected):
    one = proposal(rule(impact=8, effort=6, confidence=0.7, innovation=5), relevance=3)
    assert rank(one, mode) == pytest.approx(expected)


@pytest.mark.parametrize("start", range(len(BY_HARM) - 3))
def test_harm_decides_whatever_the_formula_says(start):
    left = BY_HARM[start:]
    assert titles(left[::-1]) == [one.remedy.action for one in left[:3]]


def test_no_rule_takes_two_cards_and_trivia_none_unless_more_is_asked_for():
    found = [proposal(SLOW, 9), proposal(SLOW, remedy=Remedy("again")), TIDY]
    assert titles(found) == ["slow"]
    assert titles(found, 4) == ["slow", "again", "tidy"]
    assert titles(found, focus="dx") == ["tidy"]


def test_chores_are_one_card_and_only_if_an_essential_tool_is_missing():
    minor = [chore("no-pre-commit"), chore("no-formatter")]
    assert titles(minor) == []
    (one,) = shortlist([*minor, chore("no-ci")], Config(), "council", 3)
    assert one.parts == ("no-ci", "no-formatter", "no-pre-commit")


def test_a_stricter_gate_puts_what_fails_it_ahead_of_the_chores():
    assert titles([chore("no-ci"), TIDY]) == ["no-ci"]
    assert titles([chore("no-ci"), TIDY], fail_on="medium") == ["tidy", "no-ci"]


def test_tangled_code_is_suggested_while_it_is_being_changed_or_is_the_worst_fault():
    assert titles([proposal(SLOW), proposal(TANGLE, 9)]) == ["slow"]
    assert titles([proposal(SLOW), proposal(TANGLE, 10)]) == ["slow", "tangle"]
    assert titles([proposal(TANGLE, 9), TIDY]) == ["tangle"]


def test_wasted_cpu_takes_a_card_only_if_it_would_fail_the_gate():
    minor, serious = (rule("sort", impact=n, effort=9, tags=("cpu",)) for n in (6, 7))
    assert (titles([proposal(minor)]), titles([proposal(serious)])) == ([], ["sort"])


def test_a_critical_finding_makes_the_list_under_any_focus():
    assert titles([TIDY, critical("key")], focus="dx") == ["key", "tidy"]


def test_critical_findings_beyond_the_count_ride_with_the_last():
    keys = [critical(name) for name in "abcde"]
    chosen = shortlist([proposal(SLOW), *keys], Config(), "council", 3)
    assert [one.parts for one in chosen] == [(), (), ("c", "d", "e")]
    assert [f for one in chosen for f in one.findings] == [one.lead for one in keys]


def test_what_a_test_confirmed_comes_before_other_faults():
    seen = proposal(rule("seen", impact=3), confirmed=Confirmation(12, "test_list"))
    assert titles([proposal(SLOW), seen, critical("key")]) == ["key", "seen", "slow"]
