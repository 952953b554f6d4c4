import ast
import inspect

import pytest

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.python.tree import MAX_DEPTH, Tree, argument, called_name


def here(source):
    tree = Tree(ast.parse(source))
    return tree, next(name for name in tree.nodes(ast.Name) if name.id == "here")


def test_subtrees_are_those_of_the_standard_walk():
    tree = Tree(ast.parse(inspect.getsource(inspect.getmodule(Tree))))
    shared = (ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)
    for node in tree.subtree(tree.root):
        walked = {one for one in ast.walk(node) if not isinstance(one, shared)}
        assert set(tree.subtree(node)) == walked


@pytest.mark.parametrize(
    ("source", "loops"),
    [
        ("for a in b:\n while c:\n  here", ["While", "For"]),
        ("for a in here: pass", []),
        ("for a in b: pass\nelse: here", []),
        ("while here: pass", ["While"]),
        ("[a for a in here]", []),
        ("[a for b in c for a in here]", ["ListComp"]),
        ("for a in b:\n def f(): here", []),
        ("for a in b:\n lambda: here", []),
    ],
)
def test_loops_that_repeat_a_node(source, loops):
    tree, node = here(source)
    assert [type(loop).__name__ for loop in tree.enclosing_loops(node)] == loops


@pytest.mark.parametrize(
    ("inner", "function"),
    [("def g(): here", "g"), ("def g(a=here): pass", "f"), ("class A: b = lambda: here", "f")],
)
def test_the_function_that_runs_a_node(inner, function):
    tree, node = here(f"def f():\n {inner}")
    assert tree.enclosing_function(node).name == function


def test_symbols_are_dotted():
    tree, node = here("class A:\n def f(self): here")
    assert tree.symbol(node) == "A.f"


def test_arguments_by_position_or_keyword():
    call = ast.parse("a.b(1, key=2)", mode="eval").body
    assert called_name(call) == "b"
    assert argument(call, 0, "key").value == 1
    assert argument(call, 1, "key").value == 2
    assert argument(call, 1, "other") is None


def test_a_tree_too_deep_to_follow_is_unreadable():
    node = ast.Constant(1)
    for _ in range(MAX_DEPTH):
        node = ast.UnaryOp(ast.Not(), node)
    with pytest.raises(UnreadableError):
        Tree(ast.Module([ast.Expr(node)], []))
