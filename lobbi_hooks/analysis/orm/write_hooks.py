"""The code that Django runs with each write of a row, and that a bulk write would skip."""

from collections.abc import Iterator
from functools import partial

from lobbi_hooks.analysis.file_queries import FileQueries
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.schema.model import DJANGO
from lobbi_hooks.languages import ir
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project


def hook_of(effect: Effect, project: Project) -> str:
    """Such as `its own save()`; empty if the write can be done in bulk."""
    model = effect.query.row.model if effect.query and effect.kind == "write" else None
    if model is None or model.orm != DJANGO or model.symbol is None:
        return ""
    called = effect.what.partition("(")[0]
    method = vocabulary().row_writes.get(called.removeprefix("a"))
    if method and project.once(Program).members(model.symbol, method):
        return f"its own {method}()"
    # Unlike the other bulk writes, a queryset's delete() sends its signals.
    return "signal receivers" if method == "save" and model.name in project.once(_senders) else ""


def _senders(project: Project) -> set[str]:
    """The names of the models whose saving has a receiver."""
    find, paths = partial(_senders_in, project), project.facts(STRUCTURE)
    return set().union(
        *project.once(FileQueries).results("senders", paths, find, set[str]).values()
    )


def _senders_in(project: Project, path: str) -> set[str]:
    signals = vocabulary().save_signals
    senders = (
        ir.argument(call, 1, "sender")
        for call in _registrations(project.once(Program), path)
        if any(name.endswith(signals) for name in ir.names_in((call,)))
    )
    return {(ir.text(sender) or ir.last_name(sender)).rpartition(".")[2] for sender in senders}


def _registrations(program: Program, path: str) -> Iterator[ir.Call]:
    words, unit = [signal.encode() for signal in vocabulary().save_signals], program.units.get(path)
    for routine in unit.functions.values() if unit else ():
        yield from (decorator for decorator in routine.decorators if isinstance(decorator, ir.Call))
        if any(word in routine.body for word in words):
            yield from ir.calls_in(program.nodes(routine.body))
