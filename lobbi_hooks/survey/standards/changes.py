"""What differs between two editions of a standard."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from msgspec import Struct

from lobbi_hooks.survey.standards.catalogue import Catalogue, Criterion

_ALIKE = 0.6

Group = Sequence[Criterion]
"""The criteria that share a name."""


class Changes(Struct, frozen=True):
    old: Catalogue
    new: Catalogue
    added: tuple[Group, ...]
    removed: tuple[Group, ...]
    renamed: tuple[tuple[Group, Group], ...]
    moved: tuple[tuple[Group, Group], ...]
    """With other numbers or levels."""

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.renamed or self.moved)

    @property
    def file_name(self) -> str:
        same = self.old.version == self.new.version
        old, new = (
            catalogue.version + f"-{catalogue.fetched:%Y%m%d}" * same
            for catalogue in (self.old, self.new)
        )
        return f"DIFF-{self.new.id}-{old}-vs-{new}.md"


def latest_changes(used: Catalogue, editions: Iterable[Catalogue]) -> Changes | None:
    """The last step up to this edition in which the version or the criteria changed."""
    earlier = (
        edition for edition in editions if edition.id == used.id and edition.recency < used.recency
    )
    for new, old in pairwise([used, *sorted(earlier, key=lambda e: e.recency, reverse=True)]):
        if (changes := compare(old, new)) or old.version != new.version:
            return changes
    return None


def compare(old: Catalogue, new: Catalogue) -> Changes:
    """Criteria are paired by name first, since a new edition may number them all afresh."""
    before, after = old.by_name(), new.by_name()
    gone = {_ids(group, old): group for name, group in before.items() if name not in after}
    come = {_ids(group, new): group for name, group in after.items() if name not in before}
    renamed = {
        ids: (gone[ids], come[ids])
        for ids in come
        if ids in gone and _is_renamed(gone[ids][0], come[ids][0], old, new)
    }
    return Changes(
        old,
        new,
        added=tuple(group for ids, group in come.items() if ids not in renamed),
        removed=tuple(group for ids, group in gone.items() if ids not in renamed),
        renamed=tuple(renamed.values()),
        moved=tuple(
            (before[name], group)
            for name, group in after.items()
            if name in before and _places(before[name], old) != _places(group, new)
        ),
    )


def _ids(group: Group, edition: Catalogue) -> tuple[str, ...]:
    """`A01:2021` and `A01:2025` are one place."""
    return tuple(criterion.id.removesuffix(f":{edition.version}") for criterion in group)


def _places(group: Group, edition: Catalogue) -> list[tuple[str, str]]:
    return list(zip(_ids(group, edition), (criterion.level for criterion in group), strict=True))


def _is_renamed(was: Criterion, now: Criterion, old: Catalogue, new: Catalogue) -> bool:
    """In a new version, a place may pass to quite another criterion."""
    return old.version == new.version or SequenceMatcher(None, was.name, now.name).ratio() >= _ALIKE
