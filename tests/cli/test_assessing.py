import json
import re

import pytest
from samples import CHECKOUT

from lobbi_hooks.assessment import document
from lobbi_hooks.assessment.ratings import CONCERNS
from lobbi_hooks.assessment.state import load_state
from lobbi_hooks.assessment.tables import COLUMNS
from lobbi_hooks.plugins import Registry

REPORT, STATE = "specs/assessment/performance.md", "specs/assessment/state.json"
MODELS = """
    from django.db import models

    class Buyer(models.Model):
        name = models.CharField(max_length=80)

    class Order(models.Model):
        buyer = models.ForeignKey(Buyer, models.PROTECT)
"""
VIEW = """
    from shop.models import Order

    def names(request):
        return [order.buyer.name for order in Order.objects.all()[:25]]
"""
SHOP = {"shop/models.py": MODELS, "shop/views.py": VIEW}


def blocking(number):
    functions = (f"async def job_{n}():\n    time.sleep(1)\n" for n in range(number))
    return {"jobs.py": "import time\n" + "".join(functions)}


def assess(project, files, *flags):
    done = project.write(files).lobbi("assess", *flags)
    assert done.status == 0, done.text
    return json.loads(project.read(STATE))


@pytest.mark.parametrize(
    ("files", "depth", "reason"),
    [
        ({"a.py": "x = 1"}, 1, "0 high-impact findings and none in"),
        (blocking(3), 1, "Stayed at level 1: it has 3 high-impact"),
        (blocking(3) | {"b.py": "import threading\nL = threading.Lock()"}, 1, "Stayed at level 1"),
        (blocking(4), 2, "no sign of concurrency"),
        (SHOP, 2, "1 in the database layer"),
        (SHOP | {"tests/test_a.py": "L = Lock()"}, 2, "no sign"),
        (SHOP | {"b.py": "for a in x:\n for b in a.y:\n  show(b)"}, 2, "no sign"),
        (
            SHOP | {"b.py": "L = Lock()"},
            3,
            "concurrency in 1 file, such as a call of Lock() at b.py:1",
        ),
        (SHOP | {"b.js": "for (const u of us) await fetch(u)"}, 3, "fetch() awaited in a loop"),
        (SHOP | {"b.py": "[a for a in x for b in y if a.k == b.k]"}, 3, "algorithmic trouble"),
        (SHOP | {"b.py": "[a for a in x if a not in y]"}, 3, "a membership test"),
        (SHOP | {"b.py": "def f(n):\n return f(n - 1) + f(n - 2)"}, 3, "f() calls itself"),
        (SHOP | {"b.ts": "xs.map((x) => ys.find((y) => y.k === x.k))"}, 3, "in nested loops"),
    ],
)
def test_how_deep_it_goes(project, files, depth, reason):
    state = assess(project, files)
    assert (state["depth"], state["escalated"]) == (depth, depth > 1)
    assert reason in " ".join(state["reasons"])


def test_a_forced_level_overrides_the_findings_and_the_configuration(project):
    assert assess(project, SHOP, "--level", "1")["depth"] == 1
    state = assess(project, {"lobbi.toml": "level = 1"}, "--level", "3")
    assert (state["depth"], state["escalated"]) == (3, False)
    assert "Not checked at this level" not in project.read(REPORT)


def test_the_report_has_its_sections_rows_and_bounds(repo):
    state = assess(repo.commit(SHOP | blocking(1)), {}, "--level", "1")
    text = repo.read(REPORT)
    assert re.findall(r"^#{1,2} .*", text, re.MULTILINE) == [
        *("# Performance Assessment", "## Costliest Entry Points", "## Summary"),
        *("## Findings by Category", "## Findings by Layer", "## Optimization Roadmap"),
        *("## Measurement Recommendations", "## Decision Points"),
    ]
    assert f"| {' | '.join(COLUMNS)} |" in text
    assert "Known bound: a limit of 25 rows" in text
    assert "Checked, none found: `missing-index`" in text
    assert "CaptureQueriesContext" in text
    assert "PYTHONASYNCIODEBUG" in text
    assert "`jobs.py:3`" in text.partition("### Backend")[2].partition("### Database")[0]
    assert state["commit"] == repo.git("rev-parse", "HEAD")
    assert state["counts"] == {"total": 2, "high": 2, "medium": 0, "low": 0}


def test_a_files_name_stays_text(project):
    assess(project, {"a | <b> é.py": blocking(1)["jobs.py"]})
    assert "<b>" not in project.read(REPORT)


def test_the_log_only_grows_and_a_record_is_never_overwritten(project):
    project.write({"specs/adrs/0007-logging.md": "ours"})
    (record,) = assess(project, blocking(2))["decisions"]
    assert record == "specs/adrs/0008-move-to-async.md"
    assert "`jobs.py:3`" in project.read(record)
    assert "(../adrs/0008-move-to-async.md)" in project.read(REPORT)
    log = project.read("specs/assessment/audit.log")
    assert assess(project, {record: "accepted"} | blocking(3))["decisions"] == [record]
    assert project.read(record) == "accepted"
    assert project.read("specs/assessment/audit.log").removeprefix(log).count("\n") == 1


@pytest.mark.parametrize(("output", "file"), [("a b/p.md", "p.md"), ("a b", "performance.md")])
def test_output_moves_the_report_and_its_state(project, output, file):
    assert project.write(blocking(2)).lobbi("assess", "--output", output).status == 0
    assert "(../specs/adrs/0001-move-to-async.md)" in project.read(f"a b/{file}")
    assert json.loads(project.read("a b/state.json"))["report"] == file


def test_it_quotes_what_tests_measured(project):
    run = project.write(SHOP).lobbi("--format", "json", "--phase", "performance").json
    run["findings"][0]["confirmed"] = {"count": 41, "test": "test_names"}
    run["observed"] = [run["findings"][0] | {"id": "x", "path": "shop/other.py"}]
    assess(
        project, {"run.json": b"\xef\xbb\xbf" + json.dumps(run).encode()}, "--observed", "run.json"
    )
    text = project.read(REPORT)
    assert "**Measured:** 41 queries in `test_names`" in text
    assert "confirmed 1 finding, and saw 1 fault" in text
    assert "shop/other.py" in text


@pytest.mark.parametrize(
    ("files", "flags", "cause"),
    [
        ({"run.json": "[]"}, ("--observed", "run.json"), "not a JSON report"),
        ({}, ("--observed", "gone.json"), "gone.json"),
        ({STATE: '{"theirs": 1}'}, (), "not the state of an assessment"),
        ({STATE: '{"version": 9}'}, (), "newer Lobbi"),
        ({"lobbi.toml": "[phases.performance]\nenabled = false"}, (), "turned off"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(project, files, flags, cause):
    done = project.write(SHOP | files).lobbi("assess", *flags)
    assert (done.status, cause in done.err) == (2, True)
    assert not (project.root / REPORT).exists()


def test_it_is_incomplete_if_indexes_were_not_checked(project):
    done = project.write({"lobbi.toml": "[rules.missing-index]\nenabled = false"}).lobbi("assess")
    assert (done.status, "indexes_checked" in done.err) == (2, True)
    assert json.loads(project.read(STATE))["status"] == "incomplete"
    assert "Turned off in the configuration: `missing-index`" in project.read(REPORT)


@pytest.mark.parametrize(
    ("lost", "check"),
    [
        ("Low", "every_finding_has_impact_and_effort"),
        ("### Network", "layers_apart"),
        ("**Measure first.**", "measuring_comes_first"),
    ],
)
def test_it_checks_what_it_wrote(project, monkeypatch, lost, check):
    render = document.render
    monkeypatch.setattr(document, "render", lambda *given: render(*given).replace(lost, "?"))
    assert project.write(SHOP).lobbi("assess").status == 2
    checks = json.loads(project.read(STATE))["checks"]
    assert [name for name, holds in checks.items() if not holds] == [check]


def test_a_version_1_state_still_opens(project):
    stored = (CHECKOUT / "tests/fixtures/release-2/state.json").read_bytes()
    project.write(SHOP | {STATE: stored})
    assert load_state((project.root / STATE).parent).model_dump() == json.loads(stored)
    assert "208 last time" in project.lobbi("assess", "--level", "3").out


def test_a_report_that_opens_with_its_summary_is_an_earlier_one(project):
    assess(project, {REPORT: "# Performance Assessment\r\n\r\n## Summary\r\n"})
    assert "Not checked: no entry point was recognised." in project.read(REPORT)


def test_checked_and_not_checked_read_differently(project):
    assess(project, SHOP)
    _, *tables = project.read(REPORT).partition("## Findings by Layer")[0].split("### ")
    assert [
        ("Checked, none" in table, "Not checked at this level" in table) for table in tables
    ] == [
        *((True, False), (True, True), (True, False)),
        *((True, False), (False, True), (False, True)),
    ]


def test_every_performance_rule_names_its_table():
    rules = Registry(["performance"]).rules.values()
    assert {rule.concern for rule in rules} == set(CONCERNS)


def test_only_an_earlier_report_is_written_over(project):
    done = project.write(SHOP | {REPORT: "# Our load tests\n"}).lobbi("assess")
    assert (done.status, project.read(REPORT)) == (2, "# Our load tests\n")
    (project.root / REPORT).unlink()
    assert project.lobbi("assess").status == 0
    (project.root / STATE).unlink()
    assert project.lobbi("assess").status == 0
