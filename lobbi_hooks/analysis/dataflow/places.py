"""The variable, the keys and the spelling of a place in the IR, such as `a.b["c"]`."""

from lobbi_hooks.analysis.dataflow.terms import ENTRY, Keys
from lobbi_hooks.languages import code


def is_operation(node: code.Node, operator: str) -> bool:
    return isinstance(node, code.Operation) and node.operator == operator


def key_of(node: code.Node) -> str:
    if isinstance(node, code.Constant) and isinstance(node.value, str | int):
        return str(node.value)
    return "?" if isinstance(node, code.Opaque) and node.traits else ENTRY


def root_of(node: code.Node) -> tuple[str, Keys]:
    """The variable and the keys of `a.b["c"]`."""
    keys: list[str] = []
    while not isinstance(node, code.Local):
        if isinstance(node, code.Attribute):
            keys.append(node.name)
            node = node.owner
        elif isinstance(node, code.Operation) and node.operator == "index":
            keys.append(key_of(node.operands[1]))
            node = node.operands[0]
        else:
            return "", ()
    return node.name, tuple(reversed(keys))


def label_of(node: code.Node) -> str:
    """The names of a chain of attributes, without the literals that may stand in it."""
    if isinstance(node, code.Attribute):
        return f"{label_of(node.owner)}.{node.name}".lstrip(".")
    if isinstance(node, code.Local):
        return node.name.partition("#")[0]
    is_plain = isinstance(node, code.Global) and not node.name.startswith(("$p", "$c"))
    return code.last_name(node).rpartition(":")[2] if is_plain else ""
