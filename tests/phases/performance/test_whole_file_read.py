import pytest
from functions import in_js, in_python

from lobbi_hooks.phases.performance import whole_file_read as rule


@pytest.mark.parametrize(
    "body",
    [
        "with open(value) as f:\n lines = f.readlines()\nfor line in lines: go(line)",
        "with open(value) as f:\n return [go(x) for x in f.read().split('\\n')]",
        "for n, line in enumerate(value.read_text().splitlines()): go(line)",
        "data = await value.read()\nothers.write_bytes(data)",
        "if value.size > 0: others.write(await value.read())",
        "return list(csv.reader(io.StringIO(value.read().decode())))",
        "with open(value) as f:\n return HttpResponse(f.read())",
    ],
)
def test_reports_python(body):
    (hit,) = in_python(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "with open(value) as f:\n return json.loads(f.read())",
        "if value.size > rows: return\nothers.write(await value.read())",
        "if int(value.headers['Content-Length']) < 4096: others.write(await value.read())",
        "with open(value) as f:\n lines = f.readlines()\nfor line in lines: go(line, len(lines))",
        "with open(value) as f:\n lines = f.readlines()\nfor r in rows:\n for "
        "line in lines: go(line)",
        "with open(value) as f:\n return [x for x in f.read().split(',')]",
        "held = io.BytesIO(value)\nothers.write(held.read())",
        "with open(value) as f:\n lines = f.readlines()\nwith open(value, 'w') "
        "as out:\n for line in lines: out.write(line)",
        "for line in (Path(__file__).parent / 'a').read_text().splitlines(): go(line)",
    ],
)
def test_leaves_python_alone(body):
    assert not in_python(rule, body)


@pytest.mark.parametrize(
    "body",
    [
        "const text = await fs.promises.readFile(value, 'utf8'); "
        "text.split(/\\r?\\n/).forEach(go);",
        "fs.writeFileSync(others, fs.readFileSync(value));",
        "others.send(await fs.promises.readFile(value));",
        "fs.writeFileSync(others, Buffer.from(await value.arrayBuffer()));",
    ],
)
def test_reports_a_script(body):
    (hit,) = in_js(rule, body)
    assert hit.remedy.action


@pytest.mark.parametrize(
    "body",
    [
        "return JSON.parse(fs.readFileSync(value));",
        "if (value.size > rows) return; others.send(Buffer.from(await value.arrayBuffer()));",
        "return fs.readFileSync(value, 'utf8').split('\\n').reverse();",
        "others.send(fs.readFileSync(__dirname + '/index.html'));",
    ],
)
def test_leaves_a_script_alone(body):
    assert not in_js(rule, body)
