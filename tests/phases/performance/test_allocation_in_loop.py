import pytest
from functions import in_js, in_python

from lobbi_hooks.phases.performance import allocation_in_loop as rule


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n if r in set(others): go(r)",
        "for r in rows:\n known = set(o.id for o in others)\n go(r.id in known)",
        "for r in rows:\n own = copy.deepcopy(value)\n go(own[r])",
        "for r in rows:\n go(dict(zip(others, value)).get(r))",
        "for r in rows:\n go(len([o for o in others if o.open]))",
        "for r in rows:\n own = copy.deepcopy(value.config)\n go(own[r])",
        "import numpy\nfor r in rows:\n go(numpy.ones((90, 90)) @ r)",
        "for r in rows:\n table = [0] * 5000\n go(table[r])",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n own = copy.deepcopy(value)\n own['a']['b'] = r",
        "for r in rows:\n own = dict(value)\n own['a'].append(r)",
        "for r in rows:\n own = list(others)\n r.keep(own)",
        "import numpy\nfor r in rows:\n go(numpy.ones((3, 3)) @ r)",
        "import numpy\nfor r in rows:\n own = numpy.zeros(900)\n own[r] = 1",
        "for r in rows:\n r.own = list(others)",
        "for r in rows:\n go(r in set(others))\n others.append(r)",
        "for r in rows:\n go(r in set(LEVELS))",
        "for r in rows:\n for o in list(others): go(r, o)",
        "for r in rows:\n go({'a': 1}[r])",
        "known = None\nfor r in rows:\n if known is None:\n  known = set(others)\n go(r in known)",
        "return [r for r in rows if r.startswith(tuple(others))]",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "rows.filter((r) => new Set(others).has(r));",
        "for (const r of rows) { const own = { ...value }; go(own[r]); }",
        "for (const r of rows) { const ids = new Set(others.map((o) => o.id)); go(ids.has(r)); }",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for (const r of rows) { const own = [...others]; own.push(r); go(own.length); }",
        "rows.map((r) => ({ r, own: { ...value } }));",
        "rows.map((r) => others.filter((o) => o.n > r.n).length);",
        "for (const r of rows) others.map((o) => o.id).forEach(go);",
        "rows.map(() => others.map((o) => o.id).map(go));",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)


def test_gives_the_size_where_it_is_written():
    (hit,) = in_python(rule, "for r in rows[:50]:\n go(r in set(others))")
    assert hit.bound == "at most 50 items in rows"


@pytest.mark.parametrize(("walked", "count"), [("rows", 1), ("value.lines", 0)])
def test_the_loop_must_be_able_to_grow(walked, count):
    assert len(in_python(rule, f"for r in {walked}:\n go(r in set(others))")) == count
