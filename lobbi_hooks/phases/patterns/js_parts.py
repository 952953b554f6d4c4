"""The parts into which a script could be split, and how much of it is data."""

from collections.abc import Iterator

from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.loops import STATEMENTS
from lobbi_hooks.languages.javascript.naming import own_name
from lobbi_hooks.languages.javascript.tree import (
    CLASSES,
    FUNCTIONS,
    Node,
    called_name,
    dotted,
    function_of,
    key_of,
)

_SECTIONED = ("statement_block", "class_body", "object", "switch_body")
_LITERALS = ("object", "array", "template_string", "enum_body")
_NO_PART = ("import_statement", "markup", "casts", "decorator")
_KINDS = dict.fromkeys(STATEMENTS, "loop") | {"if_statement": "branch", "pair": "entry"}
# From a statement or a member to what it defines.
_HOLDERS = (
    *("export_statement", "lexical_declaration", "variable_declaration", "variable_declarator"),
    *("expression_statement", "assignment_expression", "pair", "public_field_definition"),
)


def parts_of(script: Script, whole: Node, limit: float) -> Iterator[Node]:
    """A part that would be too large for a file of its own is taken section by section."""
    size = script.lines_of_code_in
    for part in (child for child in whole.children if child.kind not in _NO_PART):
        inner = script.tree.within(part, *_SECTIONED) if size(part) > limit else []
        main = next((node for node in inner if 2 * size(node) > size(part)), None)
        yield from parts_of(script, main, limit) if main and main.children else [part]


def _defined_name(part: Node) -> str:
    """Empty if the part defines nothing."""
    node = _defined(part)
    name = own_name(node) if node is not part or node.kind in (*FUNCTIONS, *CLASSES) else ""
    name = name or (key_of(node.child("name")) or "" if "declaration" in node.kind else "")
    return "" if name == "default" else name.removeprefix("default.")


def describe(script: Script, part: Node) -> str:
    node, name = _defined(part), _defined_name(part)
    if node.kind in FUNCTIONS:
        return script.naming.label(node)
    if name:
        return f"class {name}" if node.kind in CLASSES else name
    function = function_of(part)
    if part.kind == "return_statement" and function is not None:
        return f"what {script.naming.label(function)} returns"
    if node.kind == "call_expression" and called_name(node):
        written = dotted(node)
        callee = written if written.count("(") == 1 else f"{called_name(node)}()"
        return f"the call of {callee} on line {part.line}"
    return f"the {_KINDS.get(part.kind, 'statement')} on line {part.line}"


def _defined(part: Node) -> Node:
    while part.kind in _HOLDERS and part.children:
        part = part.children[-1]
    return part


def lines_of_data(script: Script) -> int:
    """Those of its tables, texts and types, less the functions in them."""
    data: set[int] = set()
    for node in script.tree.nodes(*_LITERALS, "object_type", "interface_body", *FUNCTIONS):
        if node.kind in FUNCTIONS:
            data -= set(range(node.line + 1, node.end_line))
        elif node.end_line > node.line and (node.parent is None or not _is_in_logic(node)):
            data |= set(range(node.line, node.end_line + 1))
    return len(data.intersection(script.code_lines))


def _is_in_logic(literal: Node) -> bool:
    """A function that does nothing but return it is no logic."""
    function = function_of(literal)
    body = function.child("body") if function else None
    if literal.field == "arguments" and literal.parent:
        literal = literal.parent  # a tagged template, such as a style sheet
    if body is None or body is literal:
        return False
    return len(body.children) != 1 or literal.parent is not body.children[0]
