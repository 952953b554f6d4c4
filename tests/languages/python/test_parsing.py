import ast

import pytest

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.python.parsing import decode, parse

NEWER = 'type Id = int\ndef first[T](rows):\n    return f"{rows["a"]}"\n'


def reason(text):
    with pytest.raises(UnreadableError) as raised:
        parse(text)
    return str(raised.value)


@pytest.mark.parametrize(
    "data",
    [
        "name = 'é'\n".encode(),
        "name = 'é'\n".encode("utf-8-sig"),
        "name = 'é'\r\n".encode(),
        "name = 'é'\r".encode(),
        "# coding: latin-1\nname = 'é'\n".encode("latin-1"),
    ],
)
def test_reads_a_file_however_it_was_saved(data):
    assert "name = 'é'" in decode(data).split("\n")


@pytest.mark.parametrize(
    "data", ["a = 1".encode("utf-16"), "a = 'é'".encode("latin-1"), b"# coding: nothing\n"]
)
def test_names_the_cure_for_a_wrong_encoding(data):
    with pytest.raises(UnreadableError, match="UTF-8"):
        decode(data)


@pytest.mark.parametrize("start", ["", NEWER], ids=["alone", "below newer syntax"])
@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("a = = 1\n", 1),
        ("a = 1 +\n\n\nb = 2\n", 1),
        ("a = 'open\nb = 2\n", 1),
        ("a = (1,\nb = 2\nc = 3\n", 1),
        ("a = 1\nb = 2)\n", 2),
        ("if a:\n    b = 1\n  c = 2\n", 3),
        ("def f():\nreturn 1\n", 2),
        ("print 'two'\n", 1),
        ("def f[T](a):\n    return = 1\n", 2),
        ('try:\n    a = f"{b["c"]}"\n    d = = 1\nexcept A, B:\n    pass\n', 3),
    ],
)
def test_a_syntax_error_names_its_own_line(start, broken, line):
    expected = line + start.count("\n")
    assert reason(start + broken + NEWER).startswith(f"syntax error on line {expected}:")


def test_a_syntax_error_does_not_quote_the_code():
    assert "hunter" not in reason(NEWER + "key = 'hunter2' 'hunter3\n")


@pytest.mark.parametrize("start", ["", NEWER])
def test_extreme_nesting_is_refused_and_crashes_nothing(start):
    assert "nested" in reason(start + "a = " + "(" * 5000 + ")" * 5000)


def test_brackets_and_operators_in_text_are_no_nesting():
    tree, _ = parse(f"{NEWER}a = '{'(' * 300}{'/' * 2000}'  # {'[' * 300}\n")
    assert isinstance(tree.body[-1], ast.Assign)


@pytest.mark.filterwarnings("error")
def test_a_stray_backslash_is_no_error():
    assert parse(r"a = '\d'")[0].body
