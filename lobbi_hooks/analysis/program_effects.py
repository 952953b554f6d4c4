"""What a whole project does: its queries and blocking calls, and which code serves requests."""

from functools import cached_property

from lobbi_hooks.analysis.folders import is_chore_path
from lobbi_hooks.analysis.handlers import HANDLER_FACTS
from lobbi_hooks.analysis.incremental.runs import Runs
from lobbi_hooks.analysis.javascript.observing import JS_WORK_FACTS, JsObserver
from lobbi_hooks.analysis.orm_interpreter.effects import Observations, Place
from lobbi_hooks.analysis.orm_interpreter.templates import TEMPLATES
from lobbi_hooks.analysis.program import UNITS, Program, Site
from lobbi_hooks.analysis.schema.indexes import MIGRATIONS, SQL_FILES
from lobbi_hooks.analysis.schema.javascript import ENTITIES, JS_MIGRATIONS
from lobbi_hooks.analysis.schema.prisma import PRISMA_SCHEMAS
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.project.project import Project

EFFECT_FACTS = (
    *HANDLER_FACTS,
    UNITS,
    TEMPLATES,
    MIGRATIONS,
    SQL_FILES,
    PRISMA_SCHEMAS,
    ENTITIES,
    JS_MIGRATIONS,
    *JS_WORK_FACTS,
)


class ProgramEffects:
    """Use as `project.once(ProgramEffects)`, with `EFFECT_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._program = project.once(Program)
        self.schema = project.once(Schema)
        self.seen: Observations = Runs(project).observations()
        self.scripts = JsObserver(project, self.seen)

    @cached_property
    def _served(self) -> set[Place]:
        return self.reached(self.seen.entries)

    def serves_requests(self, site: Site) -> bool:
        """Whether the code is seen to run in answer to a request."""
        if JAVASCRIPT.claims(site.path):
            return bool(self.scripts.handlers_of(site))
        is_template = site.path not in self._program.units
        return is_template or (site.path, site.symbol) in self._served

    def is_command(self, site: Site) -> bool:
        """Whether the code belongs to a command that someone runs by hand."""
        if JAVASCRIPT.claims(site.path):
            return self.scripts.is_command(site)
        unit = self._program.units.get(site.path)
        is_by_hand = is_chore_path(site.path) or bool(unit and unit.is_command)
        return is_by_hand and not self.serves_requests(site)

    def reached(self, starts: set[Place]) -> set[Place]:
        """These functions, and all that they are seen to call."""
        reached, newest, calls = set(starts), starts, self.seen.calls
        while newest := set[Place]().union(*filter(None, map(calls.get, newest))) - reached:
            reached |= newest
        return reached
