"""The packages that a project asks for by name, in every ecosystem."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.javascript.packages import PACKAGE_FACTS, PACKAGES, Packages
from lobbi_hooks.analysis.workspace import MANIFESTS, folder_of, is_lock
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.manifests.facts import Dependency, Manifest, squashed
from lobbi_hooks.languages.manifests.formats import Format, format_of
from lobbi_hooks.languages.manifests.other_ecosystems import OTHER_MANIFEST, Declared, declared_in
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

OTHER_MANIFESTS = Extractor(
    name="other-manifests",
    language=OTHER_MANIFEST,
    extract=declared_in,
    returns=Declared,
    reads_excluded=True,
)
DEPENDENCY_FACTS = (MANIFESTS, OTHER_MANIFESTS, *PACKAGE_FACTS)

_FOR_DEVELOPMENT = (
    r"(^|[/_.-])(dev(el(op(ment)?)?)?|test(s|ing)?|docs?|lint|typ(es|ing)|build|local|ci)[/_.-]"
)


class DirectDependency(Struct, frozen=True):
    name: str
    """As the manifest writes it."""
    ecosystem: Ecosystem
    requirement: str
    """The versions allowed, in the ecosystem's notation; empty for any."""
    path: str
    line: int
    runtime: bool
    """It is neither an extra nor only for development."""
    published_as: str | None
    """Its name in the registry. None: it comes from the project, a repository or elsewhere."""


def direct_dependencies(project: Project) -> list[DirectDependency]:
    """One for each entry of a manifest, by file and line. Use as `project.once(...)`."""
    project.prepare(DEPENDENCY_FACTS)
    found = (*_python(project), *_node(project), *_others(project))
    own = (
        dependency
        for dependency in found
        if dependency.path in project.snapshot and not dependency.path.startswith("../")
        if project.role(dependency.path) is Role.SOURCE and not project.is_excluded(dependency.path)
        if "testdata/" not in dependency.path and "fixtures/" not in dependency.path
    )
    # One entry often only names a package, and another beside it says where it comes from.
    elsewhere = {_package_in_folder(dep) for dep in found if dep.published_as is None}
    entries = (
        replace(dep, published_as=None) if _package_in_folder(dep) in elsewhere else dep
        for dep in own
    )
    return sorted(entries, key=lambda dep: (dep.path, dep.line, dep.name))


def _package_in_folder(dependency: DirectDependency) -> tuple[Ecosystem, str, str]:
    return dependency.ecosystem, squashed(dependency.name), folder_of(dependency.path)


def _entry(dep: Dependency, ecosystem: Ecosystem, path: str, name: str | None) -> DirectDependency:
    published = name if dep.from_registry else None
    return DirectDependency(
        dep.name, ecosystem, dep.specifier, path, dep.line, dep.runtime, published
    )


def _python(project: Project) -> Iterator[DirectDependency]:
    manifests = project.facts(MANIFESTS)
    local = {squashed(manifest.name) for manifest in manifests.values()}
    for path, is_locked in _lists({p: one for p, one in manifests.items() if one.dependencies}):
        for dep in manifests[path].dependencies:
            if not dep.indirect and not (is_locked and dep.key in vocabulary().transitive):
                entry = replace(dep, runtime=dep.runtime and not _is_for_development(path))
                name = None if squashed(dep.name) in local else dep.key
                yield _entry(entry, Ecosystem.PYPI, path, name)


def _lists(manifests: dict[str, Manifest]) -> Iterator[tuple[str, bool]]:
    """Each file, and whether a tool wrote it. Such a one counts only if no person wrote one."""
    locks = {
        path
        for path, manifest in manifests.items()
        if format_of(path) is Format.REQUIREMENTS and is_lock(path, manifest)
    }
    written = tuple(
        folder_of(path)
        for path, manifest in manifests.items()
        if path not in locks and not _is_for_development(path)
        if any(entry.runtime for entry in manifest.dependencies)
    )
    for path in manifests:
        has_source = path.endswith(".txt") and f"{path[:-4]}.in" in manifests
        if not has_source and not (path in locks and path.startswith(written)):
            yield path, path in locks


def _is_for_development(path: str) -> bool:
    return format_of(path) is Format.REQUIREMENTS and re.search(_FOR_DEVELOPMENT, path) is not None


def _node(project: Project) -> Iterator[DirectDependency]:
    members = project.once(Packages).members
    for path, package in project.facts(PACKAGES).items():
        for requirement in package.requirements:
            is_published = requirement.versions is not None and requirement.name not in members
            yield DirectDependency(
                requirement.name,
                Ecosystem.NPM,
                requirement.versions or "",
                path,
                requirement.line,
                requirement.table != "devDependencies",
                (requirement.published_as or requirement.name) if is_published else None,
            )


def _others(project: Project) -> Iterator[DirectDependency]:
    manifests = project.facts(OTHER_MANIFESTS)
    gems = {folder_of(path) for path in manifests if path.endswith(".gemspec")}
    local = {(_ecosystem_of(path), declared.name) for path, declared in manifests.items()}
    for path, manifest in manifests.items():
        ecosystem = _ecosystem_of(path)
        # Beside a gemspec, a Gemfile only sets up development.
        is_beside_gem = (
            ecosystem is Ecosystem.RUBYGEMS and not manifest.name and folder_of(path) in gems
        )
        for listed in manifest.dependencies:
            dep = replace(listed, runtime=False) if is_beside_gem else listed
            name = manifest.published_as.get(dep.name, dep.name)
            if not dep.indirect:
                yield _entry(dep, ecosystem, path, None if (ecosystem, name) in local else name)


def _ecosystem_of(path: str) -> Ecosystem:
    by_suffix = {"toml": Ecosystem.CRATES, "mod": Ecosystem.GO}
    return by_suffix.get(path.rpartition(".")[2], Ecosystem.RUBYGEMS)
