"""The indexes that pip, uv, Poetry, Pipenv, PDM, Hatch, Rye and pixi are told to use."""

import configparser
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property
from itertools import product
from pathlib import Path

from msgspec import Struct
from packaging.utils import canonicalize_name

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.manifests.toml_text import strings_at, table_at
from lobbi_hooks.project.registries.find_links import FindLinks
from lobbi_hooks.project.registries.public import PUBLIC, is_public
from lobbi_hooks.project.registries.requirements_files import RequirementsFiles
from lobbi_hooks.project.registries.settings_files import (
    SettingsFiles,
    Table,
    project_index,
    tables_at,
    user_folders,
)
from lobbi_hooks.project.registries.web import Index, basic


class _Sources(Struct):
    """The indexes that one settings file, or the environment, names."""

    extra: list[Index] = []
    main: list[Index] | None = None
    """Those that take the place of PyPI."""


class PythonIndexes:
    def __init__(self, files: SettingsFiles) -> None:
        self._files = files
        self._requirements = RequirementsFiles(files)
        self._links = cache(FindLinks)

    def of(self, name: str, manifest: Path) -> list[Index]:
        """The first place that replaces PyPI decides. PyPI itself is always asked last."""
        name, folders = canonicalize_name(name), self._files.above(manifest)
        if pin := next(filter(_decides, self._pins(name, folders)), None):
            return pin.main or []
        places = list(self._of_project(name, manifest, folders))
        if not any(map(_decides, places)):
            places += self._of_installers(folders)
        main = next(
            (place.main or [] for place in places if _decides(place)),
            [Index(PUBLIC[Ecosystem.PYPI])],
        )
        return sorted([*(index for place in places for index in place.extra), *main], key=is_public)

    def _pins(self, name: str, folders: list[Path]) -> Iterator[_Sources]:
        """The sources to which this one package is tied."""
        for folder in folders:
            tools = table_at(self._files.toml(folder / "pyproject.toml"), "tool")
            if any(canonicalize_name(key) == name for key in table_at(tools, "uv", "sources")):
                yield _Sources(main=[])
            poetry = table_at(tools, "poetry")
            groups = (poetry, *table_at(poetry, "group").values())
            lists = (
                table_at(g, key) for g in groups for key in ("dependencies", "dev-dependencies")
            )
            yield from _pinned(name, lists, "source", tables_at(poetry, "source"))
            pipfile = self._files.toml(folder / "Pipfile")
            yield from _pinned(name, pipfile.values(), "index", tables_at(pipfile, "source"))
            for source in tables_at(tools, "pdm", "source"):
                if any(fnmatchcase(name, glob) for glob in strings_at(source, "include_packages")):
                    yield _Sources(main=_urls([source]))

    def _of_project(self, name: str, manifest: Path, folders: list[Path]) -> Iterator[_Sources]:
        given: dict[str, list[str]] = {}
        for option, value, folder in self._requirements.options(manifest, name):
            is_beside = option == "find-links" and (folder / value).exists()
            given.setdefault(option, []).append(str(folder / value) if is_beside else value)
        yield self._options({**given, "no-index": "no-index" in given}, self._files.root)
        for folder in folders:
            tools = table_at(self._files.toml(folder / "pyproject.toml"), "tool")
            yield _poetry(list(tables_at(tools, "poetry", "source")))
            pipenv = _urls(tables_at(self._files.toml(folder / "Pipfile"), "source"))
            yield _Sources(
                [index for index in pipenv[1:] if not is_public(index)], pipenv[:1] or None
            )
            yield self._named(tables_at(tools, "pdm", "source"), "pypi", folder)
            yield self._pdm(folder / "pdm.toml")
            yield self._named(tables_at(tools, "rye", "sources"), "default", folder)
            pixi = table_at(tools, "pixi")
            for table in (pixi, *table_at(pixi, "feature").values()):
                yield self._options(table_at(table, "pypi-options"), folder)
            hatch = table_at(tools, "hatch"), self._files.toml(folder / "hatch.toml")
            environments = (env for table in hatch for env in table_at(table, "envs").values())
            for table, prefix in product(environments, ("UV_", "PIP_")):
                yield self._variables(table_at(table, "env-vars"), prefix, is_users=False)

    def _of_installers(self, folders: list[Path]) -> Iterator[_Sources]:
        """For each tool the environment comes before files, and uv comes before pip."""
        yield self._variables(os.environ, "UV_")
        for folder in folders:
            yield from self._uv(self._files.toml(folder / "uv.toml"), folder)
            yield from self._uv(
                table_at(self._files.toml(folder / "pyproject.toml"), "tool", "uv"), folder
            )
        yield self._variables(os.environ, "PIP_")
        chosen = os.environ.get("UV_CONFIG_FILE")
        shared = (folder / "uv/uv.toml" for folder in (*user_folders(), Path("/etc")))
        for file in [Path(chosen)] if chosen else shared:
            yield from self._uv(self._files.toml(file), file.parent)
        yield self._options(self._pip_settings, self._files.root)
        for variable in ("PDM_PYPI_URL", "PIPENV_PYPI_MIRROR"):
            yield _Sources(main=[*map(Index, os.environ.get(variable, "").split())] or None)
        yield from (self._pdm(folder / "pdm/config.toml") for folder in user_folders())

    def _options(self, table: Mapping[str, object], folder: Path) -> _Sources:
        """By pip's names for them, which uv and pixi share."""
        extra = [*strings_at(table, "extra-index-url"), *strings_at(table, "extra-index-urls")]
        links = strings_at(table, "find-links")
        for entry in tables_at(table, "find-links"):
            links += [*strings_at(entry, "path"), *strings_at(entry, "url")]
        # Only a look at a folder tells whether it has the package.
        links += [link for link in extra if not re.match(r"https?://", link, re.IGNORECASE)]
        main = [*map(project_index, strings_at(table, "index-url"))] or None
        return _Sources(
            [*(self._links(link, folder) for link in links), *map(project_index, extra)],
            [] if table.get("no-index") else main,
        )

    def _variables(
        self, given: Mapping[str, str], prefix: str, *, is_users: bool = True
    ) -> _Sources:
        def words(*keys: str) -> list[str]:
            return [word for key in keys for word in str(given.get(prefix + key, "")).split()]

        found = self._options(
            {"find-links": words("FIND_LINKS"), "no-index": _is_true(words("NO_INDEX"))},
            self._files.root,
        )
        index = _uv_index if is_users else lambda address: project_index(_split_name(address)[1])
        extra = [*found.extra, *map(index, words("INDEX", "EXTRA_INDEX_URL"))]
        main = [*map(index, words("DEFAULT_INDEX", "INDEX_URL")[:1])] or None
        return _Sources(extra, main if found.main is None else found.main)

    def _uv(self, settings: Table, folder: Path) -> Iterator[_Sources]:
        for entry in tables_at(settings, "index"):
            url, name = ("".join(strings_at(entry, key)) for key in ("url", "name"))
            is_flat = entry.get("format") == "flat" or not url.startswith("http")
            index = self._links(url, folder) if is_flat else project_index(url, _uv_login(name))
            usable = [] if entry.get("explicit") or not url else [index]
            yield _Sources(main=usable) if entry.get("default") else _Sources(usable)
        yield self._options(settings, folder)
        yield self._options(table_at(settings, "pip"), folder)

    def _pdm(self, file: Path) -> _Sources:
        pypi = table_at(self._files.toml(file), "pypi")
        sources = [{**table_at(own), "name": name} for name, own in (*pypi.items(), ("pypi", pypi))]
        return self._named(sources, "pypi", file.parent)

    def _named(self, sources: Iterable[Table], main: str, folder: Path) -> _Sources:
        """The source of this name replaces PyPI, and the others come beside it."""
        given: dict[str, list[str]] = {}
        for source in sources:
            option = (
                "find-links" if str(source.get("type")).startswith("find") else "extra-index-url"
            )
            option = "index-url" if source.get("name") == main else option
            given.setdefault(option, []).extend(strings_at(source, "url"))
        return self._options(given, folder)

    @cached_property
    def _pip_settings(self) -> dict[str, object]:
        chosen = os.environ.get("PIP_CONFIG_FILE", "")
        name = "pip.ini" if sys.platform == "win32" else "pip.conf"
        system = os.environ.get("XDG_CONFIG_DIRS") or os.environ.get("PROGRAMDATA") or "/etc/xdg"
        folders = [Path(part, "pip") for part in system.split(os.pathsep)]
        folders += [Path("/etc"), Path.home() / ".pip"]
        folders += [folder / "pip" for folder in reversed(user_folders())]
        folders += [self._files.root / ".venv", Path(os.environ.get("VIRTUAL_ENV", sys.prefix))]
        files = () if chosen == os.devnull else (*(path / name for path in folders), Path(chosen))
        parsed = [self._files.read(file, _ini) for file in files]
        found = {
            key.replace("_", "-"): value.split()
            for section in ("global", "install")
            for file in parsed
            if section in file
            for key, value in file[section].items()
        }
        return {**found, "no-index": _is_true(found.get("no-index", []))}


def _decides(sources: _Sources) -> bool:
    return sources.main is not None and not (sources.main and all(map(is_public, sources.main)))


def _is_true(words: list[str]) -> bool:
    return "".join(words).lower() in ("y", "yes", "t", "true", "on", "1")


def _ini(text: str) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError from error
    return parser


def _urls(sources: Iterable[Table]) -> list[Index]:
    """Poetry's source for PyPI has no address."""
    return [
        project_index(url)
        for source in sources
        for url in strings_at(source, "url")
        or [PUBLIC[Ecosystem.PYPI]] * (str(source.get("name")).lower() == "pypi")
    ]


def _pinned(
    name: str, lists: Iterable[object], key: str, sources: Iterable[Table]
) -> Iterator[_Sources]:
    by_name = {str(source.get("name")).lower(): source for source in sources}
    for table in map(table_at, lists):
        written = (given for given in table if canonicalize_name(given) == name)
        for entry in (entry for given in written for entry in tables_at(table, given)):
            if not entry.keys().isdisjoint({"path", "git", "url", "file"}):
                yield _Sources(main=[])
            for source in strings_at(entry, key):
                yield _Sources(main=_urls([by_name.get(source.lower(), {"name": source})]))


def _poetry(sources: list[Table]) -> _Sources:
    """A primary source turns PyPI off, unless PyPI is listed too."""
    usable = [source for source in sources if source.get("priority") != "explicit"]
    later = [
        source
        for source in usable
        if source.get("priority") in ("supplemental", "secondary") or source.get("secondary")
    ]
    return _Sources(_urls(later), _urls(source for source in usable if source not in later) or None)


def _split_name(address: str) -> tuple[str, str]:
    named = re.match(r"([\w.-]+)=(.*)", address)
    return (named[1], named[2]) if named else ("", address)


def _uv_index(text: str) -> Index:
    name, address = _split_name(text)
    return Index(address, _uv_login(name))


def _uv_login(name: str) -> str:
    prefix = f"UV_INDEX_{re.sub(r'[^A-Z0-9]', '_', name.upper())}"
    user, password = (os.environ.get(f"{prefix}_{key}", "") for key in ("USERNAME", "PASSWORD"))
    return basic(f"{user}:{password}") if user or password else ""
