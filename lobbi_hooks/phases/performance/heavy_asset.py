"""A large image or bundle in a folder that is served."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.analysis.modules import folders_above
from lobbi_hooks.analysis.resources.facts import RESOURCE_FACTS, servings
from lobbi_hooks.core.finding import Anchor, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside
from lobbi_hooks.project.walk import is_installed

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp", ".ico")
_BUNDLES = (".js", ".mjs", ".css")
_ASSETS = _IMAGES + _BUNDLES
_SERVED = ("static", "public", "wwwroot", "www", "htdocs", "staticfiles")
_BUNDLED = ("src/assets", "app/assets")
"""A bundler copies these folders' images to the site. Their scripts are sources."""
_NOT_FOR_VISITORS = r"(^|/)(fixtures|screenshots|(web)?fonts|stories|__\w+__)/"
_HASH = r"\.[0-9a-f]{8,}$"
_KB = 1000
_MOST_APART = 3
"""More than this in one folder are one finding."""


def find(project: Project, settings: RuleSettings) -> Iterator[Hit]:
    mounted = [
        name
        for path, serving in project.once(servings).items()
        for name in serving.served_folders
        if not is_aside(path)
    ]
    likely = (path for path in project.paths if path.lower().endswith(_ASSETS))
    assets = [path for path in likely if _is_served(project, path, mounted)]
    heavy: dict[tuple[str, bool], dict[str, int]] = defaultdict(dict)
    for path, size in project.snapshot.sizes(assets).items():
        if size and size > settings.limit * _KB:
            heavy[next(folders_above(path)), path.endswith(_BUNDLES)][path] = size
    for sizes in heavy.values():
        groups = [sizes] if len(sizes) > _MOST_APART else [{path: sizes[path]} for path in sizes]
        yield from (_hit(group, settings.limit) for group in groups)


def _is_served(project: Project, path: str, mounted: list[str]) -> bool:
    is_image = path.lower().endswith(_IMAGES)
    if not is_image and not path.endswith(_BUNDLES):
        return False
    folders = (*_SERVED, *mounted, *(_BUNDLED if is_image else ()))
    rooted = f"/{path}"
    if not any(f"/{folder}/" in rooted for folder in folders):
        return False
    if (
        is_aside(path)
        or is_installed(path)
        or re.search(_NOT_FOR_VISITORS, path)
        or project.is_excluded(path)
    ):
        return False
    return project.role(path) not in (Role.TEST, Role.VENDORED) and not _has_twin(project, path)


def _has_twin(project: Project, path: str) -> bool:
    """Its minified form is served in its place, or it is a copy under a hashed name."""
    stem, _, suffix = path.replace(".dev.", ".").rpartition(".")
    twins = {f"{stem}.min.{suffix}", f"{re.sub(_HASH, '', stem)}.{suffix}"} - {path}
    return any(twin in project.snapshot for twin in twins)


def _hit(sizes: dict[str, int], limit: float) -> Hit:
    largest = sorted(sizes, key=lambda path: -sizes[path])
    path, folder = largest[0], next(folders_above(largest[0]))
    named = [f"{one.removeprefix(folder)} ({-(-sizes[one] // _KB):,} KB)" for one in largest]
    if path.endswith(_BUNDLES):
        action = (
            f"Split the large bundles in {folder}, or load them only on the pages that use them"
        )
    else:
        action = f"Shrink the large images in {folder}: resize them, or save them as WebP or AVIF"
    verb = "is" if len(named) == 1 else "are"
    return Hit(
        f"{listing(named, 3)} {verb} served, and over the limit of {limit:g} KB.",
        path,
        anchor=Anchor(digest(path.removeprefix(folder) if len(named) == 1 else folder), "file"),
        confidence=0.6 if path.endswith(_BUNDLES) else None,
        remedy=Remedy(action, first_step=f"See which pages load {path}; if none does, delete it."),
    )


RULE = DocumentedRule(
    id="heavy-asset",
    phase="performance",
    category="performance",
    summary="A served image or bundle is over 500 KB.",
    cure="Shrink it, split it, or load it only where it is needed.",
    impact=4,
    effort=8,
    confidence=0.75,
    limit=500,
    level=2,
    tags=("payload", "assets"),
    layer="frontend",
    concern="payload",
    checks=(ProjectCheck(find, RESOURCE_FACTS),),
    module=__file__,
)
