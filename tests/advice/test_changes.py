"""The code before and after."""

import shlex

import pytest
from advising import advise, proposal, rule
from samples import KEY

from lobbi_hooks.advice.changes import change_for
from lobbi_hooks.core.finding import SAME_CODE, Evidence, Remedy
from lobbi_hooks.project.excerpts import Excerpts
from lobbi_hooks.project.snapshot import on_disk

CODE = "def run(text):\n    evaluated = eval(\n        text)\n    return evaluated\n"
BEFORE = "    evaluated = eval(\n        text)"


def change(project, remedy=None, fix=None, code=CODE, path="a.py", end_line=3):
    snapshot = on_disk(project.write({path: code}).root, None)
    one = proposal(rule(fix=fix), remedy=remedy, path=path, line=2, end_line=end_line)
    return change_for(one, snapshot, Excerpts(snapshot))


@pytest.mark.parametrize(
    ("remedy", "after"),
    [
        (Remedy("", swap=("eval", "loads")), "    evaluated = loads(\n        text)"),
        (Remedy("", "if text:\n    pass"), "    if text:\n        pass"),
        (
            Remedy("", f"with lock:\n    {SAME_CODE}"),
            "    with lock:\n        evaluated = eval(\n            text)",
        ),
        (Remedy("", swap=("absent", "")), f"    # Mend it.\n{BEFORE}"),
        (None, f"    # Mend it.\n{BEFORE}"),
    ],
)
@pytest.mark.parametrize("code", [CODE, b"\xef\xbb\xbf" + CODE.replace("\n", "\r\n").encode()])
def test_a_sketch_is_indented_like_the_code(project, remedy, after, code):
    found = change(project, remedy, code=code)
    assert (found.line, found.before, found.after, found.is_sketch) == (2, BEFORE, after, True)


@pytest.mark.parametrize(
    ("above", "comment"), [("<script>", "// Mend it."), ("<script></script>", "<!-- Mend it. -->")]
)
def test_a_comment_suits_its_part_of_a_component(project, above, comment):
    found = change(project, code=f"{above}\ngo()\n", path="a.vue", end_line=2)
    assert found.after == f"{comment}\ngo()"


def test_a_call_is_quoted_to_its_end(project):
    assert change(project, end_line=2).before == BEFORE


def test_a_general_sketch_is_a_comment_of_the_files_language(project):
    assert change(project, path="a.tsx").after.startswith("    // Mend it.\n")


def test_a_file_that_is_yet_to_be_made(project):
    found = change(project, Remedy("", "on: push", place=Evidence("ci.yml", 1, 1, "")))
    assert (found.path, found.line, found.before, found.after) == ("ci.yml", None, "", "on: push")


def test_long_code_is_cut_but_keeps_what_is_swapped(project):
    code = "load(\n" + "    one,\n" * 30 + "    unsafe,\n)\n"
    found = change(project, Remedy("", swap=("unsafe", "safe")), code=code, end_line=33)
    assert found.after == "    one,\n" * 7 + "    safe,\n    ..."
    assert found.line == 25


@pytest.mark.parametrize(
    ("fix", "line", "before", "after"),
    [
        (
            lambda _, data: b"import json\n" + data.replace(b"eval(", b"json.loads("),
            2,
            "    evaluated = eval(",
            "import json\n...\n    evaluated = json.loads(",
        ),
        (
            lambda _, data: data.replace(b" text)", b" text).strip()"),
            2,
            BEFORE,
            f"{BEFORE}.strip()",
        ),
        (
            lambda _, data: data.replace(f"{BEFORE}\n".encode(), b""),
            1,
            f"def run(text):\n{BEFORE}",
            "def run(text):",
        ),
    ],
)
def test_a_rewrite_is_shown_as_it_would_be_written(project, fix, line, before, after):
    found = change(project, fix=fix)
    assert (found.line, found.before, found.after, found.is_sketch) == (line, before, after, False)


@pytest.mark.parametrize("fix", [lambda *_: None, lambda _, data: data, lambda *_: 1 / 0])
def test_a_fix_that_declines_or_breaks_leaves_a_sketch(project, fix):
    assert change(project, fix=fix).is_sketch


@pytest.mark.parametrize("fix", [None, lambda _, data: data.replace(b"eval(", b"load(")])
def test_secrets_are_masked_on_both_sides(project, fix):
    found = change(project, fix=fix, code=CODE.replace("eval(", f"eval('{KEY}',"))
    assert "'****'" in found.before
    assert "'****'" in found.after


@pytest.mark.parametrize("path", ["my app.py", "-app.py"])
def test_the_first_step_of_a_fix_makes_the_change_that_was_shown(project, path):
    project.write({path: '"""Reading."""\n\ndef read(text):\n    text += 1; breakpoint()\n'})
    (one,) = advise(project, "patterns").advice.suggestions
    _, *words = shlex.split(one.first_step.split("`")[1])
    assert project.lobbi(*words, "--write").status == 0
    assert one.change.after == project.read(path).splitlines()[3] != one.change.before
