"""A script's sinks, and what its functions, constants and arguments are made of."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.names import parts_of
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    FUNCTIONS,
    Node,
    arguments_of,
    called_name,
    callee_of,
    dotted,
    member_of,
    method_of,
    parameters_of,
)
from lobbi_hooks.phases.security.scripts.checks import Checks
from lobbi_hooks.phases.security.scripts.html_sinks import HtmlSink, html_sinks
from lobbi_hooks.phases.security.scripts.input_sinks import InputSink, input_sinks
from lobbi_hooks.phases.security.scripts.parts import EACH, Parts, Source, merged, nested, picked
from lobbi_hooks.phases.security.scripts.tracing import Tracer
from lobbi_hooks.project.extractor import Extractor


class Call(Struct, frozen=True, array_like=True):
    reference: str
    name: str
    """As it is written, without its receiver."""
    line: int
    arguments: tuple[Parts, ...]


class Function(Struct, frozen=True, array_like=True):
    parameters: tuple[str, ...]
    """Empty for a pattern."""
    returns: Parts
    checks_request: bool
    """It validates the body or query of its first parameter, as middleware may."""


class Values(Struct, frozen=True, array_like=True):
    functions: dict[str, Function]
    constants: dict[str, Parts]
    calls: tuple[Call, ...]


class ScriptFlows(Struct, frozen=True, array_like=True):
    html_sinks: tuple[HtmlSink, ...]
    input_sinks: tuple[InputSink, ...]
    vetted: tuple[str, ...]
    """References to the handlers whose requests are validated before they run."""
    called: frozenset[str]
    """The last names of what it calls with arguments."""
    packed: bytes
    """Its `Values`. Few files lie on the way to a sink, and only theirs are unpacked."""

    def values(self) -> Values:
        return msgspec.msgpack.decode(self.packed, type=Values)


def last_name(reference: str) -> str:
    return "".join(parts_of(reference)[1][-1:]) or "default"


def _flows_of(script: Script) -> ScriptFlows:
    tracer = Tracer(script)
    checks = Checks(tracer)

    def traced(node: Node) -> Parts:
        return checks.applied(tracer.parts(node), node)

    html, inputs = tuple(html_sinks(script, traced)), tuple(input_sinks(script, traced))
    functions = {
        script.naming.key(one): Function(
            tuple(map(dotted, parameters_of(one))),
            merged(map(traced, script.tree.returned(one))),
            _checks_request(checks, one),
        )
        for one in script.tree.nodes(*FUNCTIONS)
    }
    constants = dict(_constants(tracer))
    for node in script.tree.nodes(*CALLS):
        if arguments_of(node) and ":" in _reference(tracer, callee_of(node)):
            tracer.results.number(node)
        if (method := method_of(node)) and method[1] == "forEach":
            for function in filter(dotted, arguments_of(node)[:1]):
                tracer.results.number(function, method[0])
    calls = []
    for node, listed in tracer.results.calls:  # it grows as arguments are traced
        callee = node if listed else callee_of(node)
        given = [picked(traced(listed), EACH)] if listed else map(traced, arguments_of(node))
        name = dotted(node).rpartition(".")[2] if listed else called_name(node)
        name = name if name.replace("$", "_").isidentifier() else ""
        calls.append(Call(_reference(tracer, callee), name, node.line, tuple(given)))
    called = frozenset(last_name(one.reference) for one in calls if one.arguments)
    packed = msgspec.msgpack.encode(Values(functions, constants, tuple(calls)))
    return ScriptFlows(html, inputs, tuple(checks.vetted()), called, packed)


def _reference(tracer: Tracer, callee: Node | None) -> str:
    """A template, and the methods of an object without a name, call the file's methods too."""
    script, member = tracer.script, member_of(callee)
    name = ""
    if member and tracer.stores.is_this(member[0]):
        name = member[1]
    elif callee and script.component and not member and script.bindings.of(callee) is None:
        name = dotted(callee)
    method = tracer.stores.methods.get(name) if name else None
    return script.references.of(method or callee) or ""


def _checks_request(checks: Checks, function: Node) -> bool:
    seen = (part for _, part in checks.by_function.get(function, ()))
    return any(
        one.source is Source.PARAMETER
        and one.number == 0
        and one.keys[-1:] in (("body",), ("query",), ("params",), (EACH,))
        for one in seen
    )


def _constants(tracer: Tracer) -> Iterator[tuple[str, Parts]]:
    script = tracer.script
    for binding in script.bindings.declared_in(script.tree.root):
        if binding.kind == "variable":
            yield binding.name, tracer.held(binding)
    for enum in script.tree.nodes("enum_declaration"):
        yield dotted(enum.child("name")), ()
    default = [e.child("value") for e in script.tree.root.of_kind("export_statement")]
    exported = [tracer.parts(one) for one in default if one]
    for value, keys in tracer.stores.fields.get("exports", ()):
        exported.append(nested(tracer.parts(value), *keys))
    for value, keys in tracer.stores.fields.get("module", ()):
        exported.append(nested(tracer.parts(value), *keys[1:]))
    if exported:
        yield "default", merged(exported)


SCRIPT_FLOWS = Extractor(
    name="javascript-flows", language=JAVASCRIPT, extract=_flows_of, returns=ScriptFlows
)
