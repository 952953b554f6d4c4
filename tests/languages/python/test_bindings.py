import ast

import pytest

from lobbi_hooks.languages.python.bindings import bindings_in
from lobbi_hooks.languages.python.tree import Tree


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = b = 1", {"a": "VALUE", "b": "VALUE"}),
        ("a: int", {}),
        ("a.b = c[0] = 1", {}),
        ("a, *b = 1, 2", {"a": "ELEMENT", "b": "ELEMENT"}),
        ("a += 1", {"a": "AUGMENTED"}),
        ("for a, (b, c) in d: pass", {"a": "ELEMENT", "b": "ELEMENT", "c": "ELEMENT"}),
        ("with a as b: pass", {"b": "CONTEXT"}),
        ("import a.b, c.d as e", {"a": "IMPORT", "e": "IMPORT"}),
        ("def f(*a, **b): pass", {"f": "DEFINITION", "a": "PARAMETER", "b": "PARAMETER"}),
        ("match a:\n case {1: [*b], **c}: pass", {"b": "OTHER", "c": "OTHER"}),
    ],
)
def test_kinds_of_binding(source, expected):
    found = bindings_in(Tree(ast.parse(source)))
    assert {one.name: one.kind.name for one in found} == expected
