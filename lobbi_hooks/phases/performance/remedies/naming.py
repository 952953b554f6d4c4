"""How a remedy names the project's code."""

from lobbi_hooks.analysis.program import Program, Site
from lobbi_hooks.analysis.schema.model import DJANGO, Model
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.core.sketching import Swap
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.python.unit import MODULE_BODY
from lobbi_hooks.phases.performance.remedies.js_cures import script_at


def code_at(site: Site, program: Program) -> str:
    """`order_list()`, `OrderList.queryset`, or the file."""
    if JAVASCRIPT.claims(site.path):
        return script_at(site)
    if site.path not in program.units or site.symbol in ("", MODULE_BODY):
        return site.path
    symbol = Symbol(site.path, site.symbol)
    is_call = not program.class_body(symbol) and not program.declaration(symbol)
    return f"{site.symbol}()" if is_call else site.symbol


def query_of(model: Model) -> str:
    """The start of a query of all its rows."""
    if model.orm == DJANGO:
        return f"{model.name}.{next(iter(model.managers), 'objects')}"
    return f"select({model.name})"


def adding_to_query(model: Model, call: str) -> tuple[Swap, ...]:
    """Put `call` into a Django or SQLAlchemy query as it is written, with all else kept."""
    if model.orm != DJANGO:
        starts = (f"{one}({model.name})" for one in ("select", "query"))
        return tuple((one, f"{one}.{call}") for one in (*starts, f"{model.name}.query"))
    manager, shortcut = query_of(model), "get_object_or_404("
    steps = [f"{name}(" for name in ("filter", "exclude", "order_by", "annotate")]
    return (
        (f"{manager}.all()", f"{manager}.{call}"),
        *((f"{manager}.{one}", f"{manager}.{call}.{one}") for one in (*steps, "get(")),
        (f"{shortcut}{model.name},", f"{shortcut}{manager}.{call},"),
        *((f".{step}", f".{call}.{step}") for step in steps),
        (".all()", f".{call}"),
    )
