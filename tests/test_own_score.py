"""`.ci/run` holds Lobbi to a score of 90. These keep that score honest."""

import re
import tokenize
import tomllib

from samples import CHECKOUT

FOLDERS = ("lobbi_hooks", "lobbi_pytest", "scripts", "examples", "tests")
MARK = re.compile(r"#\s*(lobbi: ignore|nosec|noqa|type: ignore)")
# The code of a linter or a type checker says what is let through. A finding needs a reason too.
EXPLAINED = re.compile(
    r"lobbi: ignore(-file)?\[.+?\] \S|nosec( B\d+)+: \S|noqa: [A-Z]+\d|type: ignore\["
)


def test_no_limit_is_raised_and_nothing_is_excluded():
    tools = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["tool"]
    assert not tools.keys() & {"lobbi", "bandit"}
    hiding = ("lobbi.toml", ".lobbi-baseline.json", ".bandit")
    assert not [one for one in hiding if (CHECKOUT / one).exists()]


def test_each_suppression_says_why():
    files = (file for folder in FOLDERS for file in (CHECKOUT / folder).rglob("*.py"))
    marks = [mark for file in files for mark in marks_in(file)]
    assert marks
    assert not [one for one in marks if not EXPLAINED.search(one)]


def marks_in(file):
    if MARK.search(file.read_text("utf-8")):
        with file.open("rb") as source:
            for token in tokenize.tokenize(source.readline):
                if token.type == tokenize.COMMENT and MARK.match(token.string):
                    yield f"{file.name}:{token.start[0]} {token.string}"
