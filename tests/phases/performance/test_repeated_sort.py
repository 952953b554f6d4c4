import pytest
from functions import in_js, in_python

from lobbi_hooks.phases.performance import repeated_sort as rule


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n go(r, sorted(others))",
        "for r in rows:\n others.append(r)\n others.sort()\n go(others[0])",
        "while rows:\n rows.sort(key=value)\n go(rows.pop(0))",
        "return sorted(rows, reverse=True)[0]",
        "ranked = sorted(rows)\nreturn ranked[-1] if ranked else None",
        "own = list(rows)\nown.sort()\nreturn own[0]",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n go(sorted(others, key=lambda o: o.distance(r)))",
        "for r in rows:\n go(sorted(others))\n others.remove(r)",
        "rows.sort()\nwhile rows:\n go(rows.pop())",
        "for r in rows:\n r.bids.sort()\n go(r.bids.pop())",
        "return sorted(rows)[:3]",
        "if odd := sorted(rows): raise ValueError(odd[0])",
        "return sorted(rows)[1]",
        "ranked = sorted(rows)\nreturn ranked[0], ranked",
        "return sorted([rows, others])[0]",
        "rows.sort()\nreturn rows[0]",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "rows.map((r) => [...others].sort((a, b) => a.n - b.n).indexOf(r));",
        "return rows.toSorted(compare).at(-1);",
        "const [best] = rows.sort(compare);",
        "return rows.sort().reverse()[0];",
        "return rows.sort().pop();",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "const [best, ...rest] = rows.sort(compare);",
        "const [, second] = rows.sort(compare);",
        "rows.map((r) => others.toSorted((a, b) => a[r] - b[r]));",
        "return (await value.find().sort({ at: -1 }))[0];",
        "for (const r of rows) go(value.sort({ at: 1 }));",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)


def test_what_one_record_holds_is_short():
    assert in_python(rule, "return sorted(rows)[0]")
    assert not in_python(rule, "return sorted(value.lines)[0]")


def test_a_collection_may_sort_itself():
    (hit,) = in_js(rule, "for (const r of rows) go(this.toSorted(compare).indexOf(r));")
    assert hit.remedy.action
