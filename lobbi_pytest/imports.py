"""Importing Lobbi under pytest as fast as anywhere else."""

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
    """pytest would compile all of a plugin's distribution anew, to rewrite its assertions."""
    finder = _Unrewritten()
    sys.meta_path.insert(0, finder)
    config.add_cleanup(lambda: sys.meta_path.remove(finder))
