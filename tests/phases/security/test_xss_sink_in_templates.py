import pytest

FAILS, ANNOTATES, SAFE = "fails", "annotates", None
PAGE = "shop/templates/shop/page.html"
HEAD = """\
import bleach
from django.contrib.admin.views.decorators import staff_member_required
from django.forms import ModelForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import get_template
from django.utils.html import escape
from django.views.generic import CreateView, DetailView, TemplateView
from .models import Note
"""
FILTERS = """
    from django import template
    from django.utils.html import escape, mark_safe
    register = template.Library()
    @register.filter(name="clean")
    def cleaned(text): return escape(text)
    def same(text): return text
    register.filter("kept", same)
    @register.inclusion_tag("shop/card.html")
    def card(text): return {"shown": text}
"""
MODELS = """
    import bleach
    from django.db import models
    class Person(models.Model):
        bio = models.TextField()
    class Note(models.Model):
        body = models.TextField()
        stars = models.IntegerField()
        author = models.ForeignKey(Person, on_delete=models.CASCADE)
        @property
        def tidy(self): return bleach.clean(self.body)
        def framed(self): return f"<p>{self.body}</p>"
"""
VIEW = """
def page(request):
    q = request.GET["q"]
    given = {"q": q, "escaped": escape(q), "fixed": "<hr>", "rows": [{"name": q, "n": 1}]}
    return render(request, "shop/page.html", given)
"""
NOTES = """
def page(request, pk):
    given = {"one": get_object_or_404(Note, pk=pk), "all": Note.objects.filter(stars=1)}
    return render(request, "shop/page.html", given)
"""
WRITER = "def add(request): Note.objects.create(body=request.POST['body'])\n"
FORM = "class NoteForm(ModelForm):\n class Meta:\n  model = Note\n  fields = ['body']\n"
BOUND = "def edit(request): NoteForm(request.POST).save()\n"


def findings(project, files):
    return [one for one in project.write(files).scan("security").findings if one.rule == "xss-sink"]


def verdict(project, files):
    [found] = [
        FAILS if one.confidence >= 0.7 else ANNOTATES for one in findings(project, files)
    ] or [SAFE]
    return found


def shop(views, page):
    return {
        "shop/__init__.py": "",
        "shop/models.py": MODELS,
        "shop/views.py": HEAD + views,
        "shop/templatetags/shop.py": FILTERS,
        PAGE: page,
    }


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("{{ q }}", SAFE),
        ("{{ q|safe }}", FAILS),
        ("{{ q | default:'-' | upper | safe }}", FAILS),
        ("{{ q|safe|linebreaksbr }}", FAILS),
        ("{{ q|linebreaksbr|safe }}", SAFE),
        ("{{ q|escape|safe }}{{ q|safe|force_escape }}", SAFE),
        ("{{ q|striptags|safe }}", ANNOTATES),
        ("{{ q|clean|safe }}", SAFE),
        ("{{ q|kept|safe }}", FAILS),
        ("{{ q|of_a_library|safe }}", ANNOTATES),
        ("{{ escaped|safe }}{{ fixed|safe }}", SAFE),
        ("{{ from_a_processor|safe }}", ANNOTATES),
        ("{{ field.help_text|safe }}", SAFE),
        ("{{ request.GET.next|safe }}", FAILS),
        ("{{ request.GET.urlencode|safe }}", SAFE),
        ("{% for k, v in request.GET.items %}{{ v|safe }}{% endfor %}", FAILS),
        ("{% with a=q %}{{ a|safe }}{% endwith %}", FAILS),
        ("{% with q=fixed %}{{ q|safe }}{% endwith %}", SAFE),
        ("{% with q=fixed %}{% endwith %}{{ q|safe }}", FAILS),
        ("{% for row in rows %}{{ row.name|safe }}{% endfor %}", FAILS),
        ("{% for row in rows %}{{ row.n|safe }}{% endfor %}", SAFE),
        ("{% autoescape off %}{% block a %}{{ q }}{% endblock %}{% endautoescape %}", FAILS),
        ("{% autoescape off %}{{ q|linebreaks }}{% endautoescape %}", FAILS),
        ("{% autoescape off %}{{ q|escape }}{% endautoescape %}{{ q }}", SAFE),
        ("{% cache 60 a %}{{ q|safe }}{% endcache %}", FAILS),
        ("{# {{ q|safe }} #}{% comment %}{{ q|safe }}{% endcomment %}", SAFE),
        ("{{ q|safe }} {# lobbi: ignore[xss-sink] #}", SAFE),
    ],
)
def test_a_django_template_is_judged_by_its_context(project, page, expected):
    assert verdict(project, shop(VIEW, page)) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("{% include 'shop/card.html' with shown=q %}", FAILS),
        ("{% include 'shop/card.html' with shown=escaped %}", SAFE),
        ("{% for shown in q.split %}{% include './card.html' %}{% endfor %}", FAILS),
        ("{% with shown=q %}{% include 'shop/card.html' only %}{% endwith %}", SAFE),
        ("{% include 'other/card.html' with shown=q %}", ANNOTATES),
        ("{% card q %}", FAILS),
        ("{% card fixed %}", SAFE),
    ],
)
def test_includes_and_inclusion_tags(project, page, expected):
    files = shop(VIEW, page) | {"shop/templates/shop/card.html": "{{ shown|safe }}"}
    found = verdict(project, files)
    # The tag renders the card too, and no template is seen to use it.
    assert found == (ANNOTATES if expected is SAFE and "include" in page else expected)


def test_a_parent_gets_the_context_and_the_evidence_leads_from_the_view(project):
    base = "shop/templates/base.html"
    files = shop(VIEW, "{% extends 'base.html' %}") | {base: "<title>\n{{ q|safe }}</title>"}
    [found] = findings(project, files)
    assert (found.path, found.line) == (base, 2)
    assert found.message == "`request.GET` reaches the safe filter without being escaped."
    assert list(dict.fromkeys(one.path for one in found.evidence)) == ["shop/views.py", PAGE]


@pytest.mark.parametrize(
    ("views", "expected"),
    [
        ("def f(request): get_template('shop/page.html').render({'q': request.GET['q']})", FAILS),
        ("def f(request): own(template='shop/page.html', context={'q': request.GET['q']})", FAILS),
        ("def f(request): render(request, 'blog/page.html', {'q': request.GET['q']})", ANNOTATES),
        *(
            (
                "class V(TemplateView):\n template_name = 'shop/page.html'\n"
                " def get_context_data(self):\n  context = super().get_context_data()\n"
                f"  context['q'] = {value}\n  return context",
                expected,
            )
            for value, expected in [("self.request.GET['q']", FAILS), ("'<hr>'", SAFE)]
        ),
        (
            "class V(TemplateView):\n template_name = 'shop/page.html'\n"
            " def get(self, request): render(request, self.template_name, {'q': request.GET['q']})",
            FAILS,
        ),
    ],
)
def test_the_ways_to_render(project, views, expected):
    assert verdict(project, shop(views, "{{ q|safe }}")) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("{{ q|bold }}", FAILS),
        ("{{ q|escape|bold }}{{ fixed|bold }}", SAFE),
    ],
)
def test_a_filter_that_marks_its_input_is_judged_by_its_uses(project, page, expected):
    bold = FILTERS + "    @register.filter\n    def bold(text): return mark_safe(f'<b>{text}')\n"
    assert verdict(project, shop(VIEW, page) | {"shop/templatetags/shop.py": bold}) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("{% set a = q ~ '!' %}{{ a|safe }}", FAILS),
        ("{{ request.args.get('a')|safe }}", FAILS),
        ("{{ q|tojson|safe }}{{ url_for('a', q=q)|safe }}", SAFE),
        ("{% autoescape false %}{{ q }}{% endautoescape %}", FAILS),
        ("{% macro m(a) %}{{ a|safe }}{% endmacro %}{{ m(q) }}", FAILS),
        ("{% macro m(a) %}{{ a|safe }}{% endmacro %}{{ m('<hr>') }}", SAFE),
    ],
)
def test_jinja(project, page, expected):
    view = (
        "import flask\ndef f(): return flask.render_template('a.html', q=flask.request.args['q'])"
    )
    assert verdict(project, {"app.py": view, "templates/a.html": page}) == expected


def test_a_text_template_is_no_html(project):
    files = shop(VIEW.replace("page.html", "page.txt"), "")
    assert verdict(project, files | {"shop/templates/shop/page.txt": "{{ q|safe }}"}) is SAFE


@pytest.mark.parametrize(
    ("writer", "expected"),
    [
        ("", ANNOTATES),
        (WRITER, FAILS),
        ("def add(request):\n note = Note()\n note.body = request.POST['body']\n", FAILS),
        ("def add(request): Note.objects.filter(body=request.POST['body'])\n", ANNOTATES),
        ("def add(request): Other.objects.create(body=request.POST['body'])\n", ANNOTATES),
        ("@staff_member_required\n" + WRITER, ANNOTATES),
        (WRITER.replace("request.POST['body']", "bleach.clean(request.POST['body'])"), SAFE),
        (FORM + BOUND, FAILS),
        (FORM.replace("['body']", "'__all__'") + BOUND, FAILS),
        (FORM.replace("body", "stars") + BOUND, ANNOTATES),
        (FORM + "@staff_member_required\n" + BOUND, ANNOTATES),
        (FORM + " def clean_body(self): return bleach.clean(self.data['body'])\n" + BOUND, SAFE),
        (FORM + " def clean_body(self): return self.data['body'].strip()\n" + BOUND, FAILS),
        ("class Add(CreateView):\n model = Note\n fields = ['body']\n", FAILS),
    ],
)
def test_stored_text_is_judged_by_who_writes_it(project, writer, expected):
    assert verdict(project, shop(NOTES + writer, "{{ one.body|safe }}")) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("{% for a in all %}{{ a.body|safe }}{% endfor %}", FAILS),
        ("{% for a in user.note_set.all %}{{ a.body|safe }}{% endfor %}", FAILS),
        ("{{ one.framed|safe }}", FAILS),
        ("{{ one.tidy|safe }}{{ one.stars|safe }}", SAFE),
        ("{{ one.author.bio|safe }}", ANNOTATES),
        ("{{ one.author.body|safe }}", ANNOTATES),
    ],
)
def test_rows_are_followed_through_lists_relations_and_properties(project, page, expected):
    assert verdict(project, shop(NOTES + WRITER, page)) == expected


def test_a_generic_view_shows_its_model(project):
    view = "class V(DetailView):\n model = Note\n template_name = 'shop/page.html'\n"
    [found] = findings(project, shop(view + WRITER, "{{ object.body|safe }}"))
    assert "A request can write Note.body here." in [one.note for one in found.evidence]


def test_a_writer_that_changes_is_seen_with_a_warm_cache(project):
    files = shop(NOTES, "{{ one.body|safe }}")
    for writer, expected in [("def add(request): pass\n", ANNOTATES), (WRITER, FAILS)]:
        assert verdict(project, files | {"shop/more/views.py": HEAD + writer}) == expected


def test_sqlalchemy_text_in_a_response(project):
    app = """
        from flask import Flask, request
        from flask_sqlalchemy import SQLAlchemy
        app, db = Flask(__name__), SQLAlchemy()
        class Post(db.Model):
            __tablename__ = "post"
            title = db.Column(db.String(80))
            votes = db.Column(db.Integer)
        @app.post("/")
        def add():
            db.session.add(Post(title=request.form["title"], votes=request.form["votes"]))
        @app.get("/")
        def show():
            row = db.session.get(Post, 1)
            if row.votes:
                return f"<p>{row.votes} {other.title}"
            return f"<h1>{row.title}"
    """
    [found] = findings(project, {"app.py": app})
    assert (found.confidence, found.message[:11]) == (0.9, "`row.title`")


SERVER = """
    const app = require("express")();
    const escape = require("escape-html");
    app.get("/", (req, res) => {
      const { q } = req.query;
      res.render("page", { q, escaped: escape(q), rows: [{ name: q, n: 1 }] });
    });
"""


@pytest.mark.parametrize(
    ("suffix", "page", "expected"),
    [
        ("ejs", "<%= q %><%# q %><%- escaped %><%- include('other') %>", SAFE),
        ("ejs", "<% if (q) { %>\n<%- locals.q -%>\n<% } else { %>no<% } %>", FAILS),
        ("ejs", "<% rows.forEach(function (row) { %><%- row.name %><% }) %>", FAILS),
        ("ejs", "<% for (const row of rows) { %><%- row.n %><% } %>", SAFE),
        ("ejs", "<%- other %>", ANNOTATES),
        ("hbs", "{{q}}{{!-- {{{q}}} --}}{{{escaped}}}", SAFE),
        ("hbs", "{{#if q}}{{{ q }}}{{/if}}", FAILS),
        ("hbs", "{{#each rows}}{{{name}}}{{/each}}", FAILS),
        ("hbs", "{{#each rows as |row|}}{{{row.n}}}{{/each}}", SAFE),
        ("hbs", "{{#each rows}}{{{../q}}}{{/each}}", FAILS),
        ("hbs", "{{{to-html q}}}", ANNOTATES),
        ("hbs", "{{{icon 'user'}}}", SAFE),
    ],
)
def test_ejs_and_handlebars(project, suffix, page, expected):
    assert verdict(project, {"server.js": SERVER, f"views/page.{suffix}": page}) == expected


@pytest.mark.parametrize(
    ("suffix", "page", "card"),
    [
        ("ejs", "<%- include('partials/card', { shown: q }) %>", "<p>\n<%- shown %>"),
        ("hbs", "{{> card shown=q}}", "<p>\n{{{shown}}}"),
    ],
)
def test_partials(project, suffix, page, card):
    files = {f"views/page.{suffix}": page, f"views/partials/card.{suffix}": card}
    [found] = findings(project, {"server.js": SERVER} | files)
    assert (found.path, found.line, found.confidence) == (f"views/partials/card.{suffix}", 2, 0.9)


@pytest.mark.parametrize(
    ("written", "expected"),
    [("req.body.text", FAILS), ("sanitizeHtml(req.body.text)", SAFE), ("'a'", ANNOTATES)],
)
def test_prisma_text_in_a_response(project, written, expected):
    server = f"""
        import sanitizeHtml from "sanitize-html";
        app.post("/", (req, res) => prisma.note.create({{ data: {{ text: {written} }} }}));
        app.get("/", async (req, res) => {{
          const row = await prisma.note.findFirst();
          res.send(`<p>${{row.id}} ${{row.text}}`);
        }});
    """
    schema = "model Note {\n  id Int @id\n  text String\n}\n"
    assert verdict(project, {"server.js": server, "prisma/schema.prisma": schema}) == expected


def test_the_scripts_of_a_page_are_read(project):
    page = """\
        <script type="text/template">a.innerHTML = location.hash</script>
        <!-- <script>a.innerHTML = location.hash</script> -->
        <script>
          {% if a %}a.innerHTML = "{{ label }}";{% endif %}
          const q = new URLSearchParams(location.search).get("q");
        </script>
        <script>document.write("<p>" + q)</script>
    """
    [found] = findings(project, {"templates/a.html": page})
    assert (found.line, found.confidence) == (7, 0.9)


def test_a_sveltekit_page_gets_what_its_load_returns(project):
    load = """
        import clean from "sanitize-html";
        export async function load({ fetch }) {
          const poem = await (await fetch("/api")).json();
          return { poem: { ...poem, body: clean(poem.body) } };
        }
    """
    page = (
        "<script>let { data } = $props();</script>\n{@html data.poem.body}\n{@html data.poem.note}"
    )
    files = {"src/routes/+page.server.js": load, "src/routes/+page.svelte": page}
    assert [one.line for one in findings(project, files)] == [3]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("res.send(req.body.user)", ANNOTATES),
        ("res.send(`<p>${req.body.user}`)", FAILS),
        ("$('#a').html(`<b>${row.title}`)", ANNOTATES),
        ("addEventListener('message', (m) => { a.innerHTML = m.data.text })", FAILS),
        (
            "addEventListener('message', (m) => { if (m.origin == A) a.innerHTML = m.data })",
            ANNOTATES,
        ),
    ],
)
def test_what_may_be_harmless_only_annotates(project, code, expected):
    server = f"require('express')().get('/', (req, res, row) => {{ {code} }})"
    assert verdict(project, {"server.js": server}) == expected


def test_json_under_the_type_of_html_only_annotates(project):
    view = "import json\ndef f(request): HttpResponse(json.dumps({'q': request.GET['q']}))"
    assert verdict(project, shop(view, "")) == ANNOTATES


@pytest.mark.parametrize(("text", "expected"), [("Hello", SAFE), ("<p>Hello", ANNOTATES)])
def test_a_mail_without_markup_is_plain_text(project, text, expected):
    assert verdict(project, {"templates/mail.html": text + " {{ name|safe }}"}) == expected


@pytest.mark.parametrize(("module", "expected"), [("config", ANNOTATES), ("cards", FAILS)])
def test_a_field_that_the_settings_module_hands_out_only_annotates(project, module, expected):
    files = {
        f"{module}.js": "const own = () => getPage();\nexport const read = () => own();",
        "page.js": f"import {{read}} from './{module}';\nb.innerHTML = '<b>' + read().title",
    }
    assert verdict(project, files) == expected
