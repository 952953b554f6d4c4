import pytest

from lobbi_hooks.analysis.incremental.moves import move_between
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.unit import unit_of
from lobbi_hooks.languages.source import Role, SourceFile

BEFORE = "import a\ndef f():\n    a.b(1)\nclass C:\n    def g(self):\n        return lambda: f()\n"


def move(old, new):
    texts = BEFORE, BEFORE.replace(old, new, 1)
    return move_between(
        *(unit_of(PythonModule(SourceFile("a.py", Role.SOURCE, t.encode()))) for t in texts)
    )


def test_the_rest_of_a_file_moves_around_a_changed_function():
    moved = move("a.b(1)", "a.b(1)\n    a.c()")
    assert (moved.changed, moved.lines) == ({"f"}, {0: 0, 1: 1, 4: 5, 5: 6, 6: 7})


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("a.b(1)", "a.b(1)  # why", set()),
        ("a.b(1)", "a.b(True)", {"f"}),
        ("(1)", "(\n1)", {"f"}),
        ("import a", "import other as a", {"f"}),
        ("lambda: f()", "lambda: f(2)", {"g"}),
        ("def g", "def h", {"g", "h"}),
    ],
)
def test_the_functions_that_changed(old, new, changed):
    assert move(old, new).changed == changed


def test_an_edit_that_reorders_definitions_is_no_move():
    assert (
        move(BEFORE, "import a\n" + BEFORE[BEFORE.index("class") :] + "def f():\n    a.b(1)\n")
        is None
    )


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("class C:", "class C(a.B):", {"C"}),
        ("def f", "x = 1\ndef f", {"x"}),
        ("class C:", "class C:\n    x = 1", {"x", "C.*"}),
        ("(self):", "(self):\n        self.y = 1", {"g", "y"}),
    ],
)
def test_declarations_change_by_name(old, new, changed):
    assert move(old, new).changed == changed
