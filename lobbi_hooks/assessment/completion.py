"""Reading the written assessment back, to see whether it may be called complete."""

import re

from lobbi_hooks.assessment.ratings import LAYERS
from lobbi_hooks.assessment.roadmap import MEASURE, PARTS
from lobbi_hooks.assessment.subject import Assessment
from lobbi_hooks.assessment.tables import COLUMNS

_RATED = re.compile(r"(High|Medium|Low)( \(.*\d+/10\))?")


def checks_of(text: str, subject: Assessment) -> dict[str, bool]:
    sections = _split(text, "##")
    rows = _rows(sections.get("Findings by Category", ""))
    layers = _split(sections.get("Findings by Layer", ""), "###")
    by_layer = [row for body in layers.values() for row in _rows(body)]
    parts = _split(sections.get("Optimization Roadmap", ""), "###")
    total = len(subject.findings)
    return {
        "every_finding_has_impact_and_effort": sum(map(_is_rated, rows)) == total,
        "n_plus_one_checked": subject.was_checked("n-plus-one"),
        "indexes_checked": subject.was_checked("missing-index"),
        "no_rule_crashed": not subject.report.judgement.crashes,
        "layers_apart": list(layers) == [layer.title() for layer in LAYERS]
        and sorted(int(row[0]) for row in by_layer if row[0].isdecimal()) == [*range(1, total + 1)],
        "measuring_comes_first": tuple(parts) == PARTS
        and all(body.startswith((MEASURE, "None.")) for body in parts.values()),
    }


def _split(text: str, mark: str) -> dict[str, str]:
    _, *pieces = re.split(rf"^{mark} (.*)$", text, flags=re.MULTILINE)
    return {title: body.strip() for title, body in zip(pieces[::2], pieces[1::2], strict=True)}


def _rows(text: str) -> list[list[str]]:
    return [line[2:-2].split(" | ") for line in text.split("\n") if line.startswith("| ")]


def _is_rated(row: list[str]) -> bool:
    cells = dict(zip(COLUMNS, row, strict=False))
    ratings = (cells.get(name, "") for name in ("Impact", "Effort"))
    return len(row) == len(COLUMNS) and all(map(_RATED.fullmatch, ratings))
