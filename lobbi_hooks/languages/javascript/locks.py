"""What the lock files of npm, pnpm, Yarn and Bun know of the installed packages."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.json_text import plain_table, table_of
from lobbi_hooks.languages.text import TextFile, text_language

_NAMES = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock")
_TABLES = ("peerDependencies", "peerDependenciesMeta", "bin")
_Listed = tuple[str, str, list[str]]
"""A package, one of its tables, and that table's keys."""
_PACKAGE = r"(?:@[\w.-]+/)?[\w.-]+"
# Lock files are long and regular, and a YAML parser would take seconds over one.
_ENTRY = rf"""(?m)^(?:  )?["']?/?({_PACKAGE})[@/].*: *$"""
_BLOCK = rf"(?m)^( +)({'|'.join(_TABLES)}): *\n((?:\1  .*\n)*)"
_KEY = rf"""(?m)^ +["']?({_PACKAGE})["']?:"""
_BUN_ENTRY = rf'(?m)^ +"[^"]+": \["({_PACKAGE})@(.*)'
_BUN_BLOCK = r'"(peerDependencies|bin)": \{([^}]*)'
_TYPESCRIPT = (
    r"""[\s/"']typescript(?:@|@npm:|/|(?:": ?\{\s*|@.*:\s+)"?version"?:? ?"?)(\d{1,4})\.\d+\.\d"""
)


class Lock(Struct, frozen=True, array_like=True):
    peers: dict[str, tuple[str, ...]]
    """By package, as are the commands that it installs. Old formats list neither."""
    commands: dict[str, tuple[str, ...]]
    typescript: int | None
    """The highest major version of it."""


def _claims(path: str) -> bool:
    return path.rpartition("/")[2] in _NAMES


LOCK_FILE = text_language("node-lock", _claims, surroundings=True)


def lock_of(file: TextFile) -> Lock:
    read = _npm if file.path.endswith(".json") else _bun if "bun.lock" in file.path else _indented
    peers: dict[str, tuple[str, ...]] = {}
    commands: dict[str, tuple[str, ...]] = {}
    for name, table, keys in read(file.text):
        found = commands if table == "bin" else peers
        found[name] = tuple(sorted({*found.get(name, ()), *keys}))
    return Lock(peers, commands, max(map(int, re.findall(_TYPESCRIPT, file.text)), default=None))


def _npm(text: str) -> Iterator[_Listed]:
    for place, entry in table_of(plain_table(text).get("packages")).items():
        for table in filter(table_of(entry).get, _TABLES):
            yield place.rpartition("node_modules/")[2], table, list(table_of(entry[table]))


def _bun(text: str) -> Iterator[_Listed]:
    for name, entry in re.findall(_BUN_ENTRY, text):
        for table, block in re.findall(_BUN_BLOCK, entry):
            yield name, table, re.findall(rf'"({_PACKAGE})":', block)


def _indented(text: str) -> Iterator[_Listed]:
    for entry in re.split(r"\n *\n", text):
        if name := re.search(_ENTRY, entry):
            for _, table, block in re.findall(_BLOCK, f"{entry}\n"):
                yield name[1], table, re.findall(_KEY, block)
