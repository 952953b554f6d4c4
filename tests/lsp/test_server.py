"""The language server, through a real client."""

import asyncio
import inspect
import subprocess
from functools import wraps

import pytest
from editing import editing
from lsprotocol.types import DiagnosticSeverity as Level

MODELS = """from django.db import models

class Customer(models.Model):
    name = models.TextField()

class Order(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
"""
VIEW = """from django.shortcuts import render

from .models import Order

def orders(request):
    rows = Order.objects.select_related("customer")[:50]
    return render(request, "orders.html", {"orders": rows})
"""
LAZY_VIEW = VIEW.replace('select_related("customer")', "all()")
PAGE = "shop/templates/orders.html"
SHOP = {
    "shop/__init__.py": "",
    "shop/models.py": MODELS,
    "shop/views.py": VIEW,
    PAGE: "{% for order in orders %}\n<p>\N{PACKAGE} {{ order.customer.name }}</p>\n{% endfor %}\n",
}
STOP = "def total(rows):\n    breakpoint()\n    return sum(rows)\n"


def run(test):
    @wraps(test)
    def waiting(**fixtures):
        asyncio.run(test(**fixtures))

    waiting.__signature__ = inspect.signature(test)
    return waiting


def of(rule, diagnostics):
    return [one for one in diagnostics if one.code == rule]


@run
async def test_an_unsaved_edit_of_a_view_marks_the_template(project):
    async with editing(project.write(SHOP).root) as editor:
        editor.open("shop/views.py")
        await editor.diagnostics("shop/views.py")
        editor.type("shop/views.py", LAZY_VIEW)
        (found,) = await editor.diagnostics(PAGE)
        assert (found.code, found.severity, found.source) == ("n-plus-one", Level.Error, "lobbi")
        start, end = found.range.start, found.range.end
        assert (start.line, start.character, end.character) == (1, 9, 23)  # in UTF-16
        places = {
            (one.location.uri, one.location.range.start.line) for one in found.related_information
        }
        assert (editor.uri("shop/views.py"), 5) in places
        editor.close("shop/views.py")
        assert await editor.diagnostics(PAGE) == []
    assert project.read("shop/views.py") == VIEW


@run
async def test_a_fix_in_the_template_edits_the_view(project):
    ordered = LAZY_VIEW.replace("all()", 'order_by("pk")')
    async with editing(project.write(SHOP).root) as editor:
        editor.open("shop/views.py", ordered)
        editor.open(PAGE)
        (found,) = await editor.diagnostics(PAGE)
        fix, _ = await editor.actions(PAGE, found)
        editor.apply(fix, "shop/views.py")
        assert 'order_by("pk").select_related("customer")[:50]' in editor.texts["shop/views.py"]
        assert await editor.diagnostics(PAGE) == []


@run
async def test_no_fix_edits_a_closed_file_that_changed_since_the_scan(project):
    ordered = LAZY_VIEW.replace("all()", 'order_by("pk")')
    async with editing(project.write(SHOP | {"shop/views.py": ordered}).root) as editor:
        editor.open(PAGE)
        (found,) = await editor.diagnostics(PAGE)
        assert len(await editor.actions(PAGE, found)) == 2
        project.write({"shop/views.py": f"import os\n{ordered}"})
        assert [one.is_preferred for one in await editor.actions(PAGE, found)] == [False]


@run
async def test_settings_count_once_they_are_saved(project):
    async with editing(project.write({"a.py": STOP, "lobbi.toml": "level = 1"}).root) as editor:
        editor.open("lobbi.toml", "level = ")
        editor.open("a.py")
        assert of("debug-output", await editor.diagnostics("a.py"))


@run
async def test_half_typed_code_keeps_its_findings_where_they_now_are(project):
    async with editing(project.write(SHOP | {"shop/sums.py": STOP}).root) as editor:
        editor.open("shop/views.py", LAZY_VIEW)
        editor.open(PAGE)
        editor.open("shop/sums.py")
        await editor.diagnostics(PAGE)
        await editor.diagnostics("shop/sums.py")
        editor.type("shop/views.py", f"{LAZY_VIEW}def half(")
        editor.type("shop/sums.py", f"def half(\n\n{STOP}")
        editor.type(PAGE, SHOP[PAGE] + "{% if")
        (stop,) = of("debug-output", await editor.diagnostics("shop/sums.py"))
        assert stop.range.start.line == 3
        assert of("n-plus-one", await editor.diagnostics(PAGE))
        assert not await editor.actions("shop/sums.py", stop)


@run
async def test_what_the_baseline_accepts_is_a_hint(project):
    project.write({"sums.py": STOP}).lobbi("baseline")
    async with editing(project.root) as editor:
        editor.open("sums.py", STOP + "\ndef mean(rows):\n    import pdb\n    pdb.set_trace()\n")
        found = of("debug-output", await editor.diagnostics("sums.py"))
        assert [one.severity for one in found] == [Level.Hint, Level.Error]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@run
async def test_a_fix_edits_the_buffer_and_keeps_its_line_ends(project, end):
    async with editing(project.write({"caf\u00e9 sums.py": ""}).root) as editor:
        name = "caf\u00e9 sums.py"
        editor.open(name, STOP.replace("\n", end))
        (stop,) = of("debug-output", await editor.diagnostics(name))
        fix, accept = await editor.actions(name, stop)
        assert (fix.is_preferred, accept.is_preferred) == (True, False)
        assert accept.edit.changes[editor.uri(name)][0].new_text.endswith(f"]{end}")
        editor.apply(fix, name)
        assert editor.texts[name] == f"def total(rows):{end}    return sum(rows){end}"


_JSX = "export const A = () => (\n  <div>\n{}    <img src='a.png' />\n  </div>\n);\n"
_CONTINUED = "def f(text):\n    return 1 + \\\n        eval(text){}\n"
_COMMENTED = [
    ("a.py", "B307", "def f(text):\n{}    return eval(text)", "    # lobbi: ignore[B307]\n"),
    ("b.py", "B307", _CONTINUED, "  # lobbi: ignore[B307]"),
    ("a.tsx", "img-missing-alt", _JSX, "    {/* lobbi: ignore[img-missing-alt] */}\n"),
    (
        "templates/a.html",
        "img-missing-alt",
        "{}<img src='a'>",
        "{# lobbi: ignore[img-missing-alt] #}\n",
    ),
]


@run
async def test_a_suppression_is_a_comment_that_fits_its_place(project):
    project.write({path: text.format("") for path, _, text, _ in _COMMENTED})
    async with editing(project.root) as editor:
        for path, *_ in _COMMENTED:
            editor.open(path)
        for path, rule, text, comment in _COMMENTED:
            (found,) = of(rule, await editor.diagnostics(path))
            *_, accept = await editor.actions(path, found)
            editor.apply(accept, path)
            assert editor.texts[path] == text.format(comment)
            assert of(rule, await editor.diagnostics(path)) == []


@run
async def test_a_broken_configuration_is_named_and_then_read_again(project):
    async with editing(project.write({"a.py": STOP, "lobbi.toml": "levle = 2"}).root) as editor:
        editor.open("a.py")
        assert "levle" in await editor.message()
        project.write({"lobbi.toml": "level = 2"})
        editor.type("a.py", STOP)
        assert of("debug-output", await editor.diagnostics("a.py"))


@run
async def test_a_project_in_a_subfolder_has_its_own_settings_even_if_git_ignores_them(repo):
    settings = "[rules.debug-output]\nenabled = false\n"
    repo.write({".gitignore": "lobbi.toml", "api/lobbi.toml": settings, "api/a.py": "", "b.py": ""})
    async with editing(repo.root) as editor:
        editor.open("api/a.py", STOP)
        editor.open("b.py", STOP)
        assert not of("debug-output", await editor.diagnostics("api/a.py"))
        assert of("debug-output", await editor.diagnostics("b.py"))


@run
async def test_a_hook_at_the_same_time_sees_only_what_is_staged(repo):
    repo.write(SHOP).commit().write({"shop/more.py": "A = 1\n"}).git("add", "-A")
    async with editing(repo.root) as editor:
        editor.open("shop/views.py", LAZY_VIEW)
        hook = await asyncio.create_subprocess_exec(
            "lobbi", "hook", cwd=repo.root, stdout=subprocess.PIPE
        )
        assert of("n-plus-one", await editor.diagnostics(PAGE))
        out, _ = await hook.communicate()
        assert (hook.returncode, b"n-plus-one" in out) == (0, False)


def test_without_pygls_it_says_what_to_install(project, monkeypatch):
    monkeypatch.setattr("lobbi_hooks.cli.serving.find_spec", lambda _: None)
    done = project.lobbi("lsp")
    assert (done.status, "[editor]" in done.err) == (2, True)
