"""Rows followed from a view into Django's and Jinja's templates."""

from library import assert_found_as_marked, samples


@samples(
    inheritance="""
        def page(request):
            return render(request, "child.html", {"books": Book.objects.all()})
        --- templates/base.html
        {% for book in books %}{% block row %}{{ book.editor }}{% endblock %}{% endfor %}
        --- templates/child.html
        {% extends "base.html" %}
        {% block row %}{{ book.author.name }}{% endblock %} {#! select_related("author") #}
    """,
    includes="""
        def page(request):
            return render(request, "list.html", {"books": Book.objects.all()})
        --- templates/list.html
        {% for b in books %}{% include "row.html" with item=b only %}{% endfor %}
        --- templates/row.html
        {{ b.editor }}
        {% with who=item.author %}{{ who.name }}{% endwith %} {#! #}
    """,
    a_relative_include="""
        def page(request):
            return render(request, "a/list.html", {"books": Book.objects.all()})
        --- templates/a/list.html
        {% for b in books reversed %}{% include "../b/row.html" %}{% endfor %}
        --- templates/b/row.html
        {{ b.author }} {#! #}
    """,
    managers="""
        def page(request):
            return render(request, "list.html", {"all": Book.objects.prefetch_related("tags")})
        --- templates/list.html
        {% for b in all %}
        {{ b.tags.all|join:", " }} {{ b.tags.count }} {{ b.tags.all.0 }} {{ b.tags.all|length }}
        {% if b.review_set.exists %}reviewed{% endif %} {#! prefetch_related("review_set") #}
        {% endfor %}
    """,
    locals="""
        def page(request):
            rows = Book.objects.all()
            return render(request, "list.html", locals())
        --- templates/list.html
        {% for b in rows %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_page="""
        from django.template.response import TemplateResponse
        def page(request):
            context = {}
            context["page"] = Paginator(Book.objects.all(), 25).get_page(1)
            return TemplateResponse(request, "list.html", context)
        --- templates/list.html
        {% for b in page.object_list %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_loader="""
        from django.template import loader
        def page(request):
            return loader.get_template("list.html").render({"rows": Book.objects.all()}, request)
        --- templates/list.html
        {% for b in rows %}{% url "author" b.author.pk %}{% endfor %} {#! #}
    """,
    regroup="""
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html
        {% regroup rows by author.name as groups %} {#! select_related("author") #}
        {% for group in groups %}{% for b in group.list %}
        {{ b.author }}
        {{ b.editor }} {#! #}
        {% endfor %}{% endfor %}
    """,
    translated_blocks="""
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html
        {% for b in rows %}
        {% blocktrans with who=b.author.name %}By {{ who }}{% endblocktrans %} {#! #}
        {% blocktrans count n=b.tags.count %}a tag{% plural %}tags{% endblocktrans %} {#! #}
        {% endfor %}
    """,
    only_in_the_first_turn="""
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html
        {% for b in rows %}{% if forloop.first %}{{ b.author }}{% endif %}{% endfor %}
        {% for b in rows|slice:":3" %}{{ b.editor }}{% endfor %}
    """,
    printed_through_a_filter="""
        def page(request):
            return render(request, "list.html", {"rows": Loan.objects.all()})
        --- templates/list.html
        {% for loan in rows %}{{ loan|upper }}{% endfor %}
        --- models.py
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            def __str__(self):
                return "Loan of %s" % self.book.title  #!
    """,
    a_context_processor_or_the_user="""
        def page(request):
            return render(request, "list.html")
        --- templates/list.html
        {% for b in request.user.book_set.all %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_dictionary_of_lists="""
        def page(request):
            shelves = {}
            for book in Book.objects.all():
                shelves.setdefault(book.title, []).append(book)
            return render(request, "list.html", {"shelves": shelves})
        --- templates/list.html
        {% for name, rows in shelves.items %}{% for b in rows %}
        {{ b.author }} {#! #}
        {% endfor %}{% endfor %}
    """,
    an_attribute_given_to_each_row="""
        def page(request):
            rows = Author.objects.all()
            for author in rows:
                author.latest = Book.objects.filter(author=author)
            return render(request, "list.html", {"rows": rows})
        --- templates/list.html
        {% for a in rows %}{{ a.name }}{% endfor %}
    """,
    only_the_view_that_does_not_join="""
        def good(request):
            return render(request, "list.html", {"rows": Book.objects.select_related("author")})
        def bad(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html
        {% for b in rows %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_filter_set="""
        import django_filters
        class Narrow(django_filters.FilterSet):
            pass
        def page(request):
            found = Narrow(request.GET, queryset=Book.objects.all())
            return render(request, "list.html", {"filter": found})
        --- templates/list.html
        {% for b in filter.qs %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_page_or_the_last="""
        from django.core.paginator import EmptyPage
        def page(request):
            paginator = Paginator(Book.objects.all(), 25)
            try:
                rows = paginator.page(request.GET["page"])
            except EmptyPage:
                rows = paginator.page(paginator.num_pages)
            return render(request, template_name="list.html", context=dict(rows=rows))
        --- templates/list.html
        {% for b in rows %}{{ b.author.name|default:"-" }}{% empty %}none{% endfor %} {#! #}
    """,
    an_outer_row_in_an_inner_loop="""
        def page(request):
            rows = Book.objects.prefetch_related("tags")
            return render(request, "list.html", {"rows": rows, "one": Book.objects.get(pk=1)})
        --- templates/list.html
        {% for b in rows %}{{ one.author }}{% for t in b.tags.all %}
        {{ b.author }} {#! #}
        {% endfor %}{% endfor %}
        {% comment %}{% for b in rows %}{{ b.editor }}{% endfor %}{% endcomment %}
        <!-- {% verbatim %}{% for b in rows %}{{ b.editor }}{% endfor %}{% endverbatim %} -->
    """,
    two_loops_over_the_same_rows="""
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html
        {% for b in rows %}{{ b.author }}{% endfor %} {#! #}
        {% for b in rows %}{{ b.title }}{% endfor %}
    """,
    a_parents_block="""
        def page(request):
            return render(request, "child.html", {"rows": Book.objects.all()})
        --- templates/base.html
        {% block main %}{% for b in rows %}{{ b.author }}{% endfor %}{% endblock %} {#! #}
        --- templates/child.html
        {% extends "base.html" %}{% block main %}{{ block.super }}{% endblock %}
    """,
    a_template_that_includes_itself="""
        def page(request):
            return render(request, "tree.html", {"rows": Book.objects.all()})
        --- templates/tree.html
        {% for b in rows %}{% include "tree.html" with rows=b.author.books.all %}{% endfor %} {#! #}
    """,
    a_mail_for_each_row="""
        from django.template.loader import render_to_string
        def mail():
            for book in Book.objects.all():
                render_to_string("mail.txt", {"item": book})
        --- templates/mail.txt
        Dear {{ item.author.name }} {#! #}
    """,
    either_of_two_templates="""
        def page(request):
            name = "rows.html" if request.htmx else "list.html"
            return render(request, name, {"rows": Book.objects.all()})
        --- templates/list.html
        {% include "rows.html" %}
        --- templates/rows.html
        {% for b in rows %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_name_chosen_by_a_condition="""
        def page(request):
            name = "rows.html" if request.htmx else "list.html"
            return render(request, name, {"rows": Book.objects.all()})
        --- templates/rows.html
        {% for b in rows %}{{ b.author }}{% endfor %} {#! #}
    """,
)
def test_rows_are_followed_through_django_templates(project, sample):
    assert_found_as_marked(project, sample)


@samples(
    decorated="""
        register = template.Library()
        @register.filter(name="writer")
        def author_of(book):
            return book.author  #!
        @register.simple_tag(takes_context=True)
        def stars(context, book):
            return Review.objects.filter(book=book).count()  #!
        @register.inclusion_tag("tags.html")
        def tag_list(book):
            return {"shown": book.tags.all()}
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html
        {% for b in rows %}{{ b|writer }}{% stars b as n %}{% tag_list b %}{% endfor %}
        --- templates/tags.html
        {% for tag in shown %}{{ tag.name }}{% endfor %} {#! prefetch_related("tags") #}
    """,
    registered_by_a_call="""
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templatetags/books.py
        def author_of(book):
            return book.author  #!
        register.filter("writer", author_of)
        --- templates/list.html
        {% for b in rows %}{{ b|writer }}{% endfor %}
    """,
    reading_the_context="""
        register = template.Library()
        @register.simple_tag(takes_context=True)
        def writer(context):
            return context["b"].author  #!
        def page(request):
            return render(request, "list.html", {"rows": Book.objects.all()})
        --- templates/list.html
        {% for b in rows %}{% writer %}{% endfor %}
    """,
)
def test_the_projects_tags_and_filters_are_run(project, sample):
    assert_found_as_marked(project, sample)


@samples(
    macros="""
        def page(request):
            return render(request, "list.jinja", {"rows": Book.objects.all()})
        --- jinja2/list.jinja
        {% from "macros.jinja" import row %}{% import "macros.jinja" as m %}
        {% for b in rows if b.title %}{{ row(b) }}{{ m.other(book=b) }}{% endfor %}
        --- jinja2/macros.jinja
        {% macro row(x) -%}{{ x.author.name }}{%- endmacro %} {#! #}
        {% macro other(book, wide=false) %}{{ book.tags.count() }}{% endmacro %} {#! #}
    """,
    call_blocks="""
        def page(request):
            return render(request, "list.jinja", {"rows": Book.objects.all()})
        --- jinja2/list.jinja
        {% macro card(x) %}{{ x.editor }}{{ caller() }}{% endmacro %} {#! #}
        {% for b in rows %}{% call card(b) %}
        {% set who = b["author"] %}{{ who.name }} {#! #}
        {% endcall %}{% endfor %}
    """,
    filters="""
        def page(request):
            return render(request, "list.jinja", {"a": Book.objects.all(), "b": Book.objects.all()})
        --- jinja2/list.jinja
        {{ a|map(attribute="author.name")|join(", ") }} {#! #}
        {% for name, rows in b|groupby("title") %}{% for x in rows %}
        {{ x.editor }} {#! #}
        {% endfor %}{% endfor %}
    """,
    batches="""
        def page(request):
            return render(request, "list.jinja", {"a": Book.objects.all()})
        --- jinja2/list.jinja
        {% for line in a|batch(3) %}{% for x in line %}{{ x.editor }}{% endfor %}{% endfor %} {#! #}
    """,
)
def test_rows_are_followed_through_jinja(project, sample):
    assert_found_as_marked(project, sample)
