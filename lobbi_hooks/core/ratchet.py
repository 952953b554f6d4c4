"""How `lobbi init` and `lobbi baseline` change a baseline that is already there."""

from collections.abc import Collection

from msgspec.structs import replace

from lobbi_hooks.core.history import OBSERVED, Exists, Past, old_among
from lobbi_hooks.core.judgement import Judgement
from lobbi_hooks.core.likeness import Code, PastFinding
from lobbi_hooks.core.rule import Rule


def shrunk(past: Past, today: Judgement, exists: Exists, code: Code) -> Past:
    """What is left of a baseline: it follows moved code, and never gains a finding."""
    present = (*today.findings, *today.dormant)
    old = old_among(present, (), past.carried_over(today), exists, code)
    # A rule or phase that it did not know can join once it has nothing to accept.
    unclean = {finding.phase for finding in present if past.is_unread(finding.path)}
    return Past(
        (
            *(PastFinding.of(finding) for finding in present if finding.id in old),
            *(finding for finding in past.findings if finding.rule not in today.rules),
        ),
        {skip.path: skip.content for skip in today.skipped if past.had_skipped(skip, exists)},
        past.rules | (set(today.rules) - {finding.rule for finding in present}),
        past.phases | ({phase.name for phase in today.phases} - unclean),
        past.unread,
    )


def updated(past: Past, part: Past) -> Past:
    """A baseline with the entries of some of its rules written afresh."""
    kept = (finding for finding in past.findings if finding.rule not in part.rules)
    return replace(
        past,
        findings=(*kept, *part.findings),
        skipped=past.skipped | part.skipped,
        rules=past.rules | part.rules,
        phases=past.phases | part.phases,
    )


def accepting_nothing(rules: Collection[Rule]) -> Past:
    """A baseline under which every finding of these rules is new."""
    return Past(
        (), {}, frozenset(rule.id for rule in rules), frozenset(rule.phase for rule in rules)
    )


def observed_part(past: Past | None) -> Past:
    """The entries of a baseline that no scan can write again."""
    entries = past.findings if past else ()
    return Past(
        tuple(known for known in entries if known.rule.startswith(OBSERVED)), {}, frozenset()
    )
