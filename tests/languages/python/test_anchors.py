import ast

import pytest

from lobbi_hooks.languages.python.anchors import Anchors
from lobbi_hooks.languages.python.names import Names
from lobbi_hooks.languages.python.parsing import parse
from lobbi_hooks.languages.python.tree import Tree

ORIGINAL = "def run(text):\n    return eval(text + 'a')\n"


def of_call(text):
    tree = Tree(parse(text)[0])
    return Anchors(tree, lambda: Names(tree)).of(tree.nodes(ast.Call)[0])


def of_file(text):
    tree = Tree(parse(text)[0])
    return Anchors(tree, lambda: Names(tree)).of_file()


def test_layout_comments_and_docstrings_change_nothing():
    text = (
        '\n\ndef run(text):\n    """Doc."""\n    return eval(\n        (text) + "a",  # b\n    )\n'
    )
    assert of_call(text) == of_call(ORIGINAL)


def test_a_rename_keeps_the_shape_and_the_scope():
    before, after = of_call(ORIGINAL), of_call(ORIGINAL.replace("text", "b").replace("run", "c"))
    assert (after.shape, after.scope) == (before.shape, before.scope)
    assert after.code != before.code


@pytest.mark.parametrize(("old", "new"), [("eval", "exec"), ("'a'", "'b'"), ("+", "%")])
def test_other_code_has_another_shape(old, new):
    assert of_call(ORIGINAL.replace(old, new)).shape != of_call(ORIGINAL).shape


def test_is_the_same_on_every_python():
    """Baselines hold these digests, so a change here makes old findings new."""
    anchor = of_call('def run[T](a):\n    type B = T\n    show(f"{a["b"]=}", t"{a:>{T}}")\n')
    assert (anchor.code, anchor.scope) == ("61bfc894d0b2", "47158860577a")


def test_a_file_is_known_by_its_first_names():
    assert of_file("a: int = 1\ndef b(): ...") == of_file("a: int = 2\n\ndef b(): return 1")
    assert of_file("a: int = 1") != of_file("b: int = 1")
