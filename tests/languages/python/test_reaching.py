"""Each snippet is a function's body; `use(x)` must see exactly the listed numbers."""

import ast
from textwrap import dedent, indent

import pytest

from lobbi_hooks.languages.python.names import Names
from lobbi_hooks.languages.python.tree import Tree, called_name


def reaching(body):
    tree = Tree(ast.parse("def f(x):\n" + indent(dedent(body), "    ")))
    use = next(call.args[0] for call in tree.nodes(ast.Call) if called_name(call) == "use")
    return [getattr(one.value, "value", one.kind.name) for one in Names(tree).bindings_of(use)]


TRY = "try:\n x = 1\n g()\n x = 2\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("use(x)\nx = 1", ["PARAMETER"]),
        ("x = 1\nx = 2\nuse(x)", [2]),
        ("x = use(x)", ["PARAMETER"]),
        ("x = 1\nx += 2\nuse(x)", [1, 2]),
        ("x = 1\nif a:\n x = 2\nuse(x)", [1, 2]),
        ("if a:\n x = 1\nelif b:\n x = 2\nelse:\n x = 3\nuse(x)", [1, 2, 3]),
        ("x = 1\nif a:\n x = 2\n return\nuse(x)", [1]),
        ("x = 1\nif a:\n x = 2\nelse:\n use(x)", [1]),
        ("x = 1\nfor a in b:\n use(x)\n x = 2", [1, 2]),
        ("x = 1\nfor x in 2:\n use(x)\n x = 3", [2]),
        ("x = 1\nfor x in 2:\n pass\nelse:\n use(x)", [1, 2]),
        ("for a in b:\n x = 1\n if a:\n  x = 2\n  continue\n use(x)", [1]),
        ("x = 1\nfor a in b:\n if a:\n  x = 2\n  break\nuse(x)", [1, 2]),
        ("x = 1\nwhile use(x):\n x = 2", [1, 2]),
        ("if x := 1:\n use(x)", [1]),
        ("with 1 as x, use(x):\n pass", [1]),
        ("with use(x), 1 as x:\n pass", ["PARAMETER"]),
        ("with a:\n x = 1\nuse(x)", [1]),
        (TRY + "except E:\n x = 3\nuse(x)", [2, 3]),
        (TRY + "except E:\n raise\nfinally:\n g()\nuse(x)", [2]),
        (TRY + "except E:\n x = 3\nelse:\n use(x)", [2]),
        ("x = 0\n" + TRY + "except E:\n pass\nuse(x)", [0, 1, 2]),
        ("x = 0\n" + TRY + "except E:\n use(x)", [0, 1, 2]),
        ("x = 0\n" + TRY + "finally:\n use(x)", [0, 1, 2]),
        (TRY + "except E as x:\n use(x)", ["OTHER"]),
        ("x = 1\ntry:\n use(x)\nexcept E as x:\n pass", [1]),
        ("match a:\n case {**x}:\n  use(x)", ["OTHER"]),
        ("x = 1\nmatch a:\n case [x]:\n  pass\n case _:\n  use(x)", [1]),
        ("x = 1\ndef inner():\n use(x)\nx = 2", [1, 2, "PARAMETER"]),
        ("x = 1\n[use(x) for x in 2]", [2]),
        ("x = 1\n[x for x in use(x)]", [1]),
        ("x = 1\ndef inner():\n nonlocal x\n x = 2\nuse(x)", [1, "PARAMETER", 2]),
    ],
)
def test_bindings_that_reach_a_use(body, expected):
    assert reaching(body) == expected
