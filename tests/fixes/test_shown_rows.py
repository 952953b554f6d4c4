"""Rows that go to a template or an admin list are loaded ahead only if all of that just reads."""

import pytest
from fixing import fix
from library import files_of
from orm_programs import ALCHEMY_MODELS

SAMPLE = """{code}
--- templates/base.html
{{% load static %}}{{% block body %}}{{% endblock %}}{{% url "home" %}}
--- templates/app/loan_list.html
{{% extends "base.html" %}}{{% block body %}}
{{% for one in object_list %}}{{{{ one.book.title|upper }}}}{more}{{% endfor %}}
{{% endblock %}}
--- models.py
class Loan(models.Model):
    book = models.ForeignKey(Book, models.CASCADE)

    def label(self):
        return f"loan {{self.pk}}"

    def renewed(self):
        return self.renew()

    def renew(self):
        Book.objects.update(title="lent")
"""
VIEW = "def f(request):\n    loans = Loan.objects.all()\n    {}\n"
VIEW += '    return render(request, "app/loan_list.html", {{"object_list": loans}})'
PLAIN = VIEW.format("pass")
LIST = "class Loans(generic.ListView):\n    model = Loan\n    "
QUERY = f"{LIST}def get_queryset(self):\n        "
ADMIN = """
@admin.register(Loan)
class Loans(admin.ModelAdmin):
    def title(self, loan):
        return loan.book.title
    list_display = ["title", """
CONTEXT = """
class Loans(generic.TemplateView):
    template_name = "app/loan_list.html"
    def get_context_data(self):
        context = super().get_context_data()
        context["object_list"] = Loan.objects.all()
        return context
"""


def fixed(project, code, more):
    files = files_of(SAMPLE.format(code=code, more=more))
    return fix(project.write(files), "n-plus-one").err, project.read("app/views.py")


@pytest.mark.parametrize(
    ("code", "after"),
    [
        (PLAIN, 'loans = Loan.objects.select_related("book").order_by("pk")'),
        (CONTEXT, '] = Loan.objects.select_related("book").order_by("pk")'),
        (LIST, 'return super().get_queryset().select_related("book").order_by("pk")'),
        (f"{LIST}paginate_by = 9\n    queryset = Loan.objects.order_by('pk')", ").select_related("),
        (f"{QUERY}return Loan.objects.filter(book=3)", '(book=3).select_related("book")'),
        (f'{ADMIN}"label"]', 'list_select_related = ["book"]'),
    ],
)
def test_rows_that_are_only_shown_are_loaded_ahead(project, code, after):
    told, text = fixed(project, code, "{{ one.label }}")
    assert after in text, told


@pytest.mark.parametrize(
    ("code", "more", "reason"),
    [
        (PLAIN, "{{ one.renewed }}", "update() in Loan.renew"),
        (PLAIN, "{% renew one %}", "renew()"),
        (PLAIN, "{% include other %}", "out of sight"),
        (PLAIN, "{% cache 5 x %}{{ one.renewed }}{% endcache %}", "out of sight"),
        (PLAIN, "{{ one.book.tags.all.0 }}", "an index"),
        (VIEW.format("ids = [one.pk for one in loans]"), "", "used again"),
        (VIEW.format("request.hook()"), "", "hook()"),
        (LIST, "{{ one.renewed }}", "update() in Loan.renew"),
        (f"{LIST}paginate_by = 9", "", "other rows in the slice"),
        (f"{LIST}ordering = ['book']", "", "hands the rows on"),
        (
            f"{LIST}def get_context_data(self):\n        return super().get_context_data()",
            "",
            "hands",
        ),
        (
            f"{QUERY}if self.kwargs:\n            return Loan.objects.filter(book=3)\n"
            "        return Loan.objects.all()",
            "",
            "another branch",
        ),
        (f'{ADMIN}"renewed"]', "", "update() in Loan.renew"),
        (f'{ADMIN}]\n    actions = ["renew"]', "", "hands the rows on"),
        (f"{ADMIN}]\nadmin.site.add_action(print)", "", "hands the rows on"),
        (f"{ADMIN}]\nadmin.site.register(Tag, Loans)", "", "hands the rows on"),
    ],
)
def test_any_other_gets_advice(project, code, more, reason):
    told, text = fixed(project, code, more)
    assert reason in told
    assert "select_related" not in text


def test_flask_hands_sqlalchemy_s_rows_to_jinja(project):
    code = """
        from flask import render_template
        from app.models import Shop

        def f(session):
            return render_template("shops.html", shops=session.query(Shop).all())
    """
    page = "{% for one in shops %}{{ url_for('shop') }}{{ one.town.name }}{% endfor %}"
    project.write({"app/models.py": ALCHEMY_MODELS, "work.py": code, "templates/shops.html": page})
    assert "Fixed 1" in fix(project, "n-plus-one").err
    assert ".options(selectinload(Shop.town)).all()" in project.read("work.py")
