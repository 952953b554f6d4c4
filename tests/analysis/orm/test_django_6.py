"""Fetch modes, partials and other recent parts of Django. Expectations were run on Django 6.1.4."""

import pytest
from library import assert_found_as_marked, files_of, samples


@samples(
    keys_and_columns="""
        def f():
            for book in Book.objects.fetch_mode(models.FETCH_PEERS).defer("text"):
                print(book.author.country.name, book.text)
    """,
    related_managers="""
        def f():
            for author in Author.objects.fetch_mode(models.FETCH_PEERS):
                for book in author.books.all():  #! prefetch_related("books")
                    print(book.editor)
    """,
    the_rows_of_one_owner="""
        def f():
            author = Author.objects.fetch_mode(models.FETCH_PEERS).get()
            print([book.editor for book in author.books.filter(title="a")])
    """,
    prefetched_rows_have_no_peers="""
        def f():
            for author in Author.objects.fetch_mode(models.FETCH_PEERS).prefetch_related("books"):
                print([book.editor for book in author.books.all()])  #!
    """,
    a_prefetch_with_its_own_mode="""
        def f():
            books = Prefetch("books", Book.objects.fetch_mode(models.FETCH_PEERS))
            for author in Author.objects.prefetch_related(books):
                print([book.editor for book in author.books.all()])
                print(author.country)  #!
    """,
    undone="""
        def f():
            books = Book.objects.fetch_mode(models.FETCH_PEERS)
            print([book.author for book in books.fetch_mode(models.FETCH_ONE)])  #!
            print([book.editor for book in books.iterator(chunk_size=100)])  #!
            print([book.author for book in books.select_related(None).prefetch_related(None)])
    """,
    raising="""
        def f():
            print([book.author for book in Book.objects.fetch_mode(models.FETCH_RAISE)])
    """,
    in_a_manager="""
        def f():
            print([loan.book for loan in Loan.objects.all()])
            print([loan.tag for loan in Book.objects.get().loan_set.all()])  #!
        --- models.py
        class Peers(models.Manager):
            def get_queryset(self):
                return super().get_queryset().fetch_mode(models.FETCH_PEERS)
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            tag = models.ForeignKey(Tag, models.CASCADE)
            objects = Peers()
    """,
    rows_from_out_of_sight="""
        def query():
            return Book.objects.fetch_mode(models.FETCH_PEERS)
        def f(books: list[Book]):
            print([book.author.country for book in books])
            print([list(book.tags.all()) for book in books])  #!
    """,
)
def test_a_fetch_mode_loads_keys_and_columns_for_all_rows(project, sample):
    assert_found_as_marked(project, sample)


PAGE = """
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html"""


@samples(
    used_before_it_is_defined=PAGE
    + """
        {% for b in rows %}{% partial book-row %}{% endfor %}
        {% partialdef book-row %}{{ b.author }}{% endpartialdef book-row %} {#! #}
    """,
    inline_or_not=PAGE
    + """
        {% for b in rows %}
        {% partialdef one inline %}{{ b.author }}{% endpartialdef %} {#! #}
        {% partialdef other %}{{ b.editor }}{% endpartialdef %}
        {% endfor %}
    """,
    included=PAGE
    + """
        {% for b in rows %}{% include "parts.html#row" %}{% include "list.html#own" %}{% endfor %}
        {% partialdef own %}{{ b.tags.count }}{% endpartialdef %} {#! #}
        --- templates/parts.html
        {{ b.editor }}
        {% partialdef row %}{{ b.author }}{% endpartialdef %} {#! #}
    """,
    outside_the_blocks_of_a_child=PAGE
    + """
        {% extends "base.html" %}
        {% partialdef row %}{{ b.author }}{% endpartialdef %} {#! #}
        {% block row %}{% partial row %}{% endblock %}
        --- templates/base.html
        {% for b in rows %}{% block row %}{% endblock %}{% endfor %}
    """,
    rendered_by_a_view=PAGE.replace('"list.html"', '"list.html#rows"')
    + """
        {% for b in rows %}{{ b.editor }}{% endfor %}
        {% partialdef rows %}{% for b in rows %}{{ b.author }}{% endfor %} {#! #}
        {% endpartialdef %}
    """,
    recursive_or_missing=PAGE
    + """
        {% partialdef row %}{% partial row %}{% partial gone %}{{ b.author }} {#! #}
        {% endpartialdef %}{% for b in rows %}{% partial row %}{% endfor %}
    """,
)
def test_a_partial_runs_where_it_is_rendered(project, sample):
    assert_found_as_marked(project, sample)


@pytest.mark.parametrize(
    ("path", "head", "code", "is_rendered"),
    [
        ("templates/list.html", "", "", True),
        ("templates/list.html", "{% load static %}", "import jinja2", True),
        ("templates/list.html", "", "import jinja2", False),
        ("templates/list.html", "", "import flask", False),
        ("jinja2/list.html", "", "", False),
    ],
)
def test_only_in_jinja_does_a_comment_span_lines(project, path, head, code, is_rendered):
    sample = f"""
        {code}{PAGE.replace("templates/list.html", path)}
        {head}{{# old
        {{% for b in rows %}}{{{{ b.author }}}}{{% endfor %}}
        #}}
        {{# {{% for b in rows %}}{{{{ b.editor }}}}{{% endfor %}} #}}
    """
    found = project.found("performance", "n-plus-one", files_of(sample))
    assert [one.line for one in found] == [2] * is_rendered


@pytest.mark.parametrize(("head", "count"), [("{% load static %}", 1), ("", 0)])
def test_markup_in_a_long_comment_is_rendered_by_django(project, head, count):
    page = head + '{# old\n<img src="a.png">\n#}{# <img src="b.png"> #}'
    assert len(project.found("ux", "img-missing-alt", {"templates/a.html": page})) == count


def test_the_async_shortcuts_give_rows_and_do_not_block(project):
    sample = """
        from django.shortcuts import aget_list_or_404, aget_object_or_404
        async def page(request):
            books = await aget_list_or_404(Book)
            book = await aget_object_or_404(Book, pk=1)
            print(book.editor)
            return [one.author for one in books]
    """
    assert project.flagged("blocking-in-async", files_of(sample)) == [
        "print(book.editor)",
        "return [one.author for one in books]",
    ]


def test_a_composite_primary_key_is_an_index_and_is_never_deferred(project):
    sample = """
        def page(request, x):
            Copy.objects.get(shelf=x, slot=x)
            Copy.objects.get(pk=x)
            Copy.objects.filter(shelf=x)
            Copy.objects.filter(slot=x)
            return [one.slot for one in Copy.objects.only("note")[:9]]
        --- models.py
        class Copy(models.Model):
            pk = models.CompositePrimaryKey("shelf", "slot")
            shelf = models.CharField(max_length=9)
            slot = models.IntegerField()
            note = models.CharField(max_length=9)
    """
    [found] = project.findings("missing-index", files_of(sample))
    assert "app_copy.slot" in found.message
    assert not project.findings("n-plus-one")
