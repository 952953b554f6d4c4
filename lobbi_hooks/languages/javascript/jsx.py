"""JSX as elements."""

from lobbi_hooks.languages.javascript.bindings import Bindings
from lobbi_hooks.languages.javascript.names import Names
from lobbi_hooks.languages.javascript.tree import Node, Tree, text_of
from lobbi_hooks.languages.markup.elements import Attribute, Content, Element

_ELEMENTS = ("jsx_element", "jsx_self_closing_element")
_AS_IN_HTML = {"htmlfor": "for", "classname": "class", "ondoubleclick": "ondblclick"}


def markup_of(tree: Tree) -> tuple[Element, list[Element]]:
    """An element without a tag that holds the outermost ones, and a list of them all."""
    root = Element("", False, 1, 1)
    made = {node: _element(node) for node in tree.nodes(*_ELEMENTS)}
    slots: dict[Node, Content] = {}
    for node, element in made.items():
        around = next(
            (ancestor for ancestor in node.ancestors() if ancestor in made or ancestor in slots),
            None,
        )
        outer = node.enclosing(*_ELEMENTS)
        element.parent = made[outer] if outer else root
        element.is_prop = around in made and node.parent is not around
        if around is None:
            root.children.append(element)
            element.is_whole_component = True
        elif around in slots:
            slots[around].elements.append(element)
        for child in node.children if node.kind == "jsx_element" else ():
            part = made.get(child) or _content(child)
            element.children += [part] if part else []
            slots |= {child: part} if isinstance(part, Content) else {}
    return root, list(made.values())


def _element(node: Node) -> Element:
    opening = node.child("open_tag") or node
    name = opening.child("name")
    tag = name.text if name else ""
    is_plain = not tag or (tag.isalnum() and tag[0].islower())
    lines = opening.line, opening.end_line
    element = Element(tag.lower() if is_plain else tag, not is_plain, *lines, node=opening)
    element.has_spread = bool(opening.of_kind("jsx_expression"))
    attributes = map(_attribute, opening.of_kind("jsx_attribute"))
    element.attributes = {
        attribute.name: attribute
        for attribute in attributes
        if not _is_nothing(attribute.expression)
    }
    return element


def _attribute(node: Node) -> Attribute:
    written, *values = node.children
    name = _AS_IN_HTML.get(written.text.lower(), written.text.lower())
    if values and values[0].kind == "jsx_expression":
        values = values[0].children
    if not values:
        return Attribute(name, "", node.line, (node.end, node.end))
    value, text = values[0], text_of(values[0])
    is_fixed = text is not None or value.kind in ("true", "false", "number")
    shown = value.text if text is None else text
    return Attribute(name, shown, node.line, (value.start, value.end), not is_fixed, value)


def _content(node: Node) -> Content | None:
    span = node.start, node.end
    if node.kind == "jsx_expression" and node.children:
        text = text_of(node.children[0])
        if text is None:
            value = node.children[0]
            return Content(
                "control" if _only_chooses(value) else "output", node.text, node.line, span, value
            )
    else:
        text = node.text if node.kind in ("jsx_text", "html_character_reference") else ""
    return Content("text", text.strip(), node.line, span) if text.strip() else None


def _only_chooses(value: Node) -> bool:
    """As `open ? <A /> : null` does, it gives elements or nothing, and never text."""
    if value.kind == "ternary_expression":
        return all(_only_chooses(child) for child in value.children if child.field != "condition")
    if "&&" in value.tokens:
        return _only_chooses(value.children[-1])
    return value.kind in _ELEMENTS or _is_nothing(value)


def _is_nothing(value: Node | None) -> bool:
    return value is not None and value.kind in ("null", "undefined")


def trace_origins(elements: list[Element], bindings: Bindings, names: Names) -> None:
    """Say where each component comes from. Vue's `<my-icon>` is the script's `MyIcon`."""
    for element in (one for one in elements if one.is_component):
        if element.node:
            reference = names.of(element.node.child("name"))
        else:
            name = "".join(word[:1].upper() + word[1:] for word in element.tag.split("-"))
            binding = bindings.at_top(name)
            reference = names.of(binding.node) if binding else None
        element.origin = reference if reference and ":" in reference else ""
