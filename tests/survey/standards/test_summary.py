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

ON_EVAL = ("B102", "B307", "code-injection")


def row(text, criterion):
    return next(line for line in text.splitlines() if f"| {criterion} " in line)


def gaps(text):
    return text.partition("## Coverage Gaps")[2].partition("## Changes")[0]


def test_a_web_project(project, summary):
    text = summary(APP | PAGE)
    assert row(text, "1.1.1").split(" | ")[1:] == [
        "1.1.1 Non-text Content",
        "`img-missing-alt`",
        "static analysis (named by the rule)",
        "**1** (1 `img-missing-alt`) at `index.html:1` |",
    ]
    assert row(text, "3.1.1").endswith("| 0 found |")
    assert "app.py:2" in row(text, "A05:2025")
    assert all(one in gaps(text) for one in ("1.4.3 Contrast", "CLS", "HTML, for a person"))
    assert "Added: A03:2025" in text
    assert "Renamed: A07:2025 Authentication Failures (was Identification and" in text
    assert "A05:2025 Injection (was A03:2021)" in text
    assert "`B307`" in text.partition("## Next Steps")[2]
    assert not re.search(r"compliant|complies|passed|POSIX|GDPR|API Top", text)
    copies = re.findall(r"\]\((standards/.+?-\d{4}-\d\d-\d\d\.md)\)", text)
    assert len(copies) == 5
    assert all("- Source: `https://" in project.read(f"research/shop/{one}") for one in copies)
    assert summary({}) == text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (APP | {"lobbi.toml": "[phases.security]\nenabled = false"}, "off"),
        (
            APP | {"lobbi.toml": "".join(f"rules.{one}.enabled = false\n" for one in ON_EVAL)},
            "off",
        ),
        ({"main.go": "package main\n"}, "no file to read"),
    ],
)
def test_a_criterion_whose_rules_did_not_run_is_not_clean(summary, files, cause):
    text = summary(files)
    rules = ", ".join(f"`{one}`" for one in ON_EVAL)
    assert row(text, "V1.3.2").endswith(f"not run ({cause}): {rules} | none | not checked |")
    assert "V1.3.2 Sanitization (its rules did not run)" in gaps(text)


def test_a_criterion_names_the_rules_that_had_nothing_to_read(summary):
    found = row(summary({"main.js": "export const a = 1;\n"}), "V1.3.2")
    assert "`code-injection`; not run (no file to read): `B102`, `B307`" in found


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
    assert "(crashed)" in row(project.read("research/project/SUMMARY.md"), "CWE-352")


def test_what_the_scan_left_out_is_said(summary):
    hushed = APP["app.py"].replace("eval(text)", "eval(text)  # nosec")
    text = summary({"app.py": hushed, "old.py": "def (:\n", "main.go": "package main\n"})
    assert row(text, "V1.3.2").endswith("0 found; 1 suppressed |")
    assert all(one in gaps(text) for one in ("`old.py`", "1 line of Go"))


def test_a_finding_counts_under_its_own_weakness_only(summary):
    view = """
        import os
        def view(request):
            os.system("rm " + request.GET["name"] + " *")
    """
    text = summary({"views.py": view})
    assert all("1 `unvalidated-input`" in row(text, one) for one in ("CWE-78", "CWE-77", "CWE-20"))
    assert all(row(text, one).endswith("| 0 found |") for one in ("CWE-89", "CWE-22", "V15.3.3"))


def test_named_standards(summary):
    names = ("GDPR", "soc2", "PCI-DSS", "ISO 27001", "gpdr", "owasp-top-10-2021", "WCAG 2.1")
    text = summary(APP | PAGE, *(f"--standard={one}" for one in names))
    assert "Art. 17 Right to erasure" in gaps(text).replace("`", "")
    assert all(f"{one}, for a person" in gaps(text) for one in ("SOC 2", "PCI DSS", "ISO 27001"))
    assert "did you mean `gdpr`" in text
    assert "app.py:2" in row(text, "A03:2021")
    assert row(text, "1.1.1").startswith("| WCAG 2.1 AA |")


@pytest.mark.parametrize("place", [".lobbi/standards/ours.toml", "my list é.toml"])
def test_a_users_catalogue_fills_a_gap_and_stays_text(project, summary, place):
    saved = project.write({place: HOUSE}).read(place).replace("\n", "\r\n").encode("utf-8-sig")
    named = ["--standard", place] * (place[0] != ".")
    text = summary(APP | {place: saved}, "--standard", "HIPAA", *named)
    assert "| H1 `No [eval](https://example.com)` | `B307`, `code-injection` |" in text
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
    assert [one.name for one in (project.root / "out").iterdir()] == [folder]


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
