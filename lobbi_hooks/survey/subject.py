"""The project as the surveyors see it."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Finding
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.languages.source import Role
from lobbi_hooks.languages.text import decode
from lobbi_hooks.project.excerpts import Excerpts
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside
from lobbi_hooks.survey.facts import Citation, Confidence, Fact, Survey

_MOST_QUOTED = 12
_SAMPLES = re.compile(r"(^|/)(testdata|fixtures)/")


class Subject:
    def __init__(
        self,
        project: Project,
        earlier: Survey | None = None,
        touched: frozenset[str] = frozenset(),
        findings: Callable[[], Sequence[Finding]] = tuple,
        *,
        debug: bool = False,
    ) -> None:
        """What the `earlier` survey says of a file still holds, unless the file is `touched`."""
        self.project = project
        self.findings = findings
        self.earlier = earlier
        self.touched = touched
        self.lines_of = Excerpts(project.snapshot)
        """Masked. Whatever is shown comes from here."""
        self.paths = [path for path in project.paths if not project.is_excluded(path)]
        self.source = [
            path
            for path in self.paths
            if project.role(path) is Role.SOURCE and not _SAMPLES.search(path)
        ]
        self.product = [path for path in self.source if not is_aside(path)]
        self.debug = debug
        self.crash: Crash | None = None
        """Of route analysis. With `debug` it is raised instead."""
        self.unreadable: dict[str, str] = {}
        self._folders = {folder for path in project.paths for folder in folders_of(path)}

    def is_unchanged(self, path: str) -> bool:
        return self.earlier is not None and path not in self.touched

    def has(self, path: str) -> bool:
        """Whether it is a file or a folder of the project."""
        return path in self.project.snapshot or f"{path.rstrip('/')}/" in self._folders

    def text(self, path: str) -> str:
        """A file's unmasked text, which must not be shown. Empty if it is missing or binary."""
        with suppress(UnreadableError):
            if path in self.project.snapshot:
                return decode(self.project.snapshot.read(path))
        return ""

    def line_of(self, path: str, pattern: str, start: int = 1) -> int:
        """The first line from `start` on in which the pattern is found, or 0."""
        search = re.compile(pattern).search
        lines = enumerate(self.text(path).split("\n")[start - 1 :], start)
        return next((number for number, line in lines if search(line)), 0)

    def fact(
        self, claim: str, confidence: Confidence, path: str, first: int, last: int = 0
    ) -> Fact | None:
        """None if those lines are not there or are blank: no evidence, no fact."""
        quote = self.lines_of(path)[first - 1 : max(first, last)] if first > 0 else []
        quote = tuple(quote[:_MOST_QUOTED])
        while quote and not quote[-1].strip():
            quote = quote[:-1]
        evidence = Citation(path, first, first + len(quote) - 1, quote)
        return Fact(claim, evidence, confidence) if quote else None


def folders_of(path: str) -> Iterator[str]:
    """The root, which is empty, and each folder down to a file's own."""
    yield ""
    yield from (path[: slash.end()] for slash in re.finditer("/", path))


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
