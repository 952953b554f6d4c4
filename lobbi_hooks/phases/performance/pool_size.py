"""Pooling that is off, or a pool too small for what runs at once."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.imports import ImportGraph
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.resources.facts import DEPLOYMENTS, servings
from lobbi_hooks.analysis.resources.pools import Concurrency, Pooling
from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import (
    DROPPED,
)
from lobbi_hooks.core.wording import count
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.phases.performance.requests_served import NEEDS, is_command
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    has_pooler = any(deployment.has_pooler for deployment in project.facts(DEPLOYMENTS).values())
    for path, serving in project.once(servings).items():
        for pool in serving.pools:
            if pool.size:
                yield from _too_small(project, path, pool)
            elif not (has_pooler and pool.hit.layer == "database") and not is_command(
                project, path
            ):
                yield pool.hit


def _too_small(project: Project, path: str, pool: Pooling) -> Iterator[Hit]:
    loads = [load for load in _loads(project, path, pool) if load.tasks > pool.size]
    if most := max(loads, key=lambda load: load.tasks, default=None):
        name, size = pool.hit.message, count(pool.size, "connection")
        yield replace(
            pool.hit,
            message=f"{name} allows {size} while {most.place.note}, so the rest wait for one.",
            evidence=(most.place,),
            remedy=Remedy(
                f"Raise {pool.option} in {path}, or run fewer than {most.tasks} at once",
                swaps=tuple(
                    (f"{pool.option}{sign}{DROPPED}", f"{pool.option}{sign}{most.tasks}")
                    for sign in ("=", ": ")
                ),
                first_step=f"Set {pool.option} to {most.tasks}.",
            ),
        )


def _loads(project: Project, home: str, pool: Pooling) -> Iterator[Concurrency]:
    """What runs at once in the pool's file, in one that imports it, or in the server."""
    is_served = PYTHON.claims(home) and pool.hit.layer == "database"
    for path, serving in project.once(servings).items():
        for one in serving.concurrency:
            if is_served if one.is_server else path == home or _imports(project, path, home):
                yield one
    for path, deployment in project.facts(DEPLOYMENTS).items() if is_served else ():
        for line, threads in deployment.threads:
            yield Concurrency(
                threads, Evidence(path, line, line, f"{threads} requests run at once")
            )


def _imports(project: Project, importer: str, path: str) -> bool:
    if PYTHON.claims(importer):
        return any(
            edge.target == path for edge in project.once(ImportGraph).edges.get(importer, ())
        )
    modules = project.once(JsModules)
    return any(
        modules.find(importer, one.module) == path for one in modules.structures[importer].imports
    )


RULE = DocumentedRule(
    id="pool-size",
    phase="performance",
    category="performance",
    summary="Pooling is off, or the pool is smaller than the configured concurrency.",
    cure="Pool the connections, and allow as many as there are tasks at once.",
    impact=6,
    effort=9,
    confidence=0.75,
    level=2,
    innovation=4,
    tags=("connections", "concurrency"),
    layer="database",
    concern="caching",
    checks=(ProjectCheck(find, NEEDS),),
    module=__file__,
)
