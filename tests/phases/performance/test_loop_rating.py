import pytest
from library import assert_found_as_marked, files_of, samples


def found(project, sample, rule="n-plus-one"):
    return project.found("performance", rule, files_of(sample))


OWN = "for book in Book.objects.filter(author=request.user):"


@pytest.mark.parametrize(
    ("body", "impact", "reason"),
    [
        ("for book in Book.objects.all(): print(book.author)", 8, ""),
        ("for book in Book.objects.all()[:8]: print(book.author)", 6, "at most 8 turns"),
        ("for key in form.cleaned_data: Tag.objects.create(name=key)", 6, "fixes the length"),
        ("for key in request.POST: Tag.objects.create(name=key)", 6, "items that were given"),
        (f"{OWN} print(book.editor)", 8, ""),
        (f"if form.is_valid():\n  {OWN} print(book.editor)", 6, "one parent"),
        (f"if request.method == 'POST':\n  {OWN} print(book.editor)", 6, "one parent"),
        (f"if request.method != 'POST':\n  {OWN} print(book.editor)", 8, ""),
        (f"{OWN} book.title = 'a'; book.save()", 7, ""),
        (f"{OWN} book.title = slug(book); book.save()", 6, "one parent"),
        (f"{OWN} book.pk = None; book.save()", 6, "one parent"),
        ("for key in keys(): outer(key)", 6, "nothing shows"),
        ("for key in keys(): inner(key)", 8, ""),
    ],
)
def test_a_loop_is_rated_by_its_consequence(project, body, impact, reason):
    helpers = "def inner(key): Tag.objects.get(pk=key)\ndef outer(key): inner(key)\n"
    (finding,) = found(project, f"{helpers}def page(request, form):\n {body}\n")
    assert (finding.impact, "Minor" in finding.message) == (impact, bool(reason))
    assert reason in finding.message


@pytest.mark.parametrize(
    ("loop", "impact"), [(OWN, 6), ("for book in Book.objects.all():", 8)], ids=["parent", "table"]
)
def test_a_back_office_page_fails_only_for_a_list(project, loop, impact):
    view = f"from app.models import Book\ndef page(request):\n {loop} print(book.editor)\n"
    (finding,) = found(project, f"pass\n--- dashboard/views.py\n{view}")
    assert finding.impact == impact


def test_no_bulk_write_is_advised_for_a_model_with_its_own_save(project):
    sample = """
        from .models import Log
        def page(request):
            for log in Log.objects.all():
                log.save()
        --- models.py
        class Log(models.Model):
            def save(self): super().save()
    """
    (finding,) = found(project, sample)
    assert finding.impact == 6
    assert "would skip its own save()" in finding.message
    assert "write in bulk" not in finding.message


@samples(
    one_branch="""
        def books(title):
            if title:
                return Book.objects.filter(title=title).select_related("author")
            return Book.objects.exclude(title="")
        def page(request, title):
            for book in books(title):
                print(book.author)  #! Book.author
    """,
    null_key="""
        def page(request):
            for book in Book.objects.filter(editor__isnull=True):
                print(book.editor)
    """,
    carried_in_a_dictionary="""
        from django.shortcuts import render
        def page(request):
            cards = []
            for book in Book.objects.all():
                cards.append({"tags": book.tags.all()})
            return render(request, "cards.html", {"cards": cards})
        --- templates/cards.html
        {% for card in cards %}
        {% for tag in card.tags %}{% endfor %} {#! Book.tags #}
        {% endfor %}
    """,
    paid_by_the_view="""
        from django.shortcuts import render
        def page(request):
            books = Book.objects.all()
            authors = {book.author for book in books}  #! Book.author
            return render(request, "list.html", {"books": books})
        --- templates/list.html
        {% for book in books %}{{ book.author }}{% endfor %}
    """,
    ruled_out_by_a_flag="""
        def shown(book, with_author=True, with_editor=False):
            if with_author:
                print(book.author)
            if with_editor:
                print(book.editor)
            print(list(book.tags.all()))  #! Book.tags
        def page(request):
            for book in Book.objects.all():
                shown(book, with_author=False)
    """,
)
def test_only_what_is_really_repeated_is_found(project, sample):
    assert_found_as_marked(project, sample)


def test_a_queryset_that_is_walked_before_pagination_is_unbounded(project):
    sample = """
        from django.views.generic import ListView
        class Books(ListView):
            paginate_by = 20
            def get_queryset(self):
                books = Book.objects.all()
                for book in books:
                    book.loud = book.title.upper()
                return books
    """
    (finding,) = found(project, sample, "unbounded-query")
    assert (finding.impact, "before it paginates" in finding.message) == (7, True)
