"""A React application that goes blank on the first error in rendering."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JsModules
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.boundaries import Boundaries, boundaries_of
from lobbi_hooks.languages.javascript.packages import Package
from lobbi_hooks.languages.markup.places import is_in_manual, is_sample
from lobbi_hooks.project.extractor import Extractor, ProjectCheck
from lobbi_hooks.project.project import Project

BOUNDARIES = Extractor(
    name="javascript-boundaries",
    language=JAVASCRIPT,
    extract=boundaries_of,
    returns=Boundaries,
    reads_excluded=True,
)

# The file that each framework starts from, by the packages that bring the framework.
_ROOTS = (
    (("next",), re.compile(r"(src/)?app/(.+/)?layout\.[jt]sx?")),
    (("next",), re.compile(r"(src/)?pages/_app\.[jt]sx?")),
    (("next",), re.compile(r"(src/)?(app/(.+/)?page|pages/(?!api/).+)\.[jt]sx?")),
    (("@remix-run/react", "@react-router/dev"), re.compile(r"(src|app)/root\.[jt]sx?")),
    (("expo-router",), re.compile(r"(src/)?app/_layout\.[jt]sx?")),
    (("@tanstack/react-start",), re.compile(r"(src|app)/routes/__root\.[jt]sx?")),
)
_NEXT_BOUNDARY = re.compile(r"(src/)?(app/(.+/)?(global-)?error|pages/_error)(\.\w+)?\.[jt]sx?")
_OWN_BOUNDARY = r"(?i)\..*boundary"
_NOT_THE_PRODUCT = r"(^|/)(playgrounds?|sandbox|storybook|templates?)/"
_ROUTER = "the router is made here"
_Files = Mapping[str, Boundaries]


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    packages = project.once(Packages)
    by_package: dict[str, dict[str, Boundaries]] = defaultdict(dict)
    for path, facts in project.facts(BOUNDARIES).items():
        by_package[packages.folder_of(path) or ""][path] = facts
    for folder, files in by_package.items():
        start = None if re.search(_NOT_THE_PRODUCT, folder) else _start(packages, folder, files)
        if start and not _is_guarded(project, folder, by_package):
            hit = _hit(folder, start, is_mounted=files[start.path].mount is not None)
            routers = (Evidence(path, *f.router, _ROUTER) for path, f in files.items() if f.router)
            yield _with_router(hit, router) if (router := next(routers, None)) else hit


def _start(packages: Packages, folder: str, files: _Files) -> Evidence | None:
    """Where the application starts, if the package is one."""
    own = [path for path in files if not is_in_manual(path) and not is_sample(path)]
    requirements = packages.by_folder.get(folder, Package()).requirements
    if not own or any(r.name == "react" and r.table == "peerDependencies" for r in requirements):
        return None
    for names, pattern in _ROOTS:
        roots = (path for path in own if pattern.fullmatch(path, len(folder)))
        if packages.requires(own[0], *names) and (root := min(roots, key=len, default=None)):
            return Evidence(root, 1, 1, "the application starts here")
    mounts = sorted((len(path), path, mount) for path in own if (mount := files[path].mount))
    return Evidence(mounts[0][1], *mounts[0][2], "React is mounted here") if mounts else None


def _is_guarded(project: Project, folder: str, by_package: Mapping[str, _Files]) -> bool:
    own = by_package[folder]
    if any(one.catches or _NEXT_BOUNDARY.fullmatch(path, len(folder)) for path, one in own.items()):
        return True
    # A boundary in another package counts if the application's imports lead to it.
    modules, everywhere = project.once(JsModules), project.facts(BOUNDARIES)

    def imports_of(path: str) -> Iterator[tuple[str, str]]:
        for imported in modules.structures[path].imports if path in modules.structures else ():
            yield imported.module, modules.find(path, imported.module) or ""

    for path in reachable(own, lambda one: (target for _, target in imports_of(one))):
        for module, target in imports_of(path):
            facts = everywhere.get(target, Boundaries())
            is_unseen = target not in everywhere and re.match(_OWN_BOUNDARY, module)
            if facts.catches or facts.defines or is_unseen:
                return True
    return False


def _hit(folder: str, start: Evidence, *, is_mounted: bool) -> Hit:
    which = f"The React application in {folder}" if folder else "The React application"
    return Hit(
        f"{which} has no error boundary, so one error in rendering takes down the whole page.",
        start.path,
        start.line,
        start.end_line,
        Anchor(digest("application", folder), "application"),
        remedy=_remedy(folder, start.path, is_mounted=is_mounted),
    )


def _with_router(hit: Hit, router: Evidence) -> Hit:
    """React Router catches the error itself, so the page does not go blank."""
    message = "No route has an errorElement, so users get React Router's own page for an error."
    step = (
        "Give it an element with a message and a way to try again; useRouteError() has the error."
    )
    action = f"Give the root route in {router.path} an errorElement"
    remedy = Remedy(action, place=router, first_step=step)
    return replace(hit, message=message, evidence=(router,), confidence=0.5, remedy=remedy)


def _remedy(folder: str, path: str, *, is_mounted: bool) -> Remedy:
    stem, _, suffix = path.rpartition(".")
    fallback = "<p>Something went wrong.</p>"
    app = re.match(r"(src/)?app/", path[len(folder) :])
    if app and stem.endswith(("/layout", "/page")):
        file = f"{folder}{app[0]}error.{suffix}"
        sketch = f'"use client";\n\nexport default function Failed() {{\n  return {fallback};\n}}'
        return Remedy(f"Add {file}", sketch, place=Evidence(file, 1, 1, "a new file"))
    if stem.endswith("/__root"):
        return Remedy(
            f"Give the route in {path} an errorComponent",
            first_step="Among the route's options, give one that renders a message.",
        )
    if not is_mounted and stem.endswith(("/root", "/_layout")):
        return Remedy(f"Export an ErrorBoundary from {path}")
    return Remedy(
        f"Wrap what {path} renders in an error boundary",
        first_step="Install react-error-boundary, or write a class with getDerivedStateFromError.",
    )


RULE = DocumentedRule(
    id="no-error-boundary",
    phase="ux",
    category="ux",
    summary="A React application has no error boundary.",
    cure="Put an error boundary around the application, with a message and a way to try again.",
    impact=7,
    effort=8,
    innovation=3,
    tags=("resilience",),
    standards=("CWE-248",),
    whole_project=True,
    checks=(ProjectCheck(find, (BOUNDARIES, *JS_FACTS)),),
    module=__file__,
)
