"""What a migration does to tables and columns, and reading that from SQL."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.languages.sql.statements import split_script


class Operation(Struct, frozen=True, array_like=True):
    kind: str
    """`create` a table, `add` or `alter` a column, `drop` or `rename` either, `index`, `empty`,
    `write` rows, use a `live` model, or `unread`: it may make whatever `name` says, or anything."""
    table: str = ""
    column: str = ""
    name: str = ""
    """The new name, or the one that Django is told to use in the database."""
    type: str = ""
    size: int = 0
    flags: tuple[str, ...] = ()
    """Of a column: `required`, `default`, `computed` for each row, `index`, `unique`. Of a table:
    `unmanaged`. Of any: `conditional`, and `state` or `database` if it changes only that."""
    line: int = 0
    end_line: int = 0
    use: int = 0
    """The line on which a live model is used."""


class Operations(Struct, frozen=True, array_like=True):
    """Those of one migration."""

    framework: str
    steps: tuple[Operation, ...]
    revision: str = ""
    follows: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()


_NAME = r"""(?:(?:"[^"]+"|`[^`]+`|\w+)\.)*(?:"[^"]+"|`[^`]+`|\w+)"""
_IF = r"(?:if (?:not )?exists )?+"
_TYPE = rf"(?P<type>{_NAME})(?: varying| precision)?(?: ?\( ?(?P<size>\d{{1,9}}))?"
_ALTER = rf"(?i)alter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?({_NAME})"
_NO_COLUMN = r"(?!(?:constraint|primary|unique|foreign|check|exclude|index|key|partition)\b)"
_STATEMENTS = (
    ("create", rf"create (?:\w+ ){{0,2}}?(?:table|view) {_IF}(?P<table>{_NAME})"),
    ("index", rf"create (?:unique )?index (?!concurrently).*?\bon (?P<table>{_NAME})"),
    ("drop", rf"drop table {_IF}(?P<table>{_NAME})"),
    ("empty", rf"(?:truncate(?: table)?|delete from(?= \S+$)) (?P<table>{_NAME})"),
    ("write", r"(?:update|delete|merge|with|do|call|select)\b"),
)
_ACTIONS = (
    ("index", rf"add (?:constraint {_NAME} )?(?:unique|primary key)\b(?! using index)"),
    ("add", rf"add (?:column |{_NO_COLUMN}){_IF}(?P<column>{_NAME}) {_TYPE}"),
    ("alter", rf"alter (?:column )?(?P<column>{_NAME}) (?:set data )?type {_TYPE}"),
    ("alter", rf"alter (?:column )?(?P<column>{_NAME}) set not null"),
    ("drop", rf"drop (?:column |{_NO_COLUMN}){_IF}(?P<column>{_NAME})"),
    ("rename", rf"rename (?:(?:column )?(?P<column>{_NAME}) )?to (?P<name>{_NAME})"),
)
_COMPUTED = r"\b((small|big)?serial\d?|as identity|stored|auto_?increment)\b"
_VOLATILE = r"\b(gen_random_uuid|uuid_generate_v[14]\w*|uuidv[47]|random|clock_timestamp|nextval)\("
_FLAGS = {
    "required": r"\bnot null\b|\bprimary key\b",
    "default": r"(?<!set )\bdefault\b(?! null\b)|\bgenerated\b|\bas ?\(|\bidentity\b",
    "computed": f"{_COMPUTED}|{_VOLATILE}",
    "unique": r"\bunique\b|\bprimary key\b",
}
_CHECK = r"\bcheck ?\((?:[^()]|\([^()]*\))*\)"
_PUNCTUATION = re.compile(r"[(),]")
_LONGEST = 2_000


def operations_in(text: str) -> Iterator[Operation]:
    for statement, line in split_script(text):
        if altered := re.match(_ALTER, statement):
            start = line
            for action, end in _parts(statement, altered.end(), line):
                first = start if start == line else end - action.strip().count("\n")
                for found in _read(action, _ACTIONS):
                    yield replace(found, table=_bare(altered[1]), line=first, end_line=end)
                start = 0
            continue
        for found in _read(statement, _STATEMENTS):
            yield replace(found, line=line, end_line=line + statement.rstrip().count("\n"))
            columns = _parts(statement, statement.find("(") + 1, line)
            for column, _ in columns if found.kind == "create" else ():
                yield from (
                    replace(operation, table=found.table) for operation in _read(f"add {column}")
                )


def column_flags(definition: str) -> tuple[str, ...]:
    plain = re.sub(_CHECK, "", definition)
    return tuple(flag for flag, pattern in _FLAGS.items() if re.search(pattern, plain))


def _read(text: str, forms: Iterable[tuple[str, str]] = _ACTIONS) -> Iterator[Operation]:
    plain = " ".join(text[:_LONGEST].lower().split())
    for kind, form in forms:
        if found := re.match(form, plain):
            named = {key: _bare(value) for key, value in found.groupdict("").items()}
            flags = column_flags(plain[found.end("column") :]) if "column" in named else ()
            size = int(named.pop("size", "") or 0)
            yield replace(Operation(kind, size=size, flags=flags), **named)
            return


def _parts(statement: str, start: int, line: int) -> Iterator[tuple[str, int]]:
    """What commas separate from `start` on, each with its last line."""
    depth, line = 0, line + statement.count("\n", 0, start)
    for mark in _PUNCTUATION.finditer(f"{statement})", start):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth < 0 or (depth == 0 and mark[0] == ","):
            part, start = statement[start : mark.start()], mark.end()
            yield part, line + part.rstrip().count("\n")
            line += part.count("\n")
        if depth < 0:
            return


def _bare(name: str) -> str:
    return name.rpartition(".")[2].strip('"`').lower()
