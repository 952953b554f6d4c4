"""Small pieces of projects, for the tests of the pipeline and its doors."""

from pathlib import Path

CHECKOUT = Path(__file__).parents[2]

CLEAN = "def add(left, right):\n    return left + right\n"
EVAL = "def run(text):\n    return eval(text)\n"
"""One high finding, B307, on line 2."""
OTHER_EVAL = "def load(rows):\n    return [eval(row.strip()) for row in rows]\n"
NESTED = """def late(orders):
    for order in orders:
        if order.open:
            for line in order.lines:
                if line.late:
                    yield line
"""
"""One medium finding, deep-nesting."""
BROKEN = "def run(:\n"

# In pieces, so that no scanner finds a key in this file.
KEY = "ghp" + "_" + "Zq8vK2mXw7Rt4YbN" + "c9LpD3hGf6JsA1eUo5Vi"
SECRET = f'import os\nTOKEN = "{KEY}"\n'
"""One critical finding, hardcoded-secret, on line 2."""

CRASHING_PLUGIN = """
from lobbi_hooks.api import PYTHON, FileCheck, ProjectCheck, Rule, hookimpl

def in_file(module, settings):
    if "explode" in module.text:
        raise ValueError(module.text)
    return ()

def in_project(project, settings):
    return [1 / 0] if "explode.txt" in project.paths else []

RULE = Rule(
    id="fragile", phase="security", category="dx", summary="Never.", cure="None.", impact=5,
    effort=5, checks=(FileCheck(PYTHON, in_file), ProjectCheck(in_project)),
)

@hookimpl
def lobbi_rules():
    return [RULE]
"""


def prints(number):
    """A module with so many stray prints, each unlike the others."""
    return "def trace(order):\n" + "".join(f"    print(order, {n})\n" for n in range(number))


def filler(lines):
    """So many lines of code with nothing to find in them."""
    return "".join(f"VALUE_{n} = {n}\n" for n in range(lines))
