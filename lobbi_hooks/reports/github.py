"""For GitHub Actions: annotations, then the terminal report for whoever reads the log."""

import re
from collections.abc import Iterator

from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.report import Loosening, Report
from lobbi_hooks.core.wording import count
from lobbi_hooks.reports.annotating import by_urgency, from_top, other_reasons, pin, told
from lobbi_hooks.reports.plain import LOOSENS, hidden_lines, inert, loosening_text

_MOST_PER_LEVEL = 10
"""GitHub drops a step's further annotations without a word."""
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_COMMAND_START = re.compile(r"^(\s*)::", re.MULTILINE)


def render(report: Report, log: str) -> str:
    # Wrapping may have brought quoted code to the start of a line.
    harmless = _COMMAND_START.sub(r"\1./::", log)
    return "".join(f"{line}\n" for line in _annotations(report)) + harmless


def _annotations(report: Report) -> Iterator[str]:
    """What fails the gate is an error, and what else is new a warning. Old findings stay quiet."""
    ordered = by_urgency(report)
    failing = [finding for finding in ordered if finding.id in report.verdict.failing]
    others = [
        finding for finding in ordered if finding.new and finding.id not in report.verdict.failing
    ]
    reasons = other_reasons(report)
    if reasons:
        yield _command("error", "\n".join(map(inert, reasons)), title="Lobbi's gate fails")
    loosened = report.loosened[: _MOST_PER_LEVEL // 2 if others else _MOST_PER_LEVEL]
    yield from (_loosening(report, loosening) for loosening in loosened)
    left_out = len(report.loosened) - len(loosened)
    for level, findings, room in (
        ("error", failing, _MOST_PER_LEVEL - bool(reasons)),
        ("warning", others, _MOST_PER_LEVEL - len(loosened)),
        ("notice", report.observed, _MOST_PER_LEVEL - 1),
    ):
        yield from (_annotation(report, level, finding) for finding in findings[:room])
        left_out += len(findings[room:])
    if left_out:
        text = f"GitHub has no room to annotate {count(left_out, 'more finding')}"
        yield _command("notice", f"{text}; --all lists every one in the log", title="Lobbi")


def _loosening(report: Report, loosening: Loosening) -> str:
    place = {"file": from_top(report, loosening.path), "line": str(loosening.line or 1)}
    text = "\n".join([inert(loosening_text(loosening)), *hidden_lines(loosening)])
    return _command("warning", text, **place, title=f"This change {LOOSENS}")


def _annotation(report: Report, level: str, finding: Finding) -> str:
    path, line, end_line = pin(report, finding)
    place = {"file": path} if finding.path else {}
    if finding.path and finding.line:
        place |= {"line": str(line), "endLine": str(end_line)}
    title = f"Lobbi {finding.rule} ({finding.severity})"
    return _command(level, "\n".join(told(report, finding)), **place, title=title)


def _command(level: str, message: str, **properties: str) -> str:
    pairs = (f"{name}={inert(value.translate(_IN_PROPERTY))}" for name, value in properties.items())
    return f"::{level} {','.join(pairs)}::{message.translate(_IN_MESSAGE)}"
