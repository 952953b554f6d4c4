"""All entry points of a project."""

from lobbi_hooks.analysis.entrypoints.javascript import js_entry_points
from lobbi_hooks.analysis.entrypoints.python import python_entry_points
from lobbi_hooks.analysis.entrypoints.records import EntryPoint
from lobbi_hooks.analysis.handlers import HANDLER_FACTS
from lobbi_hooks.analysis.javascript.handlers import JS_HANDLER_FACTS
from lobbi_hooks.analysis.program import UNITS
from lobbi_hooks.analysis.project_models import MODEL_FACTS
from lobbi_hooks.analysis.resolve.javascript import JS_CODE, JS_WORDS
from lobbi_hooks.analysis.resolve.python import PYTHON_WORDS
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project

ENTRY_POINT_FACTS = (
    *MODEL_FACTS, *HANDLER_FACTS, UNITS, PYTHON_WORDS, *JS_HANDLER_FACTS, JS_CODE, JS_WORDS,
)  # fmt: skip


def entry_points(project: Project) -> list[EntryPoint]:
    """Use as `project.once(entry_points)`, with `ENTRY_POINT_FACTS` among the check's needs."""
    with deep_recursion():
        return [*python_entry_points(project), *js_entry_points(project)]
