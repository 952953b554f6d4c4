"""What the components of well-known libraries render."""

import re

from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.models.loader import vocabulary


def native_tag(element: Element) -> str:
    """The HTML element that it is, or is known to pass its attributes to; else empty."""
    if not element.is_component:
        return element.tag
    if not element.origin:
        return vocabulary().native_tags.get(_plain(element.tag), "")
    natives = vocabulary().native_components.items()
    return next((tag for tag, pattern in natives if re.fullmatch(pattern, element.origin)), "")


def is_icon(element: Element) -> bool:
    """A component that draws a picture, and has no text unless it is given some."""
    if element.origin:
        return re.match(vocabulary().icon_libraries, element.origin) is not None
    return _plain(element.tag) in vocabulary().icon_tags


def draws_a_picture(source: str) -> bool:
    """Whether a script's JSX becomes an image file, and so never reaches a browser."""
    return re.search(vocabulary().picture_renderers, source) is not None


def _plain(tag: str) -> str:
    return tag.replace("-", "").lower()
