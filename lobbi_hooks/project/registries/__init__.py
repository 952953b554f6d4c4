"""Asking package registries. Nothing here runs unless the user gave `--online`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from msgspec import Struct

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.project.registries.indexes import Indexes
from lobbi_hooks.project.registries.services import LATEST
from lobbi_hooks.project.registries.web import Index, MissingError, concurrently

Wanted = tuple[Ecosystem, str, str]
"""A package, by its name in its registry and the path of the manifest that asks for it."""


class Latest(Struct, frozen=True):
    version: str | None
    """The newest release that is neither a pre-release nor withdrawn. None: unknown."""
    why_unknown: str = ""


def latest_versions(packages: Iterable[Wanted], indexes: Indexes) -> dict[Wanted, Latest]:
    """Look all of them up at once. A failure is an answer too, and never raises."""
    # By manifest, so that a package that many of them share is seldom asked for twice at once.
    wanted = sorted(set(packages), key=lambda package: (package[2], package[:2]))
    ask = cache(lambda ecosystem, index, name: LATEST[ecosystem](index, name))
    answers = concurrently(lambda package: _latest(package, indexes, ask), wanted)
    return {
        package: Latest(answer) if isinstance(answer, str) else Latest(None, str(answer))
        for package, answer in answers.items()
    }


def _latest(package: Wanted, indexes: Indexes, ask: Callable[[Ecosystem, Index, str], str]) -> str:
    """From the first index that has the package."""
    ecosystem, name, _ = package
    *earlier, last = indexes.of(*package)
    for index in earlier:
        with suppress(MissingError):
            return ask(ecosystem, index, name)
    return ask(ecosystem, last, name)
