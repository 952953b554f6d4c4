"""Loading the installed plugins."""

import hashlib
import os
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from importlib import metadata
from itertools import chain
from pathlib import Path
from typing import TypeVar

import pluggy

from lobbi_hooks import hookspecs
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.report import Format
from lobbi_hooks.core.rule import Phase, Rule

Item = TypeVar("Item")

_ONE_PHASE = "phase-"
"""An entry point named `phase-x` holds only the phase x, and is imported only if x runs."""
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
        self.rules: dict[str, Rule] = {}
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
                try:
                    self._manager.register(point.load(), point.value)
                except Exception as error:
                    raise _broken(f"the plugin {point.name} ({point.value})", error) from error
        hook = self._manager.hook
        try:
            found = hook.lobbi_phases(), hook.lobbi_rules(), hook.lobbi_formats()
            all_phases, rules, formats = ([one for part in f for one in part] for f in found)
            all_phases.sort(key=lambda phase: (phase.order, phase.name))
            rules.sort(key=_rule_order)
            self.model_files = [Path(file) for files in hook.lobbi_models() for file in files]
        except Exception as error:
            raise _broken("a plugin", error) from error
        self.phases = _unique("phase", ((phase.name, phase) for phase in all_phases))
        self.rules = _unique("rule", ((rule.id, rule) for rule in rules))
        self.formats = _unique("format", ((one.name, one) for one in formats))
        known = self.phase_names
        for rule in rules:
            if rule.phase not in known:
                hint = nearest(rule.phase, known)
                raise LobbiError(f"rule {rule.id} is for an unknown phase '{rule.phase}'; {hint}")

    def _is_loaded(self, point: metadata.EntryPoint) -> bool:
        return self._manager.has_plugin(point.value)

    def format(self, name: str) -> Format:
        if name not in self.formats:
            raise LobbiError(f"unknown format '{name}'; {nearest(name, self.formats)}")
        return self.formats[name]

    @cached_property
    def versions(self) -> str:
        """A digest of all the code that can shape a cached fact.

        Sources count, not version numbers alone: many commits share one when installed from git.
        It is taken once, so a server that outlives an upgrade keeps the key of its own code.
        """
        hasher = hashlib.blake2b(sys.version.encode())
        for library in _ANALYSING_LIBRARIES:
            hasher.update(metadata.version(library).encode())
        for point in self._points:
            hasher.update(f"{point.value} {point.dist and point.dist.version}".encode())
        for package in sorted({point.module.partition(".")[0] for point in self._points}):
            for file in _sources(package):
                with open(file, "rb", buffering=0) as source:  # noqa: PTH123  pathlib doubles the time
                    hasher.update(source.readall())
        return hasher.hexdigest()


def _only_phase(point: metadata.EntryPoint) -> str:
    return point.name.removeprefix(_ONE_PHASE) if point.name.startswith(_ONE_PHASE) else ""


def _rule_order(rule: Rule) -> tuple[bool, str]:
    return rule.id[0].isupper(), rule.id


def _broken(what: str, error: Exception) -> LobbiError:
    cause = f"{type(error).__name__}: {error}"
    return LobbiError(f"{what} cannot be loaded ({cause}); repair or uninstall it")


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
        walks = chain(*map(os.walk, spec.submodule_search_locations))
        yield from sorted(
            f"{top}/{n}" for top, _, names in walks for n in names if n.endswith((".py", ".toml"))
        )
    elif spec and spec.origin and Path(spec.origin).is_file():
        yield spec.origin
