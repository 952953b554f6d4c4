"""Recording all that is done with each query, so that a cure can tell what it would touch."""

from lobbi_hooks.analysis.orm_interpreter.effects import Use
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.values import Function, Method, Option, Query, Value

COMBINING = frozenset({"union", "union_all", "intersection", "intersect", "difference", "except_"})
EAGER_LOADING = frozenset({"select_related", "prefetch_related", "options"})


def noted(frame: Frame, callee: Function | Method, arguments: Arguments, result: Value) -> Value:
    """The result of a call, which is recorded if it is that of a query's method."""
    query = callee.receiver
    if type(query) is not Query:
        return result
    name = callee.name if isinstance(callee, Method) else callee.symbol.name.rpartition(".")[2]
    after = result if isinstance(result, Query) else query
    use = Use(
        name,
        arguments.site,
        after.row.model,
        is_own=isinstance(callee, Function),
        gives_query=after is result and after.state in ("lazy", "statement"),
        loads=after.row.loading.eager - query.row.loading.eager,
        has_options=any(isinstance(value, Option) for value in arguments.values),
    )
    for value in (after, *(arguments.values if name in COMBINING else ())):
        if isinstance(value, Query) and value.row.origin:
            frame.machine.seen.uses[value.row.origin][use] = None
    return result
