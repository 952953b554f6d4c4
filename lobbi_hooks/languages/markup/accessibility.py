"""An element's accessible name and role. Content that is out of sight is taken to name it."""

import re
from collections.abc import Callable, Iterator

from lobbi_hooks.languages.markup.elements import Content, Element
from lobbi_hooks.languages.markup.widgets import is_icon, native_tag

_NAMING = ("aria-label", "aria-labelledby", "title", "titleaccess", "arialabel")
_WRITES_TEXT = (
    r"(v|x|ng)-(text|html|t|translate|bind.*)|(dangerouslyset)?inner(html|text)|textcontent"
    r"|children|text|translate|i18n|tal:(content|replace)"
)
_UNDISPLAYED = r"""display["']?\s*:\s*["']?none|visibility["']?\s*:\s*["']?hidden"""
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "hide", "invisible"})
_SHOWN_AGAIN = r":(block|flex|inline|grid|visible)|\bd-(sm|md|lg|x+l)-"
_DIALOG = r"(?i)modal|dialog|offcanvas|drawer|menu|panel|pane|popup"
_ICON_CLASS = r"icon|(^|[\s\"'`])(fa[srlb]?|bi|mdi|pi|ti|ri|i)([-\s]|$)"
_CONTROLS = ("button", "input", "select", "textarea", "summary")
_LINKING = ("href", "xlink:href", "xlinkhref", "routerlink", "ng-href", "ui-sref", "v-link")
_LENDS_PROPS = r"(?i)tooltip|tippy|trigger|slot|target|anchor"


def is_given(element: Element, *names: str) -> bool:
    """Whether any of these attributes may have a value that is not blank."""
    found = (element.attributes.get(name) for name in names)
    return any(attr and (attr.is_computed or attr.value.strip()) for attr in found)


def may_be(element: Element, name: str, *values: str) -> bool:
    attribute = element.attributes.get(name)
    return attribute is not None and (attribute.is_computed or attribute.value.lower() in values)


def is_open_ended(element: Element) -> bool:
    """It may have attributes that are not written on it: by a spread, or from its parent."""
    parent = element.container
    if element.has_spread or parent is None or not parent.is_component:
        return element.has_spread
    lends = {"aschild", "as-child"} & parent.attributes.keys() or re.search(
        _LENDS_PROPS, parent.tag
    )
    return bool(lends) or element.is_prop


def is_presentational(element: Element) -> bool:
    return element.fixed("role") in ("presentation", "none")


def is_hidden(element: Element) -> bool:
    """From screen readers. What is around it and hidden from sight is shown sooner or later."""
    return _hides_itself(element) or any(map(_hides_its_content, element.ancestors()))


def _hides_itself(element: Element) -> bool:
    classes = element.fixed("class") or ""
    return (
        may_be(element, "aria-hidden", "true", "")
        or element.fixed("hidden") not in (None, "false")
        or re.search(_UNDISPLAYED, element.written("style")) is not None
        or not (_HIDING_CLASSES.isdisjoint(classes.split()) or re.search(_SHOWN_AGAIN, classes))
    )


def _hides_its_content(element: Element) -> bool:
    # A closed dialog is written with aria-hidden, which its script removes.
    is_dialog = re.search(_DIALOG, element.written("class") + element.written("role"))
    is_picture = element.fixed("role") == "img" and is_given(element, *_NAMING)
    return is_picture or (element.fixed("aria-hidden") in ("true", "") and not is_dialog)


def is_control(element: Element) -> bool:
    """The keyboard reaches it and works it with no help."""
    tag = native_tag(element)
    if tag in ("a", "area"):
        return element.has_spread or not element.attributes.keys().isdisjoint(_LINKING)
    return tag in _CONTROLS and element.fixed("type") != "hidden"


def names_itself(element: Element) -> bool:
    return is_given(element, *_NAMING)


def may_hold_text(element: Element, is_icon: Callable[[Element], bool] = is_icon) -> bool:
    """Whether its content may give it a name."""
    waiting = [element]
    while waiting:
        holder = waiting.pop()
        is_spread = holder.has_spread and holder.tag != "svg"
        if is_spread or any(re.fullmatch(_WRITES_TEXT, text) for text in holder.attributes):
            return True
        for part in _spoken_parts(holder):
            if isinstance(part, Content) or _speaks(part, is_icon):
                return True
            waiting += [] if is_icon(part) or part.tag in ("select", "textarea") else [part]
    return False


def _spoken_parts(element: Element) -> Iterator[Element | Content]:
    for child in element.children:
        is_branch = isinstance(child, Content) and child.kind == "control"
        for part in child.elements if isinstance(child, Content) and is_branch else [child]:
            if isinstance(part, Element):
                yield from () if part.fixed("aria-hidden") in ("true", "") else (part,)
            elif part.text.replace("&nbsp;", "").strip():
                yield part


def _speaks(element: Element, is_icon: Callable[[Element], bool]) -> bool:
    """By itself, whatever it holds."""
    if names_itself(element) or is_given(element, "alt", "label") or element.has_spread:
        return True
    if not native_tag(element) and element.is_component:
        return not is_icon(element)
    # A script fills an empty element that it can find.
    is_found = not {"id", "ref"}.isdisjoint(element.attributes) and not element.children
    is_filled = is_found and element.tag in ("span", "div") and not _is_font_icon(element)
    return is_filled or element.tag == "slot"


def _is_font_icon(element: Element) -> bool:
    return re.search(_ICON_CLASS, element.written("class")) is not None
