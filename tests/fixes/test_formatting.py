"""What passed ruff's formatter and import order before a fix passes them afterwards."""

import sys

import pytest
from fixing import assert_declined, assert_rewritten, fix, sides
from library import files_of
from orm_programs import ALCHEMY_MODELS

HEAD = "from app.models import Book\n\n\n"
VIEWS = {"path": "app/views.py", "head": HEAD}
QUERY = 'Book.objects.filter(title="a title of some length").order_by("pk")'
LAYOUTS = {
    "a chain in parentheses": f"""
          def f():
        -     for book in {QUERY}:
        +     for book in (
        +         Book.objects.filter(title="a title of some length")
        +         .order_by("pk")
        +         .select_related("author")
        +     ):
                  print(book.author.name)
    """,
    "a comprehension": """
          def f():
        -     return [one.author.name for one in Book.objects.order_by("title", "pk")]
        +     return [
        +         one.author.name
        +         for one in Book.objects.order_by("title", "pk").select_related("author")
        +     ]
    """,
    "a call on each line": """
          def f():
              books = (
                  Book.objects.filter(pk__gt=3)  # the new ones
                  .exclude(title="a title of some length")
                  .order_by("pk")
        +         .select_related("author")
              )
              return [one.author.name for one in books]
    """,
    "a comment on a line that still fits": """
          def f():
        -     books = Book.objects.order_by("pk")  # noqa: X1
        +     books = Book.objects.order_by("pk").select_related("author")  # noqa: X1
              return [one.author.name for one in books]
    """,
}
STOPS = """
      def f(key):
    -     breakpoint()
    -
          key += 1

    -     import pdb
    -
    -     pdb.set_trace()
    -
          if key:
              key += 2
    -
    -         breakpoint()
          return key
"""
JOB = "\n\ndef f(session):\n    shops = session.scalars(select(Shop))\n"
JOB += "    return [one.town.name for one in shops]\n"


def passes(project, path):
    checks = (["format", "--check"], ["check", "--select", "I"])
    runs = (
        project.run(sys.executable, "-m", "ruff", *check, "--no-cache", path) for check in checks
    )
    return not any(run.status for run in runs)


@pytest.mark.parametrize("sample", LAYOUTS.values(), ids=LAYOUTS)
def test_a_line_is_laid_out_as_the_formatter_would(project, sample):
    project.write(files_of("") | {"app/views.py": (HEAD + sides(sample)[0]).encode()})
    assert passes(project, "app/views.py")
    assert_rewritten(project, "n-plus-one", sample, **VIEWS)
    assert passes(project, "app/views.py")


def test_wrapped_lines_end_as_the_file_s_do(project):
    saved = (
        f"\ufeff{HEAD}{side}".replace("\n", "\r\n") for side in sides(LAYOUTS["a comprehension"])
    )
    before, after = map(str.encode, saved)
    fix(project.write(files_of("") | {"app/views.py": before}), "n-plus-one")
    assert (project.root / "app/views.py").read_bytes() == after


def test_a_dropped_line_leaves_no_gap(project):
    assert_rewritten(project, "debug-output", STOPS)
    assert passes(project, "work.py")


@pytest.mark.parametrize(
    "code",
    [
        "import sys\n\nbreakpoint()\nimport os\n",
        "import os\n\nbreakpoint()\n\n\nsize = 1\n",
        "if key:\n    breakpoint()\n\n    class Page:\n        pass\n",
    ],
)
def test_a_stop_that_holds_the_layout_together_is_only_advice(project, code):
    assert passes(project.write({"work.py": code}), "work.py")
    assert_declined(project, "debug-output", code, "might")


@pytest.mark.parametrize(
    ("settings", "query", "reason"),
    [
        ({"ruff.toml": ""}, f"{QUERY}  # noqa: X1", "move its comment"),
        (
            {"tox.ini": "deps = black"},
            "Book.objects.order_by(\n        'pk',\n    )",
            "lay the new code out",
        ),
        ({"pyproject.toml": "[tool.black]\n[tool.ruff]\nline-length = 90"}, QUERY, "88 columns"),
        (
            {"app/ruff.toml": "[format]\nquote-style = 'single'"},
            'Book.objects.order_by("pk")',
            "lay the",
        ),
    ],
)
def test_a_layout_in_doubt_is_only_advice(project, settings, query, reason):
    code = f"def f():\n    books = {query}\n    return [one.author.name for one in books]\n"
    assert_declined(project.write(files_of("") | settings), "n-plus-one", code, reason, **VIEWS)


@pytest.mark.parametrize(
    ("imports", "settings", "is_fixed"),
    [
        ("from sqlalchemy import select\n", "", True),
        ("from sqlalchemy import select\nfrom sqlalchemy.sql import text\n", "", True),
        ("from sqlalchemy import select\nfrom sqlalchemy.orm import Session, undefer\n", "", True),
        ("from sqlalchemy import select\nfrom sqlalchemy.orm import Session as S\n", "", False),
        ("from sqlalchemy import select\n", "[lint.isort]\nforce-single-line = true", False),
        ("from sqlmodel import select\n", "", False),
    ],
)
def test_a_new_import_is_in_order(project, imports, settings, is_fixed):
    code = f"{imports}\nfrom app.models import Shop\n{JOB}"
    project.write({"app/models.py": ALCHEMY_MODELS, "work.py": code, "ruff.toml": settings})
    assert passes(project, "work.py")
    assert ("import sorter" not in fix(project, "n-plus-one").err) == is_fixed
    assert ("selectinload" in project.read("work.py")) == is_fixed
    assert passes(project, "work.py")


def test_with_no_formatter_a_long_line_keeps_its_comment(project):
    sample = f"""
          def f():
        -     books = {QUERY}  # noqa: X1
        +     books = {QUERY}.select_related("author")  # noqa: X1
              return [one.author.name for one in books]
    """
    assert_rewritten(project.write(files_of("")), "n-plus-one", sample, **VIEWS)


@pytest.mark.parametrize(
    "imports",
    [
        "import requests",
        "import abc\nimport os\n\nimport requests",
        "from abc import ABC\n\nimport requests",
        '"""Rates."""\n\nfrom __future__ import annotations\n\nimport requests',
    ],
)
def test_an_await_and_its_import_are_laid_out(project, imports):
    code = f"""{imports}


async def rate(the_address_of_the_rates):
    answer = requests.get(the_address_of_the_rates, timeout=5, allow_redirects=False)
    return requests.post(
        the_address_of_the_rates,
        json=answer,
    )
"""
    assert passes(project.write({"work.py": code, "ruff.toml": ""}), "work.py")
    assert "Fixed 2" in fix(project, "blocking-in-async").err
    assert passes(project, "work.py")
