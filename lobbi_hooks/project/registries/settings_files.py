"""Reading package managers' settings. What cannot be read or resolved stops the look-up."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import yaml

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.json_text import table_of
from lobbi_hooks.languages.manifests.toml_text import load, value_at
from lobbi_hooks.languages.text import decode_any
from lobbi_hooks.project.registries.web import Index, LookupFailedError

Parsed = TypeVar("Parsed")
Table = dict[str, Any]

_VARIABLE = r"\$\{[^}]*\}|\$[A-Za-z_]\w*|\{env:[^}]*\}"


class SettingsFiles:
    """The files on disk, whether git has them or not, each parsed once."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root.absolute()
        self.paths = tuple(paths)
        self._parsed: dict[tuple[Path, object], object] = {}

    def read(self, file: Path, parse: Callable[[str], Parsed]) -> Parsed:
        """A missing file is an empty one."""
        if (file, parse) not in self._parsed:
            try:
                data = file.read_bytes() if file.is_file() else b""
                self._parsed[file, parse] = parse(decode_any(data))
            except (OSError, ValueError, RecursionError, UnreadableError, yaml.YAMLError):
                why = f"{file.name} may name its index, and cannot be read"
                raise LookupFailedError(why) from None
        return cast("Parsed", self._parsed[file, parse])

    def toml(self, file: Path) -> Table:
        return self.read(file, load)

    def above(self, manifest: Path) -> list[Path]:
        """The nearest first. What lies in the home folder is the user's, not a project's."""
        return [path for path in manifest.parents if path != Path.home() or path == self.root]


def user_folders() -> list[Path]:
    """Those that hold the user's settings, the deciding one first."""
    named = (os.environ.get(name) for name in ("XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"))
    home = Path.home()
    return [
        *(Path(text) for text in named if text),
        home / ".config",
        home / "Library/Application Support",
    ]


def yaml_table(text: str | bytes) -> Table:
    # The base loader passes over tags, and builds only strings, lists and tables.
    return table_of(yaml.BaseLoader(text).get_single_data())


def pairs(text: str) -> dict[str, str]:
    lines = (re.split(r"\s[;#]", line)[0].partition("=") for line in text.splitlines())
    return {key.strip().strip("\"'"): value.strip().strip("\"'") for key, _, value in lines}


def tables_at(data: object, *path: str) -> Iterator[Table]:
    """The items of a list of tables, or the one table."""
    found = value_at(data, *path)
    return (
        item for item in (found if isinstance(found, list) else [found]) if isinstance(item, dict)
    )


def has_variable(text: str) -> bool:
    return re.search(_VARIABLE, text) is not None


def project_index(address: str, authorization: str = "") -> Index:
    """An index that the project names. Its variables are not expanded, or they could leak."""
    address = re.sub(rf"(?<=://)[^/@]*({_VARIABLE})[^/]*@", "", address)
    return _Unresolved("") if has_variable(address) else Index(address, authorization)


class _Unresolved(Index):
    def get(self, path: str = "", accept: str = "*/*") -> bytes:
        raise LookupFailedError("the address of its index holds a variable")
