"""Proof that a query is written out in full, and has one reader."""

import ast

from lobbi_hooks.fixes.chains import MANAGERS, is_django, next_call, owner_of
from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.languages.python.tree import FUNCTIONS, called_name, text_of

_PLAIN = {"all", "filter", "exclude", "order_by", "select_related", "prefetch_related"}
_PLAIN |= {"filter_by", "where", "join", "outerjoin", "limit", "offset", "distinct", "options"}
_LOADERS = {"joinedload", "selectinload"}
EXECUTING = ("scalars", "execute", "exec")
_INTROSPECTING = {"locals", "vars", "eval", "exec"}


def check_models(draft: Draft) -> None:
    if doubts := draft.given("doubt"):
        raise UnsureError(doubts[0])


def check_start(draft: Draft, start: ast.expr) -> None:
    """Decline unless it is `Model.objects`, `Model.query`, `session.query()` or `select()`."""
    (name,) = draft.given("model")
    model, managers = None, ("query", *MANAGERS, *draft.given("manager"))
    if draft.given("listing") and ast.unparse(start) == "super().get_queryset()":
        return
    match start:
        case ast.Attribute(owner, manager) if manager in managers:
            model = owner
        case ast.Call(_, [only], []) if not is_django(draft):
            model = only if called_name(start) in ("query", "select") else None
    is_model = (draft.names.qualified(model) or getattr(model, "id", "")).endswith(f".{name}")
    if isinstance(model, ast.Name):
        bindings = draft.names.bindings_of(model)
        is_model = len(bindings) == 1 and is_model if bindings else model.id == name
    if not is_model:
        raise UnsureError(
            f"the query does not start at {name} itself, so part of it is out of sight"
        )


def check_call(draft: Draft, call: ast.Call) -> None:
    """Decline unless this method of the query's chain is known to be harmless."""
    name = called_name(call)
    is_plain = name in _PLAIN and name not in draft.given("own")
    if name in ("select_related", "prefetch_related"):
        is_plain &= bool(call.args) and all(map(text_of, call.args))
    if name == "distinct" and draft.given("select_related") + draft.given("lead"):
        is_plain = False  # a joined column may be of a type that cannot be compared
    if name == "options":
        inner = (node for part in call.args for node in draft.tree.within(part, ast.Call))
        is_plain &= all(isinstance(arg, ast.Call) for arg in call.args)
        is_plain &= set(map(called_name, inner)) <= _LOADERS
    if not is_plain:
        raise UnsureError(
            f"{name}() on line {call.func.end_lineno} may work differently afterwards"
        )


def reads_of(draft: Draft, target: ast.Name) -> list[ast.Name]:
    """Each place that may read what is stored in a variable here."""
    names = draft.tree.within(draft.names.holder_of(target) or draft.tree.root, ast.Name)
    if any(name.id in _INTROSPECTING for name in names):
        raise UnsureError(f"{target.id} may be read through locals() or eval()")
    return [
        name
        for name in names
        if name.id == target.id
        and (
            not isinstance(name.ctx, ast.Store)
            or isinstance(draft.tree.parents[name], ast.AugAssign)
        )
        and any(binding.node is target for binding in draft.names.bindings_of(name))
    ]


def sole_read(draft: Draft, value: ast.expr) -> ast.Name | None:
    """If the value is stored in a variable, the one place that reads it, once."""
    tree = draft.tree
    match tree.parents[value]:
        case ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target):
            scope = draft.names.holder_of(target)
        case _:
            return None
    if target.id == "queryset" and isinstance(scope, ast.ClassDef) and draft.given("listing"):
        return None
    if not isinstance(scope, FUNCTIONS) or scope is not tree.owner(target):
        raise UnsureError(f"{target.id} is not a local variable, so other code may use the query")
    reads = reads_of(draft, target)
    if len(reads) != 1:
        lines = f" again on line {reads[-1].lineno}" if reads else " nowhere in sight"
        raise UnsureError(f"{target.id} is used{lines}")
    (read,) = reads
    if len(draft.names.bindings_of(read)) > 1:
        raise UnsureError(f"{target.id} may hold something else on another path")
    if tree.owner(read) is not scope or tree.enclosing_loops(read) != tree.enclosing_loops(target):
        raise UnsureError(f"{target.id} may be read more than once")
    return read


def followed(
    draft: Draft, query: ast.expr
) -> tuple[list[ast.expr], list[ast.Call], ast.expr | None]:
    """Each step to where a query's rows end up, its methods among them, and what fetches them."""
    steps, calls = [query], []
    fetch: ast.expr | None = None
    while True:
        node = steps[-1]
        parent, call = draft.tree.parents[node], next_call(draft, node)
        step: ast.expr | None = call
        if call and not is_django(draft) and called_name(call) in ("all", "scalars"):
            fetch = fetch or call
        elif call:
            check_call(draft, call)
            calls.append(call)
        elif isinstance(parent, ast.Call) and _fetches(draft, parent, node):
            step, fetch = parent, fetch or parent
        elif isinstance(parent, ast.Subscript) and _is_limit(parent.slice) and not fetch:
            step, fetch = parent, None if is_django(draft) else parent
        else:
            step = sole_read(draft, node)
        if step is None:
            return steps, calls, fetch
        steps.append(step)


def _is_limit(index: ast.expr) -> bool:
    return isinstance(index, ast.Slice) and index.step is None


def _fetches(draft: Draft, call: ast.Call, query: ast.expr) -> bool:
    if call.args != [query] or call.keywords:
        return False
    is_executed = not is_django(draft) and owner_of(call) and called_name(call) in EXECUTING
    return bool(is_executed) or draft.names.callee(call) in ("builtins.list", "builtins.tuple")


def ordering(draft: Draft, calls: list[ast.Call]) -> list[str]:
    """What a Django query is ordered by, with `?` for what is not a name."""
    given = [call for call in calls if called_name(call) == "order_by"]
    return [text_of(arg) or "?" for arg in given[-1].args] if given else draft.given("ordering")


def is_column(draft: Draft, name: str) -> bool:
    return fields(draft).get(f"{draft.given('model')[0]}.{name.lstrip('-')}") == ["data"]


def fields(draft: Draft) -> dict[str, list[str]]:
    """By `Model.name`: its kind and, for a relation, its target."""
    return {name: rest for name, *rest in map(str.split, draft.given("field"))}
