"""Applying the fixes in memory, and keeping only those that another scan shows to work."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache, partial

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Evidence, Finding
from lobbi_hooks.core.history import Past, old_among
from lobbi_hooks.core.judgement import Judgement
from lobbi_hooks.core.rule import Declined, Rule
from lobbi_hooks.fixes import Advised, Outcome, load_yaml_safely, low_confidence
from lobbi_hooks.fixes.formatting import formatted
from lobbi_hooks.fixes.style import style_of
from lobbi_hooks.fixes.yaml_tags import tag_doubt
from lobbi_hooks.project.snapshot import Snapshot

Rescan = Callable[[Mapping[str, bytes], Sequence[str]], Sequence[Finding]]
"""The findings of these phases with these files replaced, each marked as new or not."""
Bar = Callable[[Finding], str | None]
"""The reason why the file of a finding's cure may not be changed, if there is one."""


class Cure(Struct, frozen=True, eq=False):
    """One edit, and the findings that it is for."""

    place: Evidence
    findings: tuple[Finding, ...]


class Refusal(Struct, frozen=True):
    reason: str
    advice: tuple[bytes, bytes] | None = None
    """The file before and after the edit that was not made."""


class Plan(Struct, frozen=True):
    files: dict[str, bytes]
    """What each changed file should hold."""
    fixed: tuple[Finding, ...]
    declined: dict[Cure, Refusal]


class Planner:
    def __init__(self, snapshot: Snapshot, rules: Mapping[str, Rule], rescan: Rescan) -> None:
        """`rules` are those whose findings are to be fixed."""
        self._snapshot = snapshot
        self._rules = rules
        self._rescan = rescan
        self._tag_doubt = cache(partial(tag_doubt, snapshot))

    def plan(
        self, findings: Sequence[Finding], is_wanted: Callable[[Finding], bool], bar: Bar
    ) -> Plan:
        """Apply the cures and scan again, dropping each cure that fails, until the rest hold."""
        cures = [cure for cure in self._cures(findings) if any(map(is_wanted, cure.findings))]
        declined: dict[Cure, Refusal] = {}
        files, made = self._apply(cures, bar, declined)
        phases = sorted({rule.phase for rule in self._rules.values()})
        for is_last in (False, True):
            faults = (
                list(_faults(list(made), findings, self._rescan(files, phases))) if made else []
            )
            if not faults:
                break
            phases = sorted({finding.phase for finding, _, _ in faults})
            failed = {cure: why for _, cure, why in faults}
            if is_last:
                failed = dict.fromkeys(made, "the edits fail another scan together") | failed
            declined |= {cure: Refusal(why, made[cure]) for cure, why in failed.items()}
            files, made = self._apply([cure for cure in made if cure not in failed], bar, declined)
        fixed = tuple(finding for cure in made for finding in cure.findings)
        in_order = sorted(declined, key=lambda cure: (cure.place.path, cure.place.line))
        return Plan(files, fixed, {cure: declined[cure] for cure in in_order})

    def _cures(self, findings: Iterable[Finding]) -> list[Cure]:
        shared: dict[object, list[Finding]] = defaultdict(list)
        for finding in findings:
            if (
                finding.rule in self._rules
                and finding.cure_place
                and finding.cure_place.path in self._snapshot
            ):
                shared[
                    (finding.rule, finding.remedy)
                    if finding.remedy and finding.remedy.place
                    else finding
                ].append(finding)
        cures = [
            Cure(place, tuple(value)) for value in shared.values() if (place := value[0].cure_place)
        ]
        # From the bottom up, so that an edit seldom moves the next one.
        return sorted(cures, key=lambda cure: (cure.place.path, -cure.place.line))

    def _apply(
        self, cures: Sequence[Cure], bar: Bar, declined: dict[Cure, Refusal]
    ) -> tuple[dict[str, bytes], dict[Cure, tuple[bytes, bytes]]]:
        """The changed files, and each cure that was made with its file before and after."""
        scanned = {path: self._snapshot.read(path) for path in {cure.place.path for cure in cures}}
        files: dict[str, bytes] = {}
        made = {}
        for cure in cures:
            path, finding = (
                cure.place.path,
                min(cure.findings, key=lambda finding: finding.confidence),
            )
            data = files.get(path, scanned[path])
            match self._outcome(path, _moved(finding, cure.place, scanned[path], data), data):
                case Advised(reason, new):
                    declined[cure] = Refusal(reason, (data, new))
                case Declined(reason):
                    declined[cure] = Refusal(reason)
                case bytes(new) if new != data:
                    if why := bar(finding) or low_confidence(finding):
                        declined[cure] = Refusal(why, (data, new))
                    else:
                        files[path], made[cure] = new, (data, new)
        return files, made

    def _outcome(self, path: str, finding: Finding, data: bytes) -> Outcome:
        fix = self._rules[finding.rule].fix
        try:
            outcome = fix(finding, data) if fix else None
            if isinstance(outcome, bytes) and fix is load_yaml_safely and self._tag_doubt():
                return Advised(self._tag_doubt(), outcome)
            # A plugin lays out its own rewrites, which need not even be of Python.
            if isinstance(outcome, bytes) and fix.__module__ == __package__:
                return formatted(path, data, outcome, style_of(path, self._snapshot))
        except Exception as error:
            return Declined(f"the rule's fix crashed ({type(error).__name__})")
        return outcome


def marked_new(after: Judgement, before: Judgement, tree: Snapshot) -> list[Finding]:
    """The findings after an edit, each marked as new or not, as a `Rescan` returns them."""
    old = old_among(after.findings, [Past.of(before)], None, lambda path, _: path in tree)
    return [replace(finding, new=finding.id not in old) for finding in after.findings]


def _moved(finding: Finding, place: Evidence, scanned: bytes, data: bytes) -> Finding:
    """The finding, with its place where earlier edits of the file have put it."""
    if data is scanned:
        return finding
    matcher = SequenceMatcher(None, scanned.splitlines(), data.splitlines())
    at = place.line - 1
    blocks = (opcode for opcode in matcher.get_opcodes() if opcode[1] <= at < opcode[2])
    shift = next((min(new + at - old, max(new, end - 1)) - at for _, old, _, new, end in blocks), 0)
    place = replace(place, line=place.line + shift, end_line=place.end_line + shift)
    if finding.remedy and finding.remedy.place:
        return replace(finding, remedy=replace(finding.remedy, place=place))
    return replace(finding, line=place.line, end_line=place.end_line)


def _stem(finding: Finding) -> str:
    """A finding's id without its copy number, which changes when another copy is fixed."""
    return finding.id.partition("-")[0]


def _faults(
    made: Sequence[Cure], before: Sequence[Finding], after: Sequence[Finding]
) -> Iterator[tuple[Finding, Cure, str]]:
    """Each finding that should not be there, with the edit to blame and the reason."""
    fixed = Counter(_stem(finding) for cure in made for finding in cure.findings)
    surplus = Counter(map(_stem, after)) - (Counter(map(_stem, before)) - fixed)
    for finding in after:
        stem = _stem(finding)
        if stem in fixed and stem in surplus:
            own = [cure for cure in made if stem in map(_stem, cure.findings)]
            yield finding, _nearest(own, finding), "the finding would still be there"
        elif finding.new:
            what = f"a new {finding.rule} finding in {finding.path or 'the project'}"
            yield finding, _nearest(made, finding), f"it would bring {what}"


def _nearest(cures: Sequence[Cure], finding: Finding) -> Cure:
    """The edit most likely to be behind a finding."""
    places = [*filter(None, [finding.cure_place]), *finding.evidence]

    def distance(cure: Cure) -> tuple[bool, int]:
        lines = [
            abs(place.line - cure.place.line) for place in places if place.path == cure.place.path
        ]
        return not lines, min(lines, default=0)

    return min(cures, key=distance)
