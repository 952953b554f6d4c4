"""What reaches each sink of the project, for the rules on injection to judge."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.program import Program
from lobbi_hooks.analysis.dataflow.stored_text import Column
from lobbi_hooks.analysis.dataflow.taint import HTML, SPREADING, Origin, Reach, reaches_in
from lobbi_hooks.analysis.dataflow.writers import Writers, writers_of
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
from lobbi_hooks.phases.security.sink_places import Place, in_js, in_page, in_python
from lobbi_hooks.project.extraction import deep_recursion
from lobbi_hooks.project.project import Project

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


class Flow(Struct, frozen=True, array_like=True):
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


def anchor_of(project: Project, flow: Flow, origins: Iterable[Origin]) -> Anchor | None:
    """With the values that reach the sink: another of them makes another finding."""
    read = {(function_at(project, o.trace.path, o.trace.line), (o.name, *o.keys)) for o in origins}
    sources = " ".join(sorted(term(keys[-1]) for _, keys in read))
    anchor = flow.place.hit.anchor
    return anchor and replace(anchor, kind=flow.kind, sources=sources)


class _FileFlows(Struct, frozen=True, array_like=True):
    flows: list[Flow]
    is_whole: bool


def flows(project: Project) -> list[Flow]:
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
            found += program.store.results("flows", versions, compute, _FileFlows).items()
    if cut_short := [path for path, file in found if not file.is_whole]:
        project.notes.append(f"data flow was not followed to its end from {listing(cut_short)}")
    return [flow for _, file in found for flow in file.flows]


def writers_in(project: Project, reaching: list[Flow]) -> dict[Column, Writers]:
    """Who writes each column that these flows start from."""
    found: dict[Column, Writers] = {}
    for is_js, language in ((False, PythonProgram), (True, JsProgram)):
        origins = (one for flow in reaching if flow.is_js is is_js for one in flow.origins)
        if columns := {one.column for one in origins if one.column}:
            with deep_recursion():
                found |= writers_of(project.once(language), columns)
    return found


def _sink_words_of(program: Program) -> frozenset[str]:
    inputs = "sink-words", program.scope, str(program.has_requests())
    remembered = program.project.cache.remembered
    return remembered(frozenset[str], lambda: frozenset(_sink_words(program)), *inputs)


def _sink_words(program: Program) -> Iterator[str]:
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


def _in_file(program: Program, words: frozenset[str], path: str) -> _FileFlows:
    reaches, is_whole = reaches_in(program, path, words)
    reaches = [one for one in reaches if one.origins or one.kind == HTML]
    # A place and a trace name lines, which any edit of their file may move.
    traces = [origin.trace for reach in reaches for origin in reach.origins]
    steps = [step for trace in traces for step in trace.steps]
    for quoted in filter(
        None, {path * bool(reaches), *(t.path for t in traces), *(s.path for s in steps)}
    ):
        program.store.read("content", quoted)
    file = SourceFile(path, Role.SOURCE, program.project.snapshot.read(path) if reaches else b"")
    is_js = isinstance(program, JsProgram)
    found = [
        Flow(_place(program, file, one), one.kind, one.row, one.origins, one.is_response, is_js)
        for one in reaches
    ]
    return _FileFlows(found, is_whole)


def _place(program: Program, file: SourceFile, reach: Reach) -> Place:
    if not reach.origins and reach.site.at >= 0:
        return Place(Hit("", file.path, *reach.site.lines))
    if VIEW.claims(file.path):
        return in_page(file.parsed(VIEW), reach.site, is_html=reach.kind == HTML)
    if PYTHON.claims(file.path):
        is_filter = any(one.startswith(FILTER) for one in program.names_of(reach.site.function))
        return in_python(file.parsed(PYTHON), reach.site, is_filter=is_filter)
    return in_js(file.parsed(JAVASCRIPT), reach.site, is_html=reach.kind == HTML)
