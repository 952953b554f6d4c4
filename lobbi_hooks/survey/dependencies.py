"""The dependencies: what the manifests ask for, and whether anything uses it."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from lobbi_hooks.analysis.dependency_use import DependencyUse
from lobbi_hooks.analysis.direct_dependencies import DirectDependency, direct_dependencies
from lobbi_hooks.analysis.javascript.dependency_use import JsDependencyUse
from lobbi_hooks.analysis.javascript.workspace import JsWorkspace
from lobbi_hooks.analysis.outdated import Standing
from lobbi_hooks.analysis.workspace import Workspace, folder_of
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.languages.manifests.facts import Dependency, squashed
from lobbi_hooks.project.roles import is_aside
from lobbi_hooks.survey.facts import Dependencies, Fact
from lobbi_hooks.survey.subject import Subject

_CODE = {
    Ecosystem.GO: (".go",),
    Ecosystem.CRATES: (".rs",),
    Ecosystem.RUBYGEMS: (".rb", ".ru", ".rake", ".erb", ".yml", "Rakefile"),
}


def dependencies(subject: Subject) -> Dependencies:
    declared = tuple(subject.project.once(direct_dependencies))
    facts = (subject.fact(_claim(dep), "HIGH", dep.path, dep.line) for dep in declared)
    return Dependencies(declared, tuple(filter(None, facts)))


def _claim(dep: DirectDependency) -> str:
    need = "a runtime" if dep.runtime else "a development or optional"
    origin = dep.ecosystem if dep.published_as else f"{dep.ecosystem}, not from the registry"
    return f"{f'{dep.name} {dep.requirement}'.strip()} is {need} dependency ({origin})."


def outdated(subject: Subject, standings: Mapping[DirectDependency, Standing]) -> list[Fact]:
    facts = (
        subject.fact(f"outdated-major: {standing.message(dep)}", "HIGH", dep.path, dep.line)
        for dep, standing in standings.items()
        if standing.is_behind
    )
    return list(filter(None, facts))


def uses(
    subject: Subject, declared: tuple[DirectDependency, ...]
) -> Iterator[tuple[DirectDependency, bool | None]]:
    """Whether each runtime dependency is used. None: there is no telling."""
    project = subject.project

    @cache
    def code(ecosystem: Ecosystem, folder: str) -> str:
        paths = (p for p in project.paths if p.startswith(folder) and p.endswith(_CODE[ecosystem]))
        text = "\n".join(map(subject.text, paths))
        return squashed(text) if ecosystem is Ecosystem.RUBYGEMS else text

    @cache
    def idle_packages(path: str) -> list[str]:
        names = [dep.name for dep in declared if dep.path == path and dep.runtime]
        member = project.once(JsWorkspace).member_of(path)
        return project.once(JsDependencyUse).unused(member, names)

    for dep in (dep for dep in declared if dep.runtime and not is_aside(dep.path)):
        if dep.ecosystem is Ecosystem.PYPI:
            member, key = project.once(Workspace).member_of(dep.path), Dependency(dep.name, 0).key
            yield dep, project.once(DependencyUse).may_be_used(member, key)
        elif dep.ecosystem is Ecosystem.NPM:
            yield dep, dep.name not in idle_packages(dep.path)
        else:
            yield dep, _is_named(dep, code(dep.ecosystem, folder_of(dep.path)), subject)


def _is_named(dep: DirectDependency, code: str, subject: Subject) -> bool | None:
    if dep.ecosystem is Ecosystem.RUBYGEMS:
        # Bundler loads gems that no code names, and many work just by being loaded.
        return squashed(dep.name) in code or None
    manifest = subject.text(dep.path)
    if dep.ecosystem is Ecosystem.GO:
        is_tool = manifest.count(dep.name) > 1
        return is_tool or re.search(rf'"{re.escape(dep.name)}["/]', code) is not None
    # A crate's library may drop a part of its name, and a feature may be all that it is for.
    stem = re.escape(re.sub(r"^rust-|-rs$", "", dep.name).replace("-", "_")).replace("_", "_?")
    if re.search(rf"\b({re.escape(dep.name.replace('-', '_'))}|{stem})\b", code):
        return True
    entry = manifest.split("\n")[dep.line - 1]
    return (
        None if dep.name.endswith("-sys") or re.search(r"features|optional|^\[", entry) else False
    )
