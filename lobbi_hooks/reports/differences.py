"""Before and after: of a score against the base, and of the code in a suggestion."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from textwrap import dedent

from lobbi_hooks.core.advice import Change
from lobbi_hooks.core.report import Report


def change(report: Report, phase: str | None) -> str:
    """Such as `+1.2`, `-0.4` or `0.0`; empty unless both sides have that score."""
    now, then = report.scores.of(phase), report.base_scores and report.base_scores.of(phase)
    if not now or not then:
        return ""
    return "0.0" if now.value == then.value else f"{now.value - then.value:+.1f}"


def diff(edit: Change) -> Iterator[tuple[str, str]]:
    """Every line, with a space, `-` or `+`, and without the indent that both sides share."""
    before, after = (
        text.expandtabs(4).rstrip("\n").split("\n") if text else []
        for text in (edit.before, edit.after)
    )
    after = after or before  # where there is no code to give, today's is only quoted
    lines = dedent("\n".join(before + after)).split("\n") if before or after else []
    before, after = lines[: len(before)], lines[len(before) :]
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        yield from ((" " if kind == "equal" else "-", line) for line in before[start:end])
        if kind != "equal":
            yield from (("+", line) for line in after[new_start:new_end])
