"""Today's answer to each dependency key: a text that changes if the interpreter could tell."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct, msgpack

from lobbi_hooks.analysis.incremental.dependencies import PARTS
from lobbi_hooks.analysis.incremental.schema_parts import SchemaParts
from lobbi_hooks.analysis.incremental.watched_schema import WatchedSchema
from lobbi_hooks.analysis.interpreter_roots import Entrances
from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.analysis.orm_interpreter.templates import Templates
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import digest
from lobbi_hooks.project.project import Project

_LAYOUT, _SCHEMA, _TEMPLATES = "/layout", "/schema", "/templates"


class Answer(Struct, frozen=True, array_like=True):
    key: str
    text: str
    sources: tuple[str, ...] = ()
    """It stands while these keep their versions. With none, it is asked again on every scan."""


class Answers:
    def __init__(self, project: Project) -> None:
        self._snapshot = project.snapshot
        self._program = program = project.once(Program)
        self._templates = templates = project.once(Templates)
        self._parts, self._entrances = project.once(SchemaParts), project.once(Entrances)
        self._symbols = symbols = program.symbols
        modules = project.once(Modules)
        self.versions = {path: unit.interface for path, unit in modules.structures.items()} | {
            _LAYOUT: digest(project.snapshot.listing, modules.layout(())),
            _SCHEMA: self._parts.digest(),
            _TEMPLATES: digest(*templates.files),
        }
        """Of each source. A module's is that of its interface."""
        self._kinds: dict[str, tuple[str, Callable[..., object]]] = {
            "file": ("", self._file),
            PARTS: ("", self._file),
            "listing": ("", lambda: digest(*program.units, *templates.files)),
            "subclasses": ("", lambda *symbol: program.subclasses(Symbol(*symbol))),
            "helper": ("", templates.helper_named),
            "entrances": ("", self._entrances_of),
            "resolve": (_LAYOUT, symbols.resolve),
            "lineage": (_LAYOUT, lambda *symbol: symbols.lineage(Symbol(*symbol))),
            "template": (_TEMPLATES, templates.find),
        }
        for kind, answer in WatchedSchema(self._parts).answers.items():
            self._kinds[kind] = _SCHEMA, partial(self._of_schema, answer)

    def of(self, key: str) -> Answer:
        kind, *arguments = key.split("\0")
        source, answer = self._kinds[kind]
        consulted = self._symbols.consulted = set()
        found = answer(*arguments)
        text = found if type(found) is str else digest(msgpack.encode(found).hex())
        return Answer(key, text, (source, *sorted(consulted)) if source else ())

    def _of_schema(self, answer: Callable[..., object], *arguments: str) -> object:
        return self._parts.described(answer(*arguments))

    def _file(self, path: str) -> str:
        """Its content id, marked if its code could not be read."""
        is_read = path in self._program.units or path in self._templates.files
        content = self._snapshot.content_id(path) if path in self._snapshot else ""
        return content if is_read else f"unread {content}"

    def _entrances_of(self, path: str) -> object:
        found = self._entrances.of_file(path)
        managers = [
            (name, query.classes, self._parts.described(query.row.model))
            for name, query in found.managers.items()
        ]
        return repr((found.views, found.handlers, managers))
