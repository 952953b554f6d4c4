"""Templates as people save them, and as they break them."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library import files_of

from lobbi_hooks.languages.templates.structure import template_of

VIEW = """
def page(request):
    return render(request, "list.html", {"rows": Book.objects.all()})
"""
PAGE = "<h1>Café</h1>\n{% for book in rows %}\n{{ book.author }}\n{% endfor %}\n"
PIECES = [
    "{%",
    "%}",
    "{{",
    "}}",
    "{#",
    "#}",
    "for",
    "in",
    "if",
    "elif",
    "else",
    "endif",
    "endfor",
    "with",
    "as",
    "endwith",
    "block",
    "endblock",
    "include",
    "extends",
    "macro",
    "endmacro",
    "from",
    "import",
    "set",
    "regroup",
    "by",
    "a",
    "b.c",
    "|",
    ":",
    ",",
    "=",
    "(",
    ")",
    "[",
    "]",
    '"',
    "'",
    "0",
    ".",
    "not",
    "and",
]


def read(text):
    return template_of(SimpleNamespace(path="page.html", text=text))


@pytest.mark.parametrize(
    "content",
    [
        PAGE.encode("utf-8-sig"),
        PAGE.replace("\n", "\r\n").encode(),
        PAGE.replace("{{ ", "{{").replace("{% ", "{%-").encode(),
        PAGE.replace("{% endfor %}", "").encode(),
        PAGE.replace("<h1>", "{% endif %}{% unknown a=(1 %}").encode(),
    ],
)
def test_the_way_it_is_saved_or_a_stray_tag_changes_nothing(project, content):
    files = files_of(VIEW) | {"app/templates/list.html": content}
    assert project.flagged("n-plus-one", files)[0].replace(" ", "") == "{{book.author}}"


def test_it_knows_its_variables_blocks_macros_and_the_templates_it_uses():
    template = read(
        '{% extends "base.html" %}{% from "m.html" import row as line %}'
        '{% block main %}{% include "./row.html" with a=b.c %}{% include name %}{% endblock %}'
        "{% macro cell(value) %}{% endmacro %}{# {{ hidden }} #}"
    )
    assert template.names == ("b", "name", "value")
    assert template.includes == ("", "./row.html", "base.html")
    assert (list(template.blocks), list(template.macros)) == (["main"], ["cell"])
    assert template.imports == {"line": ("m.html", "row")}


@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", " "]))
def test_no_tag_stops_the_reading_of_what_follows(pieces, space):
    inner = space.join(one for one in pieces if one not in ("{%", "%}", "{{", "}}"))
    assert "after" in read("{% " + inner + " %} #} {{ after }}").names


@pytest.mark.parametrize(
    "text",
    [
        "{% if a %}" * 3000,
        "{% if a %}" + "{% elif b %}" * 3000,
        "{{ a" + "(" * 1500 + " }}",
        "{{ a" + ".b" * 900 + " }}",
    ],
    ids=["ifs", "elifs", "brackets", "attributes"],
)
def test_endless_nesting_is_cut_short(text):
    assert "a" in read(text).names
