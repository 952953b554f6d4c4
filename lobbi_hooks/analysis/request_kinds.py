"""Which requests reach a piece of Python: those that show something, or only those that act."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from lobbi_hooks.analysis.audience import audience_of
from lobbi_hooks.analysis.execution_context import ExecutionContext
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.orm_interpreter.effects import Place
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

_GUARD = r"(?i)required|_only$|passes_?test"
_MAIL = r"(?<![a-z])e?mails?(?![a-z]).*(?<!\.py)$"


class RequestKind(IntEnum):
    """From the rarest request to the commonest."""

    ADMIN_SITE = 1
    STAFF_ACTION = 2
    ACTION = 3
    """A submitted form, or any other request that is not a GET."""
    PAGE = 4


class RequestKinds:
    """Use as `project.once(RequestKinds)`, with `EFFECT_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._program = project.once(Program)

    def of(self, site: Site) -> RequestKind:
        """The commonest request that is seen to reach it. Without any, it may be on a page."""
        kind = self._commonest((site.path, site.symbol))
        return min(kind, RequestKind.ACTION) if self._follows_submission(site) else kind

    def is_for_staff(self, site: Site) -> bool:
        """By the name of its file, its decorators or its class's bases."""
        return audience_of([site.path, *self._marks(site)]) == "admins"

    def is_guarded(self, site: Site) -> bool:
        """A decorator or a base of its own, or of each view that renders it, admits only some."""
        views = [site] if PYTHON.claims(site.path) else self._renderers(site)
        return bool(views) and all(
            any(re.search(_GUARD, text) for text in self._marks(view)) for view in views
        )

    def is_export(self, site: Site) -> bool:
        """Its function sends a file to download."""
        marks = vocabulary().download_marks
        return not marks.isdisjoint(map(ir.text, ir.parts_in(self._body(site, marks), ir.Constant)))

    def is_mail(self, site: Site) -> bool:
        """Its template is named as an e-mail's is, and is rendered only for sending or as text."""
        views = self._renderers(site) if re.search(_MAIL, site.path) else []
        calls = (ir.parts_in(self._body(view, vocabulary().mail_calls), ir.Call) for view in views)
        names = [{ir.last_name(call.callee) for call in its} for its in calls]
        return bool(names) and all(name & vocabulary().mail_calls for name in names)

    def _renderers(self, template: Site) -> list[Site]:
        callers = self._project.once(ExecutionContext).callers.items()
        users = {user: None for (path, _), its in callers if path == template.path for user in its}
        return [Site(path, 0, 0, symbol) for path, symbol in users if path != template.path]

    def _body(self, site: Site, words: Iterable[str]) -> tuple[ir.Node, ...]:
        """Nothing, unless it holds one of the words."""
        routine = self._program.routine(Symbol(site.path, site.symbol))
        if routine is None or not any(word.encode() in routine.body for word in words):
            return ()
        return self._program.nodes(routine.body)

    def _marks(self, site: Site) -> list[str]:
        routine = self._program.routine(Symbol(site.path, site.symbol))
        body = self._program.class_body(Symbol(site.path, site.symbol.partition(".")[0]))
        marks = (*(routine.decorators if routine else ()), *(body.decorators if body else ()))
        names = ir.names_in((*marks, *(body.bases if body else ())))
        return [name.rpartition(".")[2] for name in names]

    def _follows_submission(self, site: Site) -> bool:
        """It stands under a test such as `request.method == "POST"` or `form.is_valid()`."""
        branches = ir.parts_in(self._body(site, vocabulary().submission_tests), ir.Branch)
        return any(
            _is_submission(branch.test)
            and any(loop.line == site.line for loop in ir.parts_in(branch.then, ir.Loop))
            for branch in branches
        )

    def _commonest(self, place: Place) -> RequestKind:
        kinds = set()
        for root in self._roots_above(place):
            kinds.add(self._of_entry(root))
            if RequestKind.PAGE in kinds:
                break
        return max(kinds, default=RequestKind.PAGE)

    def _above(self, places: Iterable[Place]) -> Iterator[Place]:
        callers = self._project.once(ExecutionContext).callers
        return reachable(places, lambda place: callers.get(place, ()))

    def _roots_above(self, place: Place) -> Iterator[Place]:
        """A helper that takes the request serves whatever its callers serve."""
        entries = self._project.once(ProgramEffects).seen.entries
        callers = self._project.once(ExecutionContext).callers
        for entry in filter(entries.__contains__, self._above([place])):
            if entries.isdisjoint(self._above(callers.get(entry, ()))):
                yield entry

    def _of_entry(self, place: Place) -> RequestKind:
        site = Site(place[0], 0, 0, place[1])
        owner = Symbol(site.path, site.symbol.partition(".")[0])
        admins = vocabulary().admin_classes
        if site.symbol.startswith(admins) or self._program.derives_from(owner, *admins):
            return RequestKind.ADMIN_SITE
        routine = self._program.routine(Symbol(site.path, site.symbol))
        decorators = routine.decorators if routine else ()
        names = {site.symbol.partition(".")[2], *map(ir.last_name, decorators)}
        texts = (ir.text(constant) or "" for constant in ir.parts_in(decorators, ir.Constant))
        names |= {text.lower() for text in texts}
        if "get" in names or names.isdisjoint(vocabulary().action_names):
            return RequestKind.PAGE
        return RequestKind.STAFF_ACTION if self.is_for_staff(site) else RequestKind.ACTION


def _is_submission(test: ir.Node) -> bool:
    match test:
        case ir.Operation("and" | "==", operands):
            return any(map(_is_submission, operands))
    return (ir.text(test) or ir.last_name(test)) in vocabulary().submission_tests
