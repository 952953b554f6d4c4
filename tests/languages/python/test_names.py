import ast

import pytest

from lobbi_hooks.languages.python.names import Names
from lobbi_hooks.languages.python.tree import Tree, called_name


def used(source):
    tree = Tree(ast.parse(source))
    calls = tree.nodes(ast.Call)
    return Names(tree), next(call.args[0] for call in calls if called_name(call) == "use")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import os.path\nuse(os.path.join)", "os.path.join"),
        ("import os.path as p\nuse(p.join)", "os.path.join"),
        ("from os import system as run\ngo = run\nuse(go)", "os.system"),
        ("from ..models import Order\nuse(Order)", "..models.Order"),
        ("from . import models\nuse(models.Order)", ".models.Order"),
        ("from os import *\nuse(system)", "os.system"),
        ("from .. import *\nuse(Order)", "..Order"),
        ("from a import *\nfrom b import *\nuse(thing)", None),
        ("try:\n import yaml\nexcept ImportError:\n yaml = None\nuse(yaml.load)", "yaml.load"),
        ("use(eval)", "builtins.eval"),
        ("open = use(open)", "builtins.open"),
        ("def eval(): pass\nuse(eval)", "@.eval"),
        ("import os\ndef f(os):\n use(os.system)", None),
        ("import os\nclass A:\n os = 1\n def f(self):\n  use(os)", "os"),
        ("import os\nclass A:\n os = use(os)", "os"),
        ("import os\ndef f(os=use(os)): pass", "os"),
        ("def f():\n def g(): pass\n use(g)", "@.f.g"),
        ("def f():\n global pool\n pool = make()\ndef g():\n use(pool)", "@.pool"),
        ("def f():\n a = b\n b = a\n use(a)", None),
        ("def f():\n a = make()\n use(a)", None),
    ],
)
def test_qualified_names(source, expected):
    names, node = used(source)
    assert names.qualified(node) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = f()\nb = a\nuse(b)", "f()"),
        ("a, b = 1, 2\nuse(b)", "2"),
        ("a, b = f()\nuse(b)", "b"),
        ("a = 1\nif c:\n a = 2\nuse(a)", "a"),
        ("a = 1\na += 2\nuse(a)", "a"),
    ],
)
def test_a_name_has_a_value_only_when_one_is_possible(source, expected):
    names, node = used(source)
    assert ast.unparse(names.value_of(node)) == expected
