import pytest

HEAD = "import os\nfrom flask import request\ndef f(cur):\n a = request.form['a']\n "


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("os.system(f'ls {a}')", 1),
        ("cur.execute('SELECT ' + a)", 1),
        ("cur.execute('SELECT ?', [a])", 0),
        ("open(f'{int(a)}.txt')", 0),
        ("if a in NAMES: open(a)", 0),
    ],
)
def test_only_unchecked_text_is_reported(project, body, count):
    findings = project.write({"app.py": HEAD + body}).scan("security").findings
    assert [one.rule for one in findings] == ["unvalidated-input"] * count
