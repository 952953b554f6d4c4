"""Runtime dependencies that nothing uses."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from lobbi_hooks.analysis.dependency_use import DependencyUse
from lobbi_hooks.analysis.javascript.dependency_use import JS_USE_FACTS, JsDependencyUse
from lobbi_hooks.analysis.javascript.workspace import JsWorkspace
from lobbi_hooks.analysis.workspace import WORKSPACE, Member, Workspace, is_lock
from lobbi_hooks.core.finding import Anchor, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.sketching import (
    DROPPED,
)
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.manifests.facts import Dependency
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

_AMONG_UNEXPLAINED_IMPORTS = 0.7
_PEERS_UNKNOWN = 0.7
_MANY = 10


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    workspace = project.once(Workspace)
    if not any(path for member in workspace.members for path in workspace.own_code(member)):
        return
    use = project.once(DependencyUse)
    declarations: dict[tuple[str, int, str], list[tuple[Member, Dependency]]] = {}
    for member in workspace.members:
        for path, dep in _chosen(workspace, member):
            declarations.setdefault((path, dep.line, dep.key), []).append((member, dep))
    # Several members may include one file, and any of them may be the user.
    unused = {
        place: sharers[0]
        for place, sharers in declarations.items()
        if not any(use.may_be_used(member, dependency.key) for member, dependency in sharers)
    }
    listed, idle = (Counter(path for path, _, _ in places) for places in (declarations, unused))
    names: dict[str, list[str]] = defaultdict(list)
    for (path, _line, _key), (_member, dep) in unused.items():
        names[path].append(dep.name)
    for (path, line, key), (member, dep) in unused.items():
        if not _serves_other_code(idle[path], listed[path]):
            doubt = _AMONG_UNEXPLAINED_IMPORTS if use.has_unexplained_imports(member) else None
            step = f"Delete the entries from {path}, install afresh, and run the tests."
            remedy = _remedy(path, names[path], step)
            message = _message(dep.name, member.folder)
            anchor = Anchor(digest(key))
            yield Hit(message, path, line, anchor=anchor, confidence=doubt, remedy=remedy)


def find_in_js(project: Project, _: RuleSettings) -> Iterator[Hit]:
    workspace = project.once(JsWorkspace)
    for member in workspace.members:
        path = f"{member.folder}package.json"
        required = member.package.requirements if member.package else ()
        peers = {
            requirement.name for requirement in required if requirement.table == "peerDependencies"
        }
        lines = {
            r.name: r.line for r in required if r.table == "dependencies" and r.name not in peers
        }
        # A package with no code of its own only fetches files, or gathers other packages.
        has_code = any(
            other.code for other in workspace.members if other.folder.startswith(member.folder)
        )
        if not lines or not has_code or is_aside(path):
            continue
        use = project.once(JsDependencyUse)
        unused = use.unused(member, list(lines))
        command = f"{workspace.manager(member)} remove {' '.join(unused)}"
        step = f"Run `{command}`{f' in {member.folder}' * bool(member.folder)}, then the tests."
        for name in () if _serves_other_code(len(unused), len(lines)) else unused:
            yield Hit(
                _message(name, member.folder),
                path,
                lines[name],
                anchor=Anchor(digest("npm", name)),
                confidence=None if use.knows_peers else _PEERS_UNKNOWN,
                remedy=_remedy(path, unused, step),
            )


def _serves_other_code(unused: int, listed: int) -> bool:
    """A long list that is mostly unused installs code that is kept somewhere else."""
    return unused > max(_MANY, listed / 2)


def _message(name: str, folder: str) -> str:
    return f"{name} is a dependency, but nothing in {folder or 'the project'} imports or names it."


def _remedy(path: str, names: list[str], first_step: str) -> Remedy:
    action = f"Remove {listing(names)} from {path}"
    if path.endswith((".txt", ".in")):
        return Remedy(action, first_step=first_step)
    # Other entries may share the line.
    forms = ['"{0}": "{1}"']
    if not path.endswith(".json"):
        ends = ("", *(f" {sign}{{1}}" for sign in "<>=~"))
        forms = [f"{quote}{{0}}{end}{quote}" for quote in "\"'" for end in ends]
    entries = [form.format(name, DROPPED) for name in names for form in forms]
    swaps = tuple((entry + comma, "") for entry in entries for comma in (", ", ""))
    return Remedy(action, first_step=first_step, swaps=swaps)


def _chosen(workspace: Workspace, member: Member) -> Iterator[tuple[str, Dependency]]:
    """The first declaration of each dependency that a person asked for."""
    manifests = workspace.runtime_manifests(member)
    seen = set()
    for path, manifest in manifests.items():
        if (path.endswith(".txt") and f"{path[:-4]}.in" in manifests) or is_lock(path, manifest):
            continue
        for dependency in manifest.dependencies:
            if dependency.runtime and dependency.key not in seen:
                seen.add(dependency.key)
                yield from [] if dependency.indirect else [(path, dependency)]


RULE = DocumentedRule(
    id="unused-dependency",
    phase="health",
    category="dx",
    summary="A runtime dependency is neither imported nor named in settings or scripts.",
    cure="Remove it, or move it to a development group if only tools need it.",
    impact=4,
    effort=9,
    innovation=2,
    tags=("dependencies", "clean-up"),
    whole_project=True,
    checks=(ProjectCheck(find, WORKSPACE), ProjectCheck(find_in_js, JS_USE_FACTS)),
    module=__file__,
)
