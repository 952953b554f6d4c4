"""Rows that change, cached with no expiry and no delete."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.resources.caches import ANY_KEY, OWN
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.analysis.resources.rows import same_table
from lobbi_hooks.core.finding import Evidence, Hit
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.performance.requests_served import NEEDS, is_command
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    for path, serving in project.once(servings).items():
        for kept in serving.kept:
            write = next(_writes(project, kept.model), None)
            if (
                write
                and not _is_dropped(project, path, kept.holder)
                and not is_command(project, path)
            ):
                yield replace(kept.hit, evidence=(write,), tables=(kept.model,))


def _is_dropped(project: Project, home: str, holder: str) -> bool:
    files = project.once(servings).items()
    if holder.startswith(ANY_KEY):
        # A delete whose key is out of sight may be of this entry, and the reverse.
        keys = {
            key for _, resources in files for key in resources.dropped if key.startswith(ANY_KEY)
        }
        return bool(keys) and (holder == ANY_KEY or not keys.isdisjoint({holder, ANY_KEY}))
    own = project.once(servings)[home].dropped
    return OWN + holder in own or any(holder in resources.dropped for _, resources in files)


def _writes(project: Project, model: str) -> Iterator[Evidence]:
    """Seeding and other scripts do not make data mutable."""
    for path, serving in project.once(servings).items():
        line = serving.written.get(same_table(model))
        if line and not is_command(project, path):
            yield Evidence(path, line, line, f"{model} is changed here")


RULE = DocumentedRule(
    id="cache-never-invalidated",
    phase="performance",
    category="performance",
    summary="Mutable data is cached with no expiry and no delete.",
    cure="Drop the entry where the data changes, or give it an expiry.",
    impact=5,
    effort=7,
    confidence=0.75,
    level=2,
    innovation=4,
    tags=("caching",),
    layer="backend",
    concern="caching",
    checks=(ProjectCheck(find, NEEDS),),
    module=__file__,
)
