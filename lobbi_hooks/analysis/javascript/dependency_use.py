"""Whether anything in a workspace uses the packages that a JavaScript member declares."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.analysis.javascript import ecosystem
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.javascript.workspace import (
    JS_WORKSPACE,
    LOCKS,
    JsMember,
    JsWorkspace,
)
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.mentions import (
    BESIDE_SCRIPTS,
    EVERY_DEPENDENCY,
    START,
    Mentions,
    mentions_in_js,
    mentions_in_text,
)
from lobbi_hooks.languages.manifests.facts import word_digest
from lobbi_hooks.languages.source import EVERY_ROLE, OWN_CODE
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

_IN_SCRIPTS = Extractor(
    name="javascript-package-mentions",
    language=JAVASCRIPT,
    extract=mentions_in_js,
    returns=Mentions,
    roles=EVERY_ROLE,
    reads_excluded=True,
)
_IN_TEXT = Extractor(
    name="text-package-mentions",
    language=BESIDE_SCRIPTS,
    extract=mentions_in_text,
    returns=Mentions,
    roles=EVERY_ROLE,
    reads_excluded=True,
)
JS_USE_FACTS = (*JS_WORKSPACE, _IN_SCRIPTS)
"""Pages, settings and lock files are read only once there is a dependency to look for."""


class JsDependencyUse:
    """Use as `project.once(JsDependencyUse)`, with `JS_USE_FACTS` among the needs."""

    def __init__(self, project: Project) -> None:
        self._workspace = workspace = project.once(JsWorkspace)
        self._packages = project.once(Packages)
        project.prepare([_IN_TEXT, LOCKS])
        self._imported: dict[str, set[int]] = defaultdict(set)
        self._named: dict[str, set[int]] = defaultdict(set)
        self._unread: set[str] = set()
        mentions = {**project.facts(_IN_SCRIPTS), **project.facts(_IN_TEXT)}
        for path in (*project.paths, *project.snapshot.surroundings):
            folder = workspace.member_of(path).folder
            if needed := vocabulary().npm_by_suffix.get(path.rpartition(".")[2]):
                self._imported[folder].update(map(word_digest, needed))
            if path in mentions:
                self._imported[folder].update(mentions[path].imported)
                self._named[folder].update(mentions[path].named)
            elif _may_import(project, path):
                self._unread.add(folder)
        self._locks = list(project.facts(LOCKS).values())
        self.knows_peers = any(lock.peers for lock in self._locks)
        """A lock file says which packages need which others beside them."""

    def unused(self, member: JsMember, names: list[str]) -> list[str]:
        """Those for which all the files that could use them were read, and none does."""
        left = [name for name in names if not self._is_used(member, name)]
        hosts = self._workspace.required(member).difference(left)
        while needed := [name for name in left if any(self._needs(host, name) for host in hosts)]:
            left, hosts = [name for name in left if name not in needed], set(needed)
        return left

    def _is_used(self, member: JsMember, name: str) -> bool:
        if re.fullmatch(vocabulary().npm_never_imported, name):
            return True
        users = [user.folder for user in self._users(member, name)]
        around = [base.folder for base in self._workspace.lineage(member)]
        starts = (name[: end + 1] + START for end, one in enumerate(name) if one in "-/.")
        imports = set(map(word_digest, (name, *starts)))
        own = (one for lock in self._locks for one in lock.commands.get(name, ()))
        words = set(map(word_digest, (name, EVERY_DEPENDENCY, *ecosystem.commands_of(name), *own)))
        return (
            not self._unread.isdisjoint(users)
            or any(not imports.isdisjoint(self._imported[user]) for user in users)
            or any(not words.isdisjoint(self._named[one]) for one in (*users, *around))
        )

    def _users(self, member: JsMember, name: str) -> Iterator[JsMember]:
        """The member, and those inside it or imported by it that may rely on its declaration."""
        yield member
        others = [one for one in self._workspace.members if one is not member]
        listed = member.package.requirements if member.package and others else ()
        imported = {self._packages.members.get(requirement.name) for requirement in listed}
        for other in others:
            own = other.package.requirements if other.package else ()
            has_its_own = any(
                requirement.name == name and requirement.table != "peerDependencies"
                for requirement in own
            )
            is_near = other.folder.startswith(member.folder) or other.folder in imported
            if is_near and not has_its_own:
                yield other

    def _needs(self, host: str, name: str) -> bool:
        folder = self._packages.members.get(host)
        if folder is not None:
            listed = self._packages.by_folder[folder].requirements
            return any(
                requirement.name == name and requirement.table == "peerDependencies"
                for requirement in listed
            )
        return (
            any(name in lock.peers.get(host, ()) for lock in self._locks)
            or name in vocabulary().npm_peers.get(host, ())
            or ecosystem.may_build_on(host, name)
        )


def _may_import(project: Project, path: str) -> bool:
    is_js = JAVASCRIPT.claims(path) and not path.startswith("../")
    return is_js and project.role(path) in OWN_CODE
