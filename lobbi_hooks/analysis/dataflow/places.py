"""The variable, the keys and the spelling of a place in the IR, such as `a.b["c"]`."""

from lobbi_hooks.analysis.dataflow.terms import ENTRY, Keys
from lobbi_hooks.languages import ir


def is_operation(node: ir.Node, operator: str) -> bool:
    return isinstance(node, ir.Operation) and node.operator == operator


def key_of(node: ir.Node) -> str:
    if isinstance(node, ir.Constant) and isinstance(node.value, str | int):
        return str(node.value)
    return "?" if isinstance(node, ir.Opaque) and node.traits else ENTRY


def root_of(node: ir.Node) -> tuple[str, Keys]:
    """The variable and the keys of `a.b["c"]`."""
    keys: list[str] = []
    while not isinstance(node, ir.Local):
        if isinstance(node, ir.Attribute):
            keys.append(node.name)
            node = node.owner
        elif isinstance(node, ir.Operation) and node.operator == "index":
            keys.append(key_of(node.operands[1]))
            node = node.operands[0]
        else:
            return "", ()
    return node.name, tuple(reversed(keys))


def label_of(node: ir.Node) -> str:
    """The names of a chain of attributes, without the literals that may stand in it."""
    if isinstance(node, ir.Attribute):
        return f"{label_of(node.owner)}.{node.name}".lstrip(".")
    if isinstance(node, ir.Local):
        return node.name.partition("#")[0]
    is_plain = isinstance(node, ir.Global) and not node.name.startswith(("$p", "$c"))
    return ir.last_name(node).rpartition(":")[2] if is_plain else ""
