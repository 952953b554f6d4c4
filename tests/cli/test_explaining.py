import re

import pytest
from library import files_of

from lobbi_hooks.plugins import Registry
from lobbi_hooks.reports.reference import as_page

LOOP = """
    def names():
        books = Book.objects.select_related("editor")
        return [name_of(one) for one in books]

    def name_of(book):
        return book.author.name
"""
INDEX = """
    def find(code):
        return Copy.objects.get(code=code)
    --- models.py
    class Copy(models.Model):
        shelf = models.IntegerField()
        code = models.CharField(max_length=20)

        class Meta:
            indexes = [models.Index(fields=["shelf", "code"])]
"""


def explained(project, rule, files):
    findings = project.write(files).scan("performance").findings
    finding = next(candidate for candidate in findings if candidate.rule == rule)
    done = project.lobbi("explain", finding.id, "--phase", "performance")
    assert done.status == 0, done.text
    return done.out


def test_a_rule_s_page(project):
    page = project.lobbi("explain", "n-plus-one").out
    sections = ["Purpose", "Harm", "Example", "Cure", "Standards", "Configure", "Suppress"]
    assert re.findall(r"(?m)^## (.+)", page) == sections
    assert "lobbi fix --rule n-plus-one" in page


def test_every_rule_has_a_purpose_a_harm_and_a_cure():
    for rule in Registry().rules.values():
        assert {"## Purpose", "## Harm", "## Cure"} <= set(as_page(rule).split("\n")), rule.id


def test_eager_loading_of_another_relation_is_revised(project):
    text = explained(project, "n-plus-one", files_of(LOOP))
    assert re.findall(r"(?m)^## (.+)", text) == [
        *(f"Thought {number}" for number in range(1, 6)),
        "Thought 6 (revises Thought 2)",
        "Hypothesis",
        "Verification trace",
    ]
    cited = re.findall(r"## Thought.*\n\napp/views.py:(\d+): ", text)
    assert cited == ["12", "12", "13", "13", "16", "16"]
    assert "for another relation: editor, and not author" in text


def test_nothing_is_revised_where_nothing_was_found(project):
    files = files_of(LOOP.replace('select_related("editor")', "all()"))
    assert "revises" not in explained(project, "n-plus-one", files)


def test_an_index_that_does_not_lead_with_the_column_is_revised(project):
    text = explained(project, "missing-index", files_of(INDEX))
    assert "An index on (shelf, code)" in text
    assert re.search(r"Thought 3 \(revises Thought 2\)\n\n.*leads with shelf", text)


def test_a_line_gives_its_finding_or_one_that_cites_it(project):
    by_id = explained(project, "n-plus-one", files_of(LOOP))
    for place in ("app/views.py:16", "./app/views.py:12", f"{project.root}/app/views.py:16:5"):
        assert project.lobbi("explain", place, ".", "--phase", "performance").out == by_id


def test_any_finding_is_explained_from_its_place_with_secrets_masked(project):
    secret = "x9Kq" + "T2vLm8Zr4Wp7"
    project.write({"conf.py": f'DB_PASSWORD = "{secret}"  # \x1b[2J\n'})
    findings = project.scan().findings
    assert {"hardcoded-secret", "no-ci"} <= {finding.rule for finding in findings}
    texts = {finding.rule: project.lobbi("explain", finding.id).out for finding in findings}
    assert all("## Thought 1" in text and "## Hypothesis" in text for text in texts.values())
    assert '1 | DB_PASSWORD = "****"  # \\x1b[2J' in texts["hardcoded-secret"]


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ("n-plus-1", "did you mean 'n-plus-one'?"),
        ("N+1", "did you mean 'n-plus-one'?"),
        ("formatter", "did you mean 'no-formatter'?"),
        ("pool", "see pool-saturation and pool-size"),
        ("0123456789ab", "no finding has the id"),
        ("a.py:1", "no finding at a.py:1; try line 2"),
        ("b.py:1", "b.py is no file"),
    ],
)
def test_what_cannot_be_found_is_one_line(project, subject, message):
    done = project.write({"a.py": "x = 1\nbreakpoint()\n"}).lobbi("explain", subject)
    assert (done.status, message in done.err, done.err.count("\n")) == (2, True, 1)
