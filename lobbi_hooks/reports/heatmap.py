"""Where the findings lie: folders by phase, for any format to draw."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Report

HOTTEST = 4
PROJECT = "(project)"
ELSEWHERE = "(elsewhere)"
_LARGEST_SHARE = 1 / 3


class HeatCell(Struct, frozen=True):
    findings: int
    heat: int
    """0 without findings; else up to `HOTTEST`, by their weight against the heaviest cell's."""


class HeatRow(Struct, frozen=True):
    folder: str
    """`a/b/` with all below it, `a/*` for the files right in `a`, `PROJECT` or `ELSEWHERE`."""
    cells: tuple[HeatCell, ...]
    """One for each of the map's phases."""
    findings: tuple[str, ...]
    """Their ids."""


class Heatmap(Struct, frozen=True):
    phases: tuple[str, ...]
    rows: tuple[HeatRow, ...]
    """The heaviest first. Each finding is in one row."""


def heatmap(report: Report, most_rows: int = 8) -> Heatmap:
    phases = tuple(name for name, score in report.scores.phases.items() if score)
    folders = _by_folder([finding for finding in report.findings if finding.path])
    if unplaced := [finding for finding in report.findings if not finding.path]:
        folders[PROJECT] = unplaced
    rows = sorted(folders.items(), key=lambda row: (-_weight(row[1]), row[0]))
    if len(rows) > most_rows:
        rest = [finding for _, findings in rows[most_rows - 1 :] for finding in findings]
        rows[most_rows - 1 :] = [(ELSEWHERE, rest)]
    grid = [[[f for f in found if f.phase == phase] for phase in phases] for _, found in rows]
    heaviest = max((_weight(cell) for cells in grid for cell in cells), default=0)
    return Heatmap(
        phases,
        tuple(
            HeatRow(
                folder, tuple(_cell(cell, heaviest) for cell in cells), tuple(f.id for f in found)
            )
            for (folder, found), cells in zip(rows, grid, strict=True)
        ),
    )


def _by_folder(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    """Opens each folder that holds a large share, so that `src/` is never the whole answer."""
    folders = _opened("", findings)
    most = _weight(findings) * _LARGEST_SHARE
    waiting = list(folders)
    while waiting:
        folder = waiting.pop()
        if folder.endswith("/") and _weight(folders[folder]) > most:
            inside = _opened(folder, folders[folder])
            if list(inside) != [f"{folder}*"]:
                del folders[folder]
                folders |= inside
                waiting += inside
    return folders


def _opened(folder: str, findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    inside: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        name, slash, _ = (finding.path or "").removeprefix(folder).partition("/")
        inside[f"{folder}{name}/" if slash else f"{folder or './'}*"].append(finding)
    return dict(inside)


def _cell(findings: Sequence[Finding], heaviest: float) -> HeatCell:
    share = _weight(findings) / heaviest if heaviest else 0
    # By the square root, or one crowded cell would leave all the others looking cold.
    return HeatCell(len(findings), max(1, math.ceil(HOTTEST * math.sqrt(share))) if findings else 0)


def _weight(findings: Iterable[Finding]) -> float:
    return math.fsum(finding.weight for finding in findings)
