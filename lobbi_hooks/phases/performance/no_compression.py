"""A web application whose responses nothing in the repository compresses."""

import re
from collections.abc import Iterator

from lobbi_hooks.analysis.handlers import Handlers
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.resources.applications import Application
from lobbi_hooks.analysis.resources.facts import DEPLOYMENTS, servings
from lobbi_hooks.core.finding import Anchor, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.performance.requests_served import NEEDS
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

_FOR_DEVELOPMENT = (
    r"(^|[/_-])(sandbox|playground|example|demo|mock|fake|stub|test|dev|scripts?|tools?|extra"
    r"|bin)(s?[/_.-]|server|proj|app|site)"
)
_DEPLOYS = r"(^|/)(Dockerfile|Procfile|[aw]sgi\.py|gunicorn|uwsgi|(docker-)?compose\.)"
_PUBLISHES = r"(^|/)(setup\.py|MANIFEST\.in|py\.typed)$"


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    if any(deployment.compresses for deployment in project.facts(DEPLOYMENTS).values()):
        return
    for language in (PYTHON, JAVASCRIPT):
        files = {
            p: resources for p, resources in project.once(servings).items() if language.claims(p)
        }
        if any(resources.compresses for resources in files.values()):
            continue
        found = ((path, app) for path, resources in files.items() for app in resources.applications)
        deployed = [(path, app) for path, app in found if _is_deployed(project, path, app)]
        if deployed:
            yield _hit(*min(deployed, key=lambda pair: pair[0].count("/")))


def _is_aside(project: Project, path: str) -> bool:
    return (
        is_aside(path)
        or bool(re.search(_FOR_DEVELOPMENT, path))
        or project.role(path) is not Role.SOURCE
    )


def _is_deployed(project: Project, path: str, app: Application) -> bool:
    """A library leaves compression to the application that uses it."""
    if _is_aside(project, path) or project.is_excluded(path):
        return False
    if JAVASCRIPT.claims(path):
        return _is_node_server(project.once(Packages), path, app)
    if app.framework != "Django" and not project.once(Handlers).by_symbol:
        return False
    own = [one for one in project.paths if re.search(_DEPLOYS, one) or re.search(_PUBLISHES, one)]
    own = [one for one in own if not _is_aside(project, one)]
    return not own or any(re.search(_DEPLOYS, text) for text in own)


def _is_node_server(packages: Packages, path: str, app: Application) -> bool:
    folder = packages.folder_of(path)
    if folder is None:
        return True
    package = packages.by_folder[folder]
    tables = {
        requirement.table
        for requirement in package.requirements
        if requirement.name == app.framework.lower()
    }
    is_published = not package.is_private and bool(package.entries)
    return (not tables or "dependencies" in tables) and (app.listens or not is_published)


def _hit(path: str, app: Application) -> Hit:
    means = vocabulary().compressing[app.framework]
    return Hit(
        f"Nothing compresses the {app.framework} application's responses: no middleware, "
        "and no proxy or platform that the repository configures.",
        path,
        app.line,
        anchor=Anchor(digest(app.framework)),
        remedy=Remedy(
            f"Compress the {app.framework} application's responses, with {means} or at its proxy",
            first_step="Look for Content-Encoding in production: a proxy may compress already.",
        ),
    )


RULE = DocumentedRule(
    id="no-compression",
    phase="performance",
    category="performance",
    summary="A web application has no compression in its middleware or its proxy configuration.",
    cure="Add compression middleware, or turn compression on at the proxy.",
    impact=4,
    effort=9,
    confidence=0.6,
    level=2,
    whole_project=True,
    tags=("http", "payload"),
    layer="network",
    concern="payload",
    checks=(ProjectCheck(find, NEEDS),),
    module=__file__,
)
