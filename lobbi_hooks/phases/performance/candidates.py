"""Hits that carry names to their review, which looks those up in the rest of the project."""

from msgspec.structs import replace

from lobbi_hooks.analysis.execution_context import ExecutionContext, Frequency
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.project.project import Project


def candidate(code: SyntaxView, node: Part, hit: Hit, *names: str) -> Hit:
    """`node` says which function it is in: a line may hold several."""
    function = code.function_of(node)
    operands = code.key(function) if function else "", *names
    return replace(hit, remedy=replace(hit.remedy or Remedy(""), operands=operands))


def opened(hit: Hit) -> tuple[Hit, Symbol, tuple[str, ...]]:
    """A candidate as it would be reported, its function, and the names that it carries."""
    remedy = hit.remedy or Remedy("", operands=("",))
    function = Symbol(hit.path or "", remedy.operands[0])
    return replace(hit, remedy=replace(remedy, operands=())), function, remedy.operands[1:]


def warmth_of(project: Project, hit: Hit) -> Frequency:
    return project.once(ExecutionContext).at(hit.path or "", hit.line or 0)
