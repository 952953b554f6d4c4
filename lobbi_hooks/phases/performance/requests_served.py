"""Checks that read both languages alike, and the review of what each request does again."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.analysis.execution_context import HEAT_FACTS, ExecutionContext
from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.resources.facts import RESOURCE_FACTS, reading_of
from lobbi_hooks.analysis.resources.repetition import Repetition
from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.syntax_view import SyntaxView
from lobbi_hooks.project.extractor import Extractor, FileCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

NEEDS: tuple[Extractor[Any], ...] = (*HEAT_FACTS, *RESOURCE_FACTS)


def _read_by(
    find: Callable[[SyntaxView], Iterable[Hit]], parsed: Any, _: RuleSettings
) -> Iterable[Hit]:
    return find(reading_of(parsed))


def in_both_languages(
    find: Callable[[SyntaxView], Iterable[Hit]], review: Callable[[Project, Hit], Hit | None]
) -> tuple[FileCheck, ...]:
    reader = partial(_read_by, find)  # unlike a closure, it can be sent to a worker
    return tuple(
        FileCheck(language, reader, review=review, needs=NEEDS) for language in (PYTHON, JAVASCRIPT)
    )


def if_repeated(project: Project, hit: Hit) -> Hit | None:
    """Keeps a hit that requests run each time, and shows where they enter."""
    function = project.once(ExecutionContext).function_at(hit.path or "", hit.line or 0)
    entry = project.once(Repetition).entry_to(function) if function.name else None
    if entry is None:
        return None
    return (
        hit
        if entry == function
        else replace(hit, evidence=(*hit.evidence, *_entering(project, entry)))
    )


def _entering(project: Project, entry: Symbol) -> list[Evidence]:
    if handler := project.once(JsHandlers).by_symbol.get(entry):
        title, defined = handler.title, project.once(JsSymbols).definition(entry)
        line = defined.line if defined else None
    else:
        title, found = entry.name, project.once(Symbols).definition(entry)
        line = found.line if found else None
    return [Evidence(entry.path, line, line, f"requests reach it from {title}")] if line else []


def is_command(project: Project, path: str) -> bool:
    """The whole file is run by hand, or is an example."""
    if JAVASCRIPT.claims(path):
        return is_aside(path) or project.once(JsCalls).is_command(Symbol(path, ""))
    return is_aside(path) or project.once(ProgramEffects).is_command(Site(path, 1, 1))
