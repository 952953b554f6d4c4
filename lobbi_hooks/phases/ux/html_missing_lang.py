"""A page that does not say which language it is in."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule
from lobbi_hooks.languages.markup.accessibility import is_given
from lobbi_hooks.languages.markup.elements import Element
from lobbi_hooks.languages.markup.widgets import native_tag
from lobbi_hooks.phases.ux.interface import Markup, file_name, in_every_dialect

# Next.js fills in the `lang` of its `<Html>` where it is configured with locales.
_MAY_BE_CONFIGURED = 0.6


def find(file: Markup) -> Iterator[Hit]:
    for root in file.elements:
        if _lacks_language(root) and "documentElement.lang" not in file.text:
            name = file_name(file.path)
            yield file.hit_on(
                root,
                f"<{root.tag}> in {name} has no lang, so a screen reader must guess the language.",
                confidence=_MAY_BE_CONFIGURED if root.is_component else None,
                remedy=Remedy(f"Declare the language of {name}"),
            )


def _lacks_language(element: Element) -> bool:
    if native_tag(element) != "html" or element.has_spread:
        return False
    # Inside a head manager it only adds attributes to the real one.
    is_addition = element.container is not None and element.container.tag in ("Helmet", "Head")
    return not is_addition and not is_given(element, "lang", "xml:lang", "xmllang")


RULE = DocumentedRule(
    id="html-missing-lang",
    phase="ux",
    category="ux",
    summary="`<html>` has no `lang`.",
    cure='Put the language of the page on `<html>`, as in `lang="en"`.',
    impact=4,
    effort=10,
    confidence=0.95,
    innovation=1,
    tags=("accessibility",),
    standards=("WCAG 2.2 SC 3.1.1",),
    aliases=(
        "eslint:html-has-lang",
        "eslint:require-lang",
        "biome:a11y/useHtmlLang",
        "svelte:a11y_missing_attribute",
    ),
    checks=in_every_dialect(find),
    module=__file__,
)
