"""Which formats go where: `--format`, each `--output`, and the job summary of GitHub Actions."""

import argparse
import os
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.cli.output import display_for, emit, emit_bytes, say_aside
from lobbi_hooks.core.errors import LobbiError, nearest
from lobbi_hooks.core.report import Report
from lobbi_hooks.plugins import Registry

_FOR_LOGS = ("terminal", "github")
_LARGEST_SUMMARY = 1024 * 1024
"""GitHub drops the whole of a larger one."""


class Destination(Struct, frozen=True):
    format: str
    file: Path | None = None
    """None for stdout."""


def destinations(options: argparse.Namespace, formats: Collection[str]) -> list[Destination]:
    """Stdout gets `--format`, unless a plain `--output FILE` has taken it."""
    named = [_split(text, formats) for text in options.outputs]
    found = [
        Destination(name or options.format, None if file == "-" else Path(file))
        for name, file in named
    ]
    if all(name for name, _ in named) and (options.format_given or all(d.file for d in found)):
        found.insert(0, Destination(options.format))
    taken: dict[str, Destination] = {}
    for wanted in found:
        if wanted.format not in formats:
            raise LobbiError(f"unknown format '{wanted.format}'; {nearest(wanted.format, formats)}")
        other = taken.setdefault(os.path.realpath(wanted.file) if wanted.file else "", wanted)
        if other.format != wanted.format:
            clash = f"{other.format} and {wanted.format} would both go to {wanted.file or 'stdout'}"
            raise LobbiError(f"{clash}; give each its own --output FORMAT:FILE")
    return list(taken.values())


def _split(text: str, formats: Collection[str]) -> tuple[str | None, str]:
    name, colon, file = text.partition(":")
    # One letter is a Windows drive, and what is not a word is part of a file's name.
    has_format = bool(colon) and (name in formats or (len(name) > 1 and name.isalpha()))
    if not (file if has_format else text):
        raise LobbiError(f"--output '{text}' names no file; give FILE or FORMAT:FILE")
    return (name, file) if has_format else (None, text)


def scan_destinations(
    options: argparse.Namespace, formats: Collection[str], *, gate: bool
) -> list[Destination]:
    found = destinations(options, formats)
    left_to_us = not options.format_given and all(d.file or d.format == "terminal" for d in found)
    if left_to_us and os.environ.get("GITHUB_ACTIONS") == "true":
        return [Destination("github"), *(destination for destination in found if destination.file)]
    # A build log must say why it failed, wherever the report went.
    is_silent = all(destination.file for destination in found)
    return [*found, Destination("terminal")] if gate and is_silent else found


def write_each(wanted: Sequence[Destination], render: Callable[[Destination], str]) -> None:
    """Write every report before raising, so that one failure costs no other report."""
    errors: list[Exception] = []
    for destination in wanted:
        try:
            if destination.file is None and destination.format not in _FOR_LOGS:
                # A document is UTF-8, though Windows gives a redirected stream its code page.
                emit_bytes(render(destination).encode(errors="backslashreplace"))
            else:
                emit(render(destination), destination.file)
        except Exception as error:
            errors.append(error)
    if len(errors) > 1 and all(isinstance(error, LobbiError) for error in errors):
        raise LobbiError(". Also ".join(map(str, errors)))
    if errors:
        raise errors[0]


def deliver(
    report: Report,
    wanted: Sequence[Destination],
    options: argparse.Namespace,
    registry: Registry,
    *,
    gate: bool,
) -> None:
    def render(name: str, *, to_file: bool) -> str:
        display = display_for(options, gate=gate, to_file=to_file)
        return registry.format(name).render(report, display)

    on_stdout = next((target.format for target in wanted if target.file is None), None)
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    try:
        write_each(wanted, lambda target: render(target.format, to_file=target.file is not None))
    finally:
        if on_stdout == "github" and summary and all(Path(summary) != to.file for to in wanted):
            _add_to_summary(Path(summary), render("markdown", to_file=True))
        # Stdout may be going to a file. JSON is left alone: scripts read it with stderr mixed in.
        if gate and not report.verdict.passed and on_stdout not in (*_FOR_LOGS, "json"):
            print(render("terminal", to_file=True), end="", file=sys.stderr)


def _add_to_summary(file: Path, text: str) -> None:
    """Append to GitHub's job summary. A failure is a warning, as nobody asked for it."""
    data = f"\n{text}".encode()
    try:
        with file.open("ab") as summary:
            if summary.tell() + len(data) <= _LARGEST_SUMMARY:
                summary.write(data)
                return
        cause = "it would pass GitHub's limit of 1 MiB"
    except OSError as error:
        cause = error.strerror or "the system refused"
    say_aside(f"lobbi: the job summary was not written: {cause}")
