"""Which contexts reach a template. A variable that none is seen to hold only annotates."""

import pytest
from marked import assert_as_marked

HEAD = """
        import vendor
        from django import template
        from django.shortcuts import render
        from django.template.loader import get_template
        from django.views.generic import ListView, TemplateView"""
SENT, FIXED, UNSEEN = "{{ sent|safe }} # fails", "{{ fixed|safe }}", "{{ no|safe }} # annotates"


def pages(**lines):
    return {f"templates/{name}.html": "\n".join(its) for name, its in lines.items()}


def test_the_ways_to_fill_a_context(project):
    code = """
        def written(request):
            render(request, "written.html", {"sent": request.GET["a"], "fixed": "x"})
        def stored(request):
            given = {"fixed": "x"}
            given["sent"] = request.GET["a"]
            given["late"] = "x"
            given["inner"]["no"] = "x"
            render(request, "stored.html", given)
        def updated(request):
            given = {"first": "x"}
            given.update({"fixed": "x"})
            given.update(late="x", sent=request.GET["a"])
            vendor.log(given, {"no": "x"})
            render(request, "updated.html", given)
        def spread(request):
            common = {"fixed": "x", "sent": request.GET["a"]}
            render(request, "spread.html", {**common, "inner": {"no": "x"}})
        def computed(request, key):
            render(request, "computed.html", {key: request.GET["a"]})
        def whole(request):
            render(request, "whole.html", request.GET)
        def overridden(request):
            render(request, "overridden.html", {**request.GET, "fixed": "x"})
        def show(request, given): render(request, "handed.html", given)
        def handed(request): show(request, {"sent": request.GET["a"]})
        def checked(request):
            a = request.GET["a"]
            if a.isdigit(): render(request, "checked.html", {"fixed": a, "sent": request.GET["b"]})
    """
    late = "{{ late|safe }}"
    files = pages(
        written=[SENT, FIXED, UNSEEN],
        stored=[SENT, FIXED, late, UNSEEN],
        updated=[SENT, FIXED, late, "{{ first|safe }}", UNSEEN],
        spread=[SENT, FIXED, UNSEEN],
        computed=[SENT],
        whole=[SENT],
        overridden=[SENT, FIXED],
        handed=[SENT],
        checked=[SENT, FIXED],
    )
    assert_as_marked(project, {"views.py": HEAD + code} | files)


def test_the_ways_to_name_a_template(project):
    code = """
        register = template.Library()
        def calls(request):
            given, other = {"sent": request.GET["a"]}, {"no": request.GET["a"]}
            vendor.show(other, "after.html", given, other)
            vendor.show("keyword.html", context=given, headers=other)
            vendor.show("dictionary.html", dictionary=given)
            vendor.show("spread.html", **given)
            vendor.show(other, name="named.html", sent=request.GET["a"])
            loaded = get_template("loaded.html")
            loaded.render(given, other)
            loaded.log(other)
            get_template("another.html").render(other)
            render(request, f"{vendor.theme}", other)
        class Base(TemplateView):
            def get_context_data(self): return {"sent": self.request.GET["a"], "fixed": "x"}
        class Heir(Base):
            template_name = "heir.html"
        class Own:
            template_name = "own.html"
            title = "own.html"
            def get(self, request):
                render(request, self.template_name, {"sent": request.GET["a"]})
                render(request, self.other_name, {"no": request.GET["a"]})
                render(request, vendor.template_name, {"no": request.GET["a"]})
        class Nameless:
            def get(self, request): render(request, self.template_name, {"no": request.GET["a"]})
            def get_context_data(self): return {"no": self.request.GET["a"]}
        @register.inclusion_tag("tag.html")
        def tag(request): return {"sent": request.GET["a"], "fixed": "x"}
        @register.inclusion_tag("another.html")
        def another(request): return {"no": request.GET["a"]}
        @vendor.cached("tag.html")
        def no_tag(request): return {"no": request.GET["a"]}
    """
    names = ("after", "keyword", "dictionary", "spread", "named", "loaded", "own")
    files = pages(**dict.fromkeys(names, (SENT, UNSEEN)))
    files |= pages(heir=[SENT, FIXED, UNSEEN], tag=[SENT, FIXED, UNSEEN])
    assert_as_marked(project, {"views.py": HEAD + code} | files)


def test_a_name_means_the_nearest_template_that_it_can_load(project):
    view = "def view(request): render(request, '{}', {{'a': request.GET['a']}})\n".format
    sent, unseen = "{{ a|safe }} # fails", "{{ a|safe }} # annotates"
    files = {
        "shop/views.py": view("near.html") + view("deep.html") + view("parts/far.html"),
        "shop/templates/near.html": sent,
        "blog/templates/near.html": unseen,
        "shop/templates/parts/deep.html": unseen,
        "blog/templates/parts/far.html": sent,
        "shop/templates/far.html": unseen,
        "wiki/views.py": view("loose.html"),
        "wiki/pages/loose.html": sent,
        "wiki/templates/a/page.html": "{% include '../b/up.html' with a=request.GET.a %}",
        "wiki/templates/b/up.html": sent,
        "wiki/templates/a/up.html": unseen,
    }
    assert_as_marked(project, files)


@pytest.mark.parametrize(("count", "mark"), [(12, "fails"), (13, "annotates")])
def test_a_layout_that_many_files_render_is_not_followed(project, count, mark):
    view = "def view(request): render(request, 'base.html', {'a': request.GET['a']})"
    files = {f"views{n}.py": view for n in range(count)}
    assert_as_marked(project, files | pages(base=[f"{{{{ a|safe }}}} # {mark}"]))


def test_the_evidence_names_where_each_context_is_given(project):
    code = """
        def view(request):
            given = {"a": request.GET["a"]}
            render(request, "shop/called.html",
                given)
        class Page(TemplateView):
            template_name = "shop/generic.html"
            def get_context_data(self):
                return {"a": self.request.GET["a"]}
    """
    files = {f"templates/shop/{name}.html": "{{ a|safe }}" for name in ("called", "generic")}
    found = project.found("security", "xss-sink", files | {"views.py": code})
    assert [
        [(one.path, one.line, one.end_line, one.note) for one in f.evidence] for f in found
    ] == [
        [
            ("views.py", 2, 2, "`request.GET` comes from here."),
            ("views.py", 3, 4, "It is given to called.html."),
        ],
        [
            ("views.py", 8, 8, "`self.request.GET` comes from here."),
            ("views.py", 7, 7, "It is given to generic.html."),
        ],
    ]


def test_a_template_calls_the_methods_of_what_it_is_given(project):
    code = """
        class Card:
            def sent(self): return flask.request.args["a"]
            def fixed(self): return "x"
        def view(request): render(request, "card.html", {"card": Card()})
    """
    page = ["{{ card.sent|safe }} # fails", "{{ card.fixed|safe }}"]
    files = {"views.py": f"\n        import flask{HEAD}{code}"}
    assert_as_marked(project, files | pages(card=page))
