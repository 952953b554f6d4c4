import json
import sys
from pathlib import Path

import pytest

from lobbi_hooks.analysis.clues import Clues
from lobbi_hooks.phases.security.bandit_catalogue import CATALOGUE, CONFIDENCES, LOW, impact_of
from lobbi_hooks.plugins import Registry

SAMPLE = (Path(__file__).parent / "bandit_sample.txt").read_text() + "# \u202e\n"
CALL = "import subprocess\nsubprocess.run({}\n    a,{}\n    shell=True,{}\n){}\n"


def bandit_alone(*enabled):
    rules = Registry().rules.values()
    own = (one.id for one in rules if one.phase == "security" and one.id not in CATALOGUE)
    tables = [f"[rules.{one}]\nenabled = false" for one in own]
    return {"lobbi.toml": "\n".join(tables + [f"[rules.{one}]\nenabled = true" for one in enabled])}


@pytest.mark.parametrize("with_low", [True, False], ids=["every node", "triggers only"])
def test_equals_stock_bandit_on_every_check(project, monkeypatch, with_low):
    monkeypatch.setattr(Clues, "judged", lambda _, __, hit: hit)
    project.write({"requirements.txt": "pycrypto\n"})
    checks = [one for one, entry in CATALOGUE.items() if with_low or entry.worst != LOW]
    project.write(bandit_alone(*checks) | {"a.py": SAMPLE})
    command = (
        sys.executable,
        "-m",
        "bandit",
        "-qr",
        "-f",
        "json",
        "--tests",
        ",".join(checks),
        ".",
    )
    stock = json.loads(project.run(*command).out)
    expected = [
        (
            one["test_id"],
            one["line_number"],
            impact_of(one["test_id"], one["issue_severity"]),
            CONFIDENCES[one["issue_confidence"]],
        )
        for one in stock["results"]
    ]
    report = project.scan("security")
    found = [(f.rule, f.line, f.impact, f.confidence) for f in report.findings if f.rule[0] == "B"]
    assert sorted(found) == sorted(expected)
    assert {one[0] for one in found} == set(checks)
    totals = stock["metrics"]["_totals"]
    assert report.judgement.suppressed == totals["nosec"] + totals["skipped_tests"]


def test_low_results_show_only_for_a_rule_enabled_by_name(project):
    project.write({"a.py": "import os\nassert os.system('ls')\nos.system(a)\n"})
    assert [(f.rule, f.impact) for f in project.scan("security").findings] == [("B605", 8)]
    project.write(bandit_alone("B101", "B605"))
    found = [(f.rule, f.impact) for f in project.scan("security").findings]
    assert found == [("B101", 3), ("B605", 3), ("B605", 8)]


@pytest.mark.parametrize("place", range(4))
def test_an_ignore_works_anywhere_on_the_call(project, place):
    comments = [""] * 4
    assert project.flagged("B602", {"a.py": CALL.format(*comments)}) == ["shell=True,"]
    comments[place] = "  # lobbi: ignore[B602] ours"
    assert project.flagged("B602", {"a.py": CALL.format(*comments)}) == []


def test_an_ignore_works_on_the_call_that_takes_a_string(project):
    source = "db.execute(  # lobbi: ignore[B608] ours\n    f'SELECT a FROM {b}'\n)\n"
    assert project.flagged("B608", {"a.py": source}) == []


def test_no_literal_reaches_the_report_or_the_cache(project):
    source = 'import os\npwd = "plum"\nf(token="plum")\ndef g(pwd="plum"): os.chmod("plum", 511)\n'
    project.write(bandit_alone("B105", "B106", "B107") | {"a.py": source})
    done = project.lobbi("report", "--phase", "security", "--format", "json")
    assert {one["rule"] for one in done.json["findings"]} == {"B103", "B105", "B106", "B107"}
    cached = b"".join(f.read_bytes() for f in project.root.glob(".lobbi_cache/**/*") if f.is_file())
    assert b"B105" in cached
    assert b"plum" not in cached + done.text.encode()


def test_bandit_leaves_no_trace_and_a_warm_run_never_imports_it(project):
    project.write({"a.py": SAMPLE})
    script = (
        "import logging, sys, warnings; from lobbi_hooks.api import Options, scan_folder\n"
        "before = warnings.formatwarning; scan_folder('.', Options(phases=('security',)))\n"
        "print('bandit' in sys.modules, warnings.formatwarning is before,"
        " logging.root.isEnabledFor(logging.ERROR))"
    )
    assert project.run(sys.executable, "-c", script).text == "True True True\n"
    assert project.run(sys.executable, "-c", script).text == "False True True\n"
