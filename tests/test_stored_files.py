"""Files that users of the first release have committed. Every later release must open them.

Never regenerate the fixtures: if these tests fail, users' old findings have become new.
"""

import re

import pytest
from samples import BROKEN, CHECKOUT, EVAL, NESTED, SECRET, prints

from lobbi_hooks.project.revisions import for_check
from lobbi_hooks.project.settings import load_settings

FIXTURES = CHECKOUT / "tests/fixtures/release-1"
SOURCES = {"a.py": EVAL, "b.py": NESTED, "c.py": SECRET, "d.py": prints(6), "old.py": BROKEN}
RULES = {"B307", "deep-nesting", "hardcoded-secret", "debug-output"}


@pytest.mark.parametrize("renamed", [False, True])
def test_a_version_1_baseline_still_accepts_its_findings(project, renamed):
    sources = SOURCES
    if renamed:
        sources = {f"lib/{path}": text.replace("text", "code") for path, text in SOURCES.items()}
    project.write(sources | {".lobbi-baseline.json": (FIXTURES / "baseline.json").read_bytes()})
    report = project.scan()
    found = {(one.rule, one.new) for one in report.findings if one.rule in RULES}
    assert found == {(rule, False) for rule in RULES}
    assert report.verdict.passed


def test_a_configuration_with_every_key_still_opens(project):
    project.write({"lobbi.toml": (FIXTURES / "config.toml").read_bytes(), "a.py": NESTED + EVAL})
    assert load_settings(for_check(project.root).head).config.max_drop == 2
    report = project.scan()
    assert "ux" not in report.scores.phases
    assert [one.severity for one in report.findings if one.rule == "deep-nesting"] == ["high"]
    assert "the security score 87.4 is under fail_under 90" in report.verdict.reasons


def test_a_baseline_from_before_scripts_were_read_does_not_fail_on_them(project):
    blocking = "const fs = require('fs');\napp.get('/', (req, res) => fs.rmSync(res.path));\n"
    project.write({"a.py": "x = 1\n"}).lobbi("baseline")
    written = project.read(".lobbi-baseline.json")
    assert not project.write({"app.js": blocking}).scan().verdict.passed
    earlier = re.sub(r',\s*"\w+:scripts"', "", written)
    report = project.write({".lobbi-baseline.json": earlier, "b.js": b"\0"}).scan()
    assert report.verdict.passed
    assert any("blocking-in-async" in one for one in report.verdict.warnings)


def test_an_earlier_baseline_learns_of_scripts_one_phase_at_a_time(project):
    def marked():
        return set(re.findall(r'"(\w+):scripts"', project.read(".lobbi-baseline.json")))

    blocking = "const fs = require('fs');\napp.get('/', (req, res) => fs.rmSync(res.path));\n"
    earlier = (FIXTURES / "baseline.json").read_bytes()
    project.write({".lobbi-baseline.json": earlier, "app.js": blocking})
    project.lobbi("baseline", "--phase", "ux")
    assert marked() == {"ux"}
    project.lobbi("init")
    assert marked() > {"ux", "security"}
    assert "performance" not in marked()
    project.lobbi("baseline")
    assert "performance" in marked()
