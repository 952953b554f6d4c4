import codecs
import subprocess
import sys

import pytest
from library import files_of

from lobbi_hooks.fixes.planning import Planner

BEFORE = """from app.models import Book

def é():
    breakpoint()
    return len(Book.objects.all())"""
AFTER = BEFORE.replace("    breakpoint()\n", "").replace("len(", "").replace("))", ").count()")
MODELS = {"app/models.py": files_of("")["app/models.py"]}
SAVED = {
    "plain": lambda text: f"{text}\n".encode(),
    "no last newline": str.encode,
    "bom and crlf": lambda text: codecs.BOM_UTF8 + f"{text}\n".replace("\n", "\r\n").encode(),
    "latin-1": lambda text: f"#!/usr/bin/env python\n# coding: latin-1\n{text}\n".encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
}
STOP = "def f():\n    breakpoint()\n    return 1\n"
PASSWORD = "x9Kq" + "T2vLm8Zr4Wp7"


def apply_diff(repo):
    diff = subprocess.run(["lobbi", "fix", "--jobs", "1"], cwd=repo.root, capture_output=True)
    subprocess.run(["git", "apply"], cwd=repo.root, input=diff.stdout, check=True)
    return (diff.stdout + diff.stderr).decode("latin-1")


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_every_other_byte_is_kept(project, saved):
    file = project.write({"a b é.py": saved(BEFORE), **MODELS}).root / "a b é.py"
    file.chmod(0o750)
    mode = file.stat().st_mode
    assert "Would fix 2 findings in 1 file" in project.lobbi("fix").err
    assert file.read_bytes() == saved(BEFORE)
    assert project.lobbi("fix", "--write").err == "Fixed 2 findings in 1 file.\n"
    assert (file.read_bytes(), file.stat().st_mode) == (saved(AFTER), mode)
    assert project.lobbi("fix", "--write").text == "Nothing was changed.\n"
    assert sorted(path.name for path in project.root.iterdir()) == [
        ".lobbi_cache",
        "a b é.py",
        "app",
    ]


def test_git_applies_the_diff(repo):
    repo.write(MODELS)
    apply_diff(repo.write({f"{name} é.py": saved(BEFORE) for name, saved in SAVED.items()}))
    for name, saved in SAVED.items():
        assert (repo.root / f"{name} é.py").read_bytes() == saved(AFTER), name


def test_the_diff_shows_no_secret(repo):
    secret = f'    password = "{PASSWORD}"\n'
    near = f"def f():\n{secret}    breakpoint()\n    log()\n{secret}"
    touching = f"def f():\n    breakpoint()\n{secret}"
    on_the_line = f"def f():\n{secret[:-1]}; breakpoint()\n"
    printed = apply_diff(repo.write({"a.py": near, "b.py": touching, "c.py": on_the_line}))
    assert PASSWORD not in printed
    assert '# +    password = "****"' in printed
    assert ["breakpoint" in repo.read(f"{name}.py") for name in "abc"] == [False, True, True]
    assert PASSWORD not in repo.lobbi("fix", "--write").text
    assert repo.read("b.py") == repo.read("c.py") == f"def f():\n{secret}"


@pytest.mark.parametrize(
    ("path", "fixed"), [(".", "abc"), ("shop", "ab"), ("shop/a.py", "a"), ("c.py", "c")]
)
def test_path_may_be_a_part_of_the_project(repo, path, fixed):
    files = {"a": "shop/a.py", "b": "shop/b.py", "c": "c.py"}
    repo.write(dict.fromkeys(files.values(), STOP)).lobbi("fix", "--write", path)
    assert "".join(name for name, file in files.items() if repo.read(file) != STOP) == fixed


def test_a_cure_outside_the_path_is_only_named(repo):
    sample = """
        def books():
            return Book.objects.all()
        --- names.py
        from app.views import books
        def names():
            return [one.author.name for one in books()]
    """
    done = repo.write(files_of(sample)).lobbi("fix", "--write", "app/names.py")
    assert (done.out, "(its cure goes at app/views.py:" in done.err) == ("", True)


def test_suppressed_and_excluded_findings_are_left(project):
    files = {
        "a.py": "breakpoint()  # lobbi: ignore[debug-output] a tutorial\n",
        "b.py": "import yaml\nyaml.load(text)  # nosec\n",
        "old/c.py": STOP,
        "lobbi.toml": 'exclude = ["old/**"]\n',
    }
    assert project.write(files).lobbi("fix").text == "Nothing to change.\n"


def test_a_file_that_does_not_round_trip_is_declined(project):
    code = "try:\n    breakpoint()\nexcept KeyError :\n    pass\n"
    done = project.write({"a.py": code}).lobbi("fix", "--write")
    assert "declined: a.py:2: debug-output: libcst would alter other bytes" in done.err
    assert project.read("a.py") == code


def test_a_fix_that_brings_a_finding_is_declined(project):
    code = """from app.models import Book
def names():
    books = (
        Book.objects
        .order_by("pk")
    )
    return [one.author.name for one in books]
"""
    files = {"a.py": code, "b.py": STOP, "lobbi.toml": "[rules.large-file]\nlimit = 7\n"}
    done = project.write(files | MODELS).lobbi("fix", "--write")
    assert "n-plus-one: it would bring a new large-file finding in a.py" in done.err
    assert (project.read("a.py"), "breakpoint" in project.read("b.py")) == (code, False)


def test_advice_is_masked_and_git_does_not_apply_it(repo):
    code = f'import yaml\npassword = "{PASSWORD}"\nyaml.load(text)\n'
    repo.write({"a.py": STOP, "b.py": code, "c.yaml": "home: !env HOME"})
    run = {"cwd": repo.root, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    printed = subprocess.run(["lobbi", "fix", "--jobs", "1"], **run).stdout
    subprocess.run(["git", "apply"], cwd=repo.root, input=printed, check=True)
    assert b'     password = "****"\n    -yaml.load(text)\n    +yaml.safe_load(text)\n' in printed
    assert (repo.read("b.py"), "breakpoint" in repo.read("a.py")) == (code, False)


def test_a_file_that_changed_meanwhile_is_left(project, monkeypatch):
    plan = Planner.plan

    def plan_while_the_user_types(*given):
        made = plan(*given)
        project.write({"a.py": "edited = True\n"})
        return made

    monkeypatch.setattr(Planner, "plan", plan_while_the_user_types)
    done = project.write({"a.py": STOP, "b.py": STOP}).lobbi("fix", "--write")
    assert (done.status, project.read("a.py")) == (2, "edited = True\n")
    assert "a.py changed while it was being fixed" in done.err
    assert "Fixed 1 finding in 1 file." in done.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--rule", "n-plus-1"], "did you mean 'n-plus-one'?"),
        (["--rule", "large-file"], "large-file has no rewrite"),
        (["nowhere.py"], "nowhere.py does not exist"),
    ],
)
def test_bad_input_is_one_line(project, words, message):
    done = project.lobbi("fix", *words)
    assert (done.status, message in done.err, done.err.count("\n")) == (2, True, 1)


def test_the_gate_does_not_load_libcst(project):
    code = "import sys; from lobbi_hooks.cli.main import main; main(['check', '--jobs', '1'])"
    done = project.write({"a.py": BEFORE}).run(sys.executable, "-c", f"{code}; print(*sys.modules)")
    assert ("lobbi_hooks.fixes" in done.out, "libcst" in done.out) == (True, False)
