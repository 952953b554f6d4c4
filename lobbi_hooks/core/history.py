"""Which findings were there before: matching against a base or a baseline."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.judgement import Judgement, Skipped
from lobbi_hooks.core.likeness import Code, Likeness, PastFinding

OBSERVED = "observed:"
"""In a baseline, before the rule of a finding that only a test run can make."""


class Past(Struct, frozen=True):
    """What a base or a baseline held."""

    findings: tuple[PastFinding, ...]
    skipped: dict[str, str]
    """The content id of each skipped file, by path."""
    rules: frozenset[str]
    phases: frozenset[str] = frozenset()
    """The phases that read every file."""
    unread: str = ""
    """A pattern for the paths that any other phase did not read."""

    @classmethod
    def of(cls, judgement: Judgement) -> "Past":
        return cls(
            tuple(PastFinding.of(finding) for finding in (*judgement.findings, *judgement.dormant)),
            {skipped.path: skipped.content for skipped in judgement.skipped},
            frozenset(judgement.rules),
            frozenset(phase.name for phase in judgement.phases),
        )

    def is_unread(self, path: str | None) -> bool:
        return bool(path and self.unread and re.search(self.unread, path))

    def could_have_found(self, finding: Finding) -> bool:
        was_read = finding.phase in self.phases or not self.is_unread(finding.path)
        return was_read and finding.rule in self.rules

    def carried_over(self, today: Judgement) -> "Past":
        """An older Lobbi's baseline, with each entry under the rule that has since absorbed it.

        In one that knows all of today's rules, a flow that reaches an accepted call is news.
        """
        if self.rules.issuperset(today.rules):
            return self
        heirs = {
            (rule, finding.path, anchor.symbol, anchor.code): PastFinding.of(finding)
            for finding in today.findings
            for rule, anchor in finding.merged
        }
        keys = (
            (finding.rule, finding.path, finding.anchor.symbol, finding.anchor.code)
            for finding in self.findings
        )
        return replace(self, findings=tuple(map(heirs.get, keys, self.findings)))

    def had_skipped(self, file: Skipped, exists: "Exists") -> bool:
        if not self.phases and self.is_unread(file.path):
            return True
        return file.path in self.skipped or any(
            content == file.content and not exists(path, "")
            for path, content in self.skipped.items()
        )


_Key = Callable[[PastFinding], tuple[str, ...] | None]
Exists = Callable[[str, str], bool]
"""Whether today's tree has a file and, unless it is empty, a function or class in it."""

_Test = Callable[[PastFinding, Finding], bool]
_ANYWHERE: tuple[_Key, ...] = (
    lambda known: (known.path, known.anchor.code),
    lambda known: (known.anchor.code,),
)


def _in_place(known: PastFinding) -> tuple[str, ...]:
    return known.path, known.anchor.symbol


def _same_statement(known: PastFinding) -> tuple[str, ...]:
    return *_in_place(known), known.anchor.code, known.anchor.statement


def _same_code(known: PastFinding) -> tuple[str, ...]:
    return *_in_place(known), known.anchor.code


def _same_shape(known: PastFinding) -> tuple[str, ...] | None:
    return (*_in_place(known), known.anchor.shape) if known.anchor.shape else None


def _in_moved_symbol(known: PastFinding) -> tuple[str, ...]:
    return known.anchor.symbol.rpartition(".")[2], known.anchor.code


def _in_renamed_symbol(known: PastFinding) -> tuple[str, ...] | None:
    return (known.anchor.scope, known.anchor.shape) if known.anchor.scope else None


def _in_renamed_file(known: PastFinding) -> tuple[str, ...] | None:
    return (known.anchor.symbol, known.anchor.shape) if known.anchor.shape else None


def old_among(
    findings: Sequence[Finding],
    bases: Iterable[Past],
    baseline: Past | None,
    exists: Exists,
    code: Code | None = None,
) -> frozenset[str]:
    """The ids of the findings that a base or the baseline had.

    Each past finding accounts for one present finding, so a second copy is new. A base shows
    what this change moved, so its findings are followed anywhere. A baseline's entry may have
    been mended long ago, so it follows only a function or file that has left its place. With
    today's `code`, a fault is also known when it is spelt another way.
    """
    old: set[str] = set()
    for past in (*bases, *([baseline] if baseline else [])):
        # Those already explained go first, or two pasts could each excuse a different copy.
        waiting = {
            finding.id: finding for finding in sorted(findings, key=lambda f: f.id not in old)
        }
        _pair(waiting, past.findings, exists, code, is_base=past is not baseline)
        old.update(finding.id for finding in findings if finding.id not in waiting)
    return frozenset(old)


def _pair(
    waiting: dict[str, Finding],
    past: Collection[PastFinding],
    exists: Exists,
    code: Code | None,
    *,
    is_base: bool,
) -> None:
    """Remove from `waiting` what `past` had. Exact matches go first, so a second copy stays new."""
    like = Likeness(code, is_base=is_base) if code else None

    def has_left(old: PastFinding, _: Finding) -> bool:
        return is_base or not exists(old.path, old.anchor.symbol)

    steps: list[tuple[_Key, _Test | None]] = [
        (_same_statement, None),
        (_same_code, None),
        (_same_shape, like.is_renamed if like else None),
        (_in_moved_symbol, has_left),
    ]
    steps += [(key, like.has_moved if like else None) for key in _ANYWHERE if is_base]
    steps.append((_in_renamed_symbol, has_left))
    steps.append((_in_renamed_file, lambda old, _: not exists(old.path, "")))
    if like:
        steps += [(_in_place, like.is_respelt), (lambda _: (), like.is_respelt_elsewhere)]
    for key, test in steps:
        tests = (test, like.has_no_new_source if like else None)
        past = _claim(waiting, past, key, [test for test in tests if test])
    if like:
        _claim_gathered(waiting, past, like)


def _claim_gathered(
    waiting: dict[str, Finding], past: Collection[PastFinding], like: Likeness
) -> None:
    for new in [finding for finding in waiting.values() if finding.anchor.sources]:
        if replaced := like.gathered(past, new):
            past = [known for known in past if known not in replaced]
            del waiting[new.id]


def _claim(
    waiting: dict[str, Finding], past: Collection[PastFinding], key: _Key, tests: Sequence[_Test]
) -> list[PastFinding]:
    """Take from `waiting` one finding for each like it in `past`; return what found none."""
    alike: dict[tuple[str, tuple[str, ...] | None], list[PastFinding]] = defaultdict(list)
    for known in past if waiting else ():
        alike[known.rule, key(known)].append(known)
    for new in list(waiting.values()):
        its_key = key(PastFinding.of(new))
        group = [] if its_key is None else alike.get((new.rule, its_key), [])
        if old := next((known for known in group if all(test(known, new) for test in tests)), None):
            group.remove(old)
            del waiting[new.id]
    return [known for group in alike.values() for known in group]
