"""Dependencies that are held to an old major version."""

from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.project.extractor import OnlineCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    # Imported here, so that a commit's scan never loads the network's libraries.
    from lobbi_hooks.analysis.direct_dependencies import direct_dependencies
    from lobbi_hooks.analysis.outdated import standings

    published = [dep for dep in project.once(direct_dependencies) if dep.published_as]
    unknown: dict[str, set[str]] = defaultdict(set)
    for dep, standing in standings(published, project.snapshot).items():
        if standing.why_unknown:
            unknown[standing.why_unknown].add(dep.name)
        elif standing.is_behind:
            remedy = Remedy(
                f"Upgrade {dep.name} to {standing.latest}",
                first_step=f"Read the release notes of {dep.name} for breaking changes.",
            )
            anchor = Anchor(digest(dep.ecosystem, dep.name))
            yield Hit(standing.message(dep), dep.path, dep.line, anchor=anchor, remedy=remedy)
    for why, names in unknown.items():
        project.notes.append(f"outdated-major is unknown for {listing(sorted(names))}: {why}")


RULE = DocumentedRule(
    id="outdated-major",
    phase="health",
    category="dx",
    summary="A dependency is a major version behind. Only with `--online`.",
    cure="Read the release notes, raise the requirement, and run the tests.",
    impact=4,
    effort=5,
    innovation=2,
    tags=("dependencies",),
    whole_project=True,
    checks=(OnlineCheck(find),),
    module=__file__,
)
