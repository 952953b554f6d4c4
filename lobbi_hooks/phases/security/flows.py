"""What reaches each sink of the project, for the rules on injection to judge."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.origins import HTML, SPREADING, Column, Origin, Writers
from lobbi_hooks.analysis.dataflow.program import FlowProgram
from lobbi_hooks.analysis.dataflow.terms import Site
from lobbi_hooks.analysis.dataflow.values import Kind, Trace
from lobbi_hooks.analysis.enclosing import function_at
from lobbi_hooks.analysis.javascript.handlers import JS_HANDLER_FACTS
from lobbi_hooks.analysis.program import UNITS
from lobbi_hooks.analysis.project_models import MODEL_FACTS
from lobbi_hooks.analysis.resolve.javascript import JS_CODE, JS_WORDS, PAGE_WORDS, JsProgram
from lobbi_hooks.analysis.resolve.python import (
    PYTHON_WORDS,
    SEGMENTS,
    TEMPLATE_WORDS,
    PythonProgram,
)
from lobbi_hooks.analysis.schema.prisma import PRISMA_SCHEMAS
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Reasoning, term
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.words import stem_of
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.languages.templates.expressions import FILTER
from lobbi_hooks.languages.templates.views import VIEW
from lobbi_hooks.models.index import Index
from lobbi_hooks.models.schema import each
from lobbi_hooks.phases.security.sink_places import Place, PythonSink, in_js, in_page, in_python
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project
from lobbi_hooks.store.queries import Edit

FLOW_FACTS = (
    *MODEL_FACTS,
    UNITS,
    PYTHON_WORDS,
    SEGMENTS,
    *JS_HANDLER_FACTS,
    JS_CODE,
    JS_WORDS,
    TEMPLATE_WORDS,
    PAGE_WORDS,
    PRISMA_SCHEMAS,
)
_Lined = TypeVar("_Lined", Hit, Evidence, Trace)


class TaintFlow(Struct, frozen=True, array_like=True):
    place: Place
    kind: str
    row: str
    origins: tuple[Origin, ...]
    is_response: bool = False
    is_js: bool = False

    def reasoning(self, origin: Origin) -> Reasoning:
        """For `lobbi explain`: the rows of the models behind a finding."""
        rows = [("source", origin.row), ("sink", self.row)]
        return Reasoning(
            checks=tuple(f"The {what} is modelled in {row}." for what, row in rows if row),
            trace=trace_of(origin) if origin.source else (),
        )


def trace_of(origin: Origin) -> tuple[Evidence, ...]:
    trace = origin.trace
    value = f"`{trace.label}`" if trace.label else "It"
    start = Evidence(trace.path, trace.line, trace.line, f"{value} comes from the {origin.source}.")
    return start, *trace.steps


def anchor_of(project: Project, flow: TaintFlow, origins: Iterable[Origin]) -> Anchor | None:
    """With the values that reach the sink: another of them makes another finding."""
    read = {(function_at(project, o.trace.path, o.trace.line), (o.name, *o.keys)) for o in origins}
    sources = " ".join(sorted(term(keys[-1]) for _, keys in read))
    anchor = flow.place.hit.anchor
    return anchor and replace(anchor, kind=flow.kind, sources=sources)


class _FileFlows(Struct, frozen=True, array_like=True):
    flows: list[TaintFlow]
    is_whole: bool
    unplaced: dict[int, PythonSink] = {}
    """By position. A place is read from the text, so it lasts less long than its flow."""


def flows(project: Project) -> list[TaintFlow]:
    """Use as `project.once(flows)`, with `FLOW_FACTS` among the check's needs."""
    found: list[tuple[str, _FileFlows]] = []
    with deep_recursion():
        for program in (project.once(PythonProgram), project.once(JsProgram)):
            words = _sink_words_of(program) if program.words else frozenset[str]()
            paths = sorted(set().union(*(program.index[word] for word in words)))
            versions, compute = (
                dict.fromkeys(paths, str(len(words))),
                partial(_in_file, program, words),
            )
            found += program.store.results("flows", versions, compute, _FileFlows, _moved).items()
    if cut_short := [path for path, file in found if not file.is_whole]:
        project.notes.append(f"data flow was not followed to its end from {listing(cut_short)}")
    return [flow for path, file in found for flow in _placed(project, path, file)]


def writers_in(project: Project, reaching: list[TaintFlow]) -> dict[Column, Writers]:
    """Who writes each column that these flows start from."""
    found: dict[Column, Writers] = {}
    for is_js, language in ((False, PythonProgram), (True, JsProgram)):
        origins = (origin for flow in reaching if flow.is_js is is_js for origin in flow.origins)
        for column in sorted({origin.column for origin in origins if origin.column}, key=repr):
            program, name = project.once(language), f"{column.table}.{column.field} {column.kind}"
            search = partial(_writers_of, program, column)
            found[column] = program.store.results(name, {name: ""}, search, Writers)[name]
    return found


def _writers_of(program: FlowProgram, column: Column, _: str) -> Writers:
    from lobbi_hooks.analysis.dataflow.writers import writers_of

    with deep_recursion():
        return writers_of(program, column)


def _sink_words_of(program: FlowProgram) -> frozenset[str]:
    inputs = "sink-words", program.scope, str(program.has_requests())
    remembered = program.project.cache.remembered
    return remembered(frozenset[str], lambda: frozenset(_sink_words(program)), *inputs)


def _sink_words(program: FlowProgram) -> Iterator[str]:
    """A file that has none of these has no sink."""
    models, has_requests = program.models, program.has_requests()
    indexes: list[Index[Any]] = [models.calls, models.attributes]
    for name, rows in (entry for index in indexes for entry in index.by_name.items()):
        for _, pattern, row in rows:
            if not row.sink or not (has_requests or row.sink.kind == HTML):
                continue
            if set(each(row.sink.at)) <= SPREADING:
                yield from SPREADING
            else:
                yield name or stem_of(pattern.rstrip(":"))


def _in_file(program: FlowProgram, words: frozenset[str], path: str) -> _FileFlows:
    from lobbi_hooks.analysis.dataflow.taint import reaches_in

    reaches, is_whole = reaches_in(program, path, words)
    reaches = [one for one in reaches if one.origins or one.kind == HTML]
    is_js, origins = isinstance(program, JsProgram), [o for r in reaches for o in r.origins]
    # These are named for their offsets, which `_moved` does not follow.
    if (reaches and is_js) or any(origin.kind is Kind.SOURCE for origin in origins):
        quoted = {step.path for origin in origins for step in trace_of(origin)}
        for file in filter(None, {path, *quoted}):
            program.store.read("content", file)
    found = _FileFlows([], is_whole)
    text = cache(lambda: SourceFile(path, Role.SOURCE, program.project.snapshot.read(path)))
    for reach in reaches:
        site, place = reach.site, Place(Hit("", path, *reach.site.lines))
        is_shown, is_html = reach.origins or site.at < 0, reach.kind == HTML
        if is_shown and VIEW.claims(path):
            place = in_page(text().parsed(VIEW), site, is_html=is_html)
        elif is_shown and is_js:
            place = in_js(text().parsed(JAVASCRIPT), site, is_html=is_html)
        elif is_shown:
            found.unplaced[len(found.flows)] = _in_python(program, site)
        found.flows.append(
            TaintFlow(place, reach.kind, reach.row, reach.origins, reach.is_response, is_js)
        )
    return found


def _in_python(program: FlowProgram, site: Site) -> PythonSink:
    is_filter = any(name.startswith(FILTER) for name in program.names_of(site.function))
    return PythonSink(site.name, site.lines, site.at, site.is_store, site.next_member, is_filter)


def _placed(project: Project, path: str, found: _FileFlows) -> list[TaintFlow]:
    if not found.unplaced:
        return found.flows

    def places() -> dict[int, Place]:
        module = SourceFile(path, Role.SOURCE, project.snapshot.read(path)).parsed(PYTHON)
        with deep_recursion():
            return {at: in_python(module, sink) for at, sink in found.unplaced.items()}

    inputs = "places", path, project.snapshot.content_id(path), repr(found.unplaced)
    known = project.cache.remembered(dict[int, Place], places, *inputs)
    return [replace(flow, place=known.get(at, flow.place)) for at, flow in enumerate(found.flows)]


def _moved(home: str, found: _FileFlows, path: str, edit: Edit) -> _FileFlows:
    def moved(place: _Lined) -> _Lined:
        if place.path != path or place.line is None:
            return place
        end = getattr(place, "end_line", None)
        return replace(
            place, line=edit.line(place.line), **{"end_line": edit.line(end)} if end else {}
        )

    def traced(origin: Origin) -> Origin:
        steps = tuple(map(moved, origin.trace.steps))
        return replace(origin, trace=replace(moved(origin.trace), steps=steps))

    flows = [
        replace(
            flow,
            place=replace(flow.place, hit=moved(flow.place.hit)),
            origins=tuple(map(traced, flow.origins)),
        )
        for flow in found.flows
    ]
    unplaced = {
        at: replace(sink, lines=tuple(map(edit.line, sink.lines))) if home == path else sink
        for at, sink in found.unplaced.items()
    }
    return _FileFlows(flows, found.is_whole, unplaced)
