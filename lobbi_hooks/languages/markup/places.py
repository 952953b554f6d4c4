"""The folders whose markup is no part of the product's interface."""

import re

_MANUAL = r"(^|/)(docs?([_-]\w+)?|documentation|\w+[_-]docs|apidocs?|jsdoc)/"
_SAMPLES = (
    r"(^|/)(examples?|samples?|demos?|benchmarks?|[\w-]*(test|playwright|allure)-reports?)/"
    r"|(^|/)reports?/[^/]+\.html?$"
)
_NEVER_SERVED = r"""(?x)
    ^(?!(.*/)?(templates|app|pages|routes)/)(.*/)?(fixtures?|snapshots)/(?!templates/)
    | (^|/)(__snapshots__|cassettes|(project|app)[_-]templates?|scaffolds?
        |mock-?ups?|wireframes?|cookiecutter[\w-]*|[^/]*\{\{[^/]*)/
    | (^|/)(static|public|assets)/(.+/)?(examples?|samples?|demos?)(/|\.html?$)"""
_IN_TEMPLATES = re.compile(r"(^|/)(templates|jinja2|src|app|pages|routes|views|components)/")


def is_in_manual(path: str) -> bool:
    """A manual and its theme are not the product's interface. An app called `docs` is."""
    manual = re.search(_MANUAL, path)
    is_app = manual is not None and path.startswith("templates/", manual.end())
    return not is_app and _stands_apart(manual)


def is_sample(path: str) -> bool:
    """It shows how to use the product, or is what a new project is made from."""
    return _stands_apart(re.search(_SAMPLES, path)) or re.search(_NEVER_SERVED, path) is not None


def _stands_apart(folder: re.Match[str] | None) -> bool:
    return folder is not None and not _IN_TEMPLATES.search(folder.string, 0, folder.end())
