"""An example plugin: a rule for a built-in phase, a phase with a rule of its own, and a format.

Install it beside Lobbi with `pip install .`, or name it in the hook's `additional_dependencies`.
"""

import ast
import csv
import io
from collections.abc import Iterator

from lobbi_hooks.api import (
    PYTHON,
    Display,
    Example,
    FileCheck,
    Format,
    Hit,
    Phase,
    PythonModule,
    Report,
    Rule,
    RuleSettings,
    hookimpl,
)


def find_utcnow(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    for call in module.tree.nodes(ast.Call):
        if module.names.callee(call) == "datetime.datetime.utcnow":
            yield module.hit(call, "datetime.utcnow() gives a time with no zone.")


NAIVE_UTCNOW = Rule(
    id="naive-utcnow",
    phase="patterns",
    category="architecture",
    summary="The time is taken with `datetime.utcnow()`.",
    explanation="The result has no time zone, so other code takes it for local time.",
    cure="Call `datetime.now(UTC)`.",
    impact=7,
    effort=9,
    checks=(FileCheck(PYTHON, find_utcnow),),
    example=Example(
        bad={"clock.py": "from datetime import datetime\n\nSTARTED = datetime.utcnow()\n"},
        good={"clock.py": "from datetime import UTC, datetime\n\nSTARTED = datetime.now(UTC)\n"},
    ),
)


def find_undocumented(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    for definition in module.tree.nodes(ast.ClassDef):
        if not definition.name.startswith("_") and ast.get_docstring(definition) is None:
            yield module.hit(definition, f"The class {definition.name} has no docstring.")


DOCS = Phase(name="docs", weight=5, summary="Whether the code explains itself.")

UNDOCUMENTED_CLASS = Rule(
    id="undocumented-class",
    phase="docs",
    category="dx",
    summary="A public class has no docstring.",
    explanation="A reader must work out from its methods what it is for.",
    cure="Say in a sentence what the class stands for.",
    impact=3,
    effort=9,
    confidence=1.0,
    checks=(FileCheck(PYTHON, find_undocumented),),
    example=Example(
        bad={"shop.py": "class Basket:\n    lines = ()\n"},
        good={"shop.py": 'class Basket:\n    """What a customer means to buy."""\n'},
    ),
)


def as_csv(report: Report, _: Display) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(["path", "line", "rule", "severity"])
    writer.writerows([one.path, one.line, one.rule, one.severity] for one in report.findings)
    return output.getvalue()


@hookimpl
def lobbi_phases() -> list[Phase]:
    return [DOCS]


@hookimpl
def lobbi_rules() -> list[Rule]:
    return [NAIVE_UTCNOW, UNDOCUMENTED_CLASS]


@hookimpl
def lobbi_formats() -> list[Format]:
    return [Format("csv", as_csv)]
