"""Why a script's query in a loop may cost a request little, where one is seen to run it."""

from collections.abc import Sequence

from lobbi_hooks.analysis.audience import audience_of
from lobbi_hooks.analysis.javascript.handlers import JsHandler
from lobbi_hooks.analysis.javascript.observing import RESOLVER
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.orm_interpreter.effects import Repeat
from lobbi_hooks.analysis.program_effects import ProgramEffects
from lobbi_hooks.project.project import Project

_READ_AND_WRITE = ("upsert", "find")
_CHANGES = ("post", "put", "patch", "delete")


def why_rare_in_js(repeat: Repeat, in_loop: Sequence[Repeat], project: Project) -> str:
    scripts, effect = project.once(ProgramEffects).scripts, repeat.effect
    if repeat.note == RESOLVER:
        has_loaders = project.once(Packages).requires(repeat.loop.path, "dataloader")
        is_relation = has_loaders and repeat.is_bare and len(effect.chain) <= 1
        return "" if is_relation else "it costs only a client that asks for it on a list"
    handlers = [
        handler for handler in scripts.handlers_of(repeat.loop) if not _is_for_staff(handler)
    ]
    if not handlers:
        return "only staff wait for it"
    is_alone = repeat.is_bare and len(in_loop) == 1 and not (effect.chain or effect.guards)
    if scripts.turn_writes(repeat.loop):
        is_bulk = is_alone and not effect.what.startswith(_READ_AND_WRITE)
        return (
            _why_few_writes(repeat)
            if is_bulk
            else "each turn makes a change that no one query replaces"
        )
    if scripts.request_at(effect.site).is_top:
        return "each item takes its own first rows, which no plain query gives for all"
    # A search may be posted too.
    posted = () if scripts.is_near_handler(repeat.loop) else _CHANGES
    if all(handler.method in posted or scripts.writes(handler.symbol) for handler in handlers):
        return "it runs once for a change"
    is_plain = repeat.source or (repeat.is_bare and not effect.guards)
    return "" if is_plain else "its items are not seen to be rows, and it does other work for each"


def _why_few_writes(repeat: Repeat) -> str:
    hows = {condition.how for condition in repeat.source.conditions} if repeat.source else {"among"}
    if "among" in hows:
        return "it runs once for a change, over the items that were given"
    is_narrowed = hows - {"range", "scan", "order"}
    return "it runs once for a change, over the rows of one parent" if is_narrowed else ""


def _is_for_staff(handler: JsHandler) -> bool:
    steps = (step.rpartition(":")[2] for step in handler.steps)
    return audience_of([handler.symbol.path, *handler.urls, *steps]) == "admins"
