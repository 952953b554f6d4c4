"""Reading the Cobertura or LCOV report that the `coverage` setting names."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from stat import S_ISREG

from msgspec import Struct

from lobbi_hooks.core.errors import LobbiError, UnreadableError
from lobbi_hooks.languages.text import decode
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import Snapshot

Lines = dict[int, bool]
"""Whether each measured line ran."""
Measured = Callable[[str], Lines | None]
"""What a test run in this process showed of a Python file, by its path."""


_MALFORMED = (OSError, ValueError, SyntaxError, LookupError, UnreadableError)


class _Entry(Struct, frozen=True):
    name: str
    sources: tuple[str, ...]
    """The folders that the name may be relative to."""
    lines: Lines


def report_name(project: Project) -> str:
    return posixpath.normpath((project.config.coverage or "").replace("\\", "/"))


def load_coverage(project: Project) -> dict[str, Lines]:
    """By the project's own paths. Empty where there is no report to go by."""
    if not project.config.coverage:
        return {}
    name = report_name(project)
    try:
        report = _report(project.snapshot, name)
    except FileNotFoundError:
        project.notes.append(f"{name} (`coverage`) is missing, so what tests reach is estimated.")
        return {}
    except _MALFORMED as error:
        raise LobbiError(
            f"{name}, named by `coverage`, cannot be read as Cobertura XML or LCOV ({error}); "
            "write it again with `coverage xml` or `coverage lcov`"
        ) from error
    found = _placed(report, project.paths, posixpath.dirname(name))
    if not found:
        project.notes.append(
            f"{name} (`coverage`) names no file of this project, so what tests reach is estimated."
        )
    return found


def _report(snapshot: Snapshot, name: str) -> list[_Entry]:
    """The disk has a report that git ignores, that is very large, or that is being repaired."""
    if name in snapshot:
        with suppress(*_MALFORMED):
            return _parse(snapshot.read(name))
    file = snapshot.root / name
    if not S_ISREG(file.stat().st_mode):
        raise ValueError("it is no ordinary file")
    return _parse(file.read_bytes())


@lru_cache(maxsize=1)  # a commit is judged with its base, by the same report
def _parse(data: bytes) -> list[_Entry]:
    is_xml = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
    return list(_cobertura(data) if is_xml else _lcov(decode(data)))


def _cobertura(data: bytes) -> Iterator[_Entry]:
    from xml.etree import ElementTree

    root = ElementTree.fromstring(data)  # nosec B314: expat bounds entities and fetches none
    if root.tag != "coverage" or root.find("packages") is None:
        raise ValueError("it has no <coverage> with <packages>")
    sources = tuple((element.text or "").strip() for element in root.iter("source"))
    for measured in root.iter("class"):
        lines = {
            int(line.get("number", "")): int(line.get("hits", "")) > 0
            for line in (*measured.iterfind("methods/*/lines/line"), *measured.iterfind("*/line"))
        }
        yield _Entry(measured.get("filename", ""), sources, lines)


def _lcov(text: str) -> Iterator[_Entry]:
    before, *records = f"\n{text}".split("\nSF:")
    if not records and not before.strip().startswith("TN:"):
        raise ValueError("it has no SF: record")
    for record in records:
        name, *rows = record.split("\n")
        yield _Entry(name.strip(), (), _lcov_lines(rows))


def _lcov_lines(rows: Iterable[str]) -> Lines:
    """As in diff-cover, a line with no count of its own goes by its branches or its function."""
    counted: Lines = {}
    branches: dict[int, list[bool]] = defaultdict(list)
    starts: dict[str, int] = {}
    called: dict[str, bool] = {}
    for row in rows:
        kind, _, rest = row.strip().partition(":")
        first, *others = rest.split(",")
        if kind == "DA":
            counted[int(first)] = int(others[0]) > 0
        elif kind == "BRDA":
            branches[int(first)].append(others[-1] not in ("-", "0"))
        elif kind == "FN":
            starts[others[-1]] = int(first)
        elif kind == "FNDA":
            called[others[-1]] = int(first) > 0
    return (
        {line: called.get(name, False) for name, line in starts.items()}
        | {line: all(taken) for line, taken in branches.items()}
        | {line: ran or any(branches.get(line, ())) for line, ran in counted.items()}
    )


def _placed(report: Iterable[_Entry], paths: Sequence[str], folder: str) -> dict[str, Lines]:
    by_name: dict[str, list[list[str]]] = defaultdict(list)
    for path in paths:
        by_name[path.rpartition("/")[2]].append(path.split("/"))
    found: dict[str, Lines] = {}
    for measured in report:
        name = measured.name.replace("\\", "/")
        sources = [source.replace("\\", "/") for source in measured.sources] or ["", folder]
        forms = [posixpath.normpath(posixpath.join(source, name)).split("/") for source in sources]
        if placed := _likeliest(forms, by_name.get(name.rpartition("/")[2], []), name):
            lines = found.setdefault(placed, {})
            lines |= {n: ran or lines.get(n, False) for n, ran in measured.lines.items()}
    return found


def _likeliest(forms: list[list[str]], candidates: list[list[str]], name: str) -> str | None:
    """The one file whose path ends most like the reported one, which may be another machine's."""
    ranked = []
    for parts in candidates:
        shared = max(len(posixpath.commonprefix([parts[::-1], form[::-1]])) for form in forms)
        if shared >= min(len(parts), name.count("/") + 1, 2):
            ranked.append(((shared, shared == len(parts)), "/".join(parts)))
    ranked.sort(reverse=True)
    is_tie = len(ranked) > 1 and ranked[0][0] == ranked[1][0]
    return ranked[0][1] if ranked and not is_tie else None
