"""An image with no text alternative."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit, Remedy, Severity
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.markup import accessibility
from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.languages.markup.page import Page
from lobbi_hooks.languages.markup.widgets import native_tag
from lobbi_hooks.phases.ux.interface import Markup, in_every_dialect, owner_of, takes_attributes

_MAY_BE_GIVEN_ONE = 0.5


def find(file: Markup) -> Iterator[Hit]:
    for image in file.elements:
        if _is_image(image) and _lacks_alternative(image):
            owner = owner_of(file, image)
            yield file.hit_on(
                image,
                f"<{image.tag}> in {owner} has no alt, so a screen reader cannot say what it is.",
                confidence=_MAY_BE_GIVEN_ONE if _may_get_one(file, image) else None,
                remedy=Remedy(f"Give each image in {owner} an alt"),
            )


def _is_image(element: Element) -> bool:
    tag = native_tag(element)
    if tag == "input":
        return (element.fixed("type") or "").lower() == "image"
    return tag == "img" or (tag == "area" and "href" in element.attributes)


def _may_get_one(file: Markup, image: Element) -> bool:
    """From the component's user, or from the script that will give it a source."""
    has_source = any("src" in name or name == "href" for name in image.attributes)
    is_blank = isinstance(file, Page) and not has_source
    return is_blank or takes_attributes(file, image)


def _lacks_alternative(image: Element) -> bool:
    alt = image.attributes.get("alt")
    # In JSX a bare `alt` is `true`, which React drops.
    return not (
        (alt and (image.node is None or alt.expression))
        or accessibility.names_itself(image)
        or accessibility.is_open_ended(image)
        or accessibility.is_presentational(image)
        or accessibility.is_hidden(image)
    )


RULE = DocumentedRule(
    id="img-missing-alt",
    phase="ux",
    category="ux",
    summary="An image has no text alternative.",
    cure='Say in `alt` what the image shows, or write `alt=""` if it only decorates.',
    impact=6,
    severity=Severity.HIGH,
    effort=9,
    confidence=0.95,
    innovation=1,
    tags=("accessibility",),
    standards=("WCAG 2.2 SC 1.1.1",),
    aliases=(
        "eslint:alt-text",
        "eslint:require-img-alt",
        "biome:a11y/useAltText",
        "svelte:a11y_missing_attribute",
    ),
    checks=in_every_dialect(find),
    module=__file__,
)
