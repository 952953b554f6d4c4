"""Rewriting SQL that is built from values into a parameterised query."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress

from lobbi_hooks.advice.fingerprint import libraries_of
from lobbi_hooks.advice.sql_pieces import SqlCall, Value, in_javascript, in_python
from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

_HOLE = "\0"
_QUOTED_OR_HOLE = re.compile(f"'(?:[^']|'')*'|{_HOLE}")
_BEFORE_VALUE = re.compile(r"(?is)(?:[=<>]|\bi?like|\bvalues\s*\((?:[^()]*,)?)\s*$")
_AFTER_VALUE = re.compile(r"[\s,);]|$")


def with_bound_values(place: Evidence, text: str, project: Project) -> str | None:
    """The file's new text. None unless each part is a value, and the driver's marks are known."""
    read = in_python if PYTHON.claims(place.path) else in_javascript
    with suppress(SyntaxError, ValueError):
        for query in read(text, place):
            mark = _mark(query, place.path, project)
            if not mark or not (bound := _bound(query, mark)):
                continue
            sql, values = bound
            listed = f"[{', '.join(values)}]"
            if mark == ":":
                pairs = (f'"value{n}": {value}' for n, value in enumerate(values, 1))
                listed = f"{{{', '.join(pairs)}}}"
            elif "sequelize" in query.callee.lower():
                listed = f"replacements: {listed}"
            return query.rewritten(sql, listed)
    return None


def _mark(query: SqlCall, path: str, project: Project) -> str:
    """By the drivers that the file imports, else by those of the project, if they agree."""
    if "sequelize" in query.callee.lower():
        return "?"
    marks = vocabulary().remedies.placeholders["python" if PYTHON.claims(path) else "javascript"]
    for paths in ([path], project.paths):
        if found := {marks[one] for one in libraries_of(project, paths) if one in marks}:
            found = found & {":"} if query.is_wrapped else found
            is_sure = len(found) == 1 and (":" in found) == query.is_wrapped
            return found.pop() if is_sure else ""
    return ""


def _bound(query: SqlCall, mark: str) -> tuple[str, list[str]] | None:
    whole = "".join(_HOLE if isinstance(piece, Value) else piece for piece in query.pieces)
    whole = whole.replace("%", "%%") if mark == "%s" else whole
    given = iter(piece.code for piece in query.pieces if isinstance(piece, Value))
    sql, values, at = "", list[str](), 0
    for found in _QUOTED_OR_HOLE.finditer(whole):
        if _HOLE not in found[0]:
            continue
        sql += whole[at : found.start()]
        at = found.end()
        if not _BEFORE_VALUE.search(sql) or not _AFTER_VALUE.match(whole, at):
            return None  # a name, a list or a clause, which no driver binds
        texts = found[0].strip("'").split(_HOLE)
        texts = [text.replace("%%", "%") for text in texts] if mark == "%s" else texts
        if len(texts) > 2 or any(re.search(r"[\\'\"`{}]", text) for text in texts):
            return None
        values.append(_joined(texts, next(given), is_python=query.is_python))
        sql += {"$": f"${len(values)}", ":": f":value{len(values)}"}.get(mark, mark)
    return (sql + whole[at:], values) if values and next(given, None) is None else None


def _joined(texts: Sequence[str], code: str, *, is_python: bool) -> str:
    """The value with the text that stood in the same quotes, as in `'%name%'`."""
    start, end = texts
    if not start and not end:
        return code
    if not is_python:
        return f"`{start}${{{code}}}{end}`"
    return ast.unparse(ast.parse(f"f'''{start}{{{code}}}{end}'''"))
