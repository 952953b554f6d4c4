"""The roots and error boundaries of a React application."""

import re

from msgspec import Struct

from lobbi_hooks.languages.javascript.names import parts_of
from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import CLASSES, Node, called_name, key_of
from lobbi_hooks.models.loader import vocabulary

_MAY_MOUNT = re.compile(r"react-dom|ReactDOM|AppRegistry|registerRootComponent")
_MAY_ROUTE = re.compile(r"create(Browser|Hash|Memory)Router")
_DATA_ROUTER = r"react-router(-dom)?:create(Browser|Hash|Memory)Router"
_MAY_CATCH = (
    r"Boundary|DidCatch|StateFromError|[eE]rror(Element|Component)|react-admin|ra-core|boundary"
)
_CATCHING_METHODS = ("componentDidCatch", "getDerivedStateFromError")
_BOUNDARY_NAME = re.compile(r"(Error|Catch)Boundary")
_ROUTE_OPTIONS = ("errorElement", "ErrorBoundary", "errorComponent", "defaultErrorComponent")
_HAS_ONE_BUILT_IN = r"(react-admin|ra-core):(Core)?Admin(UI)?|react-error-boundary:.*"


class Boundaries(Struct, frozen=True, array_like=True):
    mount: tuple[int, int] | None = None
    """The lines of the call that starts React."""
    catches: bool = False
    """It puts a boundary to use."""
    defines: bool = False
    """It has a class that catches errors, for another file to use."""
    router: tuple[int, int] | None = None
    """The lines that make a data router of React Router, which has a boundary for developers."""


def boundaries_of(script: Script) -> Boundaries:
    mount = _call_of(script, _MAY_MOUNT, vocabulary().root_mounts)
    router = _call_of(script, _MAY_ROUTE, _DATA_ROUTER)
    if not re.search(_MAY_CATCH, script.text):
        return Boundaries(mount, router=router)
    members = script.tree.nodes("method_definition", "public_field_definition")
    catching = (member for member in members if key_of(member.child("name")) in _CATCHING_METHODS)
    classes = list(filter(None, (node.enclosing(*CLASSES) for node in catching)))
    catches = _uses_one(script) or any(_is_used(script, cls) for cls in classes)
    return Boundaries(mount, catches, bool(classes), router)


def _call_of(script: Script, hint: re.Pattern[str], reference: str) -> tuple[int, int] | None:
    calls = script.tree.nodes("call_expression") if hint.search(script.text) else ()
    found = (call for call in calls if re.fullmatch(reference, script.names.called(call) or ""))
    return next(((node.line, node.end_line) for node in found), None)


def _uses_one(script: Script) -> bool:
    tree = script.tree
    # One of the project's own is judged by its code, and not by its name.
    tags = [
        element
        for element in script.elements
        if element.is_component and element.origin[:1] not in (".", ":")
    ]
    named = [tag.tag for tag in tags] + [
        called_name(node) for node in tree.nodes("call_expression")
    ]
    named += [parts_of(tag.origin)[1][-1] for tag in tags if parts_of(tag.origin)[1]]
    keys = tree.nodes("property_identifier", "shorthand_property_identifier")
    return (
        any(map(_BOUNDARY_NAME.search, named))
        or any(re.fullmatch(_HAS_ONE_BUILT_IN, tag.origin) for tag in tags)
        or any(key.text in _ROUTE_OPTIONS for key in keys)
        or _exports_one_for_its_route(script)
    )


def _exports_one_for_its_route(script: Script) -> bool:
    """As the route modules of Remix, React Router and Expo do. A class has to be used."""
    names = script.tree.nodes("identifier")
    for name in (node for node in names if _BOUNDARY_NAME.fullmatch(node.text)):
        holder = name.parent.kind if name.parent else ""
        is_declared = holder in ("function_declaration", "variable_declarator", "export_specifier")
        if is_declared and name.enclosing("export_statement") and not _wraps(script, name):
            return True
    return False


def _wraps(script: Script, name: Node) -> bool:
    """A route's boundary is shown in place of the route, so it is given no children."""
    inside = script.tree.subtree(name.parent) if name.parent else []
    return any(inner.text == "children" for inner in inside if not inner.children)


def _is_used(script: Script, definition: Node) -> bool:
    binding = script.bindings.of(definition.child("name"))
    uses = script.bindings.uses(binding) if binding else []
    return any(use.parent and use.parent.kind.startswith(("jsx_", "arguments")) for use in uses)
