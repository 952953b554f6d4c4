"""The JavaScript packages of a repository as members of a workspace, with the code of each."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.javascript.packages import PACKAGE_FACTS, Packages
from lobbi_hooks.analysis.modules import folders_above
from lobbi_hooks.analysis.workspace import MANIFESTS, folder_of
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.locks import LOCK_FILE, Lock, lock_of
from lobbi_hooks.languages.javascript.mentions import TOOL_SETTINGS
from lobbi_hooks.languages.javascript.packages import Package
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project, outlines_of
from lobbi_hooks.project.roles import is_aside

LOCKS = Extractor(
    name="node-locks", language=LOCK_FILE, extract=lock_of, returns=Lock, reads_excluded=True
)
JS_WORKSPACE = (*PACKAGE_FACTS, MANIFESTS, outlines_of(JAVASCRIPT), outlines_of(PYTHON))
"""What a check needs in order to use `JsWorkspace`."""

_BY_HAND = re.compile(r"(scripts?|tools|tooling)/")
_SERVED = r"(^|/)(static|templates|media)/"
_COMPILED = (".ts", ".tsx", ".mts", ".cts", ".jsx", ".vue", ".svelte")


class JsMember(Struct):
    """A folder with a package.json, or the root, less the members inside it."""

    folder: str
    package: Package | None
    code: dict[str, int] = {}
    """The lines of each script of the product: no tests, settings, examples or chores."""

    @property
    def is_compiled(self) -> bool:
        return any(path.endswith(_COMPILED) for path in self.code)


class JsWorkspace:
    """Use as `project.once(JsWorkspace)`, with `JS_WORKSPACE` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._snapshot = project.snapshot
        packages = project.once(Packages).by_folder
        listed = (path for path in project.paths if f"/{path}".endswith("/package.json"))
        folders = {"", *(folder_of(path) for path in listed if project.role(path) is Role.SOURCE)}
        self._members = {
            folder: JsMember(folder, packages.get(folder)) for folder in sorted(folders)
        }
        self.members = list(self._members.values())
        self._owners = dict(self._members)
        for path, outline in project.facts(outlines_of(JAVASCRIPT)).items():
            member = self.member_of(path)
            is_chore = TOOL_SETTINGS.search(path) or _BY_HAND.match(path, len(member.folder))
            is_product = outline.role is Role.SOURCE and not (is_chore or is_aside(path))
            if is_product and outline.lines_of_code:
                member.code[path] = outline.lines_of_code
        python = project.facts(outlines_of(PYTHON)).values()
        self.python_lines = sum(one.lines_of_code for one in python if one.role is Role.SOURCE)

    def member_of(self, path: str) -> JsMember:
        folder = folder_of(path)
        if folder not in self._owners:
            self._owners[folder] = self.member_of(folder[:-1])
        return self._owners[folder]

    def lineage(self, member: JsMember) -> Iterator[JsMember]:
        """The member and those around it, innermost first."""
        folders = folders_above(f"{member.folder}package.json")
        return (self._members[folder] for folder in folders if folder in self._members)

    def is_sprinkled(self, member: JsMember) -> bool:
        """Its scripts only go with the pages of a Python application, and are no program."""
        is_served = member.package is None or all(re.search(_SERVED, text) for text in member.code)
        return self.python_lines > 0 and is_served and not member.is_compiled

    def required(self, member: JsMember) -> set[str]:
        """What it lists, or inherits, for any purpose."""
        packages = (base.package for base in self.lineage(member) if base.package)
        return {requirement.name for package in packages for requirement in package.requirements}

    def flag_for_root(self, member: JsMember) -> str:
        """Without it, pnpm and Yarn 1 refuse to add a package to a workspace's own manifest."""
        manager, folder = self.manager(member), member.folder
        if manager == "pnpm":
            return " -w" * (f"{folder}pnpm-workspace.yaml" in self._snapshot)
        is_classic = manager == "yarn" and f"{folder}.yarnrc.yml" not in self._snapshot
        return " -W" if is_classic and member.package and member.package.workspaces else ""

    def manager(self, member: JsMember) -> str:
        """The command of its package manager."""
        for base in self.lineage(member):
            if base.package and base.package.manager:
                return base.package.manager
            for name, files in vocabulary().lock_files.items():
                if any(base.folder + file in self._snapshot for file in files):
                    return name
        return "npm"
