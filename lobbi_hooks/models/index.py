"""Finding the rows that match an access path."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Generic, TypeVar

from lobbi_hooks.models.schema import Names, Row, each

Found = TypeVar("Found", bound=Row)


def last_name(path: str) -> str:
    """`query` for `pg:Pool.query`; empty for a module itself."""
    return path[max(path.rfind("."), path.rfind(":")) + 1 :]


def without_calls(reference: str) -> str:
    """`sqlite:prepare.get` for `sqlite:().prepare().get`."""
    return reference.replace("()", "").replace(":.", ":")


def patterns_of(row: Row) -> Iterator[str]:
    """Its `match`, with the alternatives written out."""
    return expanded(row.match)


def expanded(names: Names) -> Iterator[str]:
    waiting = [without_calls(pattern) for pattern in each(names)]
    for pattern in waiting:
        start, brace, after = pattern.partition("}")
        if brace and "{" in start:
            before, _, choices = start.rpartition("{")
            waiting += [before + choice.strip() + after for choice in choices.split(",")]
        else:
            yield pattern


class Index(Generic[Found]):
    def __init__(self, rows: Iterable[Found]) -> None:
        self.by_name: dict[str, list[tuple[int, str, Found]]] = defaultdict(list)
        """By the last name of each pattern, or under `*` if that has a wildcard."""
        self._found: dict[str, tuple[Found, ...]] = {}
        for number, row in enumerate(rows):
            for pattern in patterns_of(row):
                name = last_name(pattern)
                self.by_name["*" if "*" in name else name].append((number, pattern, row))

    def patterns(self) -> Iterator[str]:
        return (pattern for found in self.by_name.values() for _, pattern, _ in found)

    def __getitem__(self, path: str) -> tuple[Found, ...]:
        """In the order of the files, but those that name the path in full come first."""
        if path not in self._found:
            candidates = (*self.by_name.get(last_name(path), ()), *self.by_name.get("*", ()))
            matching = sorted(
                (pattern.startswith("*"), number, row)
                for number, pattern, row in candidates
                if path == pattern or ("*" in pattern and _fits(path, pattern))
            )
            self._found[path] = tuple(dict.fromkeys(row for _, _, row in matching))
        return self._found[path]


def _fits(path: str, pattern: str) -> bool:
    """Nearly all have one `*`, which is not worth compiling a regular expression for."""
    start, _, rest = pattern.partition("*")
    if "?" in pattern or "[" in pattern or "*" in rest:
        return fnmatchcase(path, pattern)
    return path.startswith(start) and path[len(start) :].endswith(rest)
