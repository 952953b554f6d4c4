"""How a query for each item is rated and shown, and that it stays the same finding."""

import pytest
from installing import hooked
from library import files_of

JOIN = '.select_related("author")'
VIEW = """
def shelf(request):
    books = Book.objects.all()
    return render(request, "shelf.html", {"books": books})
"""
PAGES = """
--- templates/shelf.html
{% for book in books %}
{% include "row.html" %}
{% endfor %}
--- templates/row.html
<td>{{ book.author.name }}</td>
<td>{{ book.review_set.last }}</td>
"""


def test_a_finding_shows_the_query_the_loop_and_the_way_to_the_read(project):
    found, _ = project.findings("n-plus-one", files_of(VIEW + PAGES))
    assert (found.path, found.line) == ("app/templates/row.html", 1)
    assert found.message == (
        f"Book.author costs a query for each row; add {JOIN[1:]} where the query is built."
    )
    assert [(one.path, one.line, one.note) for one in found.evidence] == [
        ("app/views.py", 12, "the query is built here"),
        ("app/templates/shelf.html", 1, "looped over here"),
        ("app/templates/shelf.html", 2, "renders row.html"),
    ]


def test_a_query_kept_in_a_dictionary_is_fetched_once(project):
    sample = """
        def chart(request):
            return render(request, "chart.html", {"stats": {"books": Book.objects.all()}})
        --- templates/chart.html
        {% for book in stats.books %}{{ book.title }} of {{ stats.books.0.title }}{% endfor %}
    """
    assert project.findings("n-plus-one", files_of(sample)) == []


def test_one_relation_in_one_loop_is_one_finding_with_the_whole_cure(project):
    sample = """
        def names():
            for book in Book.objects.all():
                print(book.author.name)
                print(book.author.country.name)
    """
    (found,) = project.findings("n-plus-one", files_of(sample))
    assert 'add select_related("author__country") where' in found.message


@pytest.mark.parametrize(
    ("path", "parameter", "statement", "impact"),
    [
        ("pages.py", "request", "print(book.author)", 8),
        ("pages.py", "request", "book.save()", 7),
        ("upkeep.py", "", "print(book.author)", 6),
        ("management/commands/tidy.py", "", "print(book.author)", 5),
    ],
)
def test_impact_depends_on_who_waits(project, path, parameter, statement, impact):
    sample = f"""
        --- {path}
        from app.models import Book
        def run({parameter}):
            for book in Book.objects.all():
                {statement}
    """
    assert [one.impact for one in project.findings("n-plus-one", files_of(sample))] == [impact]


def test_confidence_falls_with_conditions_and_with_a_query_out_of_sight(project):
    sample = """
        def plain():
            return [book.author for book in Book.objects.all()]
        def guarded():
            return [book.author for book in Book.objects.all() if book.title]
        def unseen(books: list[Book]):
            return [book.author for book in books]
    """
    found = sorted(project.findings("n-plus-one", files_of(sample)), key=lambda one: one.line)
    plain, guarded, unseen = (one.confidence for one in found)
    assert plain > guarded > unseen


def test_a_commit_that_removes_a_join_is_refused_at_the_untouched_template(repo):
    hooked(repo, "lobbi-performance").commit(files_of(VIEW.replace(".all()", JOIN) + PAGES))
    repo.write(files_of(VIEW + PAGES)).git("add", "-A")
    assert repo.git("diff", "--cached", "--name-only") == "app/views.py"
    done = repo.run("git", "commit", "-m", "change")
    assert done.status == 1, done.text
    for words in ("app/templates/row.html:1: n-plus-one", "app/views.py:12", JOIN[1:]):
        assert words in done.text
    assert "row.html:2: n-plus-one" not in done.text


@pytest.fixture
def legacy(repo):
    return repo.commit(files_of(VIEW + PAGES))


def staged(repo, sample):
    repo.git("rm", "-qr", "app")
    repo.write(files_of(sample)).git("add", "-A")
    return repo.lobbi("hook", "performance")


IMPORTS = "from django.shortcuts import render\nfrom app.models import Book\n"
REWRITES = {
    "view renamed": VIEW.replace("def shelf", "def index") + PAGES,
    "view moved": "--- pages/shelf.py\n" + IMPORTS + VIEW.replace("def shelf", "def show") + PAGES,
    "variables renamed": (VIEW + PAGES).replace("book", "item"),
    "template renamed": (VIEW + PAGES).replace("shelf.html", "library/index.html"),
    "include renamed": (VIEW + PAGES).replace("row.html", "parts/line.html"),
    "include inlined": VIEW + PAGES.replace('{% include "row.html" %}', "{{ book.author }}"),
    "loop moved": VIEW
    + PAGES.replace("{% for", '{% include "rows.html" %}\n--- templates/rows.html\n{% for'),
    "query moved": VIEW.replace("Book.objects.all()", "every()")
    + "def every():\n    return Book.objects.all()"
    + PAGES,
    "read once more": VIEW + PAGES + "{{ book.author.country }}\n",
}


@pytest.mark.parametrize("sample", REWRITES.values(), ids=REWRITES)
def test_renaming_or_moving_makes_nothing_new(legacy, sample):
    done = staged(legacy, sample)
    assert done.status == 0, done.text
    assert legacy.findings("n-plus-one")


def test_a_second_view_with_the_same_fault_is_new(legacy):
    done = staged(legacy, VIEW + VIEW.replace("def shelf", "def other") + PAGES)
    assert done.status == 1
    assert "app/views.py:16" in done.text
