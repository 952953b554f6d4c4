"""Pages and HTML templates, and the words by which the solver finds them."""

import re
from functools import lru_cache

from lobbi_hooks.languages.literals import LINK, place_after
from lobbi_hooks.languages.markup.page import Page
from lobbi_hooks.languages.markup.places import is_in_manual, is_sample
from lobbi_hooks.languages.source import Language, Outline
from lobbi_hooks.languages.templates import naming
from lobbi_hooks.languages.text import plain_outline

OF_NODE = (".ejs", ".hbs", ".handlebars")

_VIEW = (
    r"(?i)\.(html?|djhtml)(\.(j2|jinja2?))?$|\.(ejs|hbs|handlebars)$"
    r"|(^|/)(templates|jinja2)/(.*/)?[^./]+\.(j2|jinja2?|xml|svg)$"
)
_TAG = r"(?s)\{[{%].{0,2000}?[%}]\}"
_USED = r"(\|)\s*(\w+)|\{%[-+]?\s*(\w+)|\b(\w+)\("
_MACRO = r"\{%[-+]?\s*macro\s+(\w+)"
_INCLUDED = r"""(?:\b(?:include|extends)[\s(]*["']|\{\{~?#?>\s*["']?)([\w./-]+)"""
_RAW = r"autoescape\s+(off|[Ff]alse)|<%-|\{\{~?[{&]"
_SCRIPT = r"(?is)<script\b[^>]*>(.*?)(?:</script|\Z)"
_PLACED = r"""\{\{(?<=[=(,:\["' ]\{\{).{0,200}?\}\}"""
_GOES_BACK = r"next|back|return|redirect|refer|request\."
_BEHIND = 1000
_CALLED_OR_SET = r"(?<![\w$])([\w$]+(?=\s*\()|(?<=\.)\w+(?=\s*\+?=)|location\b)"


@lru_cache(maxsize=4096)
def _claims(path: str) -> bool:
    return re.search(_VIEW, path) is not None and not is_in_manual(path) and not is_sample(path)


def _outline(page: Page) -> Outline:
    return plain_outline(page.role, page.text)


VIEW = Language(name="view", claims=_claims, parse=Page, outline=_outline)


def place_of(output: re.Match[str]) -> str:
    """Of a `{{ value }}`. Nearly all links are the program's own, so few are worth following."""
    place = place_after(output.string[max(0, output.start() - _BEHIND) : output.start()])
    return "" if place == LINK and not re.search(_GOES_BACK, output[0]) else place


def python_words(page: Page) -> str:
    """Of a Django or Jinja template. Filters start with `|`, and tags and macros with `%`."""
    tags = "" if page.path.endswith(OF_NODE) else " ".join(re.findall(_TAG, page.text))
    words = {(bar or "%") + "".join(names) for bar, *names in re.findall(_USED, tags)}
    outputs = re.finditer(_PLACED, page.text) if tags else ()
    words |= {f"|{place}" for place in map(place_of, outputs) if place}
    words |= {
        one for name in re.findall(_MACRO, tags) for one in (f"def:%{name}", f"%{name}={name}")
    }
    return " ".join(sorted(words | _of_template(page.path, tags))) if tags else ""


def js_words(page: Page) -> str:
    """Of the scripts in a page, and of an EJS or Handlebars template."""
    words = {
        one for code in re.findall(_SCRIPT, page.text) for one in re.findall(_CALLED_OR_SET, code)
    }
    words = {word for word in words if re.fullmatch(r"[A-Za-z_$]{1,24}", word)}
    is_template = page.path.endswith(OF_NODE)
    return " ".join(sorted(words | _of_template(page.path, page.text) if is_template else words))


def _of_template(path: str, text: str) -> set[str]:
    words = {f"def:{naming(path)}", *map(naming, re.findall(_INCLUDED, text))}
    return words | {"|safe"} if re.search(_RAW, text) else words
