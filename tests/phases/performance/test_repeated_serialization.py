import pytest
from functions import in_js, in_python

from lobbi_hooks.phases.performance import repeated_serialization as rule


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n r.send(json.dumps({'data': value}))",
        "for r in rows:\n await r.send_json(value)",
        "for r in rows:\n r.send(value.model_dump_json())",
        "return [(r, json.dumps(value)) for r in rows]",
        "text = json.dumps(value)\nreturn json.loads(text)",
        "for r in rows:\n try: r.send(json.dumps(value))\n except OSError: rows.remove(r)",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for r in rows:\n value.add(r)\n send(json.dumps(value))",
        "for r in rows:\n advance(value)\n send(json.dumps(value))",
        "for r in rows:\n value = r.next\n send(json.dumps(value))",
        "for r in rows:\n send(json.dumps([value, now()]))",
        "for r in rows:\n if r.id == others.id:\n  r.send(json.dumps(value))",
        "for r in rows:\n if r.bad:\n  return json.dumps(value)",
        "for r in ('a', 'b'):\n send(r, json.dumps(value))",
        "for n in range(others):\n if post(json.dumps(value)): break",
        "return json.loads(json.dumps(value, default=str))",
        "text = json.dumps(value)\nsave(text)\nreturn json.loads(text)",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "rows.forEach((r) => { if (r.state === WebSocket.OPEN) r.send(JSON.stringify(value)); });",
        "for (let i = 0; i < rows.length; i++) rows[i].send(JSON.stringify({ value }));",
        "return JSON.parse(JSON.stringify(value));",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "for (const r of rows) { value.count++; r.send(JSON.stringify(value)); }",
        "rows.map((r) => JSON.stringify(r));",
        "for (const r of rows) r.on('x', () => JSON.stringify(value));",
        "for (const r of rows) { if (r.bad) throw new Error(JSON.stringify(value)); }",
        "return JSON.parse(JSON.stringify({ value }));",
        "return JSON.parse(JSON.stringify(value, replacer));",
        "function getStaticProps() { return JSON.parse(JSON.stringify(value)); }",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)


def test_a_trip_in_two_steps_shows_both():
    (hit,) = in_python(rule, "text = json.dumps(value)\nreturn json.loads(text)")
    assert [one.line for one in hit.evidence] == [hit.line - 1]


def test_in_a_browser_only_a_render_counts(project):
    copy = "JSON.parse(JSON.stringify(form))"
    files = {
        "components/Save.jsx": f"export const onSave = (form) => send({copy});",
        "components/Form.jsx": f"export function Form({{ form }}) {{ return <A b={{{copy}}} />; }}",
    }
    found = project.write(files).scan("performance").findings
    assert [one.path for one in found] == ["components/Form.jsx"]
