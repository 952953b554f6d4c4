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


ALL = "for book in Book.objects.all():"
CACHALOT, CACHEOPS = (f"INSTALLED_APPS = ['{one}']\n" for one in ("cachalot", "cacheops"))


@pytest.mark.parametrize(
    ("settings", "use", "impact"),
    [
        (CACHALOT, "book.author", 6),
        (CACHALOT, "Tag.objects.get(name=book.title)", 6),
        (CACHALOT, "list(book.tags.all())", 8),
        (CACHALOT, "book.review_set.count()", 8),
        (CACHALOT + "CACHALOT_ENABLED = env('CACHE')", "book.author", 8),
        (CACHALOT + "CACHALOT_UNCACHABLE_TABLES = ('app_author',)", "book.author", 8),
        (CACHALOT + "CACHALOT_UNCACHABLE_TABLES = ('jobs',)", "book.author", 6),
        (CACHALOT + "CACHALOT_ONLY_CACHABLE_APPS = ['shop']", "book.author", 8),
        (CACHALOT + "CACHALOT_ONLY_CACHABLE_APPS = ['app']", "book.author", 6),
        ("if CACHE: INSTALLED_APPS += ['cachalot']", "book.author", 8),
        (CACHEOPS, "book.author", 8),
        (CACHEOPS + "CACHEOPS = {'app.*': {'ops': 'get'}}", "book.author", 6),
        (CACHEOPS + "CACHEOPS = {'*.*': {'timeout': 60}}", "book.author", 8),
        (CACHEOPS + "CACHEOPS = {'*.*': {'ops': 'all'}, 'app.author': None}", "book.author", 8),
        (CACHEOPS + "CACHEOPS_DEFAULTS = {'ops': 'all'}; CACHEOPS = {'*.*': {}}", "book.author", 6),
    ],
)
def test_a_look_up_that_the_project_caches_is_minor(project, settings, use, impact):
    sample = f"def page(request):\n {ALL} print({use})\n--- site/settings.py\n{settings}\n"
    (finding,) = found(project, sample)
    assert (finding.impact, "in its cache" in finding.message) == (impact, impact == 6)


@pytest.mark.parametrize(
    ("guard", "loop", "impact"),
    [
        ("", OWN, 6),
        ("", ALL, 8),
        ("@staff_member_required\n", ALL, 6),
        ("@login_required\n", ALL, 8),
        ("@login_required\n", "for key in chosen(): book = Book.objects.get(pk=key);", 6),
    ],
)
def test_an_export_fails_only_for_a_table_that_users_can_ask_for(project, guard, loop, impact):
    body = f"out = HttpResponse(content_type='text/csv')\n {loop} out.write(book.editor)"
    findings = found(project, f"{guard}def page(request):\n {body}\n")
    assert {one.impact for one in findings} == {impact}


@pytest.mark.parametrize(
    ("guard", "render", "template", "rows", "impact"),
    [
        ("@login_required", "render(request, ", "author_detail", "filter(author=key)", 6),
        ("", "render(request, ", "author_detail", "filter(author=key)", 8),
        ("@login_required", "render(request, ", "author_detail", "filter(author=key)[:50]", 8),
        ("@login_required", "render(request, ", "author_detail", "all()", 8),
        ("@login_required", "render(request, ", "book_list", "filter(author=key)", 8),
        ("", "render_to_string(", "emails/books", "filter(author=key)", 6),
        ("", "render_to_string(", "emails/books", "all()", 8),
        ("", "render(request, ", "emails/books", "filter(author=key)", 8),
    ],
)
def test_one_parents_rows_in_a_template(project, guard, render, template, rows, impact):
    sample = f"""
        from django.shortcuts import render
        from django.template.loader import render_to_string
        {guard}
        def page(request, key):
            return {render}"{template}.html", {{"books": Book.objects.{rows}}})
        --- app/templates/{template}.html
        {{% for book in books %}}{{{{ book.editor }}}}{{% endfor %}}
    """
    assert [one.impact for one in found(project, sample)] == [impact]
