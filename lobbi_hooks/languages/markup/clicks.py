"""What a click on an element is for."""

import re

from lobbi_hooks.languages.markup.accessibility import is_control
from lobbi_hooks.languages.markup.elements import Element

_ELSEWHERE = frozenset({"self", "outside", "away", "window", "document"})
_HARMLESS_CALL = (
    r"[\w$.?!]*(\b(stop(Immediate)?Propagation|preventDefault)|\.(focus|select|blur))(\?\.)?\(\)"
    r"|[\w$.]*\b(stopPropagation|preventDefault|noop)\b|\b(return|false|void|undefined|null)\b"
    r"|[\w$.]*cancelBubble\s*=\s*true"
)
_HEADER = r"^\W*?(function\b[^{]*|(\([^()]*\)|[\w$]+)(\s*:\s*\w+)?\s*=>)"
_DELEGATES = r"\.target\b[^;\n]*\b(closest|matches|tagName)\b|\.target\s*[!=]==?"
_BACKDROP = (
    r"(?i)backdrop|overlay|scrim|(modal|dialog|drawer)[-_]*(bg|background|mask)"
    r"|\bfixed\b.*\binset-0\b|\binset-0\b.*\bfixed\b"
)
_CONTROL_NAME = r"(?i)(button|btn|link|checkbox|radio|switch|toggle|input|select|item|trigger)$"
_SLOT = r"\bchildren\b|\{@render\b|\{%-?\s*(include|block)\b|\bcaller\("


def acts(element: Element, code: str) -> bool:
    """Whether its click handler, `code`, does something that a keyboard user would miss."""
    if _ELSEWHERE.intersection(element.attributes["onclick"].modifiers) or re.search(
        _DELEGATES, code
    ):
        return False
    return any(map(str.isalpha, re.sub(_HARMLESS_CALL, "", re.sub(_HEADER, "", code))))


def is_backdrop(element: Element) -> bool:
    """A click beside a dialog closes it, and so does a key or a button in the dialog."""
    inner = (child for child in element.children if isinstance(child, Element))
    is_called_so = re.search(_BACKDROP, f"{element.written('class')} {element.written('id')}")
    return bool(is_called_so) or any("dialog" in one.written("role") for one in (element, *inner))


def holds_a_slot(element: Element) -> bool:
    """Part of its content comes from whatever uses it, and may be a control."""
    return any(
        part.tag in ("slot", "ng-content")
        if isinstance(part, Element)
        else part.kind == "output" and not part.elements and re.search(_SLOT, part.text)
        for part in element.descendants()
    )


def may_hold_its_control(element: Element) -> bool:
    """Enter on a control inside makes a click, which rises to the element."""
    handler = element.written("onclick")
    for part in (inner for inner in element.descendants() if isinstance(inner, Element)):
        if is_control(part) or (part.is_component and re.search(_CONTROL_NAME, part.tag)):
            has_own_job = "onclick" in part.attributes and part.written("onclick") != handler
            if not has_own_job:
                return True
    return False
