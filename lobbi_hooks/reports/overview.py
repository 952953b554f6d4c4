"""The top of the dashboard: what the project is, its scores, and where its findings lie."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from lobbi_hooks.core.advice import Fingerprint
from lobbi_hooks.core.report import Report
from lobbi_hooks.core.score import Score
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.differences import change
from lobbi_hooks.reports.gauges import CAPPED, bar, grade, half_up
from lobbi_hooks.reports.heatmap import HeatCell, heatmap
from lobbi_hooks.reports.layout import Page
from lobbi_hooks.reports.plain import inert, not_analysed_lines, package_rows, score_rows, unread_in

_MOST_LANGUAGES = 4
_MOST_FOLDERS = 4
_MOST_PACKAGES = 6
_Styled = tuple[str, str]
_SHADES, _ASCII_SHADES = " ░▒▓█", " .:*#"
_COLOURS = {"good": "green", "fair": "yellow", "poor": "red", "": "dim"}
_HEAT_STYLES = ("dim", "green", "yellow", "yellow", "red")


def identity(fingerprint: Fingerprint, page: Page) -> Iterator[Text]:
    lines = sum(fingerprint.languages.values())
    shares = [(name, size / lines) for name, size in fingerprint.languages.items()]
    languages = [f"{name} {share:.0%}" for name, share in shares[:_MOST_LANGUAGES] if share >= 0.01]
    size = f"{count(lines, 'line')} in {count(fingerprint.files, 'file')}"
    monorepo = [f"monorepo of {fingerprint.members}"] if fingerprint.members else []
    groups = (
        [size],
        languages,
        fingerprint.frameworks,
        (*fingerprint.orms, *fingerprint.databases),
        (*fingerprint.package_managers, *monorepo),
        (*fingerprint.ci, *fingerprint.containers),
        fingerprint.quality_tools,
    )
    parts = [Text(inert(fingerprint.name), "bold")]
    for group in filter(None, groups):
        parts += page.wrapped(", ".join(group))
    return page.flowed(parts, page.dot)


def scores(report: Report, page: Page) -> Iterator[Text]:
    """The phases in two columns where they fit, then the overall score."""
    rows = score_rows(report)
    width = max((len(name) for name, _ in rows), default=0)
    lines = [_score_line(report, name, score, width, page) for name, score in rows]
    phases, overall = lines[: len(report.scores.phases)], lines[len(report.scores.phases) :]
    half = (len(phases) + 1) // 2
    left, right = phases[:half], phases[half:]
    column = max((text.cell_len for text in left), default=0) + 4
    if len(phases) > 2 and all(column + text.cell_len <= page.width for text in right):
        for line, beside in zip(left, right, strict=False):
            line.append(" " * (column - line.cell_len)).append_text(beside)
        phases = left
    yield from (*phases, *overall)
    for note in not_analysed_lines(report):
        yield from page.wrapped(note, lead=Text("! ", "yellow"))


def _score_line(report: Report, name: str, score: Score | None, width: int, page: Page) -> Text:
    is_overall = name not in report.scores.phases
    line = Text.assemble(
        (f"{name:<{width}}  ", "bold" if is_overall else ""),
        (bar(score, unicode=page.unicode), _COLOURS[grade(score)]),
    )
    if not is_overall and len(score_rows(report)) > len(report.scores.phases):
        line.remove_suffix(CAPPED)  # the overall score says so, and two columns still fit
    moved = change(report, None if is_overall else name)
    if moved and (is_overall or moved != "0.0"):
        line.append(f" {moved}", {"+": "green", "-": "red"}.get(moved[0], "dim"))
        if is_overall:
            line.append(f" against {inert(report.compared_with[0])}", "dim")
    if unread := unread_in(report, name):
        line.append(f" ! {unread} not analysed", "yellow")
    return line


def packages(report: Report, page: Page, *, everything: bool) -> Iterator[Text]:
    rows = package_rows(report)
    shown = list(rows.items())[: None if everything else _MOST_PACKAGES]
    names = [name for name, _ in score_rows(report)]
    cells = [[scores.phases.get(name, scores.overall) for name in names] for _, scores in shown]
    texts = [
        [(str(half_up(score.value)) if score else "-", _COLOURS[grade(score)]) for score in row]
        for row in cells
    ]
    yield from _table("Package", names, [path for path, _ in shown], texts, page)
    if len(rows) > len(shown):
        yield Text(f"... and {len(rows) - len(shown):,} more that score no worse", "dim")


def heat(report: Report, page: Page) -> Iterator[Text]:
    found = heatmap(report, _MOST_FOLDERS)
    cells = [[_cell(cell, page) for cell in row.cells] for row in found.rows]
    return _table("Findings in", found.phases, [row.folder for row in found.rows], cells, page)


def _table(
    heading: str,
    names: Sequence[str],
    folders: Sequence[str],
    rows: Sequence[Sequence[_Styled]],
    page: Page,
) -> Iterator[Text]:
    if not rows:
        return
    widest = max(len(text) for row in rows for text, _ in row)
    widths = [max(len(name), widest) + 2 for name in names]
    folders = [inert(folder) for folder in folders]
    room = max(min(max(map(cell_len, folders)), page.width - sum(widths)), len(heading))
    heads = "".join(name.rjust(width) for name, width in zip(names, widths, strict=True))
    yield Text()
    yield Text(heading.ljust(room) + heads, "dim")
    for folder, row in zip(folders, rows, strict=True):
        cells = ((text.rjust(n), style) for (text, style), n in zip(row, widths, strict=True))
        tail = folder if len(folder) <= room else f"...{folder[len('...') - room :]}"
        yield Text.assemble((set_cell_size(tail, room), "cyan"), *cells)


def _cell(cell: HeatCell, page: Page) -> _Styled:
    shade = (_SHADES if page.unicode else _ASCII_SHADES)[cell.heat]
    text = f"{cell.findings} {shade}" if cell.findings else "-"
    return text, _HEAT_STYLES[cell.heat]
