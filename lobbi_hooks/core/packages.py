"""The members of a workspace: each one's part of a judgement, and its own thresholds."""

from collections.abc import Callable, Container, Sequence

from msgspec.structs import replace

from lobbi_hooks.core.comparison import Comparison
from lobbi_hooks.core.config import Config, PhaseConfig
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.gate import Verdict, gate_on_thresholds
from lobbi_hooks.core.judgement import Judgement, PhaseRun
from lobbi_hooks.core.score import Scores, score


def package_of(path: str, packages: Container[str]) -> str:
    """The innermost member that holds a file; empty for none."""
    while path and path not in packages:
        path = path.rpartition("/")[0]
    return path


def packages_in(judgement: Judgement) -> list[str]:
    return [path for phase in judgement.phases[:1] for path in phase.by_package]


def part_of(judgement: Judgement, package: str) -> Judgement:
    """A finding that has no file counts for each member with code in its phase."""
    packages = {package, *packages_in(judgement)}
    lines = {phase.name: phase.by_package.get(package, 0) for phase in judgement.phases}
    findings = (
        finding
        for finding in judgement.findings
        if (package_of(finding.path, packages) == package if finding.path else lines[finding.phase])
    )
    phases = tuple(PhaseRun(run.name, run.weight, lines[run.name]) for run in judgement.phases)
    return replace(judgement, phases=phases, findings=tuple(findings), crashes=())


def package_scores(judgement: Judgement) -> dict[str, Scores]:
    parts = {path: part_of(judgement, path) for path in packages_in(judgement)}
    return {path: score(part.phases, part.findings) for path, part in parts.items()}


def with_packages(
    verdict: Verdict,
    trees: Sequence[Judgement],
    config: Config,
    compare: Callable[[Judgement, Sequence[Judgement]], Comparison],
) -> Verdict:
    """A member's thresholds are judged as the project's are. The first tree is today's."""
    for path, own in config.packages.items():
        head, *bases = (part_of(tree, path) for tree in trees)
        phases = {name: PhaseConfig(**vars(table)) for name, table in own.phases.items()}
        thresholds = Config(
            fail_under=own.fail_under,
            warn_under=own.warn_under,
            min_confidence=config.min_confidence,
            score_version=config.score_version,
            phases=phases,
        )
        its = gate_on_thresholds(compare(head, bases), thresholds)
        verdict = replace(
            verdict,
            reasons=(*verdict.reasons, *(f"in {path}, {reason}" for reason in its.reasons)),
            warnings=(*verdict.warnings, *(f"in {path}, {warning}" for warning in its.warnings)),
        )
    return verdict


def check_packages(config: Config, source: str, judgement: Judgement) -> None:
    known = packages_in(judgement)
    for path in config.packages if judgement.phases else ():
        if path not in known:
            hint = nearest(path, known) if known else "this project declares no workspace"
            raise LobbiError(f"{source}: packages: '{path}' is no member of a workspace; {hint}")
