import json
import re

import pytest

APP = {"app.py": "def run(text):\n    return eval(text)\n"}
PAGE = {"index.html": '<html lang="en"><body><img src="a.png"></body></html>'}
HOUSE = """
    id = "hipaa"
    title = "Our <b>HIPAA</b> | list"
    version = "1"
    source = "the handbook"
    fetched = 2025-01-01
    criteria = [
        {id = "H1", name = "No [eval](https://example.com)", rules = ["B307"]},
        {id = "H2", name = "Training"},
    ]
"""

ROUTE = {
    "views.py": """
        from flask import Flask, request
        app = Flask(__name__)
        @app.get("/a")
        def a():
            return "a"
    """
}
ON_EVAL = ("B102", "B307", "code-injection")


def row(text, criterion):
    return next(line for line in text.splitlines() if line[:1] == "|" and f" {criterion} " in line)


def gaps(text):
    return text.partition("## Coverage Gaps")[2].partition("## Checked")[0]


def lists(project):
    return "".join(path.read_text() for path in project.root.glob("research/*/standards/*"))


def test_a_web_project(project, summary):
    text = summary(APP | PAGE)
    assert re.findall("(?m)^## (.*)", text)[:3] == ["What Fails", "Coverage Gaps", "Checked"]
    assert "| **fails**: 1 `img-missing-alt` | `index.html:1` (" in row(text, "1.1.1")
    assert row(text, "3.1.1").endswith("| checked by `html-missing-lang` in 1 file |")
    assert "app.py:2" in row(text, "A05:2025")
    assert all(words in gaps(text) for words in ("of 55 not checked", "CLS", "HTML, for a person"))
    assert gaps(text).index("ASVS") < gaps(text).index("WCAG")
    assert "**not checked**: no rule" in row(lists(project), "1.4.3")
    assert "A07:2025 Authentication Failures (was Identification and" in lists(project)
    assert "A05:2025 Injection (was A03:2021)" in lists(project)
    assert not re.search(r"compliant|complies|passed|0 found|POSIX|GDPR|API Top", text)
    copies = re.findall(r"\| \[.+\]\((standards/.+?-\d{4}-\d\d-\d\d\.md)\)", text)
    assert len(copies) == 5
    assert all("- Source: `https://" in project.read(f"research/shop/{copy}") for copy in copies)
    assert summary({}) == text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (APP | {"lobbi.toml": "[phases.security]\nenabled = false"}, "did not run (off)"),
        (
            APP | {"lobbi.toml": "".join(f"rules.{rule}.enabled = false\n" for rule in ON_EVAL)},
            "did not run (off)",
        ),
        ({"main.go": "package main\n"}, "no rule for this project"),
        ({"main.js": "export const a = 1;\n"}, "did not run (no route was recognised)"),
    ],
)
def test_a_criterion_whose_rules_did_not_run_is_not_clean(project, summary, files, cause):
    assert "V1.3.2" not in summary(files, "--standard=asvs").partition("## Checked")[2]
    assert "| **not checked**" in row(lists(project), "V1.3.2")
    assert cause in row(lists(project), "V1.3.2")


def test_access_control_is_checked_only_where_there_are_routes(project, summary):
    assert "A01:2025 Broken Access Control" in gaps(summary({"a.py": "x = 1"} | PAGE))
    text = summary(ROUTE)
    assert row(text, "V8.2.1").endswith("| checked by `missing-auth` in 1 route |")
    assert "No route" not in text


def test_only_what_applies_to_the_kind_and_languages_is_listed(project, summary):
    text = summary({"main.js": "export const a = 1;\n"})
    assert "CWE Top 25" in text
    assert "OWASP" not in text
    assert not re.search(r"bandit|B\d{3}", summary(PAGE) + lists(project))


def test_a_crashed_rule_is_not_clean(project, plugin):
    plugin("""
        from lobbi_hooks.api import ProjectCheck, Rule, hookimpl
        @hookimpl
        def lobbi_rules():
            return [Rule(id="forgery", phase="security", summary="s", cure="c", impact=5, effort=5,
                category="security", standards=("CWE-352",),
                checks=(ProjectCheck(lambda *_: 1 / 0),))]
    """)
    assert project.write(APP).lobbi("standards").status == 2
    assert "`forgery` did not run (crashed)" in row(lists(project), "CWE-352")


def test_what_the_scan_left_out_is_said(summary):
    hushed = APP["app.py"].replace("eval(text)", "eval(text)  # nosec")
    text = summary({"app.py": hushed, "old.py": "def (:\n", "main.go": "package main\n"})
    assert row(text, "CWE-78").endswith("; 1 suppressed |")
    assert all(words in gaps(text) for words in ("`old.py`", "1 line of Go"))


def test_a_finding_counts_under_its_own_weakness_only(summary):
    view = """
        import os
        def view(request):
            os.system("rm " + request.GET["name"] + " *")
    """
    text = summary({"views.py": view} | PAGE)
    assert all(
        "1 `unvalidated-input`" in row(text, criterion)
        for criterion in ("CWE-78", "CWE-77", "CWE-20")
    )
    assert all(
        "| checked by" in row(text, criterion) for criterion in ("CWE-89", "CWE-22", "V15.3.3")
    )


def test_named_standards(project, summary):
    names = ("GDPR", "soc2", "PCI-DSS", "ISO 27001", "gpdr", "owasp-top-10-2021", "WCAG 2.1")
    text = summary(APP | PAGE, *(f"--standard={name}" for name in names))
    assert "Art. 17 Right to erasure" in lists(project).replace("`", "")
    assert all(f"{name}, for a person" in gaps(text) for name in ("SOC 2", "PCI DSS", "ISO 27001"))
    assert "did you mean `gdpr`" in text
    assert "app.py:2" in row(text, "A03:2021")
    assert "| WCAG 2.1 AA | named" in text


@pytest.mark.parametrize("place", [".lobbi/standards/ours.toml", "my list é.toml"])
def test_a_users_catalogue_fills_a_gap_and_stays_text(project, summary, place):
    saved = project.write({place: HOUSE}).read(place).replace("\n", "\r\n").encode("utf-8-sig")
    named = ["--standard", place] * (place[0] != ".")
    text = summary(APP | {place: saved}, "--standard", "HIPAA", *named)
    assert " H1 `No [eval](https://example.com)`" in row(text, "H1")
    assert "H2 Training" in gaps(text)
    assert "for a person to review" not in text
    assert "<b>" not in text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"hipaa"', '"../up"', "$.id"),
        ('"1"', "1", "$.version"),
        ('"1"', '"1 draft"', "letters, digits, dots"),
        ("rules", "rule", "unknown field `rule`"),
        ("B307", "xss-snk", "did you mean 'xss-sink'"),
        ("H2", "H1", "'H1' is listed 2 times"),
        ("criteria = [", "criteria = ", "is no catalogue"),
    ],
)
def test_a_faulty_catalogue_is_an_error(project, old, new, message):
    done = project.write({"a.toml": HOUSE.replace(old, new)}).lobbi(
        "standards", "--standard=a.toml"
    )
    assert done.status == 2
    assert message in done.err


def test_two_catalogues_may_not_share_an_id(project):
    other = HOUSE.replace("hipaa", "HIPAA").replace("H2", "H3")
    project.write({".lobbi/standards/a.toml": HOUSE, ".lobbi/standards/b.toml": other})
    assert "b.toml has the id of another catalogue" in project.lobbi("standards").err


@pytest.mark.parametrize("topic", ["../up", "..", "/tmp/a", "a/b", "a\\b", "C:a", ""])
def test_a_topic_is_one_folder(project, topic):
    assert "not the name of one folder" in project.lobbi("standards", "--topic", topic).err
    assert list(project.root.iterdir()) == []


@pytest.mark.parametrize(("name", "folder"), [("@acme/shop", "acme-shop"), ("../..", "project")])
def test_the_topic_is_the_projects_name(project, name, folder):
    project.write({"package.json": json.dumps({"name": name})}).lobbi("standards", "--output=out")
    assert [path.name for path in (project.root / "out").iterdir()] == [folder]


def test_a_users_file_and_a_link_outwards_are_left(project, tmp_path):
    project.write({"research/mine/SUMMARY.md": "Mine"})
    assert "not written by Lobbi" in project.lobbi("standards", "--topic=mine").err
    assert project.read("research/mine/SUMMARY.md") == "Mine"
    (tmp_path / "outside").mkdir()
    (project.root / "research/linked").symlink_to(tmp_path / "outside")
    assert "a link leads" in project.lobbi("standards", "--topic=linked").err
    assert list((tmp_path / "outside").iterdir()) == []


def test_commas_part_the_names_of_standards(summary):
    text = summary({}, "--standard", "gdpr, hipaa")
    assert "| GDPR 2016-679 | named" in text
    assert "- HIPAA, for a person" in text
