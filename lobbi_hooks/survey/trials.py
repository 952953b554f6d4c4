"""Starting the project's programs in their harmless forms. Only `--execute` leads here."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.survey.facts import Trial
from lobbi_hooks.survey.subject import folders_of

SECONDS = 5
_AT_ONCE = 2
_INSTALLED = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")


class Outcome(Struct, frozen=True):
    runnable: str
    """`yes`, `no` or `not tried`."""
    detail: str


def try_all(trials: Iterable[Trial], root: Path) -> dict[Trial, Outcome]:
    distinct = list(dict.fromkeys(trials))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(distinct, pool.map(lambda trial: _try(trial, root), distinct), strict=True))


def _try(trial: Trial, root: Path) -> Outcome:
    if not trial.words:
        return Outcome("not tried", trial.why_not)
    name, *arguments = trial.words
    if not (program := _find(name, trial.folder, root)):
        return Outcome("no", f"{name} is not installed")
    try:
        # What it prints may hold a secret, and is not needed.
        process = subprocess.Popen(
            [program, *arguments],
            cwd=root / trial.folder,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Outcome("no", f"could not be started: {getattr(error, 'strerror', 'a bad name')}")
    try:
        status = process.wait(SECONDS)
    except subprocess.TimeoutExpired:
        status = None
    finally:
        _kill_group(process)  # also after an exit, which may leave children behind
    if status is None:
        return Outcome("no", f"timed out after {SECONDS} s; killed, exit code {process.returncode}")
    return Outcome("no" if status else "yes", f"exit code {status}")


def _find(name: str, folder: str, root: Path) -> str | None:
    """The project's own copy comes before the one on the PATH."""
    if "/" in name:
        return shutil.which(root / folder / name)
    own = [str(root / home / end) for home in [*folders_of(folder)][::-1] for end in _INSTALLED]
    if found := shutil.which(name, path=os.pathsep.join(own)):
        return found
    return shutil.which(name) or (sys.executable if name == "python" else None)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
