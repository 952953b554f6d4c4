"""The JSON report. Its models give the published schema."""

import json
from typing import Literal

from msgspec.structs import asdict
from pydantic import BaseModel, ConfigDict, Field

from lobbi_hooks.core import score
from lobbi_hooks.core.advice import Advice, Mode, Size
from lobbi_hooks.core.finding import Layer, Severity
from lobbi_hooks.core.report import LooseningKind, Report
from lobbi_hooks.reports.plain import inert_json, package_rows


class _Model(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Scores(_Model):
    overall: float | None
    phases: dict[str, float | None] = Field(description="Null: nothing to look at.")


class Package(_Model):
    path: str
    scores: Scores


class NotAnalysed(_Model):
    phase: str
    what: str = Field(description="A database client, web framework, or language.")
    why: str


class Evidence(_Model):
    path: str
    line: int
    end_line: int
    note: str


class Confirmation(_Model):
    count: int = Field(description="Queries or blocking calls; by coverage, functions never run.")
    test: str = Field(description="Its id, without parameters. Empty where coverage confirms.")


class Finding(_Model):
    id: str = Field(description="Stays the same when lines move or the file is renamed.")
    rule: str
    phase: str
    category: str
    severity: Severity
    impact: int
    effort: int = Field(description="1 to 10; higher is easier.")
    confidence: float
    points: float = Field(description="Its share of 100 less the overall score.")
    new: bool = Field(description="It is in neither the base nor the baseline.")
    path: str | None
    line: int | None
    end_line: int | None
    message: str
    evidence: list[Evidence]
    layer: Layer | None = Field(default=None, description="Only on a performance finding.")
    confirmed: Confirmation | None = Field(default=None, description="A test run bore it out.")
    not_reproduced: bool = Field(default=False, description="A test run spoke against it.")


class Skipped(_Model):
    path: str
    reason: str


class SetAside(_Model):
    path: str
    role: Literal["test", "migration", "generated", "vendored"]
    why: str


class Crash(_Model):
    rule: str
    path: str | None
    cause: str


class Change(_Model):
    path: str
    line: int | None = Field(description="Where `before` starts. Null: the file is yet to be made.")
    before: str
    after: str = Field(
        description="It parses and clears the finding. Empty: there is no such code."
    )
    is_sketch: bool = Field(description="False only for what `lobbi fix` would write.")


class Suggestion(_Model):
    title: str
    category: str
    rank: float
    findings: list[str] = Field(description="The ids of the findings that it cures.")
    rule: str
    impact: int
    effort: int = Field(description="1 to 10; higher is easier.")
    minutes: int = Field(description="An estimate, from the effort and the number of places.")
    size: Size
    relevance: int
    innovation: int
    confidence: float
    votes: list[str] = Field(description="The specialists that flag the same function.")
    tags: list[str]
    points: float = Field(description="What the overall score regains; without one, the phase's.")
    effect: str = Field(default="", description="In the fault's own units, if they were counted.")
    counted: str
    places: list[str]
    change: Change
    first_step: str
    steps: list[str]


class Bundle(_Model):
    parts: list[Suggestion]
    reason: str
    multiplier: float
    impact: float = Field(description="The sum of its parts' impacts, times the multiplier.")


class Fingerprint(_Model):
    name: str
    languages: dict[str, int] = Field(description="Lines of the project's own code.")
    files: int
    frameworks: list[str]
    orms: list[str]
    databases: list[str]
    package_managers: list[str]
    members: int = Field(description="Of a monorepo; 0 for a single package.")
    ci: list[str]
    containers: list[str]
    quality_tools: list[str]


class Hidden(_Model):
    rule: str
    severity: Severity
    new: bool
    path: str | None
    line: int | None
    message: str


class Loosening(_Model):
    kind: LooseningKind
    message: str
    path: str
    line: int | None
    hides: list[Hidden] = Field(description="What would be reported, or would fail, without it.")


class DiffCoverage(_Model):
    covered: int
    lines: int = Field(description="The lines that the change adds or edits and coverage measures.")
    percent: float = Field(description="Rounded down to one decimal; 100 if there are no lines.")


class Gate(_Model):
    passed: bool
    reasons: list[str]
    warnings: list[str]
    failing: list[str] = Field(description="The ids of the findings that fail it.")
    compared_with: list[str] = Field(description="The bases and the baseline, by name.")
    loosened: list[Loosening] = Field(default=[], description="How the change loosens the gate.")


class JsonReport(_Model):
    """What `lobbi report --format json` writes."""

    schema_version: Literal[1]
    score_version: int
    scores: Scores
    findings: list[Finding]
    suppressed: int
    skipped: list[Skipped]
    crashes: list[Crash]
    notes: list[str]
    suggestions: list[Suggestion]
    gate: Gate
    mode: Mode = "council"
    left_out: list[str] = Field(default=[], description="The phases that quick mode did not run.")
    bundles: list[Bundle] = []
    fingerprint: Fingerprint | None = None
    observed: list[Finding] = Field(default=[], description="What only a test run found.")
    set_aside: list[SetAside] = Field(default=[], description="The code that is not source.")
    not_analysed: list[NotAnalysed] = Field(default=[], description="What the scores leave out.")
    packages: list[Package] = Field(default=[], description="The members of a workspace.")
    diff_coverage: DiffCoverage | None = None


def _scores(scores: score.Scores) -> Scores:
    phases = {name: found.value if found else None for name, found in scores.phases.items()}
    return Scores(overall=scores.overall.value if scores.overall else None, phases=phases)


def render(report: Report) -> str:
    verdict, judgement = report.verdict, report.judgement
    packages = package_rows(report, empty=True)
    gate = {"passed": verdict.passed, "failing": sorted(verdict.failing)}
    # Each model takes the keys that it declares, and leaves the rest.
    document = JsonReport.model_validate(
        asdict(judgement)
        | asdict(report)
        | asdict(report.advice or Advice(mode="council", suggestions=()))
        | {
            "schema_version": 1,
            "score_version": score.SCORE_VERSION,
            "scores": _scores(report.scores),
            "packages": [Package(path=path, scores=_scores(packages[path])) for path in packages],
            "gate": asdict(report) | asdict(verdict) | gate,
        }
    )
    for finding in document.findings:
        finding.points = round(finding.points, 6)
    data = document.model_dump(mode="json", exclude={"findings", "observed"})
    # What only some findings have is left out of the others.
    for key, findings in (("findings", document.findings), ("observed", document.observed)):
        data[key] = [finding.model_dump(mode="json", exclude_defaults=True) for finding in findings]
    ordered = {key: data[key] for key in JsonReport.model_fields}
    return inert_json(json.dumps(ordered, indent=2)) + "\n"
