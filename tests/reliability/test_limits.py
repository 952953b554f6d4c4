"""No file crashes a scan or costs it the findings of the others."""

import os
import sys

import pytest
from samples import EVAL

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs pipes or links")

KINDS = """a.py a.ts a.vue a.svelte templates/a.html a.sql a.prisma
    web/package.json tsconfig.json requirements.txt ruff.toml"""
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
ALIASES = "".join(f"const a{n + 1} = a{n}\n" for n in range(4000))


def skipped_beside(project, files, *command):
    """The cause for each file that is skipped, in a run that still finds a fault elsewhere."""
    project.write({"ok.py": EVAL, "package.json": "{}"} | files)
    if "--staged" in command:
        project.git("add", "-A")
    report = project.lobbi(*command, "--format=json", "--no-cache").json
    assert report["crashes"] == []
    assert [one["path"] for one in report["findings"] if one["rule"] == "B307"] == ["ok.py"]
    return {one["path"]: one["reason"] for one in report["skipped"]}


@pytest.mark.parametrize("command", ["report", "check --staged"])
def test_a_large_file_of_any_kind_is_not_parsed(repo, command):
    files = dict.fromkeys(KINDS.split(), b"a line of it\n" * 400_000)
    assert skipped_beside(repo, files, *command.split()) == dict.fromkeys(files, "larger than 5 MB")


@pytest.mark.parametrize("command", ["check", "check --staged"])
def test_new_text_that_is_too_large_to_search_fails_but_a_binary_file_does_not(repo, command):
    repo.commit().write({"film.mp4": b"\0\1\xfe" * 9000, "dump.txt": b"a line of it\n" * 9000})
    for name in ("film.mp4", "dump.txt"):
        os.truncate(repo.root / name, 100_000_001)
    repo.git("add", "-A")
    gate = repo.lobbi(*command.split(), "--format=json", "--phase=security").json["gate"]
    assert gate["reasons"] == [
        "dump.txt could not be analysed (larger than 100 MB); repair or exclude it"
    ]


def test_a_staged_baseline_may_be_of_any_size(repo):
    repo.commit().write({"a.py": EVAL}).lobbi("baseline")
    repo.write({".lobbi-baseline.json": repo.read(".lobbi-baseline.json") + " " * 5_000_000})
    repo.git("add", "-A")
    assert repo.lobbi("check", "--staged").status == 0


@pytest.mark.parametrize(
    ("path", "cause", "text"),
    [
        ("a.py", "nested too deeply", "x = " + "[" * 1000 + "]" * 1000),
        ("a.py", "nested too deeply", "x = " + " + ".join("a" * 5000)),
        ("a.py", "nested too deeply", "if a: pass\n" + "elif b: pass\n" * 5000),
        ("a.py", "pieces of syntax", "x = [" + "1," * 500_000 + "]"),
        ("a.py", "a write and a read", "def f(x):\n" + "    if x: x = g(x)\n" * 10_000),
        ("a.ts", "a write and a read", "el.innerHTML = x; x += 'a'\n" * 10_000),
        ("a.py", "2,000 statements", "def f(x):\n" + "    g(x)\n" * 2001),
        ("a.ts", "2,000 statements", "function f(x) {" + "g(x);" * 2001 + "}"),
        ("a.py", "NUL bytes", b"\x7fELF\0\1"),
        ("a.ts", "nests too deeply", "if (a) {" * 1000 + "}" * 1000),
        ("a.vue", "nests too deeply", "<script>" + " + ".join("a" * 1100) + "</script>"),
        ("ruff.toml", "not valid TOML", "a = " + "[" * 20_000),
        ("ruff.toml", "not valid TOML", "a." * 100_000 + "a = 1"),
        ("Pipfile", "not valid TOML", "a = " + "1" * 5000),
        ("tsconfig.json", "not valid JSON", "[" * 20_000),
        ("Taskfile.yml", "not valid YAML", "- " * 20_000),
    ],
    ids=lambda value: str(value[:18]),
)
def test_a_file_past_a_limit_is_skipped_with_the_cause(project, path, cause, text):
    assert cause in skipped_beside(project, {path: text})[path]


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "x = a" + ".b" * 990},
        {"a.py": f"x = '{'1,' * 500_001}'"},
        {".gitignore": "*" * 70 + "x", ".gitattributes": "*" * 70 + "x linguist-generated"},
        {"a.ts": ALIASES + "a4000()"},
        {"a.html": "<div>" * 3000, "b.html": "<!--" * 50_000, "c.html": '<a b="' * 3000},
        {"a.html": "{% if a %}" * 1000 + "{% elif b %}" * 1000},
        {"a.sql": "/* " * 50_000, "a.prisma": "/* " * 50_000, "b.prisma": '"\\' * 50_000},
        dict.fromkeys(["Taskfile.yml", ".github/workflows/a.yml", "a.yml"], BOMB),
        {
            "templates/a.html": '{% extends "b.html" %}{% include "a.html" %}',
            "templates/b.html": '{% extends "a.html" %}{% macro m() %}{{ m() }}{% endmacro %}',
            "a.py": "from b import *\nclass A(B):\n    def get(self): return super().get()",
            "b.py": "from a import *\nclass B(A, B): pass",
            "a.ts": 'export * from "./b"; import {B} from "./b"; export class A extends B {}',
            "b.ts": 'export * from "./a"; import {A} from "./a"; export class B extends A {}',
            "c.ts": 'import {f} from "./a"; f()',
            "tsconfig.json": '{"extends": "./tsconfig.json"}',
            "requirements.txt": "-r requirements.txt",
        },
    ],
    ids=[
        "deep",
        "long string",
        "stars",
        "aliases",
        "markup",
        "tags",
        "unclosed",
        "alias bomb",
        "cycles",
    ],
)
def test_an_extreme_file_within_the_limits_is_read(project, files):
    assert skipped_beside(project, files) == {}


@pytest.mark.parametrize("text", ["a = " + "[" * 5000, "a = " + "1" * 5000], ids=["deep", "long"])
def test_settings_past_a_limit_are_named(project, text):
    done = project.write({"lobbi.toml": text}).lobbi()
    assert (done.status, done.err[:33]) == (2, "lobbi: lobbi.toml: not valid TOML")


@posix
def test_pipes_and_link_loops_are_not_opened(project):
    os.mkfifo(project.root / "a.py")
    os.mkfifo(project.root / ".gitignore")
    (project.root / "b.py").symlink_to("b.py")
    (project.root / "again").symlink_to(".")
    assert skipped_beside(project, {}) == {}
    os.mkfifo(project.root / "lobbi.toml")
    assert project.lobbi().err == "lobbi: lobbi.toml: is no ordinary file; remove it\n"


@posix
def test_a_tracked_folder_that_became_a_link_is_not_followed(repo, tmp_path):
    repo.commit({"shop/a.py": EVAL})
    (repo.root / "shop").symlink_to((repo.root / "shop").rename(tmp_path / "outside"))
    assert skipped_beside(repo, {}) == {}


@posix
@pytest.mark.parametrize("name", ["lobbi.toml", "pyproject.toml", ".lobbi-baseline.json"])
def test_settings_are_not_read_or_written_through_a_link_out(project, name):
    project.write({"../private": "neither TOML nor JSON", "a.py": EVAL})
    (project.root / name).symlink_to("../private")
    assert project.scan("security").notes[0].startswith(f"{name} is a link out of the project")
    assert f"{name} is a link out of the project" in project.lobbi("init").text
    assert project.read("../private") == "neither TOML nor JSON"


@posix
def test_settings_may_be_shared_by_a_link_within_the_repository(repo):
    repo.write({"shared.toml": "exclude = ['a.py']", "shop/a.py": EVAL})
    (repo.root / "shop/lobbi.toml").symlink_to("../shared.toml")
    assert "B307" not in repo.lobbi("shop", "--format=json").out


def test_a_suffix_may_be_in_upper_case(project):
    script, page = "el.innerHTML = location.hash\n", "<main><img src='a.png'></main>"
    files = {"a.py": EVAL, "b.js": script, "c.html": page, "d.vue": f"<template>{page}</template>"}
    lower = {(one.path, one.rule) for one in project.write(files).scan("security", "ux").findings}
    for path in files:
        (project.root / path).rename(project.root / path.upper())
    upper = {(one.path.lower(), one.rule) for one in project.scan("security", "ux").findings}
    assert upper == lower
    assert {path for path, _ in lower} == files.keys()


def test_a_limit_gives_the_same_result_warm_and_cold(project):
    body = "    if x: x = g(x)\n" * 10_000
    project.write(
        {"b.py": EVAL, "a.py": f"def f(x):\n{body}    token = 'Zq8RvT2mWx5K{'d9LbV3nYc7Hs'}'\n"}
    )
    project.scan()
    warm, cold = project.scan("security"), project.scan("security", use_cache=False)
    assert warm.findings == cold.findings
    assert warm.scores.of("security").value <= 59
