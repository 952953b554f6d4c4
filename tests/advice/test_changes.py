"""The code before and after, for any rule."""

import shlex

import pytest
from advising import advise
from samples import KEY

CODE = "def run(text):\n    evaluated = risky(\n        text)\n    return evaluated\n"
BEFORE = "    evaluated = risky("
PLUGIN = """
import ast
from lobbi_hooks.api import PYTHON, SAME_CODE, FileCheck, Remedy, Rule, hookimpl

def find(module, settings):
    for call in module.tree.nodes(ast.Call):
        if getattr(call.func, "id", "") == "risky":
            yield module.hit(call, "Risky.", remedy=Remedy("Mend", %s))

@hookimpl
def lobbi_rules():
    return [Rule(id="risky", phase="patterns", category="dx", summary="S.", cure="Mend it.",
                 impact=8, effort=8, checks=(FileCheck(PYTHON, find),), fix=%s)]
"""


@pytest.fixture
def change(project, plugin):
    def shown(remedy="", fix=None, code=CODE):
        plugin(PLUGIN % (remedy, fix))
        done = project.write({"a.py": code}).lobbi("--phase=patterns", "--format=json")
        return done.json["suggestions"][0]["change"]

    return shown


@pytest.mark.parametrize("code", [CODE, b"\xef\xbb\xbf" + CODE.replace("\n", "\r\n").encode()])
def test_a_swap_is_made_in_the_users_line_with_the_import_that_it_needs(change, code):
    assert change('swap=("risky", "ast.literal_eval")', code=code) == {
        "path": "a.py",
        "line": 2,
        "before": BEFORE,
        "after": "import ast\n...\n    evaluated = ast.literal_eval(",
        "is_sketch": True,
    }


def test_a_sketch_is_indented_like_the_code_in_the_files_encoding(change):
    code = ("# coding: latin-1\n" + CODE.replace("text)\n ", "'é')\n ")).encode("latin-1")
    found = change('"evaluated = int(text)"', code=code)
    assert (found["before"], found["after"]) == (
        f"{BEFORE}\n        'é')",
        "    evaluated = int(text)",
    )


@pytest.mark.parametrize(
    "remedy",
    [
        "",
        'swap=("absent", "int")',
        '"evaluated = = 1"',
        '"evaluated = unheard_of(text)"',
        '"evaluated = await text"',
        'f"# Take care.\\n{SAME_CODE}"',
        'swap=("text", "text, 1")',
        '"evaluated = breakpoint()"',
    ],
)
def test_code_that_cannot_run_or_cures_nothing_is_not_shown(change, remedy):
    found = change(remedy)
    assert (found["before"], found["after"]) == (f"{BEFORE}\n        text)", "")


@pytest.mark.parametrize("fix", ["lambda *_: None", "lambda _, data: data", "lambda *_: 1 / 0"])
def test_a_fix_that_declines_or_breaks_leaves_words(change, fix):
    found = change(fix=fix)
    assert (found["after"], found["is_sketch"]) == ("", True)


def test_secrets_are_masked_on_both_sides(change):
    fix = "lambda _, data: data.replace(b'risky(', b'max(')"
    found = change(fix=fix, code=CODE.replace("risky(", f"risky('{KEY}',"))
    assert found["before"] == f"{BEFORE}'****',"
    assert (found["after"], found["is_sketch"]) == ("    evaluated = max('****',", False)


@pytest.mark.parametrize("path", ["my app.py", "-app.py"])
def test_the_first_step_of_a_fix_makes_the_change_that_was_shown(project, path):
    project.write({path: '"""Reading."""\n\ndef read(text):\n    text += 1; breakpoint()\n'})
    (one,) = advise(project, "patterns").advice.suggestions
    _, *words = shlex.split(one.first_step.split("`")[1])
    assert project.lobbi(*words, "--write").status == 0
    assert one.change.after == project.read(path).splitlines()[3] != one.change.before


@pytest.mark.parametrize(("form", "is_drafted"), [("sarif", False), ("markdown", True)])
def test_a_format_without_cards_pays_for_no_further_scan(project, plugin, form, is_drafted):
    plugin(PLUGIN % ("", "lambda *_: open('drafted', 'w').close()"))
    project.write({"a.py": CODE}).lobbi("hook", "patterns", f"--format={form}")
    assert (project.root / "drafted").exists() == is_drafted
