"""GraphQL resolvers that are written as objects: resolver maps, and graphql-js's fields."""

import re
from collections.abc import Iterator

from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import (
    Node,
    arguments_of,
    called_name,
    dotted,
    properties_of,
    text_of,
)

ROOTS = {"Query": "get", "Mutation": "post", "Subscription": "get"}
"""The types whose fields run once for a request, each with the method that it is like."""
_MENTION = r"[rR]esolve|\b(Query|Mutation|Subscription)\s*[:,]"
_TYPE = re.compile(r"[A-Z]\w*[a-z]\w*")
_GENERATED_TYPE = r"\b([A-Z]\w*?)(?:Relation)?Resolvers\b(?!\[)"
_ROOT = "|".join(ROOTS)
_SCALAR = frozenset({"serialize", "parseValue", "parseLiteral"})
Resolver = tuple[str, str, Node]
"""The parent type, the field, and its value. With no field, that is an object in another file."""


def resolvers_in(script: Script) -> Iterator[Resolver]:
    for node in script.tree.nodes("object") if re.search(_MENTION, script.text) else ():
        members = properties_of(node)
        annotation = node.parent and node.parent.child("type")
        written = annotation.text if annotation else ""
        if "resolve" in members and "type" in members and "GraphQL" in script.text:
            yield _owner(node), own_name(node).rpartition(".")[2] or "resolve", members["resolve"]
        elif _is_map(node, members, written):
            for parent in filter(_TYPE.fullmatch, members):
                yield from _fields(script, parent, members[parent])
        elif typed := re.search(_GENERATED_TYPE, written):
            yield from _fields(script, typed[1], node)


def _is_map(node: Node, members: dict[str, Node], annotation: str) -> bool:
    types = [name for name in members if _TYPE.fullmatch(name)]
    if not types or any(member.kind in ("string", "number") for member in members.values()):
        return False
    is_named = "resolver" in f"{own_name(node)} {annotation}".lower()
    # `Subscription` is as often a table, and Apollo's client has policies by type.
    has_roots = "Query" in types or "Mutation" in types
    return is_named or (has_roots and "typePolicies" not in own_name(node))


def _fields(script: Script, parent: str, holder: Node) -> Iterator[Resolver]:
    value = script.bindings.value_of(holder)
    if value.kind != "object":
        yield from [(parent, "", holder)] if dotted(holder) and "(" not in dotted(value) else ()
        return
    for name, node in properties_of(value).items():
        if name not in _SCALAR and name != "__resolveType":
            options = properties_of(node)
            yield parent, name, options.get("subscribe") or options.get("resolve") or node
    spread = (inner for node in value.of_kind("spread_element") for inner in node.children)
    yield from ((parent, "", node) for node in spread)


def _owner(field: Node) -> str:
    """Its `GraphQLObjectType`. A field that is declared apart from any is most often a root's."""
    made = (outer for outer in field.ancestors() if called_name(outer) == "GraphQLObjectType")
    names = (properties_of(arg).get("name") for call in made for arg in arguments_of(call))
    name = next(filter(None, map(text_of, names)), "Query")
    return root[0] if (root := re.search(_ROOT, name)) else name
