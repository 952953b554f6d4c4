"""The folders whose markup is no part of the product's interface."""

import re

from lobbi_hooks.core.regex import regex

_MANUAL = regex(r"(^|/)(docs?([_-]\w+)?|documentation|\w+[_-]docs|apidocs?|jsdoc)/")
_SAMPLES = regex(
    r"(^|/)(examples?|samples?|demos?|benchmarks?|[\w-]*(test|playwright|allure)-reports?)/"
    r"|(^|/)reports?/[^/]+\.html?$"
)
_NEVER_SERVED = regex(
    r"""^(?!(.*/)?(templates|app|pages|routes)/)(.*/)?(fixtures?|snapshots)/(?!templates/)
    | (^|/)(__snapshots__|cassettes|(project|app)[_-]templates?|scaffolds?
        |mock-?ups?|wireframes?|cookiecutter[\w-]*|[^/]*\{\{[^/]*)/
    | (^|/)(static|public|assets)/(.+/)?(examples?|samples?|demos?)(/|\.html?$)""",
    re.VERBOSE,
)
_IN_TEMPLATES = regex(r"(^|/)(templates|jinja2|src|app|pages|routes|views|components)/")


def is_in_manual(path: str) -> bool:
    """A manual and its theme are not the product's interface. An app called `docs` is."""
    manual = _MANUAL.search(path)
    is_app = manual is not None and path.startswith("templates/", manual.end())
    return not is_app and _stands_apart(manual)


def is_sample(path: str) -> bool:
    """It shows how to use the product, or is what a new project is made from."""
    return _stands_apart(_SAMPLES.search(path)) or _NEVER_SERVED.search(path) is not None


def _stands_apart(folder: re.Match[str] | None) -> bool:
    return folder is not None and not _IN_TEMPLATES.search(folder.string, 0, folder.end())
