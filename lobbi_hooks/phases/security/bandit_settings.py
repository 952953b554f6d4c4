"""The project's own settings for bandit: `[tool.bandit]`, `.bandit` and the file that it names."""

import configparser
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.phases.security.bandit_catalogue import CATALOGUE, LOW
from lobbi_hooks.project.settings import PYPROJECT, read_toml, setting_file, tool_table
from lobbi_hooks.project.snapshot import Snapshot

INI = ".bandit"

_WORDS = tuple[str, ...]
PLUGIN_OPTIONS: dict[str, dict[str, Any]] = {
    "assert_used": {"skips": _WORDS},
    "hardcoded_tmp_directory": {"tmp_dirs": _WORDS},
    "markupsafe_xss": {"extend_markup_names": _WORDS, "allowed_calls": _WORDS},
    "shell_injection": {"subprocess": _WORDS, "shell": _WORDS, "no_shell": _WORDS},
    "ssl_with_bad_version": {"bad_protocol_versions": _WORDS},
    "try_except_continue": {"check_typed_exception": bool},
    "try_except_pass": {"check_typed_exception": bool},
    "weak_cryptographic_key": {
        f"weak_key_size_{kind}_{level}": int
        for kind in ("dsa", "rsa", "ec")
        for level in ("high", "medium")
    },
}
_EXPECTED = {_WORDS: "a list of strings", bool: "true or false", int: "a number", dict: "a table"}

BLACKLIST = frozenset(one for one in CATALOGUE if one[1] in "34" and one != "B324")
"""The checks that bandit's `B001` stands for."""


class Option(Struct, frozen=True):
    plugin: str
    name: str
    value: tuple[str, ...] | int


class BanditSettings(Struct, frozen=True):
    tests: tuple[str, ...]
    requested: tuple[str, ...]
    """The tests whose results of low severity are wanted too."""
    excluded: tuple[str, ...]
    options: tuple[Option, ...]

    def excludes(self, path: str) -> bool:
        """As in bandit, an entry is a glob or any part of the path."""
        return any(
            entry in form or fnmatchcase(form, entry)
            for entry in self.excluded
            for form in (path, f"./{path}")
        )


class _Table(Struct, frozen=True):
    """A table of settings that names its file and key when a value is of the wrong type."""

    where: str
    values: dict[Any, object]

    def get(self, key: str, kind: Any) -> Any:
        try:
            return msgspec.convert(self.values.get(key), kind | None)
        except msgspec.ValidationError as error:
            raise LobbiError(f"{self.where}{key}: should be {_EXPECTED[kind]}") from error

    def words(self, key: str) -> tuple[str, ...]:
        return self.get(key, _WORDS) or ()

    def table(self, key: str) -> "_Table":
        return _Table(f"{self.where}{key}.", self.get(key, dict) or {})


def read_settings(snapshot: Snapshot, config: Config) -> BanditSettings:
    flags, table = _sources(snapshot)
    chosen = _chosen(flags, table)
    wanted = {one: config.rule(one).enabled for one in CATALOGUE if one in chosen}
    requested = tuple(one for one, enabled in wanted.items() if enabled)
    usual = (one for one, enabled in wanted.items() if enabled is None)
    excluded = (_as_folder(entry, snapshot) for entry in _listed(flags, "exclude"))
    return BanditSettings(
        tests=(*requested, *(one for one in usual if CATALOGUE[one].worst != LOW)),
        requested=requested,
        excluded=tuple(filter(None, (*table.words("exclude_dirs"), *excluded))),
        options=tuple(_options(table)),
    )


def _sources(snapshot: Snapshot) -> tuple[dict[str, str], _Table]:
    """The command-line flags that `.bandit` stands for, and the configuration proper."""
    text = setting_file(snapshot, INI) or ""
    is_ini = re.search(r"^\s*\[", text, re.MULTILINE)
    flags = _flags(text) if is_ini else {}
    if flags.get("configfile"):
        return flags, _config_file(snapshot, posixpath.normpath(flags["configfile"]))
    # Many projects keep YAML under this name, for `bandit -c .bandit`.
    if text.strip() and not is_ini and (table := _config_file(snapshot, INI)).values:
        return flags, table
    return flags, _Table(f"{PYPROJECT}: tool.", {"bandit": tool_table(snapshot, "bandit")}).table(
        "bandit"
    )


def _flags(text: str) -> dict[str, str]:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text)
        return dict(parser.items("bandit"))
    except configparser.NoSectionError as error:
        raise LobbiError(f"{INI}: has no [bandit] section; add one") from error
    except configparser.DuplicateOptionError as error:
        raise LobbiError(f"{INI}: {error.option}: is given twice; keep one") from error
    except configparser.Error as error:
        line = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
        raise LobbiError(f"{INI}: line {line} is not valid INI; write `key = value`") from error


def _config_file(snapshot: Snapshot, name: str) -> _Table:
    text = setting_file(snapshot, name)
    if text is None:
        raise LobbiError(f"{INI}: configfile: there is no {name}; add it or remove the key")
    if name.endswith(".toml"):
        return _Table(f"{name}: ", read_toml(snapshot, name) or {}).table("tool").table("bandit")

    import yaml

    try:
        values = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" on line {mark.line + 1}" if mark else ""
        raise LobbiError(f"{name}: not valid YAML{place}") from error
    if not isinstance(values, dict):
        raise LobbiError(f"{name}: should be YAML keys, or for {INI} a [bandit] section")
    return _Table(f"{name}: ", values)


def _listed(flags: dict[str, str], key: str) -> list[str]:
    """Entries between commas; the brackets and quotes of a TOML list are forgiven."""
    entries = re.split(r"[,\n]", flags.get(key, "").removeprefix("[").removesuffix("]"))
    return [bare for entry in entries if (bare := entry.strip(" \t'\""))]


def _as_folder(entry: str, snapshot: Snapshot) -> str:
    inside = posixpath.normpath(entry) + "/"
    return inside if any(path.startswith(inside) for path in snapshot.paths) else entry


def _chosen(flags: dict[str, str], table: _Table) -> set[str]:
    """Unknown ids pass, as in bandit: old settings still name checks that it has dropped."""
    tests, skips = ({*table.words(key), *_listed(flags, key)} for key in ("tests", "skips"))
    where = f"{INI}: " if "tests" in flags else table.where
    if both := sorted(tests & skips):
        raise LobbiError(f"{where}tests: {both[0]} is in skips too; remove it from one")
    if tests and not _expanded(tests):
        raise LobbiError(f"{where}tests: names none of bandit's checks; use ids such as B602")
    return _expanded(tests or CATALOGUE) - _expanded(skips)


def _expanded(ids: Iterable[str]) -> set[str]:
    named = set(ids)
    means_all = "B001" in named and not named & BLACKLIST
    return (named | BLACKLIST if means_all else named) & CATALOGUE.keys()


def _options(table: _Table) -> Iterator[Option]:
    for plugin, kinds in PLUGIN_OPTIONS.items():
        given = table.table(plugin)
        values = {name: given.get(name, kind) for name, kind in kinds.items()}
        yield from (
            Option(plugin, name, value) for name, value in values.items() if value is not None
        )
