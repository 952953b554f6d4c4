"""Loading the installed plugins."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib import metadata
from itertools import chain
from pathlib import Path
from typing import TypeVar

import pluggy

from lobbi_hooks import hookspecs
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.report import Format
from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.project.cache import Cache

Item = TypeVar("Item")

_ONE_PHASE = "phase-"
"""An entry point named `phase-x` holds only the phase x, and is imported only if x runs."""
_SOURCES = (".py", ".toml")
_ANALYSING_LIBRARIES = (
    "bandit",
    "radon",
    "libcst",
    "sqlglot",
    "msgspec",
    "pyyaml",
    "pip-requirements-parser",
    "packaging",
    "json5",
    "tree-sitter",
    "tree-sitter-typescript",
)


class Registry:
    def __init__(self, phases: Collection[str] = ()) -> None:
        """Load what the named phases need; with none named, everything."""
        self.phases: dict[str, Phase] = {}
        self._rules: dict[str, Rule] | None = None
        self._cache = Cache()
        self._versions = ""
        self.formats: dict[str, Format] = {}
        self.model_files: list[Path] = []
        self._manager = pluggy.PluginManager(hookspecs.GROUP)
        self._manager.add_hookspecs(hookspecs)
        points = metadata.entry_points(group=hookspecs.GROUP)
        self._points = sorted(points, key=lambda point: (point.name, point.value))
        self._load(phases)
        for name in phases:
            if name not in self.phases:
                raise LobbiError(f"unknown phase '{name}'; {nearest(name, self.phase_names)}")

    @property
    def phase_names(self) -> set[str]:
        """Of every installed phase, loaded or not."""
        return {name for point in self._points if (name := _only_phase(point))} | set(self.phases)

    def load_all(self) -> None:
        self._load(())

    def _load(self, phases: Collection[str]) -> None:
        for point in self._points:
            only = _only_phase(point)
            if (not phases or not only or only in phases) and not self._is_loaded(point):
                with _blaming(f"the plugin {point.name} ({point.value})"):
                    self._manager.register(point.load(), point.value)
        with _blaming("a plugin"):
            hook = self._manager.hook
            found = sorted(chain(*hook.lobbi_phases()), key=lambda phase: (phase.order, phase.name))
            formats = [(form.name, form) for form in chain(*hook.lobbi_formats())]
            self.model_files = [Path(file) for file in chain(*hook.lobbi_models())]
        self.phases = _unique("phase", ((phase.name, phase) for phase in found))
        self.formats = _unique("format", formats)
        self._rules = None

    @property
    def rules(self) -> dict[str, Rule]:
        """Once a cache is open, a built-in rule is imported only when its checks are asked for."""
        if self._rules is None:
            with _blaming("a plugin"):
                offered = self._manager.hook.lobbi_rules(cache=self._cache)
                rules = sorted(chain(*offered), key=_rule_order)
            known = self.phase_names
            if stray := next((rule for rule in rules if rule.phase not in known), None):
                hint = nearest(stray.phase, known)
                raise LobbiError(f"rule {stray.id} is for an unknown phase '{stray.phase}'; {hint}")
            self._rules = _unique("rule", ((rule.id, rule) for rule in rules))
        return self._rules

    def _is_loaded(self, point: metadata.EntryPoint) -> bool:
        return self._manager.has_plugin(point.value)

    def format(self, name: str) -> Format:
        if name not in self.formats:
            raise LobbiError(f"unknown format '{name}'; {nearest(name, self.formats)}")
        return self.formats[name]

    def open_cache(self, root: Path) -> Cache:
        """The project's, in which only this very code's entries are seen."""
        self._cache = Cache.of_project(root, self.versions(Cache.of_project(root, sys.version)))
        return self._cache

    def versions(self, cache: Cache) -> str:
        """A digest of all the code that can shape a cached fact.

        Sources count, not version numbers alone: many commits share one when installed from git.
        It is taken once, so a server that outlives an upgrade keeps the key of its own code.
        """
        if not self._versions:
            packages = sorted({point.module.partition(".")[0] for point in self._points})
            files = [file for package in packages for file in _sources(package)]
            # Installing or removing anything changes a folder of the import path.
            stamps = map(_stamp, (*files, *sys.path))
            self._versions = cache.remembered(str, lambda: self._digest(files), "versions", *stamps)
        return self._versions

    def _digest(self, files: Iterable[str]) -> str:
        hasher = hashlib.blake2b(sys.version.encode())
        for library in _ANALYSING_LIBRARIES:
            hasher.update(metadata.version(library).encode())
        for point in self._points:
            hasher.update(f"{point.value} {point.dist and point.dist.version}".encode())
        for file in files:
            hasher.update(Path(file).read_bytes())
        return hasher.hexdigest()


def _stamp(path: str) -> str:
    """What tells, without reading it, that a file or folder has changed."""
    try:
        status = os.stat(path or ".")  # noqa: PTH116  pathlib doubles the time
    except OSError:
        return path
    return f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _only_phase(point: metadata.EntryPoint) -> str:
    return point.name.removeprefix(_ONE_PHASE) if point.name.startswith(_ONE_PHASE) else ""


def _rule_order(rule: Rule) -> tuple[bool, str]:
    return rule.id[0].isupper(), rule.id


@contextmanager
def _blaming(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise LobbiError(f"{what} cannot be loaded ({cause}); repair or uninstall it") from error


def _unique(kind: str, items: Iterable[tuple[str, Item]]) -> dict[str, Item]:
    found: dict[str, Item] = {}
    for name, item in items:
        if found.setdefault(name, item) is not item:
            raise LobbiError(f"two plugins add the {kind} '{name}'; uninstall one of them")
    return found


def _sources(package: str) -> Iterator[str]:
    from importlib.util import find_spec

    spec = find_spec(package)
    if spec and spec.submodule_search_locations:
        for top, folders, names in chain(*map(os.walk, spec.submodule_search_locations)):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            yield from (f"{top}/{name}" for name in sorted(names) if name.endswith(_SOURCES))
    elif spec and spec.origin and Path(spec.origin).is_file():
        yield spec.origin
