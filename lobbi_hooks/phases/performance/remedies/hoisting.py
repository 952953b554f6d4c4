"""The cure of work that a loop repeats: do it once, above the loop."""

import re

from lobbi_hooks.core.finding import Remedy
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.sizes import SizedLoop
from lobbi_hooks.languages.syntax_view import Part, SyntaxView


def where(code: SyntaxView, node: Part) -> str:
    return code.label(code.function_of(node))


def variable_for(code: SyntaxView, collection: str, ending: str) -> str:
    """A new name in the language's style: `rows_by_id` or `rowsById`."""
    stem = re.sub(r"\W", "", collection.rpartition(".")[2].rpartition(" ")[2]).strip("_")
    if code.is_python:
        return f"{stem}_{ending}"
    return stem + ending.title().replace("_", "")


def hoisted(turns: Iteration, loop: SizedLoop, action: str, step: str) -> Remedy:
    code = turns.code
    return Remedy(
        f"{action} in {where(code, loop.node)}",
        place=code.evidence(turns.statement_of(loop.node), "the loop"),
        first_step=step,
    )
