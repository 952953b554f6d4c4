import pytest
from functions import in_js, in_python

from lobbi_hooks.phases.performance import nested_loop_join as rule


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n go(next(o for o in others if o.id == r.id and o.open))",
        "for r in rows:\n go(any(o.id == r.id for o in others))",
        "for r in rows:\n for o in others:\n  if o.id != r.id: continue\n  go(r, o)",
        "for r in rows:\n key = r.key\n for o in others:\n  if key == o.key:\n   go(o)\n   break",
        "for i in range(len(rows)):\n for j in range(len(others)):\n  if "
        "rows[i].id == others[j].id: go(i)",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n for o in others:\n  go(o, o.id == r.id)",
        "for r in rows:\n for o in others:\n  if o.id == r.id: go(o)\n  else: skip(o)",
        "for r in rows:\n for o in others:\n  if o.id == r.id or o.open: go(o)",
        "for r in rows:\n for o in others:\n  if o.kind == value: go(r, o)",
        "for r in rows:\n for o in KINDS:\n  if o.id == r.id: go(o)",
        "for r in rows:\n for o in rows:\n  if o == r: continue\n  go(o, r)",
        "for i in range(value):\n for j in range(value):\n  if i == j: go(i)",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "rows.map((r) => others.some((o) => { return o.id == r.id; }));",
        "rows.forEach((r) => others.forEach(({ id }) => { if (id === r.id) go(r); }));",
        "rows.filter((r, i) => rows.findIndex((o) => o.id === r.id) === i);",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for (const r of rows) await save(others.find((o) => o.id === r.id));",
        "value.selected.map((id) => others.find((o) => o.id === id));",
        "rows.map((r) => others.map((o) => o.id === r.id));",
        "rows.map((r) => r.tags.find((t) => t.id === r.main));",
        "rows.map((r) => others.filter((o) => o.id !== r.id));",
        "[1, 2].map((n) => others.find((o) => o.n === n));",
        "rows.map((r) => () => others.find((o) => o.id === r.id));",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)


@pytest.mark.parametrize(
    ("path", "opening", "impacts"),
    [
        ("api.js", "require('express')().get('/', (rows, others) =>", [6]),
        ("match.js", "exports.match = ((rows, others) =>", [5]),
        ("rows.jsx", "export const useRows = ((rows, others) =>", [5]),
        ("rows.jsx", "export const onSave = ((rows, others) =>", []),
        ("scripts/match.js", "exports.match = ((rows, others) =>", []),
        ("match.js", "exports.bootstrap = ((rows, others) =>", []),
    ],
)
def test_is_rated_by_how_often_it_runs(project, path, opening, impacts):
    project.write({path: f"{opening} rows.map((r) => others.find((o) => o.id === r.id)));"})
    findings = project.scan("performance").findings
    assert [one.impact for one in findings if one.rule == "nested-loop-join"] == impacts


def test_many_in_one_function_are_one_finding():
    (hit,) = in_js(rule, "rows.map((r) => others.find((o) => o.id === r.id));\n" * 3)
    assert hit.message.endswith("to match them on id. The like is done in 2 more places.")
    assert [one.line for one in hit.evidence] == [4, 5]


def test_the_array_that_a_callback_is_handed_stays_the_same():
    (hit,) = in_js(rule, "rows.filter((r, i, all) => all.findIndex((o) => o.id === r.id) == i)")
    assert "goes through rows" in hit.message


@pytest.mark.parametrize(
    ("walked", "searched", "count"),
    [
        ("Line.objects.all()", "others", 1),
        ("value.lines.all()", "others", 0),
        ("rows", "value.drafts", 0),
    ],
)
def test_both_sides_must_be_able_to_grow(walked, searched, count):
    body = f"for r in {walked}:\n for o in {searched}:\n  if o.id == r.id: go(o)"
    assert len(in_python(rule, body)) == count
