"""How much a file matters today: being changed, then recent churn, then being imported."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

from lobbi_hooks.advice.proposals import paths_of
from lobbi_hooks.analysis.imports import ImportGraph
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.project.activity import changed, churn
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import Snapshot

BEING_CHANGED = 10
_COMMIT_STEPS = (2, 4, 8)
_IMPORTER_STEPS = (1, 3, 10)


def relevance(*, is_changed: bool, commits: int, importers: int) -> int:
    """10 while it is being changed, 5 to 9 with recent commits, else 1 to 4."""
    if is_changed:
        return BEING_CHANGED
    reach = bisect_right(_IMPORTER_STEPS, importers)
    if commits:
        return 5 + bisect_right(_COMMIT_STEPS, commits) + (reach > 1)
    return 1 + reach


def relevance_of(
    findings: Iterable[Finding], project: Project, bases: Sequence[Snapshot]
) -> dict[str, int]:
    """By path, for the files of these findings."""
    paths = {path for finding in findings for path in paths_of(finding)}
    if not paths:
        return {}
    repository = Repository.around(project.snapshot.root)
    touched, commits = changed(paths, project.snapshot, bases, repository), churn(repository)
    importers = _importers(project)
    return {
        path: relevance(
            is_changed=path in touched, commits=commits[path], importers=importers[path]
        )
        for path in paths
    }


def _importers(project: Project) -> Counter[str]:
    edges = (
        *project.once(ImportGraph).edges.values(),
        *project.once(JsModules).edges().values(),
    )
    return Counter(target for outgoing in edges for target in {edge.target for edge in outgoing})
