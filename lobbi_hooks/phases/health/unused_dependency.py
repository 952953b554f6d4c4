"""Runtime dependencies that nothing uses."""

from collections import Counter
from collections.abc import Iterator

from lobbi_hooks.analysis.dependency_use import DependencyUse
from lobbi_hooks.analysis.distributions import TRANSITIVE
from lobbi_hooks.analysis.workspace import WORKSPACE, Member, Workspace
from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.manifests.facts import Dependency, Manifest
from lobbi_hooks.languages.manifests.formats import Format, format_of
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_AMONG_UNEXPLAINED_IMPORTS = 0.7
_MANY = 10
_PINNED_SHARE = 0.9


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    workspace = project.once(Workspace)
    if not any(path for member in workspace.members for path in workspace.own_code(member)):
        return
    use = project.once(DependencyUse)
    declarations: dict[tuple[str, int, str], list[tuple[Member, Dependency]]] = {}
    for member in workspace.members:
        for path, one in _chosen(workspace, member):
            declarations.setdefault((path, one.line, one.key), []).append((member, one))
    # Several members may include one file, and any of them may be the user.
    unused = {
        place: sharers[0]
        for place, sharers in declarations.items()
        if not any(use.may_be_used(member, one.key) for member, one in sharers)
    }
    listed, idle = (Counter(path for path, _, _ in places) for places in (declarations, unused))
    for (path, line, key), (member, one) in unused.items():
        # A long list that is mostly unused installs code that is kept somewhere else.
        if idle[path] <= max(_MANY, listed[path] / 2):
            scope = member.folder or "the project"
            message = f"{one.name} is a dependency, but nothing in {scope} imports or names it."
            doubt = _AMONG_UNEXPLAINED_IMPORTS if use.has_unexplained_imports(member) else None
            yield Hit(message, path, line, anchor=Anchor(digest(key)), confidence=doubt)


def _chosen(workspace: Workspace, member: Member) -> Iterator[tuple[str, Dependency]]:
    """The first declaration of each dependency that a person asked for."""
    manifests = workspace.runtime_manifests(member)
    seen = set()
    for path, manifest in manifests.items():
        if (path.endswith(".txt") and f"{path[:-4]}.in" in manifests) or _is_lock(path, manifest):
            continue
        for one in manifest.dependencies:
            if one.runtime and one.key not in seen:
                seen.add(one.key)
                yield from [] if one.indirect else [(path, one)]


def _is_lock(path: str, manifest: Manifest) -> bool:
    """It lists all that is installed, the dependencies of dependencies too."""
    listed = manifest.dependencies
    pinned = sum(one.specifier.startswith("==") for one in listed)
    is_frozen = (
        pinned >= _PINNED_SHARE * len(listed) and sum(one.key in TRANSITIVE for one in listed) > 1
    )
    is_source = path.endswith(".in") and format_of(path) is Format.REQUIREMENTS
    return (manifest.compiled or is_frozen) and not is_source


RULE = Rule(
    id="unused-dependency",
    phase="health",
    category="dx",
    summary="A runtime dependency is neither imported nor named in settings or scripts.",
    explanation="""
        Every dependency must be installed, upgraded and audited. One is used if its own workspace
        member imports it anywhere, tests included, or names it in a setting, an entry point, a
        script or a tool's configuration. A framework's peers and drivers, servers, plugins, type
        stubs and development tools are left alone, as are extras, development groups, and files
        that `pip-compile` or `pip freeze` wrote. So is an entry whose comment says that it
        pins another package's dependency. A member with a skipped file is not judged.
    """,
    cure="Remove it, or move it to a development group if only tools need it.",
    impact=4,
    effort=9,
    whole_project=True,
    checks=(ProjectCheck(find, WORKSPACE),),
    example=Example(
        bad={"requirements.txt": "httpx\ntenacity", "ping.py": "import httpx"},
        good={"requirements.txt": "httpx", "ping.py": "import httpx"},
    ),
)
