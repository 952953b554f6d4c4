"""For each direct dependency: an earlier copy, the installed package, or its registry."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace
from packaging.utils import canonicalize_name

from lobbi_hooks.analysis.direct_dependencies import DirectDependency, direct_dependencies
from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.registries.indexes import Indexes
from lobbi_hooks.project.registries.web import LookupFailedError, concurrently
from lobbi_hooks.survey.library_docs.api import Api
from lobbi_hooks.survey.library_docs.called import CalledApi
from lobbi_hooks.survey.library_docs.copies import Copy
from lobbi_hooks.survey.library_docs.description import Description, fact
from lobbi_hooks.survey.library_docs.installed import Found, Installed
from lobbi_hooks.survey.library_docs.published import look_up
from lobbi_hooks.survey.library_docs.uses import Uses
from lobbi_hooks.survey.library_docs.versions import Locks, best


class Status(StrEnum):
    NEW = "new"
    REFRESHED = "refreshed"
    REUSED = "reused"
    STALE = "stale"
    MISSING = "missing"


class DocumentedLibrary(Struct, frozen=True):
    name: str
    ecosystem: Ecosystem
    declared: tuple[str, ...]
    status: Status
    copy: Copy | None
    why_not: str = ""
    """Why a copy is stale or missing."""
    api: tuple[Api, ...] = ()


class _Need(Struct, eq=False):
    """The entries of manifests that mean one version of one package."""

    name: str
    entries: list[DirectDependency]
    version: str
    """Installed or locked; else empty."""
    installed: Copy | None
    places: dict[DirectDependency, Path] = {}
    """Where the entries are installed."""
    earlier: Copy | None = None
    is_damaged: bool = False
    """It is installed, but cannot be read."""


def gather(
    project: Project, earlier: Iterable[Copy], now: datetime, *, online: bool
) -> list[DocumentedLibrary]:
    root, needs = project.snapshot.root, _needs(project, now)
    by_name = defaultdict(list)
    for copy in earlier:
        by_name[copy.ecosystem, copy.name].append(copy)
    for need in needs:
        need.earlier = _earlier(need, by_name[need.entries[0].ecosystem, need.name])
    indexes, uses = Indexes(root, project.snapshot.paths), Uses(project)
    asked = [need for need in needs if online and _lacks_a_copy(need, now)]
    answers = concurrently(lambda need: look_up(need.entries[0], need.version, indexes), asked)
    called = CalledApi(project, {entry: at for need in needs for entry, at in need.places.items()})
    return [
        replace(_library(need, answers.get(need), uses, now), api=called.of(need.entries))
        for need in needs
    ]


def _needs(project: Project, now: datetime) -> list[_Need]:
    root = project.snapshot.root
    locks, installed = Locks(root), Installed(root)
    needs: dict[tuple[str, Ecosystem, str], _Need] = {}
    for dependency in project.once(direct_dependencies):
        name = dependency.published_as or dependency.name
        name = canonicalize_name(name) if dependency.ecosystem is Ecosystem.PYPI else name
        locked = locks.version_of(dependency)
        found = installed.find(dependency, locked)
        version = found[1].version if found else locked
        key = name, dependency.ecosystem, version or dependency.requirement
        if key not in needs:
            copy = found and _installed_copy(name, dependency.ecosystem, found, root, now)
            needs[key] = _Need(name, [], version, copy, is_damaged=dependency in installed.damaged)
        needs[key].entries.append(dependency)
        needs[key].places |= {dependency: found[0]} if found else {}
    project.notes.extend(locks.unreadable)
    return [needs[key] for key in sorted(needs)]


def _installed_copy(
    name: str, ecosystem: Ecosystem, found: Found, root: Path, now: datetime
) -> Copy:
    """Of a place outside the project only the end is kept, since the output may be shared."""
    place, package = found
    shown = (
        place.relative_to(root).as_posix() if place.is_relative_to(root) else f".../{place.name}"
    )
    origin = f"the installed copy in {shown}"
    return Copy(
        name=name, ecosystem=ecosystem, taken=now, origin=origin, is_installed=True, package=package
    )


def _earlier(need: _Need, copies: Sequence[Copy]) -> Copy | None:
    """The latest copy of a version that the project still means."""
    fitting = (
        copy for copy in copies if best(need.entries[0], need.version, [copy.package.version])
    )
    return max(fitting, key=lambda copy: copy.taken, default=None)


def _lacks_a_copy(need: _Need, now: datetime) -> bool:
    return not (need.installed or (need.earlier and need.earlier.is_fresh(now)))


def _library(
    need: _Need, answer: Description | LookupFailedError | None, uses: Uses, now: datetime
) -> DocumentedLibrary:
    first = need.entries[0]
    declared = tuple(fact(f"{dep.path}:{dep.line} {dep.requirement}") for dep in need.entries)
    copy, status = _choose(need, answer, now)
    if copy:
        used = uses.of(need.entries)
        copy = replace(copy, declared=declared, used=used)
    cure = "install it, or use --online" if first.published_as else "it comes from no registry"
    lack = "an installed copy that cannot be read" if need.is_damaged else "no installed copy"
    why_not = f"{lack}; {answer or cure}" if status in (Status.STALE, Status.MISSING) else ""
    return DocumentedLibrary(need.name, first.ecosystem, declared, status, copy, why_not)


def _choose(
    need: _Need, answer: Description | LookupFailedError | None, now: datetime
) -> tuple[Copy | None, Status]:
    earlier, ecosystem = need.earlier, need.entries[0].ecosystem
    taken_now = Status.REFRESHED if earlier else Status.NEW
    if isinstance(answer, Description):
        origin = f"the {ecosystem} registry"
        copy = Copy(
            name=need.name,
            ecosystem=ecosystem,
            taken=now,
            origin=origin,
            is_installed=False,
            package=answer,
        )
        return copy, taken_now
    if earlier and earlier.is_fresh(now):
        return earlier, Status.REUSED
    if need.installed:
        return need.installed, taken_now
    return earlier, Status.STALE if earlier else Status.MISSING
