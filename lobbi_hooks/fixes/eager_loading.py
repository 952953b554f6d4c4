"""`select_related()`, `prefetch_related()` or `selectinload()` where a query is built."""

import ast
from collections.abc import Sequence
from functools import partial
from typing import Any

import libcst as cst

from lobbi_hooks.fixes import implied_queries
from lobbi_hooks.fixes.chains import MANAGERS, is_django, next_call, owner_of, refining
from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.layout import called, extended
from lobbi_hooks.fixes.loader_options import options_for
from lobbi_hooks.fixes.plain_queries import check_models, check_start, followed, sole_read
from lobbi_hooks.fixes.read_only_loops import check_loop
from lobbi_hooks.fixes.row_order import pinned, prefetches_in_order
from lobbi_hooks.languages.python.tree import called_name, text_of

_Loads = dict[str, list[str]]
"""Methods, each with the code of its arguments."""

_FETCHING = {"get", "first", "last", "earliest", "latest", "in_bulk"}
_FETCHING |= {f"a{name}" for name in _FETCHING}
_FETCHING |= {"all", "one", "one_or_none", "paginate", "get_or_404", "first_or_404", "one_or_404"}
_RENDERING = ("django.shortcuts.render", "flask.render_template")
_SHORTCUTS = ("get_object_or_404", "aget_object_or_404", "get_list_or_404")


def rewrite(draft: Draft) -> None:
    joins, prefetches = draft.given("select_related"), draft.given("prefetch_related")
    starts = [] if draft.given("implied") else _starts(draft)
    order: list[str] = []
    ordered: dict[str, str] = {}
    with draft.proof():
        order = _prove(draft, starts)
        ordered = prefetches_in_order(draft)
        joins = list(dict.fromkeys(joins + draft.given("lead")))
    if draft.doubt and any(_is_on_a_branch(draft, node) for node in starts):
        draft.doubt += "; a query on another branch may need the same load"
    if joins:
        # The admin joins these by itself, but only until some key is named.
        named = {join.partition("__")[0] for join in joins}
        joins += (path for path in draft.given("joined") if path not in named)
    lookups = {"select_related": joins, "prefetch_related": prefetches, "order_by": order}
    loads = {name: list(map(draft.quoted, given)) for name, given in lookups.items() if given}
    if ordered:
        plain = (draft.quoted(prefetch) for prefetch in prefetches if prefetch not in ordered)
        loads["prefetch_related"] = [*ordered.values(), *plain]
    if not starts:
        implied_queries.rewrite(draft, loads)
    for start in starts:
        _rewrite_at(draft, start, loads)


def _prove(draft: Draft, starts: Sequence[ast.expr]) -> list[str]:
    """Prove that the eager load changes no result, and return the ordering that this needs."""
    if starts:
        check_start(draft, starts[0])
    steps, calls, fetch = followed(draft, starts[0]) if starts else ([], [], None)
    is_sliced = any(isinstance(step, ast.Subscript) for step in steps)
    is_admin = bool(draft.given("admin"))
    check_models(draft)
    if not starts or _goes_to_page(draft, steps[-1]):
        if doubts := draft.given("page doubt"):
            raise UnsureError(doubts[0])
        if draft.given("limited") and not (is_sliced or draft.given("listing") or is_admin):
            raise UnsureError("only some of the rows are shown, and it may load for all")
        is_sliced |= bool(draft.given("limited"))
    else:
        check_loop(draft, steps[-1], fetch)
    if rare := draft.given("rare"):
        raise UnsureError(f"only some turns read {rare[0]}, and it would be loaded for all")
    # The admin ends each ordering with a unique key by itself.
    if is_admin or not draft.given("select_related") + draft.given("lead"):
        return []
    order = pinned(draft, calls, is_sliced=is_sliced)
    if order and (given := [call for call in calls if called_name(call) == "order_by"]):
        draft.edit(given[-1], partial(extended, values=[draft.quoted(order[-1])]))
        return []
    return order


def _goes_to_page(draft: Draft, rows: ast.expr) -> bool:
    """Whether the rows become a list view's queryset, or a template's context."""
    tree, holder = draft.tree, draft.tree.parents[rows]
    scope = tree.owner(rows) or tree.root
    match getattr(scope, "name", ""), holder:
        case "get_queryset", ast.Return():
            return bool(draft.given("listing")) and len(tree.within(scope, ast.Return)) == 1
        case _, ast.Assign([ast.Name("queryset")]):
            return bool(draft.given("listing"))
        case "get_context_data", ast.Assign([ast.Subscript(ast.Name(), key)]):
            return (
                sum(text_of(node) == text_of(key) for node in tree.within(scope, ast.Constant)) == 1
            )
        case _, ast.keyword():
            call = tree.parents[holder]
        case _, ast.Dict():
            call = tree.parents[sole_read(draft, holder) or holder]
        case _:
            return False
    return draft.names.callee(call) in _RENDERING and any(map(text_of, getattr(call, "args", ())))


def _is_on_a_branch(draft: Draft, start: ast.expr) -> bool:
    statement = draft.tree.statement(start)
    is_passed_on = isinstance(statement, ast.Return | ast.Assign | ast.AnnAssign)
    return is_passed_on and any(isinstance(outer, ast.If) for outer in draft.tree.ancestors(start))


def _rewrite_at(draft: Draft, start: ast.expr, loads: _Loads) -> None:
    if any(isinstance(ancestor, ast.JoinedStr) for ancestor in draft.tree.ancestors(start)):
        raise UnsureError("the query stands in an f-string")
    if (others := draft.given("other")) and not _last_name(_model_in(start))[:1].isupper():
        raise UnsureError(f"the same code builds a query of {others[0]} too")
    if not is_django(draft):
        loads = {"options": options_for(draft, _model_in(start))}
    if is_django(draft) and _is_shortcut_model(draft, start):
        manager = cst.Name(draft.given("manager")[0])
        draft.edit(start, lambda model: _appended(loads, True, cst.Attribute(model, manager)))
    else:
        _add(draft, start, loads)


def _starts(draft: Draft) -> list[ast.expr]:
    """The expression with which the query begins; one for each side of `a if test else b`."""
    nodes = draft.tree.nodes(ast.Attribute, ast.Call, ast.Name)
    line = draft.place.line
    is_start = _starts_django if is_django(draft) else _starts_alchemy
    found = [
        node
        for node in nodes
        if node.lineno <= line
        and is_start(draft, node)
        and line in (_name_line(expr) for expr in _chain(draft, node))
    ]
    if len(found) > 1:
        found = [node for node in found if _name_line(node) == line] or found
    if len(found) > 1:
        found = [node for node in found if _last_name(_model_in(node)) in draft.given("model")]
    holders = {draft.tree.parents[_chain(draft, node)[-1]] for node in found}
    is_choice = len(holders) == 1 and all(isinstance(holder, ast.IfExp) for holder in holders)
    if len(found) != 1 and not is_choice:
        raise UnsureError(f"its query of {draft.given('model')[0]} is not plainly written out")
    return found


def _name_line(node: ast.expr) -> int | None:
    return getattr(node, "func", node).end_lineno


def _last_name(node: ast.AST) -> str:
    node = getattr(node, "func", node)
    return getattr(node, "attr", "") or getattr(node, "id", "")


def _model_in(start: ast.expr) -> ast.expr:
    if isinstance(start, ast.Call) and start.args:
        return start.args[0]
    return start.value if isinstance(start, ast.Attribute) else start


def _is_model(draft: Draft, node: ast.expr) -> bool:
    name = _last_name(node)
    if isinstance(node, ast.Attribute) and _last_name(node.value) == "self":
        # A base class that leaves `model` to its subclasses serves any model.
        owners = (outer for outer in draft.tree.ancestors(node) if isinstance(outer, ast.ClassDef))
        return any(draft.names.bound_in(owner, name) for owner in owners)
    return name.lstrip("_")[:1].isupper() or name in ("cls", "get_user_model", "get_model")


def _is_shortcut_model(draft: Draft, node: ast.expr) -> bool:
    call = draft.tree.parents[node]
    if not isinstance(call, ast.Call) or called_name(call) not in _SHORTCUTS:
        return False
    return node is _model_in(call) and _is_model(draft, node)


def _starts_django(draft: Draft, node: ast.expr) -> bool:
    if isinstance(node, ast.Attribute):
        if node.attr in (*MANAGERS, *draft.given("manager")) and _is_model(draft, node.value):
            return True
        if node.attr in draft.given("related") and next_call(draft, node):
            return True
    owner = owner_of(node)
    is_inherited = owner is not None and _last_name(owner) in ("super", "self")
    return (is_inherited and _last_name(node) == "get_queryset") or _is_shortcut_model(draft, node)


def _starts_alchemy(draft: Draft, node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        name = (draft.names.callee(node) or called_name(node)).rpartition(".")[2]
        return (
            name in ("select", "query") and len(node.args) == 1 and _is_model(draft, node.args[0])
        )
    return isinstance(node, ast.Attribute) and node.attr == "query" and _is_model(draft, node.value)


def _chain(draft: Draft, start: ast.expr) -> list[ast.expr]:
    """The start, and each call after it for as long as the result is a query."""
    chain = [start]
    while (call := next_call(draft, chain[-1])) and called_name(call) in refining(draft):
        chain.append(call)
    return chain


def _add(draft: Draft, start: ast.expr, loads: _Loads) -> None:
    chain = _chain(draft, start)
    last = chain[-1]
    _check_end(draft, chain)
    calls = {called_name(node): node for node in chain[1:] if isinstance(node, ast.Call)}
    if "select_related" in loads and "select_related" not in calls:
        implied_queries.check_admin_joins(draft, start)
    present = {name: calls[name] for name in loads if name in calls}
    if any(not node.args or _is_none(node.args[0]) for node in present.values()):
        raise UnsureError("naming a relation would undo what the query's own call asks for")
    missing = {name: values for name, values in loads.items() if name not in present}
    for name, call in present.items():
        written = [draft.quoted(text) for text in map(text_of, call.args) if text]
        extend = partial(extended, values=[path for path in loads[name] if path not in written])
        draft.edit(call, extend)
    # A comment at the end of the chain has to stay on the line that it speaks of.
    rest_of_line = draft.module.lines[(last.end_lineno or 1) - 1].encode()[last.end_col_offset :]
    if chain[1:] == [calls.get("all")] and "all" not in draft.given("own"):
        draft.edit(last, partial(_instead_of_all, missing))
    else:
        draft.edit(last, partial(_appended, missing, b"#" in rest_of_line))


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _check_end(draft: Draft, chain: Sequence[ast.expr]) -> None:
    last = chain[-1]
    following = next_call(draft, last)
    name = called_name(following) if following else ""
    if following and (name not in _FETCHING or name in draft.given("own")):
        raise UnsureError(f"{name}() may not work on the query once it loads more")
    if is_django(draft) and not following and isinstance(last, ast.Attribute):
        statement = draft.tree.parents[last]
        if [_last_name(node) for node in getattr(statement, "targets", ())] != ["queryset"]:
            raise UnsureError("the manager itself is kept, and a queryset has other methods")
    rivals = (draft.place.line + int(offset) for offset in draft.given("rival"))
    lines = {_name_line(node) for node in chain}
    if (line := next((rival for rival in rivals if rival not in lines), None)) is not None:
        raise UnsureError(f"line {line} loads the same relation in a way of its own")


def _appended(loads: _Loads, same_line: bool, node: Any) -> Any:
    for method, values in loads.items():
        node = called(node, method, values, same_line=same_line)
    return node


def _instead_of_all(loads: _Loads, node: Any) -> Any:
    (method, values), *others = loads.items()
    renamed = node.with_changes(func=node.func.with_changes(attr=cst.Name(method)))
    return _appended(dict(others), False, extended(renamed, values))
