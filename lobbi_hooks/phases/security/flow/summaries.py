"""What each function of a file does with request data and with its parameters."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.tree import Function, called_name
from lobbi_hooks.phases.security.flow.calls import (
    Call,
    CallTable,
    Signature,
    reference,
    signature_of,
)
from lobbi_hooks.phases.security.flow.origins import Origin, Tracer
from lobbi_hooks.phases.security.flow.sinks import Use, intakes
from lobbi_hooks.phases.security.remedies import for_input
from lobbi_hooks.project.extractor import Extractor

_COLUMN = regex(r"django\.db\.models\.\w+Field|sqlalchemy\.(Column|orm\.mapped_column)")
_BASE_MAKERS = {
    "sqlalchemy.orm.declarative_base": "",
    "sqlalchemy.ext.declarative.declarative_base": "",
    "flask_sqlalchemy.SQLAlchemy": ".Model",
    "flask_mongoengine.MongoEngine": ".Document",
}
"""With the attribute of the result from which models derive."""


class Sink(Struct, frozen=True, array_like=True):
    hit: Hit
    use: Use
    model: str
    origins: tuple[Origin, ...]


class Summary(Struct, frozen=True, array_like=True):
    signature: Signature
    returns: tuple[Origin, ...]
    sinks: tuple[Sink, ...]
    calls: tuple[Call[Origin], ...]
    reads_request: bool


class Flows(Struct, frozen=True, array_like=True):
    functions: dict[str, Summary]
    tables: tuple[str, ...]
    """The classes and made bases that are models by what this file says of them."""


def _flows_of(module: PythonModule) -> Flows:
    inside: dict[Function, list[ast.Call | ast.Return]] = defaultdict(list)
    for node in module.tree.nodes(ast.Call, ast.Return):
        if function := module.tree.enclosing_function(node):
            inside[function].append(node)
    functions: dict[str, Summary] = {}
    tracer = Tracer(module) if inside else None
    for function, nodes in inside.items():
        if tracer and (summary := _summary(module, tracer, function, nodes)):
            # Flask views often share a name, and so do a property and its setter.
            name = module.tree.symbol(function)
            if name in functions:
                functions[f"{name}:{len(functions)}"] = functions[name]
            functions[name] = summary
    return Flows(functions, tuple(dict.fromkeys(_tables(module))))


def _summary(
    module: PythonModule, tracer: Tracer, function: Function, nodes: list[ast.Call | ast.Return]
) -> Summary | None:
    tracer.calls = CallTable()
    returns: list[Origin] = []
    sinks: list[Sink] = []
    for node in nodes:
        if isinstance(node, ast.Return):
            returns += tracer.origins(node.value) if node.value else ()
            continue
        sinks += _sinks(module, tracer, node)
        if (node.args or node.keywords) and (target := reference(module, node.func)):
            tracer.calls.number(node, target)
    calls = tracer.calls.close(tracer.origins)
    passed = [one for call in calls for given in call.arguments.values() for one in given]
    origins = [*returns, *passed, *(one for sink in sinks for one in sink.origins)]
    if not origins:
        return None
    reads_request = any(one.form for one in origins)
    return Summary(signature_of(function), tuple(returns), tuple(sinks), calls, reads_request)


def _sinks(module: PythonModule, tracer: Tracer, call: ast.Call) -> Iterator[Sink]:
    for intake in intakes(module, call):
        if intake.value and (origins := tracer.origins(intake.value)):
            message = f"Unvalidated request data {intake.use.value} in {called_name(call)}()."
            hit = module.hit(call, message)
            remedy = for_input(hit, intake.use, called_name(call))
            yield Sink(replace(hit, remedy=remedy), intake.use, intake.model, origins)


def _tables(module: PythonModule) -> Iterator[str]:
    for target, value in module.tree.assignments():
        if not isinstance(target, ast.Name):
            continue
        maker = module.names.callee(value) or ""
        if target.id in ("__tablename__", "__table__") or _COLUMN.fullmatch(maker):
            is_member = isinstance(module.tree.owner(target), ast.ClassDef)
            yield from [module.tree.symbol(target)] if is_member else []
        elif maker in _BASE_MAKERS:
            yield target.id + _BASE_MAKERS[maker]
    for node in module.tree.nodes(ast.ClassDef):
        if any(one.arg == "table" and getattr(one.value, "value", None) for one in node.keywords):
            yield module.tree.symbol(node)


FLOWS = Extractor(name="python-input-flows", language=PYTHON, extract=_flows_of, returns=Flows)
