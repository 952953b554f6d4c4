"""Rendering: finding a template, and running it with a context, its parents and its includes."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import Any

from lobbi_hooks.analysis.graphs import reached_from
from lobbi_hooks.analysis.orm_interpreter.effects import Step, Summary, condensed
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import context_key, each_of, held
from lobbi_hooks.analysis.orm_interpreter.tags import registered
from lobbi_hooks.analysis.orm_interpreter.values import (
    Dictionary,
    Function,
    LibraryName,
    LibraryObject,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.templates import TEMPLATE, is_template_name
from lobbi_hooks.languages.templates.expressions import FILTER
from lobbi_hooks.languages.templates.structure import Template, template_of
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

TEMPLATES = Extractor(
    name="template-code", language=TEMPLATE, extract=template_of, returns=Template
)

_MOST_PARENTS = 10


class Templates:
    def __init__(self, project: Project) -> None:
        self._program = project.once(Program)
        self.files: Mapping[str, Template] = project.facts(TEMPLATES)
        if self._program.traits.renders_with_django:
            self.files = {
                path: template.in_django or template for path, template in self.files.items()
            }
        self.exist = bool(self.files)
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for path in self.files:
            self._by_file_name[path.rpartition("/")[2]].append(path)
        self._helpers = registered(self._program) if self.files else {}
        self._found: dict[tuple[str, str], str | None] = {}
        self._needs: dict[str, frozenset[str] | None] = {}

    def find(self, name: str | None, near: str) -> str | None:
        """The file that a loader would find: below a `templates` folder, and nearest to `near`."""
        if name is None:
            return None
        name, is_partial, _ = name.partition("#")
        if is_partial and near in self.files and (not name or near.endswith(f"templates/{name}")):
            return near
        if name.startswith("."):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(near), name))
            if beside in self.files:
                return beside
        if (name, near) not in self._found:
            tail = "/" + name.rpartition(":")[2].removeprefix("./").removeprefix("templates/")
            named = self._by_file_name.get(tail.rpartition("/")[2], ())
            paths = [path for path in named if f"/{path}".endswith(tail) and path != near]
            exact = [path for path in paths if path.endswith(f"templates{tail}")] or paths
            self._found[name, near] = max(exact, key=lambda p: _nearness(p, near), default=None)
        return self._found[name, near]

    def helper_named(self, name: str) -> Symbol | None:
        return self._helpers[name][0] if name in self._helpers else None

    def helper(self, frame: Frame, name: str) -> Value:
        """A filter or tag. One that takes the context is bound to the variables that it names."""
        symbol = self.helper_named(name)
        routine = self._program.routine(symbol) if symbol else None
        if symbol is None or routine is None:
            return LibraryName(name) if name.startswith(FILTER) else None
        if not routine.parameters or routine.parameters[0].name != "context":
            return Function(symbol)
        named = (one for one in _visible(frame).items() if one[0].encode() in routine.body)
        return Function(symbol, Dictionary(tuple(named), is_whole=False))

    def macro(self, path: str, name: str) -> Value:
        template = self.files[path]
        if not template.imports and not template.macros:
            return None
        source, macro = template.imports.get(name, ("", name))
        home = self.find(source, path) if source else path
        if home and not macro:
            return Dictionary(
                tuple((one, Function(Symbol(home, one))) for one in self.files[home].macros)
            )
        return Function(Symbol(home, macro)) if home and macro in self.files[home].macros else None

    def routine(self, symbol: Symbol) -> ir.Routine | None:
        template = self.files.get(symbol.path)
        return template.macros.get(symbol.name) if template else None

    def through_tag(self, frame: Frame, routine: ir.Routine, result: Value, site: Site) -> Value:
        """An inclusion tag renders a template with what its function returned."""
        for decorator in routine.decorators if frame.is_template else ():
            if isinstance(decorator, ir.Call) and ir.last_name(decorator) == "inclusion_tag":
                self.render(frame, ir.text(ir.argument(decorator, 0, "filename")), result, site)
        return result

    def rendered_by(self, frame: Frame, arguments: Arguments) -> Value:
        """Render, if a call is of the form that every framework's `render` has."""
        called = ir.last_name(arguments.node)
        if not self.exist or not (
            "render" in called or "template" in called or "Template" in called
        ):
            return None
        given = arguments.everything()
        texts = (text_in(one) for value in given for one in each_of(value))
        name = next((text for text in texts if text and is_template_name(text)), None)
        if name is None:
            return None
        if called in ("get_template", "select_template"):
            return LibraryObject("template", given[0])
        context = Dictionary(tuple(arguments.keywords.items()))
        for table in (value for value in given if isinstance(value, Dictionary)):
            context = context.merged(table)
        self.render(frame, name, context, arguments.site)
        return LibraryObject("page")

    def render(self, frame: Frame, name: str | None, context: Value, site: Site) -> None:
        if name and (path := self.find(name, frame.path)):
            entries = context.entries if isinstance(context, Dictionary) else ()
            self.run(frame, path, dict(entries), site, name.partition("#")[2])

    def run(
        self, frame: Frame, path: str, context: Mapping[str, Value], site: Site, partial: str = ""
    ) -> None:
        machine, needed = frame.machine, self._needed(path)
        kept = {
            name: value
            for name in sorted(context)
            if (needed is None or name in needed)
            and (value := context_key(context[name])) is not None
        }
        whole = f"{path}#{partial}" if partial else path
        summary = machine.once(
            whole, tuple(kept.items()), lambda: self._summary(frame, path, partial, kept)
        )
        machine.seen.rendered.add(path)
        machine.seen.calls[frame.place].add((path, ""))
        if summary:
            frame.absorb(summary, Step(site, whole.rpartition("templates/")[2]))

    def _needed(self, path: str) -> frozenset[str] | None:
        """The variables that a template and those it includes use; None if that may be any."""
        if path not in self._needs:
            reached = reached_from([path], self._included)
            names = (name for one in reached for name in self.files[one].names)
            is_open = any("" in self.files[one].includes for one in reached)
            self._needs[path] = None if is_open else frozenset(names)
        return self._needs[path]

    def _included(self, path: str) -> Iterator[str]:
        return filter(None, (self.find(name, path) for name in self.files[path].includes if name))

    def _summary(
        self, caller: Frame, path: str, partial: str, context: Mapping[str, Value]
    ) -> Summary:
        frame = Frame(caller.machine, path, "")
        frame.is_template = True
        frame.variables.update(context)
        if partial:
            template = self.files[path]
            frame.blocks = {name: [(path, body)] for name, body in template.blocks.items()}
            if partial in template.partials:
                frame.run(frame.machine.program.nodes(template.partials[partial]))
            return Summary(None, condensed(frame.effects))
        blocks = defaultdict(list)
        for _ in range(_MOST_PARENTS):
            template = self.files[frame.path]
            for name, body in template.blocks.items():
                blocks[name].append((frame.path, body))
            parent = template.parent and self.find(
                text_in(frame.evaluate(template.parent)), frame.path
            )
            if not parent:
                break
            nodes = frame.machine.program.nodes(template.body)
            frame.run(node for node in nodes if isinstance(node, ir.Assign))
            frame.path = parent
            frame.machine.seen.rendered.add(parent)
        frame.blocks = blocks
        frame.run(frame.machine.program.nodes(self.files[frame.path].body))
        if template.parent:
            # Its parent is out of sight, and is taken to have a place for every block.
            frame.run(ir.Block(name) for name in list(blocks) if name not in frame.filled)
        return Summary(None, condensed(frame.effects))


def _nearness(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _visible(frame: Frame) -> dict[str, Value]:
    """The context. What comes from outside a loop is fetched once for all its turns."""
    if not frame.sources:
        return frame.variables
    return {
        name: value if name in frame.fresh else held(value)
        for name, value in frame.variables.items()
    }


def _include(frame: Frame, node: ir.Include) -> Value:
    template = text_in(frame.evaluate(node.template))
    bindings = {name: frame.evaluate(value) for name, value in node.bindings.items()}
    outer = {} if node.only else _visible(frame)
    context = Dictionary(tuple((outer | bindings).items()))
    frame.machine.templates.render(frame, template, context, frame.site(node.line))
    return None


def _block(frame: Frame, node: ir.Block) -> Value:
    """With no name, `block.super`."""
    name, position = (node.name, 0) if node.name else (frame.block[0], frame.block[1] + 1)
    fillings = frame.blocks.get(name, ())
    if position < len(fillings) and (position or name not in frame.filled):
        frame.filled.add(name)
        outer = frame.path, frame.block
        (frame.path, body), frame.block = fillings[position], (name, position)
        frame.run(frame.machine.program.nodes(body))
        frame.path, frame.block = outer
    return None


def _scoped(frame: Frame, node: ir.Scoped) -> Value:
    bindings = {name: frame.evaluate(value) for name, value in node.bindings.items()}
    outer, frame.variables = frame.variables, frame.variables | bindings
    frame.fresh.update(bindings)
    frame.run(node.body)
    frame.variables = outer
    return None


EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    ir.Include: _include,
    ir.Block: _block,
    ir.Scoped: _scoped,
}
