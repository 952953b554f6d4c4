"""Patterns are strings that `re` compiles on first use, so a mistake in one would show late."""

import ast
import re
from importlib import import_module

from samples import CHECKOUT


def patterns_in(file):
    """The module's constants that are the first argument of a function of `re`."""
    name = ".".join(file.relative_to(CHECKOUT).with_suffix("").parts).removesuffix(".__init__")
    for node in ast.walk(ast.parse(file.read_bytes())):
        match node:
            case ast.Call(ast.Attribute(ast.Name("re"), function), [ast.Name(constant), *_]):
                if constant.isupper() and function != "escape":
                    yield getattr(import_module(name), constant)


def test_every_pattern_compiles():
    files = (CHECKOUT / "lobbi_hooks").rglob("*.py")
    compiled = [re.compile(pattern) for file in files for pattern in patterns_in(file)]
    assert len(compiled) > 300
