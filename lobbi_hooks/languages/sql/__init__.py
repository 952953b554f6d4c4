"""SQL, reduced to tables, indexes and the columns that a query searches. No value is kept."""

import re

from lobbi_hooks.languages.sql.facts import Key, Search, Statement
from lobbi_hooks.languages.sql.statements import looks_like_sql, statements_in
from lobbi_hooks.languages.text import text_language

__all__ = ["SQL", "Key", "Search", "Statement", "looks_like_sql", "statements_in"]

_UNDOING = r"\b(down|undo|rollback|revert)\b|_(down|rollback)\.|(^|/)U[\d._]+__"


def _claims(path: str) -> bool:
    return path.lower().endswith(".sql") and not re.search(_UNDOING, path)


SQL = text_language("sql", _claims)
