"""The same value serialized on every turn, or serialized only to be parsed again."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import (
    KEPT,
)
from lobbi_hooks.core.wording import opening
from lobbi_hooks.languages.iteration import Iteration
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.syntax_view import Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.hot_paths import unless_cold
from lobbi_hooks.phases.performance.loop_checks import (
    in_scripts_at_scale,
    iteration_of,
    iteration_of_js,
    layer_of,
)
from lobbi_hooks.phases.performance.remedies.hoisting import hoisted, variable_for, where

_SERIALIZES_ITSELF = ("model_dump_json", "SerializeToString")
_SERIALIZES_ARGUMENT = ("send_json",)
_TRIPS = (f"JSON.parse(JSON.stringify({KEPT}))", f"json.loads(json.dumps({KEPT}))")
_WORDS = ("dump", "stringify", "packb", "erialize", "send_json")


def find(module: PythonModule, _: RuleSettings) -> Iterator[Hit]:
    if any(word in module.text for word in _WORDS):
        yield from _hits(iteration_of(module), "copy.deepcopy({})", "json.dumps")


def find_in_js(script: Script, _: RuleSettings) -> Iterator[Hit]:
    if any(word in script.text for word in _WORDS):
        yield from _hits(iteration_of_js(script), "structuredClone({})", "JSON.stringify")


def _hits(turns: Iteration, copy: str, usual: str) -> Iterator[Hit]:
    code = turns.code
    for call in code.calls.values():
        given = code.positional(call)
        if call.name in vocabulary().deserializers and given:
            # A value that is made on the spot needs no copy, so its trip is a conversion.
            is_held = code.written(given[0])[-1:] not in ("", ")")
            if is_held and (parser := _parser_of(code, call)):
                hit = _round_trip(turns, call, parser, copy)
                yield replace(hit, layer=layer_of(code, call.node))
            elif call.name != "yaml.dump" or len(given) == 1:
                yield from _repeated(turns, call, call.node, given[0], code.written(call.node)[:-2])
        elif call.method in _SERIALIZES_ITSELF and call.receiver:
            yield from _repeated(turns, call, call.node, call.receiver, "")
        elif call.method in _SERIALIZES_ARGUMENT and given and turns.is_pure(given[0]):
            yield from _repeated(turns, call, given[0], given[0], usual)


def _repeated(turns: Iteration, call: Call, work: Part, value: Part, writer: str) -> Iterator[Hit]:
    code = turns.code
    origins = filter(None, map(code.origin, code.subtree(value)))
    if any(origin.kind != "import" for origin in origins) and (loop := turns.loop_repeating(work)):
        name = turns.name_of(value, "the message")
        text = variable_for(code, name, "text")
        step = f"Serialize {name} above the loop, and use {text} in it."
        hit = code.hit(
            call.node,
            f"{opening(where(code, call.node))} serializes {name} again {turns.each_turn(loop)}.",
            hoisted(turns, loop, f"Serialize {name} once", step),
            impact=5,
        )
        yield replace(hit, layer=layer_of(code, call.node), bound=turns.bound(loop.source))


def _parser_of(code: SyntaxView, call: Call) -> Call | None:
    """The call that parses its result, unless the trip is there to convert the value."""
    if len(code.positional(call)) > 1 or {"default", "cls", "*"} & _keywords(code, call):
        return None
    stores = code.stores_of.get(call.node, ())
    uses = [use for store in stores for use in code.uses(store.target)] if stores else [call.node]
    parsers = (
        one
        for one in code.calls_to([vocabulary().deserializers[call.name]])
        if code.positional(one) == uses
    )
    parser = next(parsers, None) if len(uses) == 1 else None
    # Next.js hands a page only what JSON can hold.
    is_for_page = re.search(r"get(ServerSide|Static|Initial)Props", where(code, call.node))
    return None if parser is None or is_for_page or _keywords(code, parser) else parser


def _keywords(code: SyntaxView, call: Call) -> set[str]:
    return set(code.options(call)) if code.is_python else set()


def _round_trip(turns: Iteration, writer: Call, parser: Call, copy: str) -> Hit:
    code, value = turns.code, turns.code.positional(writer)[0]
    is_apart = writer.node not in code.subtree(parser.node)
    name, function = turns.name_of(value, "a value"), where(code, parser.node)
    step = "Copy only the part that changes; where all of it must be copied, use " + copy.format("")
    return code.hit(
        parser.node,
        f"{opening(function)} serializes {name} and parses it again, only to copy it.",
        Remedy(
            f"Copy {name} without serializing it in {function}",
            first_step=f"{step}.",
            swaps=tuple((trip, copy.format(KEPT)) for trip in _TRIPS),
        ),
        impact=4,
        evidence=(code.evidence(writer.node, "it is serialized here"),) if is_apart else (),
    )


RULE = DocumentedRule(
    id="repeated-serialization",
    phase="performance",
    category="performance",
    level=2,
    layer="backend",
    summary="The same value is serialized in each turn of a loop, or round-tripped to copy it.",
    cure="Serialize it once above the loop, or copy the value itself.",
    impact=4,
    effort=9,
    confidence=0.8,
    standards=("CWE-1050",),
    innovation=4,
    tags=("serialization", "cpu"),
    concern="payload",
    checks=(unless_cold(PYTHON, find), in_scripts_at_scale(find_in_js)),
    module=__file__,
)
