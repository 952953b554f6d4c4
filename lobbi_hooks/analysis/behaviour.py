"""Interpreting a whole project: every function, view, admin page and template."""

from lobbi_hooks.analysis.flow.effects import Observations, Place, Sent
from lobbi_hooks.analysis.flow.frame import Frame
from lobbi_hooks.analysis.flow.interpreter import Interpreter
from lobbi_hooks.analysis.flow.joining import parts_of
from lobbi_hooks.analysis.flow.templates import TEMPLATES
from lobbi_hooks.analysis.flow.values import UNSURE, Class, Instance, ModelClass, Query, Row, Value
from lobbi_hooks.analysis.frameworks import (
    WebFrameworks,
    admin,
    api_views,
    listings,
    responses,
    views,
)
from lobbi_hooks.analysis.handlers import HANDLER_FACTS, Handlers
from lobbi_hooks.analysis.orm import models
from lobbi_hooks.analysis.program import UNITS, Site
from lobbi_hooks.analysis.schema.indexes import MIGRATIONS, SQL_FILES
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import code
from lobbi_hooks.languages.templates import is_template_name
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project

BEHAVIOUR_FACTS = (*HANDLER_FACTS, UNITS, TEMPLATES, MIGRATIONS, SQL_FILES)

_VERBS = ("get", "post", "put", "patch", "delete", "list", "retrieve")
_SCRIPT_FOLDERS = {"commands", "scripts", "script", "bin", "tools", "examples", "example", "docs"}
_SCRIPT_FOLDERS |= {"benchmarks", "fixtures", "seeds", "cli"}
_SCRIPT_FILES = ("cli.py", "commands.py", "__main__.py", "setup.py", "manage.py", "factories.py")


class Behaviour:
    """Use as `project.once(Behaviour)`, with `BEHAVIOUR_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._machine = machine = Interpreter(project, WebFrameworks())
        self._program = machine.program
        self._handlers = project.once(Handlers)
        self.schema = machine.schema
        self.seen: Observations = machine.seen
        self._managed = {
            symbol: Query.unseen(model, manager.classes)
            for model in self.schema.models
            for name in model.managers
            for manager in [models.manager(self._program, model, name, Site("", 0, 0))]
            for symbol in manager.classes
        }
        with deep_recursion():
            self._interpret()
        self._served = self._reached(self.seen.entries)

    def serves_requests(self, site: Site) -> bool:
        """Whether the code is seen to run in answer to a request."""
        is_template = site.path not in self._program.units
        return is_template or (site.path, site.symbol) in self._served

    def is_script(self, site: Site) -> bool:
        """Whether the code belongs to a command that someone runs by hand."""
        *folders, name = site.path.split("/")
        unit = self._program.units.get(site.path)
        is_named = not _SCRIPT_FOLDERS.isdisjoint(folders) or name in _SCRIPT_FILES
        return (is_named or bool(unit and unit.is_script)) and not self.serves_requests(site)

    def _reached(self, starts: set[Place]) -> set[Place]:
        reached, waiting = set(starts), list(starts)
        for place in waiting:
            new = self.seen.calls.get(place, set()) - reached
            reached |= new
            waiting += new
        return reached

    def _interpret(self) -> None:
        program, templates = self._program, self._machine.templates
        parents = {
            base for symbol, _ in program.classes() for base in program.symbols.lineage(symbol)[1:]
        }
        for symbol, body in program.classes():
            handler = self._handlers.by_symbol.get(symbol)
            if body.bases and (symbol not in parents or (handler and handler.urls)):
                self._serve(symbol, Site(symbol.path, body.line, body.line, symbol.name))
        for path, unit in program.units.items():
            for model, symbol, site in (
                admin.registrations(Frame(self._machine, path, "")) if self.schema.models else ()
            ):
                admin.change_list(self._entry(site), model, symbol, site)
            if "urlpatterns" in unit.variables:
                for view, site in views.set_up_in_urls(Frame(self._machine, path, "")):
                    views.serve(self._entry(site), view, site)
            for routine in unit.functions.values():
                self._function(path, routine, self._receiver(path, routine))
        for path in templates.files if self.schema.models else ():
            if path not in templates.rendered:
                site = Site(path, 1, 1)
                templates.run(self._entry(site), path, {}, site)

    def _entry(self, site: Site) -> Frame:
        frame = Frame(self._machine, site.path, site.symbol)
        self.seen.entries.add(frame.place)
        return frame

    def _serve(self, symbol: Symbol, site: Site) -> None:
        if api_views.is_api_view(self._program, symbol):
            api_views.serve(self._entry(site), Instance(symbol), site)
        elif views.is_page(self._program, symbol):
            views.serve(self._entry(site), Instance(symbol), site)
        elif listings.is_listing(self._program, symbol):
            listings.serve(self._entry(site), Instance(symbol), site)

    def _receiver(self, path: str, routine: code.Routine) -> dict[str, Value]:
        owner = Symbol(path, routine.symbol.rpartition(".")[0])
        name = routine.parameters[0].name if routine.parameters else ""
        if name not in ("self", "cls") or not self._program.class_body(owner):
            return {}
        if model := self.schema.model(owner):
            return {name: ModelClass(model) if name == "cls" else Row(model, UNSURE)}
        return {
            name: Class(owner) if name == "cls" else self._managed.get(owner) or Instance(owner)
        }

    def _function(self, path: str, routine: code.Routine, bound: dict[str, Value]) -> None:
        frame, summary = self._machine.run(path, routine, bound)
        site = frame.site(routine.line)
        template = _decorator_template(routine)
        if template:
            self._machine.templates.render(frame, template, summary.result, site)
        if template or self._is_entry(Symbol(path, routine.symbol), routine):
            self.seen.entries.add(frame.place)
        if self._answers(Symbol(path, routine.symbol), routine):
            responses.respond(
                frame, routine, summary.result, frame.site(frame.last_return or routine.line)
            )
            is_paged = any("paginat" in code.last_name(one) for one in routine.decorators)
            self._note_sent(frame, site, None if template or is_paged else summary.result)
        for inner in dict.fromkeys(
            one.routine.symbol for one in frame.closures if one.routine.symbol != routine.symbol
        ):
            closure = next(one.routine for one in frame.closures if one.routine.symbol == inner)
            own = dict.fromkeys(one.name for one in closure.parameters)
            self._function(path, closure, frame.variables | own)

    def _answers(self, symbol: Symbol, routine: code.Routine) -> bool:
        """Its result is a response."""
        handler = self._handlers.serving(symbol)
        is_action = symbol.name.rpartition(".")[2] in _VERBS or "action" in map(
            code.last_name, routine.decorators
        )
        return handler is not None and (handler.symbol == symbol or is_action)

    def _is_entry(self, symbol: Symbol, routine: code.Routine) -> bool:
        names = [one.name for one in routine.parameters[:2]]
        owner, _, method = symbol.name.rpartition(".")
        bases = (
            self._program.symbols.library_bases(Symbol(symbol.path, owner))
            if owner and method in _VERBS
            else []
        )
        takes_request = "request" in names or "websocket" in names
        return (
            takes_request
            or bool(self._handlers.serving(symbol))
            or any(b.endswith(("Handler", "View", "Endpoint")) for b in bases)
        )

    def _note_sent(self, frame: Frame, site: Site, result: Value) -> None:
        values = (
            [value for _, value in result.attributes] if isinstance(result, Instance) else [result]
        )
        queries = (part for value in values for part in parts_of(value) if isinstance(part, Query))
        self.seen.sent += (Sent(site, query, "paginate it") for query in queries)
        listings = (one for one in frame.effects if one.kind == "listing" and one.query)
        self.seen.sent += (
            Sent(site, one.query, "paginate it", one.site) for one in listings if one.query
        )


def _decorator_template(routine: code.Routine) -> str | None:
    """The template to which a decorator hands the result, as Pyramid's `renderer=` does."""
    calls = (
        one
        for one in routine.decorators
        if isinstance(one, code.Call) and code.last_name(one) != "inclusion_tag"
    )
    names = (code.text(one) for call in calls for one in (*call.arguments, *call.keywords.values()))
    return next((name for name in names if name and is_template_name(name)), None)
