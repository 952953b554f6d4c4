"""Fuzzy matching: whether a finding is an earlier one whose code was refactored.

What tells that from a mended fault and a new one beside it: a name that was replaced is gone, while
mended code is still there, with its names.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from lobbi_hooks.core.finding import WORD, WORD_PART, Anchor, Finding, term


class PastFinding(Struct, frozen=True):
    """A past finding, reduced to what identifies it."""

    rule: str
    path: str
    anchor: Anchor

    @classmethod
    def of(cls, finding: Finding) -> "PastFinding":
        return cls(finding.rule, finding.path or "", finding.anchor)


class Code(Protocol):
    """Today's tree. It is asked only about findings whose digests have changed."""

    def definition(self, path: str, symbol: str, *, anywhere: bool) -> str | None:
        """The text of a function or class, or with no symbol of the file. None if it is gone."""

    def around(self, finding: Finding) -> str:
        """The text of the function that it lies in, or else of its file."""

    def declares(self, subjects: set[str]) -> bool:
        """Whether the schema has a model or field with one of these digests."""


class Likeness:
    """Each test takes an entry of the past and a finding of the same rule."""

    def __init__(self, code: Code, *, is_base: bool) -> None:
        self._code = code
        self._is_base = is_base

    def has_no_new_source(self, old: PastFinding, new: Finding) -> bool:
        if old.anchor.sources is None or new.anchor.sources is None:
            return True
        before, after = old.anchor.sources.split(), new.anchor.sources.split()
        if len(after) > len(before):
            return False
        if set(after) <= set(before):
            return True
        # Another key in the same code is a renamed parameter, unless the old one is still read.
        is_same_code = old.anchor.shape == new.anchor.shape or not _changed(old.anchor, new.anchor)
        return is_same_code and not self._remains(set(before) - set(after), new)

    def is_renamed(self, old: PastFinding, new: Finding) -> bool:
        """For findings of one shape: whether the names that differ have left the function."""
        was_edited = old.anchor.scope != new.anchor.scope
        return not (was_edited and self._remains(_changed(old.anchor, new.anchor), new))

    def has_moved(self, old: PastFinding, new: Finding) -> bool:
        """For two findings with the same code: whether the old one left its place."""
        if old.anchor.scope or not (old.anchor.symbol and old.anchor.terms):
            return True
        home, terms = self._home(old, new), set(old.anchor.terms.split())
        owners = {finding.anchor.symbol.partition(".")[0] for finding in (old, new)}
        if home is None or len(owners) == 1 or self._is_related(old, new, home):
            return True
        return 2 * len(terms & _terms_in(home, new)) < len(terms)

    def is_respelt(self, old: PastFinding, new: Finding) -> bool:
        before, after = old.anchor, new.anchor
        if not after.kind or before.kind not in ("", after.kind):
            return False
        if after.subjects:
            subjects = set((before.subjects or before.code).split())
            is_shared = not subjects.isdisjoint(after.subjects.split())
            return is_shared or not self._code.declares(subjects)
        if not before.kind:
            # A baseline of version 1 has no terms. A mere name, such as what blocks, must stay.
            return bool(before.scope or not before.symbol) or before.shape == after.shape
        lost = _changed(before, after)
        is_near = len(lost) <= max(2, len(before.terms.split()) / 2)
        return (is_near or bool(after.sources)) and not self._remains(lost, new)

    def is_respelt_elsewhere(self, old: PastFinding, new: Finding) -> bool:
        """Whether it is the old fault in a renamed, moved or extracted function."""
        if not new.anchor.kind or (old.path, old.anchor.symbol) == (new.path, new.anchor.symbol):
            return False
        home = self._home(old, new)
        if home is None:
            return self._is_heir(old, new) and self.is_respelt(old, new)
        return self._is_related(old, new, home) and self.is_respelt(old, new)

    def gathered(self, past: Iterable[PastFinding], new: Finding) -> list[PastFinding]:
        """The old sinks that were merged into this helper, if no new source reaches it."""
        sources = Counter((new.anchor.sources or "").split())
        replaced = [
            old
            for old in past
            if (old.rule, old.anchor.kind) == (new.rule, new.anchor.kind)
            and not sources.keys().isdisjoint((old.anchor.sources or "").split())
            and self._may_call(old, new)
        ]
        before = Counter(word for old in replaced for word in (old.anchor.sources or "").split())
        return replaced if len(replaced) > 1 and sources <= before else []

    def _may_call(self, old: PastFinding, new: Finding) -> bool:
        home = self._home(old, new) or self._code.definition(old.path, "", anywhere=False)
        return self._is_base if home is None else self._is_related(old, new, home)

    def _home(self, old: PastFinding, new: Finding) -> str | None:
        # A query is at fault in one file and runs in another, such as a template.
        return self._code.definition(
            old.path, old.anchor.symbol, anywhere=bool(new.anchor.subjects)
        )

    def _is_related(self, old: PastFinding, new: Finding, home: str) -> bool:
        """One of the two functions names the other."""
        before, after = (finding.anchor.symbol.rpartition(".")[2] for finding in (old, new))
        if before == after:
            return old.path == new.path or self._file_is_gone(old)
        return after in WORD.findall(home) or before in WORD.findall(self._code.around(new))

    def _is_heir(self, old: PastFinding, new: Finding) -> bool:
        """Whether the finding's function may be the entry's vanished one, renamed."""
        before, after = (_parts(finding.anchor.symbol) for finding in (old, new))
        is_alike = 2 * len(before & after) >= max(len(before), len(after))
        is_same_code = old.anchor.code == new.anchor.code and not new.anchor.scope
        if old.path == new.path:
            return is_alike or is_same_code or self._is_base
        return before == after or ((is_alike or is_same_code) and self._file_is_gone(old))

    def _file_is_gone(self, old: PastFinding) -> bool:
        return self._code.definition(old.path, "", anywhere=False) is None

    def _remains(self, lost: set[str], new: Finding) -> bool:
        """Whether most of the words that the fault lost are still in the code around it."""
        around = _terms_in(self._code.around(new), new) if lost else set()
        return 2 * len(lost & around - set(new.anchor.terms.split())) > len(lost)


def _changed(old: Anchor, new: Anchor) -> set[str]:
    """The terms that others have replaced; none if terms were only added, or only dropped."""
    before, after = set(old.terms.split()), set(new.terms.split())
    return before - after if after - before else set()


def _terms_in(text: str, like: Finding) -> set[str]:
    """The terms of code are whole words; those of a mere name are its parts."""
    return set(map(term, (WORD if like.anchor.scope else WORD_PART).findall(text)))


def _parts(symbol: str) -> set[str]:
    return set(map(str.lower, WORD_PART.findall(symbol)))
