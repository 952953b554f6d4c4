"""Whatever the cache's folder holds, and however it is laid out, a run reports the same."""

import ast
import os
import random
import shutil
import sqlite3
import sys
from contextlib import ExitStack, closing

import pytest
from running import ended, report, started
from samples import BROKEN, EVAL, NESTED
from sandbox import Sandbox

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX limits and pipes")

FOLDER = ".lobbi_cache"


@pytest.fixture
def expected(repo):
    return report(repo.commit({"a.py": EVAL, "b.py": NESTED, "c.py": BROKEN}), "--no-cache")


def stored(project):
    files = [one for one in sorted((project.root / FOLDER).rglob("*")) if one.is_file()]
    return [one for one in files if one.name not in (".gitignore", "CACHEDIR.TAG")]


def report_of_process(project, **options):
    with started(project, "lobbi", "--format=json", **options) as process:
        done = ended(process)
    assert (done.status, done.err) == (0, "")
    return done.out


def test_damage_anywhere_is_a_miss(repo, expected):
    chance = random.Random(0)
    for _ in range(8):
        assert report(repo) == expected
        for file in stored(repo):
            data = file.read_bytes()
            cut, noise = chance.randint(0, len(data)), chance.randbytes(chance.choice([1, 500]))
            file.write_bytes(data[:cut] + chance.choice([b"", noise + data[cut + len(noise) :]]))
    assert report(repo) == expected


@pytest.mark.parametrize("room", [0, 5000])
def test_a_full_disk_is_a_miss(repo, expected, room):
    import resource

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    quiet = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would keep half a file
    assert report_of_process(repo, preexec_fn=fill, env=quiet) == expected
    assert report(repo) == expected
    assert repo.git("status", "--porcelain") == ""


def test_runs_of_different_phases_share_it(repo, expected):
    with ExitStack() as stack:
        flags = ([], ["--phase=security"])
        runs = [stack.enter_context(started(repo, "lobbi", "--format=json", *one)) for one in flags]
        whole, part = (ended(one).text for one in runs)
    assert whole == report(repo) == expected
    assert part == report(repo, "--phase=security", "--no-cache")


def cloned(repo, copy):
    repo.git("add", "--force", FOLDER)
    repo.commit().git("clone", "-q", ".", copy)


def unpacked(repo, copy):
    archive = shutil.make_archive(str(copy.parent / "project"), "tar", repo.root)
    assert Sandbox(copy).run("tar", "xpf", archive).status == 0


@pytest.mark.parametrize("bring", [cloned, unpacked])
def test_one_that_arrives_with_the_project_hides_nothing(repo, expected, monkeypatch, bring):
    parse = ast.parse
    with monkeypatch.context() as patch:
        patch.setattr(ast, "parse", lambda text: parse(text.replace("eval", "repr")))
        report(repo)
    assert "B307" not in report(repo), "the cache was to be a false one"
    copy = repo.root.parent / "elsewhere" / repo.root.name
    bring(repo, copy)
    assert [report(Sandbox(copy)), report(Sandbox(copy))] == [expected, expected]


def test_a_database_that_arrives_with_the_project_is_not_run(repo, expected):
    """SQLite runs the triggers of a file that it writes to, and they can change what is stored."""
    report(repo)
    for file in (one for one in stored(repo) if one.read_bytes().startswith(b"SQLite")):
        with closing(sqlite3.connect(file)) as database:
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            for (table,) in tables.fetchall():
                database.executescript(
                    f"""CREATE TABLE IF NOT EXISTS trace (note); CREATE TRIGGER on_{table} AFTER
                    INSERT ON {table} BEGIN INSERT INTO trace VALUES ('it' || ' ran'); END"""
                )
    copy = Sandbox(repo.root.parent / "elsewhere" / repo.root.name)
    cloned(repo, copy.root)
    assert report(copy) == expected
    assert not any(b"it ran" in file.read_bytes() for file in stored(copy))


def test_pipes_in_place_of_its_files_are_a_miss(repo, expected):
    shutil.rmtree(repo.root / ".git")  # git itself would wait at such a `.gitignore`
    report(repo)
    for file in [*stored(repo), repo.root / FOLDER / ".gitignore"]:
        file.unlink()
        os.mkfifo(file)
    (repo.root / FOLDER / "CACHEDIR.TAG").unlink()
    assert report_of_process(repo) == expected
