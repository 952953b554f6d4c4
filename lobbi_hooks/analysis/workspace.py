"""The members of a workspace, with the files, dependencies and manifests of each."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.languages.manifests import MANIFEST, Document
from lobbi_hooks.languages.manifests.facts import Manifest
from lobbi_hooks.languages.manifests.formats import Format, format_of
from lobbi_hooks.languages.manifests.usage import Usage, usage_of
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import EVERY_ROLE, OWN_CODE, Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.facts import claimed_by
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

MANIFESTS = Extractor(
    name="manifests",
    language=MANIFEST,
    extract=Document.manifest,
    returns=Manifest,
    reads_excluded=True,
)
USAGE = Extractor(
    name="python-usage",
    language=PYTHON,
    extract=usage_of,
    returns=Usage,
    roles=EVERY_ROLE,
    reads_excluded=True,
)
WORKSPACE = (MANIFESTS, USAGE)
"""What a check needs in order to use `Workspace`."""

_PINNED_SHARE = 0.9
_RUNTIME_FILE = (
    r"(^|/)(requirements([-_./](base|common|core|main|prod|production|runtime|app|requirements))?"
    r"|(base|prod|production)[-_.]requirements)\.(txt|in|pip)$"
)


def is_lock(path: str, manifest: Manifest) -> bool:
    """It lists all that is installed, the dependencies of dependencies too."""
    listed = manifest.dependencies
    pinned = sum(dependency.specifier.startswith("==") for dependency in listed)
    is_frozen = (
        pinned >= _PINNED_SHARE * len(listed)
        and sum(dependency.key in vocabulary().transitive for dependency in listed) > 1
    )
    is_source = path.endswith(".in") and format_of(path) is Format.REQUIREMENTS
    return (manifest.compiled or is_frozen) and not is_source


def folder_of(path: str) -> str:
    """With a final slash; the root is empty."""
    return path[: path.rfind("/") + 1]


class Member(Struct):
    """A folder that declares dependencies or a package, less the members inside it."""

    folder: str
    manifests: dict[str, Manifest] = {}
    """The root's include those above it, as `../name`."""
    code: dict[str, Usage] = {}
    unread: list[str] = []
    """Its Python files and manifests that could not be read."""

    @property
    def is_package(self) -> bool:
        return any(
            manifest.is_package and folder_of(p) == self.folder
            for p, manifest in self.manifests.items()
        )

    def holds(self, other: "Member") -> bool:
        """The other is this member or lies inside it."""
        return other.folder.startswith(self.folder)

    def declared(self) -> set[str]:
        """The key of every dependency that it lists, for any purpose."""
        return {dep.key for manifest in self.manifests.values() for dep in manifest.dependencies}


class Workspace:
    """Use as `project.once(Workspace)`, with `WORKSPACE` as the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._manifests = project.facts(MANIFESTS)
        code = project.facts(USAGE)
        python = claimed_by(PYTHON, project.snapshot, project.cache)
        self._members = {folder: Member(folder) for folder in self._member_folders(python)}
        self._owners = dict(self._members)
        self.members = list(self._members.values())
        """The root comes first."""
        manifests = claimed_by(MANIFEST, project.snapshot, project.cache)
        for path in sorted({*python, *manifests}, key=lambda path: (path[:3] == "../", path)):
            if path in code:
                self.member_of(path).code[path] = code[path]
            manifest = self._manifests.get(path) or (code[path].tasks if path in code else None)
            if manifest:
                self.member_of(path).manifests[path] = manifest
            if self._is_unread(path, manifest, has_code=path in code):
                self.member_of(path).unread.append(path)

    def _is_unread(self, path: str, manifest: Manifest | None, *, has_code: bool) -> bool:
        if has_code or (PYTHON.claims(path) and not path.startswith("../")):
            return not has_code and self._project.role(path) is not Role.VENDORED
        if manifest:
            return manifest.unread
        return self._project.role(path) is Role.SOURCE

    def _member_folders(self, python: list[str]) -> list[str]:
        declaring = {
            folder_of(path)
            for path, manifest in self._manifests.items()
            if manifest.is_package or (manifest.dependencies and self._is_entry(path))
        }
        with_code = set(map(folder_of, python))
        # `requirements/` or `deploy/` holds no code: its files speak for the folder around it.
        return sorted({""} | {f for f in declaring if any(c.startswith(f) for c in with_code)})

    @staticmethod
    def _is_entry(path: str) -> bool:
        """An installation starts from this file, without another one including it."""
        return (
            format_of(path) is not Format.REQUIREMENTS or re.search(_RUNTIME_FILE, path) is not None
        )

    def member_of(self, path: str) -> Member:
        folder = folder_of(path)
        if folder not in self._owners:
            self._owners[folder] = self.member_of(folder[:-1])
        return self._owners[folder]

    def own_code(self, member: Member) -> Iterator[str]:
        """Its Python files that are written here and not excluded."""
        project = self._project
        return (
            p for p in member.code if project.role(p) in OWN_CODE and not project.is_excluded(p)
        )

    def runtime_manifests(self, member: Member) -> dict[str, Manifest]:
        """The files that say what it needs in order to run, with those that they include."""

        def included(path: str) -> list[str]:
            paths = (
                posixpath.normpath(folder_of(path) + include) for include in known[path].includes
            )
            return [one for one in paths if one in known]

        known = {
            path: manifest
            for path, manifest in self._manifests.items()
            if not path.startswith("../")
        }
        starts = [
            p for p in member.manifests if p in known and self._is_entry(p) and not is_aside(p)
        ]
        starts.sort(key=lambda path: format_of(path) is Format.REQUIREMENTS)
        return {path: known[path] for path in reachable(starts, included)}
