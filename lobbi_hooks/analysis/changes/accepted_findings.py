"""The findings that a change accepts, by a longer baseline or by comments."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from lobbi_hooks.analysis.enclosing import TodaysCode, exists
from lobbi_hooks.core.comparison import Comparison
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.history import Past
from lobbi_hooks.core.judgement import Judgement
from lobbi_hooks.core.report import Loosening
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.markup.page import PAGE
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.project.project import Project, outlines_of
from lobbi_hooks.project.settings import BASELINE_FILE
from lobbi_hooks.project.snapshot import Snapshot


def longer_baseline(project: Project, today: Comparison, old: Past | None) -> Iterator[Loosening]:
    """The first baseline, or one rewritten after a refactor, loosens only for what is new."""
    head, *bases = today.by_place
    compare = partial(Comparison, head, partial(exists, project), code=TodaysCode(project))
    before, alone, accepted = compare((), old), compare(bases), compare((), today.baseline)
    hides = [
        finding
        for finding in alone.findings
        if not accepted.is_new(finding) and (finding.new or before.is_new(finding))
    ]
    then, now = (
        sum(finding.rule in head.rules for finding in past.findings) + len(past.skipped)
        if past
        else 0
        for past in (old, today.baseline)
    )
    if old and now > then:
        message = f"the baseline grows from {then:,} to {count(now, 'finding')}"
        yield Loosening("baseline", message, BASELINE_FILE, hides=tuple(hides))
    elif brought := tuple(finding for finding in hides if finding.new):
        message = "the baseline accepts what this change brings"
        yield Loosening("baseline", message, BASELINE_FILE, hides=brought)


def new_suppressions(
    project: Project, today: Comparison, bases: Sequence[Snapshot]
) -> Iterator[Loosening]:
    """One for each file in which comments silence more than they did."""
    if any(_counted(today.head) <= _counted(base) for base in today.bases):
        return
    head, *before = map(_as_if_reported, (today.head, *today.bases))
    compare = partial(Comparison, head, partial(exists, project), code=TodaysCode(project))
    reported = [
        replace(judgement, findings=(*judgement.findings, *judgement.silenced))
        for judgement in today.by_place[1:]
    ]
    silenced, any_way = compare(before), compare(reported)
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for numbered, finding in zip(head.findings, today.head.silenced, strict=True):
        if finding.path and silenced.is_new(numbered):
            by_path[finding.path].append(replace(finding, new=any_way.is_new(numbered)))
    for path, found in sorted(by_path.items()):
        if not any(_has_only_old_blankets(project, base, path) for base in bases):
            rules = listing(sorted({one.rule for one in found}))
            message = f"a comment in {path} now suppresses {rules}"
            yield Loosening("suppression", message, path, found[0].line, tuple(found))


def _counted(judgement: Judgement) -> Counter[str]:
    return Counter(finding.id for finding in judgement.silenced)


def _as_if_reported(judgement: Judgement) -> Judgement:
    unique = (replace(finding, id=str(number)) for number, finding in enumerate(judgement.silenced))
    return replace(judgement, findings=tuple(unique), dormant=())


def _has_only_old_blankets(project: Project, base: Snapshot, path: str) -> bool:
    """More code under an old comment for the whole file is what that comment was for."""
    then, now = (
        Counter(
            (suppression.names, suppression.line is None or suppression.last_line is not None)
            for language in (PYTHON, JAVASCRIPT, PAGE)
            for outline in project.facts_in(tree, outlines_of(language), [path]).values()
            for suppression in outline.suppressions
        )
        for tree in (base, project.snapshot)
    )
    return now <= then and any(is_blanket for _, is_blanket in now)
