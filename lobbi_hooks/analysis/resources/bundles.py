"""What a JS/TS file adds to a bundle: whole libraries, and the pages of all its routes."""

from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.names import imported_by
from lobbi_hooks.languages.javascript.tree import Node, callee_of, member_of, properties_of, text_of
from lobbi_hooks.models.loader import vocabulary

_PAGE_KEYS = ("component", "Component", "element")


class WholeImport(Struct, frozen=True, array_like=True):
    package: str
    """As it is imported."""
    line: int
    form: str
    """`named`, `members` for a namespace of which only members are read, or `whole`."""


def library_of(specifier: str) -> str:
    """Its key in `heavy_packages`, if it has one."""
    return "react-icons" if specifier.startswith("react-icons/") else specifier


def whole_imports(script: Script) -> Iterator[WholeImport]:
    statements = (
        (one, text_of(one.child("source"))) for one in script.tree.nodes("import_statement")
    )
    calls = script.tree.nodes("call_expression") if "require" in script.text else []
    for node, specifier in (*statements, *((call, imported_by(call)) for call in calls)):
        if specifier and (heavy := vocabulary().heavy_packages.get(library_of(specifier))):
            form = _form(script, node)
            if not {"named": heavy.unless_named, "members": heavy.unless_members}.get(form):
                yield WholeImport(specifier, node.line, form)


def _form(script: Script, statement: Node) -> str:
    clauses = statement.of_kind("import_clause")
    if clauses and all(child.kind == "named_imports" for child in clauses[0].children):
        return "named"
    names = (
        name for node in script.tree.within(statement, "namespace_import") for name in node.children
    )
    uses = [
        use
        for binding in filter(None, map(script.bindings.of, names))
        for use in script.bindings.uses(binding)
    ]
    return "members" if uses and all(member_of(use.parent) for use in uses) else "whole"


def eager_pages(script: Script) -> list[Node]:
    """One mention of each imported page among its routes; none if it loads anything on demand."""
    pages = {node.text: node for node in _routed(script)} if "path" in script.text else {}
    callees = map(callee_of, script.tree.nodes("call_expression") if pages else ())
    return [] if any(node and node.kind == "import" for node in callees) else list(pages.values())


def _routed(script: Script) -> Iterator[Node]:
    elements = script.tree.nodes("jsx_opening_element", "jsx_self_closing_element")
    routes = (*map(properties_of, script.tree.nodes("object")), *map(_attributes, elements))
    for value in (one[key] for one in routes if "path" in one for key in _PAGE_KEYS if key in one):
        names = [
            node for node in script.tree.within(value, "identifier") if node.text[:1].isupper()
        ]
        # The last to open is the page, inside whatever guards it.
        opened = [
            name for name in names if name.parent and name.parent.kind != "jsx_closing_element"
        ]
        binding = script.bindings.of(opened[-1]) if opened else None
        if binding and binding.kind == "import":
            yield opened[-1]


def _attributes(element: Node) -> dict[str, Node]:
    given = (node.children for node in element.of_kind("jsx_attribute"))
    return {parts[0].text: parts[-1] for parts in given if parts}
