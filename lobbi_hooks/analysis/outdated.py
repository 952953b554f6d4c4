"""How each dependency stands against its registry's latest release. It uses the network."""

import re
from collections.abc import Sequence

from msgspec import Struct

from lobbi_hooks.analysis.direct_dependencies import DirectDependency
from lobbi_hooks.project.registries import Latest, latest_versions
from lobbi_hooks.project.registries.indexes import Indexes
from lobbi_hooks.project.snapshot import Snapshot

_CLAUSE = r"(?P<sign>[<>=!~^]*)\s*v?(?P<major>\d{1,18})(?P<rest>[\w.*+!-]*)"
_ANY = r"\s*([*xX]|latest)?\s*"
_FIRST_YEAR = 1000


class Standing(Struct, frozen=True):
    latest: str | None
    is_behind: bool = False
    why_unknown: str = ""

    def __str__(self) -> str:
        if self.why_unknown:
            return f"unknown: {self.why_unknown}"
        return "outdated-major" if self.is_behind else "current major allowed"

    def message(self, one: DirectDependency) -> str:
        return f"{one.name} {one.requirement} is behind the latest major release, {self.latest}."


def standings(
    declared: Sequence[DirectDependency], snapshot: Snapshot
) -> dict[DirectDependency, Standing]:
    wanted = {
        dep: (dep.ecosystem, dep.published_as, dep.path) for dep in declared if dep.published_as
    }
    answers = latest_versions(wanted.values(), Indexes(snapshot.root, snapshot.paths))
    elsewhere = Latest(None, "it is not taken from the registry")
    found = {
        dep: _standing(dep.requirement, answers[wanted[dep]] if dep in wanted else elsewhere)
        for dep in declared
    }
    # A manifest may hold an old release back for an old interpreter only.
    fine = {
        (dep.path, dep.name) for dep, its in found.items() if dep.requirement and not its.is_behind
    }
    return {
        dep: Standing(its.latest) if its.is_behind and (dep.path, dep.name) in fine else its
        for dep, its in found.items()
    }


def _standing(requirement: str, latest: Latest) -> Standing:
    if latest.version is None:
        return Standing(None, why_unknown=latest.why_unknown)
    if re.fullmatch(_ANY, requirement):
        return Standing(latest.version)
    newest = re.match(_CLAUSE, latest.version)
    if not newest or "!" in latest.version or not re.match(_CLAUSE, requirement.strip()):
        return Standing(latest.version, why_unknown="the versions cannot be compared")
    major = int(newest["major"])
    if all(_is_below(choice, major) for choice in re.split(r"\|+", requirement)):
        if major >= _FIRST_YEAR:
            return Standing(latest.version, why_unknown="its versions are dates, with no major")
        return Standing(latest.version, is_behind=True)
    return Standing(latest.version)


def _is_below(versions: str, major: int) -> bool:
    """Whether the range allows nothing of this major version, nor of a later one."""
    for clause in re.finditer(_CLAUSE, versions.rpartition(" - ")[2]):
        stops_short = clause["sign"] == "<" and not re.match(r"[.0]*[1-9]", clause["rest"])
        if not clause["sign"].startswith((">", "!")) and int(clause["major"]) - stops_short < major:
            return True
    return False
