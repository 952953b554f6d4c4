"""Which development tools and tasks serve each member of a workspace."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.analysis.workspace import Member, Workspace
from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.languages.manifests.formats import Format, format_of, is_ci
from lobbi_hooks.languages.manifests.tools import RUFF_SETTINGS, known_tools, tools_by_file
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project, outlines_of
from lobbi_hooks.project.roles import is_aside

_HOOK_SCRIPT = r"(^|/)(\.husky/[\w-]+|\.?(git[-_]?|vite-)?hooks/pre-commit)$"
HOLDS_NO_TOOLS = (None, Format.SETTINGS, Format.NOTEBOOK, Format.REQUIREMENTS)
SCRIPT_FORMATS = (Format.PACKAGE_JSON, Format.BIOME, Format.DENO, Format.TARGETS)
"""Their tasks are JavaScript's, whatever they are called."""


class Setup(Struct, frozen=True):
    """What one member has, of its own or from the folders above it."""

    folder: str
    served: frozenset[Purpose]
    """A tool for these is configured or run."""
    scripted: frozenset[Purpose]
    """Something is declared for these, whatever it runs: a task of that name, or the tests."""
    installed: tuple[str, ...]
    """The known tools among its dependencies."""
    is_application: bool
    needs_build: bool = True


def tool_files(project: Project) -> list[tuple[str, tuple[str, ...]]]:
    """The files that configure tools just by being there, with those tools."""
    found = []
    for path in (*project.paths, *project.snapshot.surroundings):
        tools = tools_by_file().get(path.rpartition("/")[2], ())
        if ("hooks/" in path or ".husky/" in path) and re.search(_HOOK_SCRIPT, path):
            tools = ("git-hooks",)
        if tools and project.role(path) in OWN_CODE:
            found.append((path, tools))
    return found


class Tooling:
    """Use as `project.once(Tooling)`, with `WORKSPACE` as the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._workspace = workspace = project.once(Workspace)
        self._by_files: dict[str, set[str]] = defaultdict(set)
        for path, tools in project.once(tool_files):
            self._by_files[workspace.member_of(path).folder].update(tools)
        with_code = [member for member in workspace.members if any(workspace.own_code(member))]
        self.has_code = bool(with_code)
        """There is Python code of the project's own."""
        self.setups = [
            self._setup(product) for product in _products(with_code) if self._is_known(product)
        ]
        """Of the members that hold the project's code and whose tooling could all be read."""

    @property
    def has_ci(self) -> bool:
        paths = (*self._project.snapshot.surroundings, *self._project.paths)
        return any(is_ci(path) and self._project.role(path) is Role.SOURCE for path in paths)

    @property
    def has_hooks(self) -> bool:
        """Git has one set of hooks, so those of any member count for all."""
        tools = (tool for member in self._workspace.members for tool in self._configured(member))
        return any(Purpose.HOOKS in known_tools()[tool] for tool in tools)

    def _configured(self, member: Member) -> set[str]:
        by_content = {
            tool for manifest in member.manifests.values() for tool in manifest.configures
        }
        return by_content | self._by_files[member.folder]

    def _lineage(self, member: Member) -> list[Member]:
        return [other for other in self._workspace.members if other.holds(member)]

    def _is_known(self, member: Member) -> bool:
        unread = (path for base in self._lineage(member) for path in base.unread)
        return all(format_of(path) in (*HOLDS_NO_TOOLS, *SCRIPT_FORMATS[1:]) for path in unread)

    def _setup(self, member: Member) -> Setup:
        lineage = self._lineage(member)
        declared = {key for base in lineage for key in base.declared()}
        makers = (path for path, usage in member.code.items() if usage.makes_application)
        return Setup(
            folder=member.folder,
            served=self._served(lineage),
            scripted=frozenset(purpose for base in lineage for purpose in self._scripted(base)),
            installed=tuple(sorted(declared & vocabulary().python_tools.keys())),
            is_application=any(
                self._project.role(path) is Role.SOURCE and not is_aside(path) for path in makers
            ),
        )

    def _served(self, lineage: list[Member]) -> frozenset[Purpose]:
        manifests = (manifest for base in lineage for manifest in base.manifests.values())
        run = {tool for manifest in manifests for task in manifest.tasks for tool in task.tools}
        tools = run.union(*map(self._configured, lineage))
        # Ruff formats with no settings of its own, so only its commands can show that it does not.
        if RUFF_SETTINGS in tools and "ruff" not in run:
            tools.add("ruff format")
        return frozenset(
            purpose for tool in tools for purpose in vocabulary().python_tools.get(tool, ())
        )

    def _scripted(self, member: Member) -> Iterator[Purpose]:
        for path, manifest in member.manifests.items():
            if format_of(path) is Format.SCRIPT:
                yield from _purposes_of(_stem(path))
            for task in () if format_of(path) in SCRIPT_FORMATS else manifest.tasks:
                yield from _purposes_of(task.name)
        outlines = self._project.facts(outlines_of(PYTHON))
        own = (outlines[path] for path in member.code if path in outlines)
        # An empty file must not raise the score.
        if any(outline.role is Role.TEST and outline.lines_of_code for outline in own):
            yield Purpose.TEST
        if any(usage.starts_application for usage in member.code.values()):
            yield Purpose.DEV


def _products(members: list[Member]) -> list[Member]:
    """Without examples, and without a root that has only loose scripts beside its members."""
    inner = [member for member in members if member.folder and not is_aside(member.folder)]
    roots = [member for member in members if not member.folder]
    if not inner:
        return roots or members
    return [root for root in roots if any(map(_is_package_code, root.code))] + inner


def _is_package_code(path: str) -> bool:
    return path.endswith("/__init__.py") and not is_aside(path) and "test" not in path


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _purposes_of(task: str) -> list[Purpose]:
    words = set(re.split(r"[\W_]+", task.lower()))
    found = [purpose for purpose, names in vocabulary().task_names.items() if names & words]
    # `run-tests` starts no application, and `build-docs` makes no release.
    return [] if words & {"docs", "doc", "install"} else found[:1]
