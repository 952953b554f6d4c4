"""The entry point, and the one boundary at which errors become a line and an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from lobbi_hooks.core.errors import LobbiError, origin_of

_COULD_NOT = 2
_INTERRUPTED = 130


def run() -> NoReturn:
    """The command, in a process of its own."""
    _own_the_process()
    sys.exit(main())


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    try:
        from lobbi_hooks.cli import arguments  # in here, so that an early Ctrl-C is quiet too

        options = arguments.parse(words)
        from lobbi_hooks.cli.commands import run_command

        return run_command(options)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        if "--debug" in words:
            import traceback

            from lobbi_hooks.project import installation

            traceback.print_exc()
            print(installation.in_full(), file=sys.stderr)
        from lobbi_hooks.reports.plain import inert

        print(f"lobbi: {inert(_explained(error))}", file=sys.stderr)
        return _COULD_NOT


def _explained(error: Exception) -> str:
    if isinstance(error, LobbiError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'the system refused'}: {error.strerror or error}"
    from lobbi_hooks.project import installation

    facts = f"{origin_of(error)}; {installation.in_brief()}"
    return f"internal error ({facts}); rerun with --debug and report the traceback"


def _own_the_process() -> None:
    # Syntax trees and facts are many small objects that live to the end: collecting finds nothing.
    gc.set_threshold(1_000_000, 20, 100)
    atexit.register(gc.freeze)  # or Python would take them all apart before it exits
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.platform == "win32":
        os.system("")  # nosec B605: an empty command turns on the console's colours
