"""What a handler does, with all that it calls: tables, outside calls and findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.enclosing import function_at
from lobbi_hooks.analysis.entrypoints.records import EntryPoint
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.effects import Effects
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.queries import UNNAMED
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.orm_interpreter.effects import Place
from lobbi_hooks.analysis.program import Program
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.analysis.project_models import javascript_models
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.models.index import without_calls
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.schema import CallRow
from lobbi_hooks.project.project import Project
from lobbi_hooks.survey.facts import Work

_Touch = tuple[str, str]
"""`read`, `write`, `call` or `finding`, and what."""


class RouteWork:
    def __init__(self, project: Project, findings: Sequence[Finding]) -> None:
        self._project = project
        self._effects, self._program = project.once(ProgramEffects), project.once(Program)
        self._models = {model.name for model in self._effects.schema.models}
        self._touches: dict[Place, set[_Touch]] = defaultdict(set)
        for place, verb, what in (*self._effects.seen.touches, *self._of_javascript()):
            self._touches[place].add((verb, what))
        self._findings = {finding.id: finding for finding in findings}
        self._on_line: dict[tuple[str | None, int | None], list[str]] = defaultdict(list)
        for finding in findings:
            self._on_line[finding.path, finding.line].append(finding.id)
            self._touches[self._start_of(finding)].add(("finding", finding.id))

    def _of_javascript(self) -> Iterator[tuple[Place, str, str]]:
        effects, symbols = self._project.once(Effects), self._project.once(JsSymbols)
        rows = self._project.once(javascript_models).calls
        for path, functions in effects.work.items():
            for key, call in ((key, call) for key, calls in functions.items() for call in calls):
                library = without_calls(symbols.outside(path, call.reference))
                if found := effects.queries.found.get((path, call.at)):
                    yield (path, key), found[0].statement.kind, found[1].name
                elif library and any(map(_leaves_the_process, rows[library])):
                    yield (path, key), "call", f"{library.replace(':', '.').rstrip('.')}()"

    def _start_of(self, finding: Finding) -> Place:
        """The function to which a finding is charged: where its data or loop starts."""
        trace = finding.reasoning.trace if finding.reasoning else ()
        starts = trace or (finding.evidence if finding.rule == "n-plus-one" else ())
        path, line = (starts[0].path, starts[0].line) if starts else (finding.path, finding.line)
        function = function_at(self._project, path or "", line or 0)
        return function.path, function.name

    def of(self, entry: EntryPoint) -> Work:
        touches = {
            touch for place in self._reached(entry) for touch in self._touches.get(place, ())
        }
        touches.update(self._declared(entry))

        def named(verb: str) -> tuple[str, ...]:
            return tuple(sorted({w for v, w in touches if v == verb} - {UNNAMED, ""}))

        ids = dict.fromkeys((*self._on_line[entry.path, entry.line], *named("finding")))
        worst = sorted(map(self._findings.__getitem__, ids), key=lambda finding: -finding.weight)
        cost = sum(finding.weight for finding in worst if finding.phase == "performance")
        listed = tuple((finding.rule, finding.location) for finding in worst)
        return Work(named("read"), named("write"), named("call"), listed, cost)

    def _reached(self, entry: EntryPoint) -> set[Place]:
        handler = entry.handler
        if JAVASCRIPT.claims(handler.path):
            wrapped = self._project.once(JsHandlers).behind(handler.path, f":{handler.name}")
            found = reachable([handler, *wrapped], self._project.once(JsCalls).callees)
            return {(symbol.path, symbol.name) for symbol in found}
        owner, _, method = handler.name.partition(".")
        view = Symbol(handler.path, owner)
        members = self._program.members(view, method) if entry.class_line and method else []
        starts = {(symbol.path, symbol.name) for symbol in (handler, *members)}
        if entry.class_line:
            # A framework calls a view's other methods too, though not those of other verbs.
            others = {*vocabulary().action_names, *entry.methods} if _only_reads(entry) else set()
            own = (n for n in self._program.units[view.path].functions if n.startswith(f"{owner}."))
            hooks = (n for n in own if n.rpartition(".")[2] not in others and _is_hook(n))
            starts |= {(view.path, name) for name in (owner, *hooks)}
        return self._effects.reached(starts)

    def _declared(self, entry: EntryPoint) -> Iterator[_Touch]:
        """The read or write that a generic view makes on its `model` or `queryset`."""
        view = view_of(entry)
        given = (self._program.attribute(view, name) for name in ("model", "queryset"))
        values = tuple(declared.value for declared in given if declared) if entry.class_line else ()
        for name in self._models.intersection(n.rpartition(".")[2] for n in ir.names_in(values)):
            yield "read" if _only_reads(entry) or not entry.methods else "write", name


def view_of(entry: EntryPoint) -> Symbol:
    """The class of its handler, or the handler itself if that is a function."""
    return Symbol(entry.handler.path, entry.handler.name.partition(".")[0])


def _only_reads(entry: EntryPoint) -> bool:
    return bool(entry.methods) and {"get", "head", "options"}.issuperset(entry.methods)


def _is_hook(symbol: str) -> bool:
    return symbol.rpartition(".")[2].startswith(("get_", "form_", "perform_", "dispatch"))


def _leaves_the_process(row: CallRow) -> bool:
    is_sink = row.sink is not None and row.sink.kind in ("url", "command") and not row.receiver
    return is_sink or row.waits_for in ("network", "process")
