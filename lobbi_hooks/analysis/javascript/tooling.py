"""Which development tools and tasks serve each JavaScript member of a workspace."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lobbi_hooks.analysis.javascript.packages import TSCONFIGS
from lobbi_hooks.analysis.javascript.workspace import JsMember, JsWorkspace
from lobbi_hooks.analysis.tooling import HOLDS_NO_TOOLS, SCRIPT_FORMATS, Setup, tool_files
from lobbi_hooks.analysis.workspace import MANIFESTS
from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.languages.manifests.facts import Manifest
from lobbi_hooks.languages.manifests.formats import format_of
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project

# Fewer lines than this beside an application in another language are not worth a second toolchain.
FEW_LINES = 500
_INSTALLED_AS = {"@biomejs/biome": "biome check", "typescript": "tsc", "flow-bin": "flow"}
# With one of these, ESLint lays out the code too.
_STYLISTIC = (
    r"@stylistic/|@antfu/eslint-config|neostandard|eslint-config-standard|eslint-plugin-prettier"
    r"|@vue/eslint-config-(prettier|standard)"
)
# These run their source as it is.
_UNBUILT = frozenset({"expo", "react-native", "wrangler", "@types/bun", "bun-types"})
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")


class JsTooling:
    """Use as `project.once(JsTooling)`, with `JS_WORKSPACE` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._workspace = workspace = project.once(JsWorkspace)
        self._manifests: dict[str, dict[str, Manifest]] = defaultdict(dict)
        self._configured: dict[str, set[str]] = defaultdict(set)
        self._unknown: set[str] = set()
        with_code = [member for member in workspace.members if self._is_worth_tools(member)]
        self.has_code = bool(with_code)
        if with_code:
            self._gather()
        known = (
            member
            for member in with_code
            if self._unknown.isdisjoint(base.folder for base in workspace.lineage(member))
        )
        self.members = {member.folder: member for member in known}
        self.setups = [self._setup(member) for member in self.members.values()]
        """Of the members that hold the project's code and whose tooling could all be read."""

    def _is_worth_tools(self, member: JsMember) -> bool:
        least = FEW_LINES if self._workspace.is_sprinkled(member) else 1
        return sum(member.code.values()) >= least

    def _gather(self) -> None:
        project, member_of = self._project, self._workspace.member_of
        manifests = project.facts(MANIFESTS)
        for path in (*project.paths, *project.snapshot.surroundings):
            if path in manifests:
                self._manifests[member_of(path).folder][path] = manifests[path]
                self._configured[member_of(path).folder].update(manifests[path].configures)
            elif format_of(path) not in HOLDS_NO_TOOLS and project.role(path) is Role.SOURCE:
                self._unknown.add(member_of(path).folder)
        for path, tools in project.once(tool_files):
            self._configured[member_of(path).folder].update(tools)
        for path, config in project.facts(TSCONFIGS).items():
            if "tsconfig" in path or config.switches.get("checkJs"):
                self._configured[member_of(path).folder].add("tsc")

    def _setup(self, member: JsMember) -> Setup:
        folders = [base.folder for base in self._workspace.lineage(member)]
        manifests = {
            p: manifest for folder in folders for p, manifest in self._manifests[folder].items()
        }
        run = {
            tool
            for manifest in manifests.values()
            for task in manifest.tasks
            for tool in task.tools
        }
        configured = {tool for folder in folders for tool in self._configured[folder]}
        is_deno = "deno test" in configured
        required = self._workspace.required(member)
        served = set(_served(run | configured, list(manifests.values())))
        if Purpose.LINT in served and any(re.match(_STYLISTIC, text) for text in required):
            served.add(Purpose.FORMAT)
        if any(path.endswith(_TYPESCRIPT) for path in member.code):
            served.add(Purpose.TYPES)
        scripted = {*_served(configured if is_deno else (), []), *_served(run, [])}
        scripted.update(_named_tasks(manifests))
        # With no `start` script, npm runs this file.
        if f"{member.folder}server.js" in member.code:
            scripted.add(Purpose.DEV)
        if self._workspace.is_sprinkled(member):
            served.add(Purpose.TYPES)
            scripted.update(Purpose)
        return Setup(
            folder=member.folder,
            served=frozenset(served),
            scripted=frozenset(scripted),
            installed=tuple(sorted(name for name in required if purposes_of_package(name))),
            is_application=self._is_application(member),
            needs_build=member.is_compiled and not is_deno and _UNBUILT.isdisjoint(required),
        )

    def _is_application(self, member: JsMember) -> bool:
        package = member.package
        if package is None or package.is_library:
            return False
        return (
            package.requires(*vocabulary().npm_servers)
            or f"{member.folder}index.html" in self._project.snapshot
        )


def purposes_of_package(name: str) -> frozenset[Purpose]:
    return vocabulary().js_tools.get(_INSTALLED_AS.get(name, name), frozenset())


def _served(tools: set[str] | tuple[()], manifests: list[Manifest]) -> Iterator[Purpose]:
    """`biome check` does not do what Biome's settings switch off."""
    off = {
        (tool.partition(" ")[0], purpose)
        for manifest in manifests
        for tool in manifest.disables
        for purpose in vocabulary().js_tools[tool]
    }
    for tool in tools:
        purposes = vocabulary().js_tools.get(tool, ())
        yield from (purpose for purpose in purposes if (tool.partition(" ")[0], purpose) not in off)


def _named_tasks(manifests: dict[str, Manifest]) -> Iterator[Purpose]:
    """`build:test` builds, and `test:build` tests. A Makefile's `test` may be Python's alone."""
    for path, manifest in manifests.items():
        for task in manifest.tasks if format_of(path) in SCRIPT_FORMATS else ():
            words = [one.lower() for one in re.findall(r"[A-Z]?[a-z\d]+", task.name)]
            if not {"docs", "doc", "storybook"}.intersection(words):
                yield from [
                    vocabulary().js_task_names[word]
                    for word in words
                    if word in vocabulary().js_task_names
                ][:1]
