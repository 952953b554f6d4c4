"""All that the rules said of one tree of files."""

from collections.abc import Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.errors import origin_of
from lobbi_hooks.core.finding import Finding


class Skipped(Struct, frozen=True):
    path: str
    reason: str
    content: str
    """The file's content id, by which it is known after a rename."""
    scored: bool
    """It is the project's own code, so the score leaves something out."""


class SetAside(Struct, frozen=True, array_like=True):
    """A file of code that is not source, and so gets few rules."""

    path: str
    role: str
    why: str


class Crash(Struct, frozen=True):
    rule: str
    path: str | None
    cause: str

    @classmethod
    def of(cls, rule: str, path: str | None, error: Exception) -> "Crash":
        return cls(rule, path, origin_of(error))

    def __str__(self) -> str:
        return f"{self.rule} crashed{f' on {self.path}' if self.path else ''} ({self.cause})"


class PhaseRun(Struct, frozen=True):
    name: str
    weight: float
    lines: int
    """Lines of the code that the phase's rules looked at."""
    by_package: dict[str, int] = {}
    """Those in each member of a workspace, by its path."""


class Judgement(Struct, frozen=True, kw_only=True):
    phases: tuple[PhaseRun, ...]
    rules: tuple[str, ...]
    """The ids of the rules that ran."""
    findings: tuple[Finding, ...] = ()
    dormant: tuple[Finding, ...] = ()
    """Occurrences of a rule that counts, unreported because they are within its limit."""
    suppressed: int = 0
    skipped: tuple[Skipped, ...] = ()
    crashes: tuple[Crash, ...] = ()
    notes: tuple[str, ...] = ()
    silenced: tuple[Finding, ...] = ()
    """The findings that comments suppress. Their ids need not be unique."""
    set_aside: tuple[SetAside, ...] = ()
    own: tuple[str, ...] = ()
    """The files that evidence shows to be source, though their paths suggest otherwise."""
    states: dict[str, bytes] = {}
    """By rule, what it compares with a base."""

    def with_findings(self, found: Sequence[Finding], silenced: Sequence[Finding]) -> "Judgement":
        """They replace those of their rule on the same line."""
        places = {(finding.rule, finding.location) for finding in found}
        kept = [
            finding for finding in self.findings if (finding.rule, finding.location) not in places
        ]
        return replace(
            self,
            findings=_ordered([*kept, *found]),
            suppressed=self.suppressed + len(silenced),
            silenced=(*self.silenced, *silenced),
        )


def _ordered(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(
        sorted(findings, key=lambda finding: (finding.path or "", finding.line or 0, finding.rule))
    )


def joined(parts: Sequence[Judgement]) -> Judgement:
    """The judgements of different phases on one tree, as if they had run together."""
    findings = [finding for part in parts for finding in part.findings]
    skipped = {skip.path: skip for part in parts for skip in part.skipped}
    return Judgement(
        phases=tuple(chain(*(part.phases for part in parts))),
        rules=tuple(chain(*(part.rules for part in parts))),
        findings=_ordered(findings),
        dormant=tuple(chain(*(part.dormant for part in parts))),
        suppressed=sum(part.suppressed for part in parts),
        skipped=tuple(skipped[path] for path in sorted(skipped)),
        crashes=tuple(dict.fromkeys(chain(*(part.crashes for part in parts)))),
        notes=tuple(dict.fromkeys(chain(*(part.notes for part in parts)))),
        silenced=tuple(chain(*(part.silenced for part in parts))),
        set_aside=parts[0].set_aside,
        own=parts[0].own,
        states={rule: state for part in parts for rule, state in part.states.items()},
    )
