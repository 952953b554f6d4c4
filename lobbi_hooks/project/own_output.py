"""Where Lobbi writes its reports, and how they are told from the project's own files.

They are known by their shape or content and never by a folder's name, so `--output` may put them
anywhere, and a user's `research/` or `e2e-evidence/` is scanned like any other folder.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from lobbi_hooks.core.errors import LobbiError

EVIDENCE = "e2e-evidence"
SURVEY, LIBRARY_DOCS = "codebase-analysis", "library-docs-fetch"
"""The parts of a run's folder."""
RUN_ID = "%Y%m%dT%H%M%SZ"
SIGNATURE = "<!-- Written by Lobbi, which does not scan this file. -->"
"""In a `SUMMARY.md`, it also stands for `DIFF-*.md` and the files of `standards/` beside it."""
DRAFT = ".lobbi-draft"
"""The suffix of a file that is being written, and will take another's place."""

_RUN_ID = r"\d{8}T\d{6}Z"
_DOCUMENT = r"\.(md|txt|json)$"  # so that no source can hide among them
_IN_RUN = rf"(^|/){_RUN_ID}/({SURVEY}|{LIBRARY_DOCS})/.+{_DOCUMENT}"
_BESIDE_SUMMARY = re.compile(rf"(SUMMARY|DIFF-[^/]+|standards/[^/]+){_DOCUMENT}")


def evidence_folder(root: Path, output: str | Path | None) -> Path:
    """The folder that holds all runs; `output` is what `--output` gave."""
    return root / EVIDENCE if output is None else Path(output).absolute()


def new_run(evidence: Path, part: str, now: datetime | None = None) -> Path:
    """Make `<evidence>/<run id>/<part>`. A run in the same second as another takes the next."""
    moment = now or datetime.now(UTC)
    while True:
        folder = evidence / moment.strftime(RUN_ID) / part
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            if not folder.is_dir():
                cure = "give another folder with --output"
                raise LobbiError(f"cannot write {folder}: {error.strerror}; {cure}") from error
            moment += timedelta(seconds=1)
        else:
            return folder


def earlier_runs(evidence: Path, part: str) -> list[Path]:
    """That part of each run, the newest first."""
    found = (path for path in evidence.glob(f"*/{part}") if re.fullmatch(_RUN_ID, path.parent.name))
    return sorted(found, reverse=True)


def is_in_run(path: str) -> bool:
    return "Z/" in path and re.search(_IN_RUN, path) is not None


def own_output(paths: Collection[str], read: Callable[[str], bytes]) -> Iterator[str]:
    """The paths that Lobbi wrote. `read` gives a file's content, or nothing."""
    yield from (path for path in paths if is_in_run(path) or path.endswith(DRAFT))
    for path in (path for path in paths if path.endswith("SUMMARY.md")):
        folder = path[: path.rfind("/") + 1]
        if path == f"{folder}SUMMARY.md" and SIGNATURE.encode() in read(path):
            inside = (file for file in paths if file.startswith(folder))
            yield from (file for file in inside if _BESIDE_SUMMARY.match(file, len(folder)))
    for path in (path for path in paths if path.endswith("state.json")):
        folder = path.removesuffix("state.json")
        if folder[-1:] in ("", "/") and (report := _assessment_named_in(read(path))):
            written = (path, f"{folder}audit.log", folder + report)
            yield from (file for file in written if file in paths)


def _assessment_named_in(state: bytes) -> str | None:
    try:
        data = json.loads(state) if b'"assessed_at"' in state else None
    except (ValueError, RecursionError):
        return None
    if not isinstance(data, dict) or not data.keys() >= {"depth", "escalated", "checks", "report"}:
        return None
    report = str(data["report"])
    return report if re.fullmatch(r"[^/]+\.(md|markdown|txt)", report) else "state.json"
