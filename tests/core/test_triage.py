"""Suppressing, counting and rating, which are the same for every rule."""

import pytest
from samples import EVAL, NESTED, prints


@pytest.mark.parametrize(
    "body",
    [
        "    return eval(text)  # lobbi: ignore[B307] trusted",
        "    return eval(text)  # lobbi: ignore[B102, B307]",
        "    # lobbi: ignore[B307] trusted\n    return eval(text)",
        "    return eval(\n        text,  # lobbi: ignore[B307] trusted\n    )",
        "    return eval(text)  # nosec",
        "    return eval(text)  # nosec B307",
    ],
)
def test_a_suppressed_finding_is_counted_and_weighs_nothing(project, body):
    report = project.write({"a.py": f"def run(text):\n{body}\n"}).scan("security")
    assert (report.findings, report.judgement.suppressed) == ((), 1)
    assert report.scores.overall.value == 100


@pytest.mark.parametrize(
    "text",
    [
        "eval(text)  # lobbi: ignore[B102] another rule",
        "eval(text + '# lobbi: ignore[B307]')",
        "x = 1  # lobbi: ignore[B307] another line\neval(text)",
    ],
)
def test_a_suppression_reaches_no_further_than_it_says(project, text):
    assert [
        finding.rule for finding in project.write({"a.py": text}).scan("security").findings
    ] == ["B307"]


def test_a_count_reports_nothing_at_its_limit_and_everything_past_it(project):
    assert project.findings("debug-output", {"a.py": prints(5)}) == []
    found = project.findings("debug-output", {"a.py": prints(7)})
    assert [finding.points > 0 for finding in found] == [False] * 5 + [True] * 2


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", [("a.py", "medium"), ("old/b.py", "medium")]),
        ('exclude = ["old/**"]', [("a.py", "medium")]),
        ('[rules.deep-nesting]\nexclude = ["a.py"]', [("old/b.py", "medium")]),
        ('[rules.deep-nesting]\nseverity = "high"', [("a.py", "high"), ("old/b.py", "high")]),
        ("[rules.deep-nesting]\nenabled = false", []),
        ("[rules.deep-nesting]\nlimit = 5", []),
        ("[phases.patterns]\nenabled = false", []),
    ],
)
def test_settings_apply_to_a_warm_cache(project, settings, expected):
    project.write({"a.py": NESTED, "old/b.py": NESTED}).scan("patterns")
    found = project.write({"lobbi.toml": settings}).scan("patterns").findings
    assert [
        (finding.path, finding.severity) for finding in found if finding.rule == "deep-nesting"
    ] == expected


def test_copies_have_ids_of_their_own(project):
    found = project.write({"a.py": EVAL, "b.py": EVAL}).scan("security").findings
    assert len({finding.id for finding in found}) == 2
