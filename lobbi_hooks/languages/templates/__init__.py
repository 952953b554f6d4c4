"""Django and Jinja templates."""

import re

from lobbi_hooks.languages.text import text_language

SUFFIXES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".djhtml")
_SUFFIXES_IN_TEMPLATE_FOLDERS = (".txt", ".xml", ".md", ".json", ".csv", ".eml", ".ics", ".svg")
_JINJA_PATH = r"\.(jinja2?|j2)(\.|$)|(^|/)jinja2?/"
_LOAD_TAG = r"\{%\s*load\s"


def is_template_name(name: str) -> bool:
    """That of a file, or of one of Django's partials: `list.html#row`."""
    return name.partition("#")[0].lower().endswith(SUFFIXES + _SUFFIXES_IN_TEMPLATE_FOLDERS)


def naming(name: str) -> str:
    """The word of a file that names a template, by whatever folder or suffix."""
    return "template:" + "_".join(name.rpartition("/")[2].partition(".")[0].split())


def is_django(path: str, text: str) -> bool | None:
    """Whether a template is Django's and not Jinja's; None if the file alone does not say."""
    if re.search(_JINJA_PATH, path):
        return False
    return True if path.endswith(".djhtml") or re.search(_LOAD_TAG, text) else None


def _claims(path: str) -> bool:
    more = _SUFFIXES_IN_TEMPLATE_FOLDERS if "templates/" in path else ()
    return path.lower().endswith(SUFFIXES + more)


TEMPLATE = text_language("template", _claims)
