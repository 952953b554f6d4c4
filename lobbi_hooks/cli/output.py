"""Where a command's words go: reports to stdout or a file, progress to a terminal's stderr."""

import argparse
import io
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.core.report import Display
from lobbi_hooks.project.facts import Progress
from lobbi_hooks.reports.plain import inert

if TYPE_CHECKING:
    import rich.progress

_PATIENCE_SECONDS = 0.5
_REFRESH_SECONDS = 0.1


def display_for(options: argparse.Namespace, *, gate: bool, to_file: bool) -> Display:
    wants_colour = sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))
    refuses_colour = bool(os.environ.get("NO_COLOR")) or os.environ.get("TERM") == "dumb"
    return Display(
        width=shutil.get_terminal_size().columns,
        colour=wants_colour and not refuses_colour and not to_file,
        unicode=to_file or "utf" in (sys.stdout.encoding or "").lower(),
        everything=options.all,
        gate=gate,
    )


def emit(text: str, file: Path | None = None) -> None:
    if file is None:
        with _until_the_reader_leaves():
            print(text, end="", flush=True)
        return
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    except OSError as error:
        raise LobbiError(f"cannot write {file}: {error.strerror}; give another --output") from error


def say(*lines: str) -> None:
    """Print lines to stdout, with any control characters from the user's files escaped."""
    emit("".join(f"{inert(line)}\n" for line in lines))


def say_aside(line: str) -> None:
    """As `say`, to stderr."""
    print(inert(line), file=sys.stderr)


def shown_path(file: Path) -> Path:
    """From the current folder, if it lies inside."""
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def emit_bytes(data: bytes) -> None:
    """To stdout as they are, whatever their encoding and line ends."""
    if not isinstance(sys.stdout, io.TextIOWrapper):
        emit(data.decode("utf-8", "surrogateescape"))
        return
    with _until_the_reader_leaves():
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


@contextmanager
def _until_the_reader_leaves() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python would try again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A bar that appears once a scan has taken a while, and only on a terminal."""
    # Pre-commit gives hooks a terminal but prints what they wrote only afterwards.
    if not sys.stderr.isatty() or "PRE_COMMIT" in os.environ:
        yield None
        return
    with ExitStack() as stack:
        yield _Bar(stack)


class _Bar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._shown: rich.progress.Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due and (self._shown or done < total):
            self._due = time.monotonic() + _REFRESH_SECONDS
            shown = self._shown = self._shown or self._start()
            shown.update(shown.task_ids[0], completed=done, total=total, refresh=True)

    def _start(self) -> "rich.progress.Progress":
        from rich import console, progress

        # No refreshing thread: workers are forked only while there is none.
        shown = progress.Progress(
            "Reading files",
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        shown.add_task("")
        return self._stack.enter_context(shown)
