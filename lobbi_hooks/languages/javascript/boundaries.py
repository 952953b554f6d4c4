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
    catching = (one for one in members if key_of(one.child("name")) in _CATCHING_METHODS)
    classes = list(filter(None, (one.enclosing(*CLASSES) for one in catching)))
    catches = _uses_one(script) or any(_is_used(script, one) for one in classes)
    return Boundaries(mount, catches, bool(classes), router)


def _call_of(script: Script, hint: re.Pattern[str], reference: str) -> tuple[int, int] | None:
    calls = script.tree.nodes("call_expression") if hint.search(script.text) else ()
    found = (one for one in calls if re.fullmatch(reference, script.names.called(one) or ""))
    return next(((one.line, one.end_line) for one in found), None)


def _uses_one(script: Script) -> bool:
    tree = script.tree
    # One of the project's own is judged by its code, and not by its name.
    tags = [one for one in script.elements if one.is_component and one.origin[:1] not in (".", ":")]
    named = [one.tag for one in tags] + [called_name(one) for one in tree.nodes("call_expression")]
    named += [parts_of(one.origin)[1][-1] for one in tags if parts_of(one.origin)[1]]
    keys = tree.nodes("property_identifier", "shorthand_property_identifier")
    return (
        any(map(_BOUNDARY_NAME.search, named))
        or any(re.fullmatch(_HAS_ONE_BUILT_IN, one.origin) for one in tags)
        or any(one.text in _ROUTE_OPTIONS for one in keys)
        or _exports_one_for_its_route(script)
    )


def _exports_one_for_its_route(script: Script) -> bool:
    """As the route modules of Remix, React Router and Expo do. A class has to be used."""
    names = script.tree.nodes("identifier")
    for name in (one for one in names if _BOUNDARY_NAME.fullmatch(one.text)):
        holder = name.parent.kind if name.parent else ""
        is_declared = holder in ("function_declaration", "variable_declarator", "export_specifier")
        if is_declared and name.enclosing("export_statement") and not _wraps(script, name):
            return True
    return False


def _wraps(script: Script, name: Node) -> bool:
    """A route's boundary is shown in place of the route, so it is given no children."""
    inside = script.tree.subtree(name.parent) if name.parent else []
    return any(one.text == "children" for one in inside if not one.children)


def _is_used(script: Script, definition: Node) -> bool:
    binding = script.bindings.of(definition.child("name"))
    uses = script.bindings.uses(binding) if binding else []
    return any(one.parent and one.parent.kind.startswith(("jsx_", "arguments")) for one in uses)
