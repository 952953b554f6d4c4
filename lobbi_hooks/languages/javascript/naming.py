"""What the functions and classes of a JS/TS file are called."""

from lobbi_hooks.languages.javascript.tree import (
    CLASSES,
    FUNCTIONS,
    Node,
    Tree,
    call_taking,
    called_name,
    callee_of,
    dotted,
    key_of,
    method_of,
)
from lobbi_hooks.models.loader import vocabulary

DEFINITIONS = (*FUNCTIONS, *CLASSES)


class Naming:
    def __init__(self, tree: Tree) -> None:
        self._symbols: dict[Node, str] = {}
        self._keys: dict[Node, str] = {}
        taken: set[str] = set()
        for node in tree.nodes(*DEFINITIONS):
            name = own_name(node)
            symbol = ".".join(filter(None, [self.symbol(node.parent), name]))
            self._symbols[node] = symbol
            self._keys[node] = symbol if name and symbol not in taken else f"{symbol}@{node.start}"
            taken.add(symbol)

    def symbol(self, node: Node | None) -> str:
        """The named function or class that a node is or lies in, such as `Cart.total`."""
        if node is not None and node.kind not in DEFINITIONS:
            node = node.enclosing(*DEFINITIONS)
        return self._symbols[node] if node else ""

    def shown(self, node: Node) -> str:
        """Its symbol for a message, in which the default export goes without a name."""
        return f"{self.symbol(node)}.".removeprefix("default.").rstrip(".")

    def label(self, function: Node) -> str:
        """For a message: `Cart.total()`, or `the callback of useEffect() in Board`."""
        name, outer = own_name(function), self.shown(function.parent or function)
        if name == "default":
            return "the default export"
        if name:
            return f"{self.shown(function)}()"
        call, holder = call_taking(function), function.parent and function.parent.parent
        if call is not None and called_name(call):
            written = dotted(callee_of(call))
            is_short = written and written.count(".") < 2 and "(" not in written
            kind = f"the callback of {written if is_short else called_name(call)}()"
        elif holder is not None and holder.kind == "jsx_attribute":
            kind = f"the {holder.children[0].text} callback"
        else:
            kind = f"the function on line {function.line}"
        return f"{kind} in {outer}" if outer else kind

    def key(self, definition: Node | None) -> str:
        """Tells a function from all others in its file. Empty for the file's own level."""
        return self._keys[definition] if definition else ""


def symbol_of(key: str) -> str:
    return key.partition("@")[0]


def own_name(node: Node) -> str:
    """Of a definition or an object, from itself or from what it is assigned to; else empty."""
    parent = node.parent
    if node.kind == "method_definition" and parent:
        return _member(own_name(parent) if parent.kind == "object" else "", node.child("name"))
    written = key_of(node.child("name")) or ""
    return written if node.kind.endswith("_declaration") else _given_name(node) or written


def _given_name(node: Node) -> str:
    parent, call = node.parent, call_taking(node)
    if call is not None:
        return _given_name(call) if called_name(call) in vocabulary().js_function_wrappers else ""
    if parent is None:
        return ""
    if parent.parent and method_of(parent.parent) == (node, "bind"):
        return _given_name(parent.parent)
    if parent.kind in ("variable_declarator", "public_field_definition"):
        return _member("", parent.child("name"))
    if parent.kind == "pair" and parent.parent:
        return _member(own_name(parent.parent), parent.child("key"))
    if parent.kind == "assignment_expression":
        target = dotted(parent.child("left")).replace(".prototype", "")
        if target == "module.exports":
            return "default"
        return target.removeprefix("module.").removeprefix("exports.").removeprefix("this.")
    return "default" if parent.kind == "export_statement" else ""


def _member(owner: str, key: Node | None) -> str:
    # A key in quotes may be any text, a secret included.
    name = key.text if key is not None and "identifier" in key.kind else ""
    return f"{owner}.{name}" if owner and name else name
