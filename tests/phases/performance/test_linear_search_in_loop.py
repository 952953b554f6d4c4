import pytest
from functions import in_js, in_python

from lobbi_hooks.phases.performance import linear_search_in_loop as rule


@pytest.mark.parametrize(
    "body",
    [
        "seen = []\nfor r in rows:\n if r not in seen:\n  seen.append(r)",
        "BLOCKED = [x.strip() for x in open(value)]\nreturn [r for r in rows if r in BLOCKED]",
        "ids = list(others)\nreturn [r for r in rows if r.id in ids]",
        "ids = list(others)\nreturn [r for r in Row.objects.all() if r.id in ids]",
        "def f(a, b):\n ids = list(b)\n return [r for r in a if r in ids]\nf(rows, others)",
        "seen = []\nfor r in rows:\n if r.fits(value) and r not in seen: seen.append(r)",
        "def f(keywords: list[str]):\n return [r for r in rows if r in keywords]",
        "return [r for r in rows if r.id in [o.id for o in others]]",
        "words = value.split()\nreturn {w: words.count(w) for w in words}",
        "ids: list[int] = load()\nfor r in rows:\n go(ids.index(r))",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "return [r for r in rows if r in others]",
        "ids = list(others)\nreturn [r for r in value.lines.all() if r.id in ids]",
        "ids = list(value.ids)\nreturn [r for r in Row.objects.all() if r.id in ids]",
        "ids = list(value.ids)\nreturn [r for r in value.lines if r.id in ids]",
        "def f(a, b):\n ids = list(b)\n return [r for r in a if r in ids]\nf(rows, value.ids)",
        "ids = list(others)\nreturn [r for r in value.ancestors() if r in ids]",
        "from tools import table\nids = list(others)\n[k for k, _ in table.items() if k in ids]",
        "found = [value]\nfor r in found:\n found += [p for p in r.parts if p not in found]",
        "def f(without: tuple[str, ...] = ()):\n return [r for r in rows if r not in without]",
        "ids = list(value.keywords)\nreturn [r for r in rows if r in ids]",
        "ids = list(value.ids)\nreturn [r for r in value.lines.all() if r.id in ids]",
        "seen = []\nfor r in value.lines():\n if r.fits(value) and r not in seen: seen.append(r)",
        "lost = []\nfor r in rows:\n try: go(r)\n except OSError: lost.append(r)\n"
        "return [r for r in rows if r not in lost]",
        "KINDS = 'a b'.split()\nreturn [r for r in rows if r in KINDS]",
        "ids = set(others)\nreturn [r for r in rows if r in ids]",
        "return [r for r in rows if r in ['a', 'b']]",
        "ids = [o.id for o in others[:5]]\nreturn [r for r in rows if r in ids]",
        "for r in rows:\n go(value in list(r.tags))",
        "ids = list(others)\nreturn [k for k in KINDS if k in ids]",
        "ids = list(others)\nfor r in rows:\n if r in ids:\n  ids.remove(r)",
        "ids = []\nif value: ids.append(1)\nreturn [r for r in rows if r in ids]",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "const ids = others.map((o) => o.id); rows.filter((r) => ids.includes(r.id));",
        "type P = { ids: string[] }; const f = ({ ids }: P) => rows.filter((r) "
        "=> ids.includes(r));",
        "rows.filter((r, at, all) => all.indexOf(r) === at);",
        "class A { ids = []; g(n) { this.ids.push(n); } f() { rows.map((r) "
        "=> this.ids.indexOf(r)); } }",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "rows.filter((r) => others.includes(r));",
        "const ids = others.map(go); rows.some((r) => ids.includes(r));",
        "const ids = others.map(go); class A { g(n) { this.tags.push(n); } "
        "f() { this.tags.filter((t) => ids.includes(t)); } }",
        "const ids = others.map(go); rows.map((r) => <Row on={ids.includes(r)} />);",
        "class A { ids = [1, 2]; f() { rows.filter((r) => this.ids.includes(r)); } }",
        "const seen = []; for (const r of rows) if (!seen.includes(r)) seen.push(await go(r));",
        "[value, others].filter((r, at, all) => all.indexOf(r) === at);",
        "const text = value.join(); rows.filter((r) => text.includes(r));",
        "const kinds = ['a', 'b']; rows.filter((r) => kinds.includes(r));",
        "rows.filter((r) => r.tags.split(',').includes(value));",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)


def test_off_a_requests_path_it_is_too_unsure_to_count_against_a_commit(project):
    body = "(a, b):\n    ids = [x.id for x in a]\n    return [y for y in b if y.id in ids]\n"
    files = {"lib.py": f"def f{body}", "views.py": f"def g{body.replace('(a', '(request, a')}"}
    found = project.write(files).scan("performance").findings
    assert [(one.impact, one.confidence) for one in found] == [(4, 0.6), (5, 0.7)]
