"""Which requests reach a piece of code: those that show something, or only those that act."""

import re
from enum import IntEnum
from functools import cached_property

from lobbi_hooks.analysis.enclosing import function_at
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.orm_interpreter.effects import Place
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project


class Audience(IntEnum):
    """From the rarest request to the commonest."""

    ADMIN_SITE = 1
    STAFF_ACTION = 2
    ACTION = 3
    """A submitted form, or any other request that is not a GET."""
    PAGE = 4


class Audiences:
    """Use as `project.once(Audiences)`, with `BEHAVIOUR_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._program = project.once(Program)

    def of(self, site: Site) -> Audience:
        """The commonest request that is seen to reach it. Without any, it may be on a page."""
        if JAVASCRIPT.claims(site.path):
            function = function_at(self._project, site.path, site.line)
            return self._in_js.get(function, Audience.PAGE)
        return self._in_python.get((site.path, site.symbol), Audience.PAGE)

    def is_for_staff(self, site: Site) -> bool:
        """By the name of its file, its decorators or its class's bases."""
        routine = self._program.routine(Symbol(site.path, site.symbol))
        body = self._program.class_body(Symbol(site.path, site.symbol.partition(".")[0]))
        marks = (*(routine.decorators if routine else ()), *(body.decorators if body else ()))
        names = ir.names_in((*marks, *(body.bases if body else ())))
        named = " ".join([site.path, *(one.rpartition(".")[2] for one in names)])
        return re.search(vocabulary().exposure.for_admins, named) is not None

    @cached_property
    def _in_js(self) -> dict[Symbol, Audience]:
        calls, handlers = self._project.once(JsCalls), self._project.once(JsHandlers).by_symbol
        acting = {s for s, one in handlers.items() if one.method in vocabulary().action_names}
        return {
            **dict.fromkeys(reachable(acting, calls.callees), Audience.ACTION),
            **dict.fromkeys(reachable(handlers.keys() - acting, calls.callees), Audience.PAGE),
        }

    @cached_property
    def _in_python(self) -> dict[Place, Audience]:
        program_effects = self._project.once(ProgramEffects)
        entries, calls = program_effects.seen.entries, program_effects.seen.calls
        # A helper that takes the request serves whatever its callers serve.
        inner = program_effects.reached({to for at in entries for to in calls.get(at, ())})
        roots = {place: self._of_entry(Site(place[0], 0, 0, place[1])) for place in entries - inner}
        return {
            place: audience
            for audience in Audience
            for place in program_effects.reached({p for p, its in roots.items() if its is audience})
        }

    def _of_entry(self, site: Site) -> Audience:
        owner = Symbol(site.path, site.symbol.partition(".")[0])
        admins = vocabulary().admin_classes
        if site.symbol.startswith(admins) or self._program.derives_from(owner, *admins):
            return Audience.ADMIN_SITE
        routine = self._program.routine(Symbol(site.path, site.symbol))
        decorators = routine.decorators if routine else ()
        names = {site.symbol.partition(".")[2], *map(ir.last_name, decorators)}
        texts = (ir.text(one) or "" for one in ir.parts_in(decorators, ir.Constant))
        names |= {one.lower() for one in texts}
        if "get" in names or names.isdisjoint(vocabulary().action_names):
            return Audience.PAGE
        return Audience.STAFF_ACTION if self.is_for_staff(site) else Audience.ACTION
