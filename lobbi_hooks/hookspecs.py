"""What a plugin may add. Built-in phases and formats come in by the same hooks."""

from collections.abc import Iterable
from pathlib import Path

import pluggy

from lobbi_hooks.core.report import Format
from lobbi_hooks.core.rule import Phase, Rule
from lobbi_hooks.project.cache import Cache

GROUP = "lobbi"
"""The entry-point group, and pluggy's project name."""

_hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@_hookspec
def lobbi_phases() -> Iterable[Phase]:
    """Phases to score."""
    raise NotImplementedError


@_hookspec
def lobbi_rules(cache: Cache) -> Iterable[Rule]:
    """Rules, for the plugin's own phase or any other. Their checks bring their extractors.

    A plugin leaves out `cache`, in which the built-in phases keep their index.
    """
    raise NotImplementedError


@_hookspec
def lobbi_formats() -> Iterable[Format]:
    """Values for `--format`."""
    raise NotImplementedError


@_hookspec
def lobbi_models() -> Iterable[Path]:
    """TOML files that describe libraries."""
    raise NotImplementedError
