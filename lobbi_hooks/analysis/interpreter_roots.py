"""Where interpretation starts: every view, admin page, function and template."""

from collections import defaultdict
from contextlib import suppress

from msgspec import Struct

from lobbi_hooks.analysis.frameworks import (
    admin,
    api_views,
    listings,
    responses,
    views,
)
from lobbi_hooks.analysis.handlers import Handlers
from lobbi_hooks.analysis.orm import models
from lobbi_hooks.analysis.orm_interpreter.effects import Sent
from lobbi_hooks.analysis.orm_interpreter.frame import Frame
from lobbi_hooks.analysis.orm_interpreter.interpreter import Interpreter
from lobbi_hooks.analysis.orm_interpreter.joining import parts_of
from lobbi_hooks.analysis.orm_interpreter.values import (
    UNSURE,
    Class,
    Instance,
    ModelClass,
    Query,
    Row,
    Value,
)
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.templates import is_template_name
from lobbi_hooks.project.project import Project

_RECORDS = ("msgspec.", "typing.NamedTuple")
_VERBS = ("get", "post", "put", "patch", "delete", "list", "retrieve")
_HANDLER_BASES = ("Handler", "View", "Endpoint")


class FileEntrances(Struct):
    """What the rest of the project makes of one file's definitions, by their names."""

    views: list[str] = []
    """The classes that may serve. One that is only a base may be completed by its subclasses."""
    handlers: list[str] = []
    managers: dict[str, Query] = {}
    """What `self` is in each manager and queryset class."""


class Entrances:
    """Use as `project.once(Entrances)`."""

    def __init__(self, project: Project) -> None:
        program, handlers = project.once(Program), project.once(Handlers).by_symbol
        self._files: dict[str, FileEntrances] = defaultdict(FileEntrances)
        for symbol in handlers:
            self._files[symbol.path].handlers.append(symbol.name)
        for symbol, body in program.classes():
            handler = handlers.get(symbol)
            if body.bases and (not program.subclasses(symbol) or (handler and handler.urls)):
                self._files[symbol.path].views.append(symbol.name)
        managers = (
            models.manager(program, model, name, Site("", 0, 0))
            for model in project.once(Schema).models
            for name in model.managers
        )
        for manager in managers:
            for symbol in manager.classes:
                query = Query.unseen(manager.row.model, manager.classes)
                self._files[symbol.path].managers[symbol.name] = query

    def of_file(self, path: str) -> FileEntrances:
        return self._files[path]


class InterpreterRoots:
    def __init__(self, machine: Interpreter, entrances: FileEntrances) -> None:
        self._machine = machine
        self._program = machine.program
        self._seen = machine.seen
        self._entrances = entrances
        self._has_models = machine.schema.has_models

    def run(self, path: str) -> None:
        """All of a module's views and functions, or a template."""
        unit = self._program.units.get(path)
        if unit is None:
            site = Site(path, 1, 1)
            for partial in ("", *self._machine.templates.files[path].partials):
                self._machine.templates.run(self._entry(site), path, {}, site, partial)
            return
        for name in self._entrances.views:
            line = unit.classes[name].line
            self._serve(Symbol(path, name), Site(path, line, line, name))
        self._registered_in(path)
        for routine in unit.functions.values():
            # Code too tangled to follow is unknown, like any other that is not understood.
            with suppress(RecursionError):
                self._function(path, routine, self._receiver(path, routine))

    def _handler_of(self, function: str) -> str | None:
        """The handler that a function is, or is a method of."""
        names = (function, function.rpartition(".")[0])
        return next((name for name in names if name in self._entrances.handlers), None)

    def _entry(self, site: Site) -> Frame:
        frame = Frame(self._machine, site.path, site.symbol)
        self._seen.entries.add(frame.place)
        return frame

    def _registered_in(self, path: str) -> None:
        frame = Frame(self._machine, path, "")
        for model, symbol, site in admin.registrations(frame) if self._has_models else ():
            admin.change_list(self._entry(site), model, symbol, site)
        if "urlpatterns" in self._program.units[path].variables:
            for view, site in views.set_up_in_urls(frame):
                views.serve(self._entry(site), view, site)

    def _serve(self, symbol: Symbol, site: Site) -> None:
        if api_views.is_api_view(self._program, symbol):
            api_views.serve(self._entry(site), Instance(symbol), site)
        elif views.is_page(self._program, symbol):
            views.serve(self._entry(site), Instance(symbol), site)
        elif listings.is_listing(self._program, symbol):
            listings.serve(self._entry(site), Instance(symbol), site)

    def _receiver(self, path: str, routine: ir.Routine) -> dict[str, Value]:
        owner = Symbol(path, routine.symbol.rpartition(".")[0])
        name = routine.parameters[0].name if routine.parameters else ""
        if name not in ("self", "cls") or not self._program.class_body(owner):
            return {}
        model = self._machine.schema.model(owner)
        if name == "cls":
            return {name: ModelClass(model) if model else Class(owner)}
        return {
            name: Row(model, UNSURE)
            if model
            else self._entrances.managers.get(owner.name) or Instance(owner)
        }

    def _function(self, path: str, routine: ir.Routine, bound: dict[str, Value]) -> None:
        frame, summary = self._machine.run(path, routine, bound)
        symbol, site = Symbol(path, routine.symbol), frame.site(routine.line)
        template = _decorator_template(routine)
        if template:
            self._machine.templates.render(frame, template, summary.result, site)
        if template or self._is_entry(symbol, routine):
            self._seen.entries.add(frame.place)
        if self._answers(symbol, routine):
            returned = frame.site(frame.last_return or routine.line)
            responses.respond(frame, routine, summary.result, returned)
            is_paged = any("paginat" in ir.last_name(decorator) for decorator in routine.decorators)
            self._note_sent(frame, site, None if template or is_paged else summary.result)
        inner = {one.routine.symbol: one.routine for one in reversed(frame.closures)}
        inner.pop(routine.symbol, None)  # lambdas
        for closure in inner.values():
            own = dict.fromkeys(parameter.name for parameter in closure.parameters)
            self._function(path, closure, frame.variables | own)

    def _answers(self, symbol: Symbol, routine: ir.Routine) -> bool:
        """Its result is a response."""
        handler = self._handler_of(symbol.name)
        is_verb = symbol.name.rpartition(".")[2] in _VERBS
        is_action = "action" in map(ir.last_name, routine.decorators)
        return handler is not None and (handler == symbol.name or is_verb or is_action)

    def _is_entry(self, symbol: Symbol, routine: ir.Routine) -> bool:
        takes_request = any(
            self._is_request(symbol.path, parameter) for parameter in routine.parameters[:2]
        )
        if takes_request or self._handler_of(symbol.name):
            return True
        owner, _, method = symbol.name.rpartition(".")
        if not owner or method not in _VERBS:
            return False
        bases = self._program.symbols.library_bases(Symbol(symbol.path, owner))
        return any(base.endswith(_HANDLER_BASES) for base in bases)

    def _is_request(self, path: str, parameter: ir.Parameter) -> bool:
        """A plain record of the project's own is no web request, whatever it is called."""
        if parameter.name not in ("request", "websocket"):
            return False
        kind = self._program.symbol_of(path, parameter.annotation)
        if not kind or not (body := self._program.class_body(kind)):
            return True
        is_dataclass = "dataclass" in map(ir.last_name, body.decorators)
        return not is_dataclass and not self._program.derives_from(kind, *_RECORDS)

    def _note_sent(self, frame: Frame, site: Site, result: Value) -> None:
        values = dict(result.attributes).values() if isinstance(result, Instance) else [result]
        for part in (part for value in values for part in parts_of(value)):
            if isinstance(part, Query):
                self._seen.sent.append(Sent(site, part, "paginate it"))
        for effect in frame.effects:
            origin = effect.query.row.origin if effect.query else None
            # A tag's own list, such as a menu, is nothing that this view could paginate.
            is_a_tags = origin is not None and "templatetags/" in origin.path
            if effect.kind == "listing" and effect.query and not is_a_tags:
                self._seen.sent.append(Sent(site, effect.query, "paginate it", effect.site))


def _decorator_template(routine: ir.Routine) -> str | None:
    """The template to which a decorator hands the result, as Pyramid's `renderer=` does."""
    calls = (decorator for decorator in routine.decorators if isinstance(decorator, ir.Call))
    pages = (call for call in calls if ir.last_name(call) != "inclusion_tag")
    names = (ir.text(node) for call in pages for node in (*call.arguments, *call.keywords.values()))
    return next((name for name in names if name and is_template_name(name)), None)
