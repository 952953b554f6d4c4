"""Front-end code that makes its first download larger than it need be."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.analysis.execution_context import ExecutionContext
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.handlers import JS_ROUTING
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.resources.bundles import WholeImport, eager_pages, library_of
from lobbi_hooks.analysis.resources.facts import servings
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.requests_served import NEEDS, is_command
from lobbi_hooks.project.extractor import FileCheck, ProjectCheck
from lobbi_hooks.project.project import Project

_MANY_PAGES = 8
_MOST_EVIDENCE = 10
_ON_SERVER = r"(^|/)(server|backend)/|[.+]server\.\w+$|(^|/)(pages|app)/api/"


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    """One finding for each library of a package, since the bundle holds it once."""
    places: dict[tuple[str | None, str], list[tuple[str, WholeImport]]] = defaultdict(list)
    for path, serving in project.once(servings).items():
        for one in serving.whole_imports:
            if _is_bundled(project, path, one) and not project.is_excluded(path):
                places[project.once(Packages).folder_of(path), one.package].append((path, one))
    yield from (_hit(folder or "", found) for (folder, _name), found in places.items())


def _is_bundled(project: Project, path: str, imported: WholeImport) -> bool:
    packages, imports = project.once(Packages), project.once(JsModules).structures[path].imports
    if not any(other.at_load and other.line == imported.line for other in imports):
        return False
    if imported.form == "named" and packages.requires(
        path, *vocabulary().trimmed_by.get(imported.package, ())
    ):
        return False
    if (
        re.search(_ON_SERVER, path)
        or is_command(project, path)
        or path not in project.once(_loaded_at_once)
    ):
        return False
    if packages.requires(path, "next") and "/app/" in f"/{path}":
        return "use client" in project.facts(JS_ROUTING)[path].directives
    is_site = packages.requires(path, *vocabulary().browser_packages) and not packages.requires(
        path, *vocabulary().server_packages
    )
    return is_site or project.once(ExecutionContext).layer_at(path, imported.line) == "frontend"


def _loaded_at_once(project: Project) -> set[str]:
    """The scripts that are not only loaded on demand."""
    modules = project.once(JsModules)
    edges = {
        path: found for path, found in modules.edges().items() if project.role(path) is Role.SOURCE
    }
    imported = {edge.target for found in edges.values() for edge in found}
    tops = edges.keys() - imported
    return set(reachable(tops, lambda at: (e.target for e in edges.get(at, ()) if e.at_load)))


def _hit(folder: str, found: list[tuple[str, WholeImport]]) -> Hit:
    (path, first), others = found[0], found[1:]
    name, heavy = first.package, vocabulary().heavy_packages[library_of(first.package)]
    may_be_trimmed = heavy.unless_named and all(imported.form == "members" for _, imported in found)
    also = f", here and in {count(len(others), 'other place')}" if others else ""
    return Hit(
        f"The whole of {name} is imported into the browser's bundle{also}.",
        path,
        first.line,
        anchor=Anchor(digest(name), symbol=folder),
        evidence=tuple(
            Evidence(at, imported.line, imported.line, "imported here too")
            for at, imported in others[:_MOST_EVIDENCE]
        ),
        confidence=0.5 if may_be_trimmed else None,
        remedy=Remedy(heavy.cure.format(name)),
    )


def find_routes(script: Script, _: RuleSettings) -> Iterator[Hit]:
    pages = eager_pages(script)
    if len(pages) >= _MANY_PAGES:
        names = [page.text for page in pages]
        yield script.hit(
            pages[0],
            f"The routes import all {len(pages)} of their pages up front: {listing(names, 3)}.",
            anchor=Anchor(digest("routes"), "file"),
            confidence=0.7,
            remedy=Remedy(f"Load the pages of {script.path} on demand"),
        )


def _unless_split(project: Project, hit: Hit) -> Hit | None:
    """A table of routes that is itself loaded on demand is one of the splits."""
    path = hit.path or ""
    return hit if path in project.once(_loaded_at_once) and not is_command(project, path) else None


RULE = DocumentedRule(
    id="heavy-import",
    phase="performance",
    category="performance",
    summary="Front-end code imports a whole large library, or many routes with no code splitting.",
    cure="Import only the parts that are used, or load them with import().",
    impact=4,
    effort=7,
    confidence=0.8,
    level=2,
    innovation=4,
    tags=("payload", "bundle"),
    layer="frontend",
    concern="payload",
    checks=(
        ProjectCheck(find, NEEDS),
        FileCheck(JAVASCRIPT, find_routes, review=_unless_split, needs=NEEDS),
    ),
    module=__file__,
)
