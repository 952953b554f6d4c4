"""Django and Jinja templates."""

from lobbi_hooks.languages.text import text_language

SUFFIXES = (".html", ".htm", ".jinja", ".jinja2", ".j2", ".djhtml")
_SUFFIXES_IN_TEMPLATE_FOLDERS = (".txt", ".xml", ".md", ".json", ".csv", ".eml", ".ics", ".svg")


def is_template_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES + _SUFFIXES_IN_TEMPLATE_FOLDERS)


def _claims(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) or ("templates/" in path and is_template_name(path))


TEMPLATE = text_language("template", _claims)
