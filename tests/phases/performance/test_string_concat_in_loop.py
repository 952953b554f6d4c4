from textwrap import dedent

import pytest
from functions import in_js, in_python
from serving import found

from lobbi_hooks.phases.performance import string_concat_in_loop as rule


@pytest.mark.parametrize(
    "body",
    [
        "text = ''\nfor r in rows:\n text += r.a\n text += r.b",
        "for r in rows:\n value = f'{value},{r}'",
        "data = b''\nwhile chunk := read():\n data += chunk",
        "found = ()\nfor r in rows:\n found += (r,)",
        "for r in rows:\n value = [*value, r]",
        "for r in rows:\n value.text += f'{r}'",
        "return sum(rows, [])",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n a(r)\n b(r)\n c(r)\n value += '!'",
        "def __repr__(self):\n text = ''\n for r in rows: text += r.name",
        "for r in value.lines:\n others = [*others, r]",
        "for r in rows:\n if r.late:\n  value = [*value, r]",
        "for r in rows:\n value = [*value, await go(r)]",
        "total = 0\nfor r in rows:\n total += r.n",
        "for r in rows:\n value += r",
        "for r in rows:\n text = r.name\n text += '!'",
        "for r in rows:\n r += '!'",
        "for r in rows:\n r.name += '!'",
        "text = ''\nfor r in ('a', 'b'):\n text += r",
        "name = 'a'\nwhile name in others:\n name += '_'",
        "for r in rows:\n if r:\n  value += '!'\n  break",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "return rows.reduce((all, r) => all.concat(r.tags), []);",
        "return rows.reduce((all, r) => { return r ? [...all, r] : all; }, []);",
        "rows.forEach((r) => { value = [r, ...value]; });",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "let text = ''; for (const r of rows) text = text.concat(r);",
        "let text = ''; for (const r of rows) text += r;",
        "return rows.reduce((all, r) => all.concat(r), '');",
        "for (const r of rows) r.tags = [...r.tags, value];",
        "for (const r of rows) { let own = []; own = [...own, r]; }",
        "return [1, 2].reduce((all, n) => [...all, n], []);",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)


def test_what_a_person_picked_in_a_control_is_short():
    assert not in_js(rule, "value.target.value.reduce((all, one) => [...all, one], []);")


@pytest.mark.parametrize(("parameters", "count"), [("", 0), ("theme", 1)])
def test_a_memoised_function_without_arguments_runs_once(project, parameters, count):
    text = f"""
        from functools import lru_cache
        @lru_cache(maxsize=1)
        def sprite({parameters}):
            text = ""
            for icon in icons():
                text += icon
            return text
    """
    assert len(found(project, rule.RULE.id, {"a.py": dedent(text)})) == count
