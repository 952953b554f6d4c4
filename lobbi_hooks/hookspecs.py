"""What a plugin may add. Built-in phases and formats come in by the same hooks."""

import importlib
import pkgutil
from collections.abc import Iterable
from pathlib import Path

import pluggy

from lobbi_hooks.core.report import Format
from lobbi_hooks.core.rule import Phase, Rule

GROUP = "lobbi"
"""The entry-point group, and pluggy's project name."""

_hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@_hookspec
def lobbi_phases() -> Iterable[Phase]:
    """Phases to score."""
    raise NotImplementedError


@_hookspec
def lobbi_rules() -> Iterable[Rule]:
    """Rules, for the plugin's own phase or any other. Their checks bring their extractors."""
    raise NotImplementedError


@_hookspec
def lobbi_formats() -> Iterable[Format]:
    """Values for `--format`."""
    raise NotImplementedError


@_hookspec
def lobbi_models() -> Iterable[Path]:
    """TOML files that describe libraries."""
    raise NotImplementedError


def rules_in(package: str) -> list[Rule]:
    """The `RULE`, or the `RULES`, of each module in a package."""
    found: list[Rule] = []
    for info in pkgutil.iter_modules(importlib.import_module(package).__path__):
        module = importlib.import_module(f"{package}.{info.name}")
        found += [module.RULE] if hasattr(module, "RULE") else getattr(module, "RULES", [])
    return found
