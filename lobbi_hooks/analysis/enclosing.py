"""The functions of a file, in either language."""

from contextlib import suppress
from functools import cache, cached_property

from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Finding, digest
from lobbi_hooks.languages.text import decode_any
from lobbi_hooks.project.project import Project


def function_at(project: Project, path: str, line: int) -> Symbol:
    """The innermost, a loop's callback aside; else one with no name."""
    if script := project.facts(JS_STRUCTURE).get(path):
        defined = script.definitions.items()
        spans = [
            (key, definition.line, definition.last_line)
            for key, definition in defined
            if definition.runs_apart
        ]
    else:
        module = project.facts(STRUCTURE).get(path)
        functions = module.definitions.values() if module else ()
        spans = [(func.symbol, func.line, func.end_line) for func in functions if not func.is_class]
    around = (name for name, first, last in reversed(spans) if first <= line <= last)
    return Symbol(path, next(around, ""))


def exists(project: Project, path: str, symbol: str) -> bool:
    """Whether there is such a file and, unless `symbol` is empty, that definition in it."""
    if path not in project.snapshot or not symbol:
        return path in project.snapshot
    structure = project.facts(STRUCTURE).get(path) or project.facts(JS_STRUCTURE).get(path)
    return structure is None or symbol in structure.definitions


class TodaysCode:
    """What `core.likeness` asks of a tree."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._text = cache(self._read)

    def definition(self, path: str, symbol: str, *, anywhere: bool) -> str | None:
        text = self._text(path, symbol)
        if text is None and anywhere and symbol:
            modules = self._project.facts(STRUCTURE).items()
            homes = [home for home, module in modules if symbol in module.definitions]
            return self._text(homes[0], symbol) if len(homes) == 1 else None
        return text

    def around(self, finding: Finding) -> str:
        function = function_at(self._project, finding.path or "", finding.line or 0)
        return self._text(function.path, function.name) or ""

    def declares(self, subjects: set[str]) -> bool:
        return not subjects.isdisjoint(self._declared)

    @cached_property
    def _declared(self) -> set[str]:
        from lobbi_hooks.analysis.schema.prisma import PRISMA_SCHEMAS
        from lobbi_hooks.analysis.schema.schema import Schema

        models = self._project.once(Schema).models
        prisma = [
            m for schema in self._project.facts(PRISMA_SCHEMAS).values() for m in schema.models
        ]
        names = [model.name for model in models] + [model.name for model in prisma]
        names += [f"{model.name}.{name}" for model in models for name in model.fields]
        names += [
            f"{field.table}.{field.column}" for model in models for field in model.fields.values()
        ]
        return set(map(digest, names))

    def _read(self, path: str, symbol: str) -> str | None:
        project = self._project
        span = slice(None)
        if (script := project.facts(JS_STRUCTURE).get(path)) and symbol in script.definitions:
            span = slice(script.definitions[symbol].line - 1, script.definitions[symbol].last_line)
        elif (module := project.facts(STRUCTURE).get(path)) and symbol in module.definitions:
            span = slice(module.definitions[symbol].line - 1, module.definitions[symbol].end_line)
        elif symbol or path not in project.snapshot:
            return None
        with suppress(UnreadableError):
            return "\n".join(decode_any(project.snapshot.read(path)).split("\n")[span])
        return ""
