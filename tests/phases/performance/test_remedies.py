import pytest
from library import files_of

from lobbi_hooks.phases.performance import (
    blocking_in_async,
    missing_index,
    n_plus_one,
    over_fetching,
    unbounded_query,
)


def found(project, rule, sample):
    report = project.write(files_of(sample)).scan("performance", use_cache=False)
    return [one for one in report.judgement.findings if one.rule == rule]


@pytest.mark.parametrize(
    ("module", "action", "layer"),
    [
        (n_plus_one, "Load customer with the Order rows in buyers()", "database"),
        (missing_index, "Add an index on Parcel.barcode", "database"),
        (over_fetching, "Count the Vote rows in the database, in turnout()", "database"),
        (unbounded_query, "Paginate the Event rows that events() sends", "database"),
        (blocking_in_async, "Run fetch() in a thread in rate()", "backend"),
    ],
)
def test_each_example_is_cured_in_its_own_names(project, module, action, layer):
    findings = project.write(module.RULE.example.bad).scan("performance").findings
    (finding,) = (one for one in findings if one.rule == module.RULE.id)
    assert (finding.remedy.action, finding.layer) == (action, layer)


def test_findings_that_one_eager_load_cures_share_it(project):
    sample = """
        def report():
            books = Book.objects.all()[:40]
            for book in books:
                print(book.author.country.name)
                print(list(book.tags.all()))
                print(book.editor)  # lobbi: ignore[n-plus-one] seldom set
    """
    first, second = found(project, "n-plus-one", sample)
    assert first.remedy == second.remedy
    assert first.remedy.action == "Load author.country and tags with the Book rows in report()"
    assert first.remedy.place.line == first.line - 2
    assert (second.tables, second.bound) == (("app_tag", "app_book"), "a limit of 40 rows")


@pytest.mark.parametrize(
    ("body", "action"),
    [
        ("Author.objects.get(pk=key)", "Fetch the Author rows for all"),
        ("Tag.objects.create(name=key)", "Write the Tag rows in bulk"),
    ],
)
def test_an_explicit_query_is_batched(project, body, action):
    (finding,) = found(project, "n-plus-one", f"def f(keys):\n for key in keys:\n  {body}\n")
    assert finding.remedy.action.startswith(action)


def test_a_view_s_page_size_bounds_the_loop(project):
    sample = """
        class Books(generic.ListView):
            queryset = Book.objects.all()
            paginate_by = 25
        --- templates/app/book_list.html
        {% for book in object_list %}{{ book.author.name }}{% endfor %}
    """
    (finding,) = found(project, "n-plus-one", sample)
    assert finding.bound == "a page of 25"
    assert finding.remedy.action == "Load author with the Book rows in Books.queryset"
