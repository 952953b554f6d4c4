"""The functions of a file, in either language."""

from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.project.project import Project


def function_at(project: Project, path: str, line: int) -> Symbol:
    """The innermost, a loop's callback aside; else one with no name."""
    if script := project.facts(JS_STRUCTURE).get(path):
        defined = script.definitions.items()
        spans = [(key, one.line, one.last_line) for key, one in defined if one.runs_apart]
    else:
        module = project.facts(STRUCTURE).get(path)
        functions = module.definitions.values() if module else ()
        spans = [(one.symbol, one.line, one.end_line) for one in functions if not one.is_class]
    around = (name for name, first, last in reversed(spans) if first <= line <= last)
    return Symbol(path, next(around, ""))


def exists(project: Project, path: str, symbol: str) -> bool:
    """Whether there is such a file and, unless `symbol` is empty, that definition in it."""
    if path not in project.snapshot or not symbol:
        return path in project.snapshot
    structure = project.facts(STRUCTURE).get(path) or project.facts(JS_STRUCTURE).get(path)
    return structure is None or symbol in structure.definitions
