"""A Prisma schema: its models, their fields and their indexes."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.text import TextFile, text_language

_COMMENT = r'("(?:\\.|[^"\\\n])*+"?)|//.*|/\*[\s\S]*?(?:\*/|\Z)'
_BLOCK = (
    r"(?m)^[ \t]*(model|view|enum|datasource|generator)\s+(\w+)\s*\{((?:\"[^\"\n]*\"|[^{}\"])*+)\}"
)
# An entry goes on past the end of its line while a parenthesis is open.
_ENTRY = re.compile(r"\S(?:\((?:[^()]|\([^()]*+\))*+\)|[^\n])*+")
_FIELD = r"(\w+)\s+(\w+)(\[\])?"
_KEY = r"@@(id|unique|index|fulltext)\s*\((?:[^\[]*\[([^\]]*)\]|\s*(\w+)\s*\))?"
_MAPPED = r'@map\(\s*(?:name:\s*)?"(\w+)"'
_FOREIGN = r"@relation\([^)]*\bfields:\s*\[([^\]]*)\]"
_SETTING = r'(provider|relationMode)\s*=\s*"(\w+)"'
_CLIENT = re.compile(r'\bprovider\s*=\s*"prisma-client(-js)?"')
_OUTPUT = r'\boutput\s*=\s*"([\w@$. /-]+)"'


class PrismaField(Struct, frozen=True, array_like=True):
    name: str
    column: str
    kind: str
    """Its type, such as `Int` or the name of a model."""
    line: int
    is_list: bool
    is_long: bool
    """It is declared as long text."""
    keyed_by: tuple[str, ...]
    """Of a relation, the fields that hold its foreign key."""


class PrismaKey(Struct, frozen=True, array_like=True):
    kind: str
    """`id`, `unique`, `index` or `fulltext`."""
    fields: tuple[str, ...]


class PrismaModel(Struct, frozen=True, array_like=True):
    name: str
    table: str
    fields: tuple[PrismaField, ...]
    keys: tuple[PrismaKey, ...]
    is_view: bool


class PrismaSchema(Struct, frozen=True, array_like=True):
    models: tuple[PrismaModel, ...]
    enums: tuple[str, ...]
    settings: dict[str, str]
    """The data source's `provider` and `relationMode`."""


def _claims(path: str) -> bool:
    return path.lower().endswith(".prisma")


PRISMA = text_language("prisma", _claims)


def _without_comments(file: TextFile) -> str:
    return re.sub(_COMMENT, lambda found: found[1] or "\n" * found[0].count("\n"), file.text)


def client_folders_of(file: TextFile) -> tuple[str, ...]:
    """Where it has the client generated, relative to itself."""
    bodies = (block[3] for block in re.finditer(_BLOCK, _without_comments(file)))
    return tuple(
        folder for body in filter(_CLIENT.search, bodies) for folder in re.findall(_OUTPUT, body)
    )


def schema_of(file: TextFile) -> PrismaSchema:
    text = _without_comments(file)
    blocks = list(re.finditer(_BLOCK, text))
    sources = (block[3] for block in blocks if block[1] == "datasource")
    breaks = [match.start() for match in re.finditer("\n", text)]
    return PrismaSchema(
        models=tuple(_model(block, breaks) for block in blocks if block[1] in ("model", "view")),
        enums=tuple(block[2] for block in blocks if block[1] == "enum"),
        settings={name: value for body in sources for name, value in re.findall(_SETTING, body)},
    )


def _model(block: re.Match[str], breaks: list[int]) -> PrismaModel:
    entries = list(_ENTRY.finditer(block.string, *block.span(3)))
    tables = (re.search(_MAPPED, match[0]) for match in entries if match[0].startswith("@@map"))
    fields = (_field(match[0], bisect_left(breaks, match.start()) + 1) for match in entries)
    return PrismaModel(
        name=block[2],
        table=next((table[1] for table in tables if table), block[2]),
        fields=tuple(filter(None, fields)),
        keys=tuple(key for entry in entries for key in _keys(entry[0])),
        is_view=block[1] == "view",
    )


def _field(text: str, line: int) -> PrismaField | None:
    if (declared := re.match(_FIELD, text)) is None:
        return None
    mapped, foreign = re.search(_MAPPED, text), re.search(_FOREIGN, text)
    return PrismaField(
        name=declared[1],
        column=mapped[1] if mapped else declared[1],
        kind=declared[2],
        line=line,
        is_list=bool(declared[3]),
        is_long=re.search(r"@db\.\w*Text\b", text) is not None,
        keyed_by=_names(foreign[1]) if foreign else (),
    )


def _keys(entry: str) -> Iterator[PrismaKey]:
    if key := re.match(_KEY, entry):
        yield PrismaKey(key[1], _names(key[2] or key[3] or ""))
    elif declared := re.match(_FIELD, entry):
        yield from (
            PrismaKey(kind, (declared[1],)) for kind in re.findall(r"@(id|unique)\b", entry)
        )


def _names(listed: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", re.sub(r"\((?:[^()]|\([^()]*\))*\)", "", listed)))
