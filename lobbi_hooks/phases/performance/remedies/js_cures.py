"""What cures need to know of JavaScript: its names, its ORMs' words and Node's async forms."""

from string import Template

from lobbi_hooks.analysis.orm_interpreter.effects import Effect
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.analysis.schema.model import Model
from lobbi_hooks.analysis.schema.prisma import accessor_of
from lobbi_hooks.core.finding import Remedy
from lobbi_hooks.core.sketching import (
    KEPT,
    OWNER,
    Swap,
    call_swaps,
)
from lobbi_hooks.models.orms import dialects

_UNLIKE = ("existsSync", "execSync", "execFileSync", "spawnSync")
"""Their asynchronous forms give a result of another kind."""


def script_at(site: Site) -> str:
    """`listOrders()`, `GET /orders`, or the file."""
    if site.symbol in ("", "default"):
        return site.path
    return site.symbol if " " in site.symbol else f"{site.symbol}()"


def cure_for(model: Model, cure: str, **names: str) -> str:
    """In the words of a script's ORM; empty if it has none for this."""
    dialect = dialects().get(model.orm)
    cures = dialect.orm.cures.items() if dialect else ()
    text = next((words for kind, words in cures if kind == cure), "")
    return Template(text).safe_substitute(model=model.name, table=accessor_of(model), **names)


def unblocking(effect: Effect) -> Remedy:
    caller, blocking = script_at(effect.first_site), effect.what.removesuffix("()")
    module, _, name = blocking.rpartition(".")
    plain = name.removesuffix("Sync")
    form = {"fs": f"fs.promises.{plain}"}.get(module, f"{module}.{plain}")
    if module in ("child_process", "zlib", "crypto") and plain != "spawn":
        form = f"promisify({form})"
    swaps = call_swaps(blocking, f"await {form}({KEPT})")
    if form == f"{module}.{plain}":
        # The module may be imported under another name.
        swaps = ((f"{OWNER}{name}({KEPT})", f"await {OWNER}{plain}({KEPT})"),)
    if name == "existsSync":
        plain, form = "access", "fs.promises.access"
    if name in _UNLIKE:
        swaps = ()
    if not effect.chain:
        step = f"Await {form}() in place of {name}(), in a function that is async."
        action = f"Await {plain}() instead of {name}() in {caller}"
        return Remedy(action, first_step=step, swaps=swaps)
    helper, place = script_at(effect.site), effect.site.evidence(f"blocks here: {effect.what}")
    if effect.site.symbol.endswith(".constructor"):
        made = effect.site.symbol.removesuffix(".constructor")
        return Remedy(
            f"Move {name}() out of the constructor of {made}",
            place=place,
            first_step=f"See whether {made} is made only at start-up, where blocking does no harm.",
        )
    return Remedy(
        f"Make {helper} asynchronous, with {plain}() instead of {name}()",
        swaps=swaps,
        place=place,
        first_step=f"Make {helper} async, and await it in each caller.",
    )


def adding_option(option: str) -> tuple[Swap, ...]:
    return ("findMany()", f"findMany({{ {option} }})"), ("findMany({", f"findMany({{ {option},")
