import pytest

HEAD = "from django.utils.html import escape, mark_safe as ok\ndef f(a):\n "


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("ok(f'<b>{a.name}</b>')", [("xss-sink", 0.9)]),
        ("p = []; p.append(a); ok(''.join(p))", [("xss-sink", 0.9)]),
        ("ok(unknown(a))", [("xss-sink", 0.5)]),
        ("p = []; p.append(escape(a)); ok(''.join(p))", []),
        ("ok('<b>%s</b>' % escape(a))", []),
    ],
)
def test_confidence_follows_what_is_known_of_the_value(project, body, expected):
    findings = project.write({"tags.py": HEAD + body}).scan("security").findings
    assert [(one.rule, one.confidence) for one in findings] == expected
