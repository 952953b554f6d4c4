"""HTML that is not proved safe: what the solver knows of a value that is no source."""

import pytest
from marked import assert_as_marked

HEAD = """
        import html, re, shlex, vendor
        from django.db import models
        from django.utils.safestring import mark_safe
        from flask import request"""


def test_cleaning(project):
    code = """
        def escape_nothing(v): return v.strip()
        def escape_tags(v): return v.replace("&", "")
        def sanitize(v): vendor.log(v); return v
        def tidy(v): vendor.log(v); return v
        def shortcut(v): return vendor.clean(v) if vendor.has_tags(v) else v
        def boxed(v): return vendor.clean(v) if vendor.has_tags(v) else f"<b>{v}</b>"
        @mark_safe
        def marked(v): return html.escape(v)
        @mark_safe  # fails
        def reported_here(v): return f"<b>{v}</b>"

        def view(is_raw):
            a = request.args["a"]
            mark_safe(escape_nothing(a))  # fails
            mark_safe(escape_tags(a))  # annotates
            mark_safe(sanitize(a))  # annotates
            mark_safe(tidy(a))  # fails
            mark_safe(shortcut(a))  # annotates
            mark_safe(boxed(a))  # fails
            mark_safe(marked(a))
            mark_safe(reported_here(a))
            mark_safe(a if is_raw else html.escape(a))  # annotates
            mark_safe(a if is_raw else html.escape(request.args["b"]))  # fails
            mark_safe(a if is_raw else "x")  # fails
            mark_safe(vendor.render(a))  # annotates
            mark_safe(str([a]))  # fails
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_parameters_and_fields(project):
    code = """
        class Book(models.Model):
            motto = models.CharField()
            pages = models.IntegerField()
            home_link = models.URLField()
            def show(self):
                mark_safe(f"<b>{self.motto}</b>")  # likely
                mark_safe(f"<b>{self.pages}</b>")
                mark_safe(f"<b>{self.title}</b>")  # likely
        class Badge:
            colour = "red"
            caption = None
            legend: str
            def show(self):
                mark_safe(f"<b>{self.colour}</b>")
                mark_safe(f"<b>{self.caption}</b>")  # annotates
                mark_safe(f"<b>{self.legend}</b>")  # annotates

        def of_record(record):
            mark_safe(f"<b>{record.motto}</b>")  # likely
            mark_safe(f"<b>{record.pages}</b>")  # annotates
            mark_safe(f"<b>{record.undeclared}</b>")  # likely
            mark_safe(f"<b>{record.home_link}</b>")  # likely
            mark_safe(f"<b>{record.other_link}</b>")  # annotates
            mark_safe(f"<b>{record.shelf.pages}</b>")  # annotates
        def uncalled(word): mark_safe(f"<b>{word}</b>")  # likely
        def fixed(word): mark_safe(f"<b>{word}</b>")  # annotates
        def number(word: int): mark_safe(f"<b>{word}</b>")
        def outer(word):
            def inner(): mark_safe(f"<b>{word}</b>")  # likely
        def caller(): fixed("x")
        class Label:
            def __init__(self, word): self.word = word
            def show(self): mark_safe(f"<b>{self.word}</b>")  # annotates
    """
    assert_as_marked(project, {"app.py": HEAD + code})


@pytest.mark.parametrize(
    ("value", "label", "line"),
    [
        ("self.title", "self.title", 6),
        ("self.kept", "request.args", 4),
        ("self.made", "vendor.shelf.title", 5),
        ("row['a'].title", "title", 6),
        ("row.shelf.title", "row.shelf.title", 6),
        ("row", "row", 6),
        ("vendor.load(row)", "vendor.load()", 6),
    ],
)
def test_a_value_is_named_by_where_it_is_read(project, value, label, line):
    code = f"""
        import vendor; from flask import request; from markupsafe import Markup
        class Page(vendor.Page):
            def load(self):
                self.kept = request.args["a"]
                self.made = vendor.shelf.title
            def show(self, row): Markup("<b>" + {value})
    """
    (finding,) = project.found("security", "xss-sink", {"app.py": code})
    assert (finding.evidence[0].line, finding.evidence[0].note) == (
        line,
        f"`{label}` comes from here.",
    )


def test_in_scripts_a_parameter_is_judged_by_its_callers(project):
    code = """
        const sent = (title) => document.write(`<b>${title}</b>`); // fails
        const fixed = (title) => document.write(`<b>${title}</b>`);
        export const uncalled = (title) => document.write(`<b>${title}</b>`); // annotates
        const counted = (title: number) => document.write(`<b>${title}</b>`);
        sent(location.hash);
        fixed("x");
        require("fs").rm(location.hash);
        $.get("/a", (data) => document.write(`<b>${data.title}</b>`)); // fails
        class Card {
          heading = "x";
          load() { this.footer = location.hash; }
          show() {
            document.write(this.heading);
            document.write(this.footer); // fails
            [1].forEach(() => document.write(this.footer)); // fails
          }
        }
    """
    assert_as_marked(project, {"app.ts": code})


def test_escaping_holds_through_operators_and_helpers(project):
    code = """
        from markupsafe import Markup
        class Card:
            def title(self): return request.args["a"]
            def show(self): mark_safe(self.title())  # fails
        def view(post):
            a = request.args["a"]
            mark_safe(Markup("<b>") + a)
            mark_safe(a + Markup("<b>"))
            mark_safe(Markup("<b>%s") % a)
            mark_safe(a % Markup("<b>"))  # fails
            mark_safe(f"{Markup('<b>')}{a}")  # fails
            mark_safe(a if post else shlex.quote(a))  # fails
        def substituted(v): return re.sub("&", "", v)
        def escape_some(v): return re.sub("&", "", v)
        def escape_inside(v):
            def inner(): vendor.log(v)
            return v
        def keyed(row): return vendor.clean(row) if vendor.has_tags(row) else row["a"]
        def listed(v): return [vendor.clean(v)] if vendor.has_tags(v) else v
        def tidy(v): return vendor.clean(v) if vendor.has_tags(v) else v
        def cleaners():
            a = request.args["a"]
            mark_safe(substituted(a))  # fails
            mark_safe(escape_some(a))  # annotates
            mark_safe(escape_inside(a))  # annotates
            mark_safe(keyed(request.args))  # fails
            mark_safe(listed(a))  # fails
            open(tidy(a))  # fails
    """
    assert_as_marked(project, {"app.py": HEAD + code})
