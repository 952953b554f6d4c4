"""Keeping the order of a Django query's rows, which a join may change.

Once it has statistics, SQLite drives a join from the smaller table.
"""

import ast

from lobbi_hooks.fixes.draft import Draft, UnsureError
from lobbi_hooks.fixes.loader_options import class_named
from lobbi_hooks.fixes.plain_queries import is_column, ordering
from lobbi_hooks.fixes.spelling import spelled
from lobbi_hooks.languages.python.tree import called_name

_EQUAL = ("", "exact", "isnull", "pk", "id")


def pinned(draft: Draft, calls: list[ast.Call], *, is_sliced: bool) -> list[str]:
    """The arguments of an `order_by()` that keeps today's order; none if it is fixed already."""
    names, keys, indexed = ordering(draft, calls), draft.given("key"), draft.given("indexed")
    if any(name.lstrip("-") in keys for name in names):
        return []
    if is_sliced:
        raise UnsureError("a join may put other rows in the slice; end their ordering with pk")
    filters = (call for call in calls if called_name(call) in ("filter", "exclude"))
    is_by_key = all(_is_read_by_key(draft, call) for call in filters)
    if not (draft.given("serial") and is_by_key and all(is_column(draft, name) for name in names)):
        raise UnsureError("a join may put the rows in another order; end their ordering with pk")
    # An index that is read backwards gives equal rows backwards too.
    return [*names, "-pk" if names and names[-1] in [f"-{name}" for name in indexed] else "pk"]


def prefetches_in_order(draft: Draft) -> dict[str, str]:
    """By lookup, a `Prefetch` for each many-to-many relation whose link table would be joined."""
    listed = (node.value for node in draft.tree.nodes(ast.Attribute) if node.attr == "all")
    walked = {node.attr for node in listed if isinstance(node, ast.Attribute)}
    named = [name for name in draft.tree.nodes(ast.Name) if [name.id] == draft.given("model")]
    found = {}
    for lookup, target, manager, *names in map(str.split, draft.given("linked")):
        is_walked = draft.given("page") or lookup.rpartition("__")[2] in walked
        if is_walked and {"pk", "id"}.isdisjoint(name.lstrip("-") for name in names):
            if not named:
                raise UnsureError(f"a prefetch may put the {target} rows in another order")
            model = min(named, key=lambda name: abs(name.lineno - draft.place.line))
            query = f"{class_named(draft, model, target)}.{manager}"
            query += f".order_by({', '.join(map(draft.quoted, [*names, 'pk']))})"
            prefetch = spelled(draft, model, "django.db.models", "Prefetch")
            found[lookup] = f"{prefetch}({draft.quoted(lookup)}, {query})"
    return found


def _is_read_by_key(draft: Draft, call: ast.Call, *, is_alone: bool = True) -> bool:
    """The condition makes the database read neither another table nor a range of an index."""
    inner = [node for part in call.args for node in draft.tree.within(part, ast.Call)]
    if len(inner) < len(call.args) or any(called_name(node) != "Q" for node in inner):
        return False
    for keyword in call.keywords:
        name, _, lookup = (keyword.arg or "").partition("__")
        is_scanned = is_column(draft, name) and name not in draft.given("indexed")
        is_own = is_column(draft, name) or is_column(draft, f"{name}_id")
        if not is_scanned and not (is_own and is_alone and lookup in _EQUAL):
            return False
    return all(_is_read_by_key(draft, node, is_alone=False) for node in inner)
