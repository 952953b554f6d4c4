"""Keeping pytest from rewriting the assertions in Lobbi's modules, which slows their import."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest


class _Unrewritten:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("lobbi_hooks.") else None


def spare_rewriting(config: pytest.Config) -> None:
    """Exempt Lobbi's packages. By default pytest recompiles a plugin's whole distribution."""
    finder = _Unrewritten()
    sys.meta_path.insert(0, finder)
    config.add_cleanup(lambda: sys.meta_path.remove(finder))
