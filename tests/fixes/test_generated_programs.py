"""Whatever `lobbi fix --write` does to a generated program, it returns what it did before."""

import sys

import pytest
from orm_programs import ALCHEMY, DJANGO, program

JOBS = 100
MOST_QUERIES = 5
"""With every relation loaded ahead. A table has 16 rows."""


def ruff(project, *words):
    done = project.run(sys.executable, "-m", "ruff", *words, "--no-cache", "app")
    assert done.status == 0, done.text


def outcomes(project):
    done = project.run(sys.executable, "-B", "-m", "tests.run")
    assert done.status == 0, done.text
    return done.json


@pytest.mark.parametrize(("seed", "width"), [(1, 88), (2, 110)])
@pytest.mark.parametrize("orm", [DJANGO, ALCHEMY], ids=["django", "sqlalchemy"])
def test_results_and_layout_are_kept_and_the_fault_is_gone(project, orm, seed, width):
    project.write(program(orm, seed, JOBS) | {"ruff.toml": f"line-length = {width}\n"})
    ruff(project, "check", "--select", "I", "--fix")
    ruff(project, "format")
    before = outcomes(project)
    code = {job: project.read(f"app/{job}.py") for job in before}

    assert project.lobbi("fix", "--write", "--phase", "performance", "--jobs", "1").status == 0

    after = outcomes(project)
    changed = {job: new for job in code if (new := project.read(f"app/{job}.py")) != code[job]}
    for job, new in changed.items():
        assert [run[0] for run in after[job]] == [run[0] for run in before[job]], new
        assert max(run[1] for run in after[job]) <= MOST_QUERIES, new
    assert len(changed) >= JOBS // 4
    ruff(project, "check", "--select", "I")
    ruff(project, "format", "--diff")
    again = project.lobbi("fix", "--phase", "performance", "--jobs", "1")
    assert again.out == ""
