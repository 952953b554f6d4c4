"""Votes and duplicates."""

import pytest
from advising import advise
from samples import EVAL, NESTED

TEMPORARY = "open('/tmp/late')\n"
"""One finding, B108, of confidence 0.75."""


@pytest.mark.parametrize(
    ("code", "votes", "confidence"),
    [
        (f"{NESTED}def other():\n    {TEMPORARY}", ("security",), 0.75),
        (f"{NESTED}    def inner():\n        {TEMPORARY}", ("security",), 0.75),
        (f"def one(text):\n    eval(text)\n    {TEMPORARY}", ("security",), 0.75),
        (f"breakpoint()\n{TEMPORARY}", ("security",), 0.75),
        (f"{NESTED}    {TEMPORARY}", ("security", "architecture"), 0.75 + 0.15),
        (f"{NESTED}    breakpoint()\n    {TEMPORARY}", ("security", "architecture", "dx"), 0.99),
    ],
)
def test_each_further_specialist_on_a_function_adds_confidence(project, code, votes, confidence):
    report = advise(project.write({"a.py": code}), "patterns", "security", focus="security")
    (one,) = (one for one in report.advice.suggestions if one.rule == "B108")
    assert (one.votes, one.confidence) == (votes, pytest.approx(confidence))
    assert [f.confidence for f in report.findings if f.rule == "B108"] == [0.75]
    assert report.scores == project.scan("patterns", "security").scores


def test_quick_mode_has_no_votes_and_no_bundles(project):
    project.write({"a.py": f"{NESTED}    {TEMPORARY}{EVAL}"})
    advice = advise(project, "patterns", "security", mode="quick", count=9).advice
    assert [(one.confidence, one.votes) for one in advice.suggestions if one.rule == "B108"] == [
        (0.75, ())
    ]
    assert advice.bundles == ()


def test_two_rules_that_ask_to_split_a_file_are_one_suggestion(project):
    limits = "[rules.large-file]\nlimit = 2\n[rules.low-maintainability]\nlimit = 99"
    code = "def total(a, b):\n    if a > b:\n        return a - b\n    return a + b\n"
    report = advise(project.write({"a.py": code, "lobbi.toml": limits}), "patterns", count=9)
    (one,) = report.advice.suggestions
    assert len(one.findings) == len(report.findings) == 2
