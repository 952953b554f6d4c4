"""What a plugin declares in order to look at files: extractors and checks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.report import DiffCoverage, Loosening
from lobbi_hooks.core.rule import Check, RuleSettings
from lobbi_hooks.languages.source import SOURCE_ONLY, Language, Role
from lobbi_hooks.project.extraction import Extractor
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import Snapshot

__all__ = [
    "ChangeCheck", "CoverageCheck", "Extractor", "FileCheck", "LooseningCheck", "OnlineCheck",
    "ProjectCheck",
]  # fmt: skip


class FileCheck(Check, frozen=True):
    """Finds hits in one parsed file. It runs in a worker, and its hits are cached."""

    language: Language[Any]
    find: Callable[[Any, RuleSettings], Iterable[Hit]]
    roles: frozenset[Role] = SOURCE_ONLY
    review: Callable[[Project, Hit], Hit | None] | None = None
    """Rates each hit of the rule in this language, or drops it, by the rest of the project."""
    needs: tuple[Extractor[Any], ...] = ()
    """What the review will ask for."""


class ProjectCheck(Check, frozen=True):
    """Finds hits in the facts of the whole project. It runs whenever any of them changes."""

    find: Callable[[Project, RuleSettings], Iterable[Hit]]
    needs: tuple[Extractor[Any], ...] = ()
    """What it will ask for, so that each file is parsed once for all rules."""


class ChangeCheck(ProjectCheck, frozen=True, kw_only=True):
    """Also finds what only a change can show, by comparing a tree with its base."""

    state: Callable[[Project], bytes]
    """What to remember of a tree."""
    compare: Callable[[bytes, bytes], Iterable[Hit]]
    """From the base's state to today's. A hit replaces those of `find` on its line, and a
    harmless one withdraws those with its anchor."""

    def against(self, bases: Sequence[bytes | None], now: bytes | None) -> list[Hit]:
        """A merge must show a hit against every base."""
        found = [
            [*self.compare(base, now)] if base and now and base != now else [] for base in bases
        ]
        anchors = [{hit.anchor for hit in hits} for hits in found]
        return [
            hit
            for hits in found[:1]
            for hit in hits
            if all(hit.anchor in anchor for anchor in anchors)
        ]


class LooseningCheck(Check, frozen=True):
    """Tells how a change weakens what the rule stands for. It is given the bases, and no hits."""

    find: Callable[[Project, Sequence[Snapshot]], Iterable[Loosening]]


class CoverageCheck(Check, frozen=True):
    """Needs a base and coverage. Its hits are never cached or scored."""

    find: Callable[[Project, DiffCoverage], Iterable[Hit]]


class OnlineCheck(Check, frozen=True):
    """Asks the network, so it runs only with `--online`. Its hits are never cached or scored."""

    find: Callable[[Project, RuleSettings], Iterable[Hit]]
