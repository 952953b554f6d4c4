"""What linking finds for each Python file, kept until a file that it consulted changes."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.analysis.symbols import Symbols
from lobbi_hooks.core.finding import digest
from lobbi_hooks.project.extraction import Extractor, Facts
from lobbi_hooks.project.project import Project

Result = TypeVar("Result")
_EVERY_FILE = "/"
_ENTRIES_FOR_A_QUERY = 200


class _Table(Struct, Generic[Result], frozen=True, array_like=True):
    given: str = ""
    listing: str = ""
    sought: str = ""
    """The names under which modules were looked for."""
    layout: str = ""
    entries: dict[str, tuple[list[str], Result]] = {}
    """For each file, the versions that its result was made of, and that result."""


class FileQueries:
    """Use as `project.once(FileQueries)`, with `STRUCTURE` among the check's needs.

    A query may read anything of its own file. It sees the others only through `Modules.find`,
    `Symbols` and `facts_of`, and keeps no line that `Symbols` gave it.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules, self._symbols = project.once(Modules), project.once(Symbols)
        self._read: set[str] = set()
        self._facts: dict[tuple[str, str], Any] = {}
        self.computed: list[tuple[str, str]] = []
        """The name and file of each query that the cache could not answer."""

    @cached_property
    def _contents(self) -> dict[str, str]:
        paths = list(self._modules.files.union(self._modules.structures))
        roles, ids = self._project.roles.of_each(paths), self._project.snapshot.content_ids(paths)
        versions = dict(zip(paths, map(digest, paths, ids, roles.values()), strict=True))
        return versions | {_EVERY_FILE: digest(*sorted(versions.values()))}

    @cached_property
    def _interfaces(self) -> dict[str, str]:
        readable = self._modules.structures.items()
        return self._contents | {path: structure.interface for path, structure in readable}

    @cached_property
    def _listing(self) -> str:
        """Of the modules: it changes whenever any name may lead to another file."""
        return digest(self._modules.layout(()), *sorted(self._modules.files))

    @cached_property
    def versions(self) -> set[str]:
        return {self._listing, *self._contents.values(), *self._interfaces.values()}

    def traced(self, path: str, compute: Callable[[], Result]) -> tuple[Result, list[str]]:
        """With the `versions` that it rests on, if it reads only the interface of its own file."""
        consulted = self._symbols.consulted = {path}
        result = compute()
        return result, [self._listing, *filter(None, map(self._interfaces.get, consulted))]

    def facts_of(self, extractor: Extractor[Facts], path: str) -> Facts | None:
        """The query then depends on all of that file, and on its role."""
        self._read.add(path)
        key = extractor.name, path
        if key not in self._facts:
            self._facts[key] = self._project.facts_of(extractor, path)
        facts: Facts | None = self._facts[key]
        return facts

    def read_every_file(self) -> None:
        self._read.add(_EVERY_FILE)

    def results(
        self,
        name: str,
        paths: Iterable[str],
        compute: Callable[[str], Result],
        kind: type[Result],
        given: str = "",
    ) -> dict[str, Result]:
        """`given` is a digest of whatever else `compute` depends on."""
        cache, modules = self._project.cache, self._modules
        if not cache.keeps:
            return {path: compute(path) for path in paths}
        key = cache.key("file-queries", name, repr(kind))
        given = digest(given, *self._project.config.exclude)
        row = cache.get([key]).get(key)
        table: _Table[Result] = _Table()
        if row:
            table = msgspec.msgpack.decode(row, type=_Table[kind])  # type: ignore[valid-type]
        if table.given != given or not self._finds_the_same(table):
            table = _Table()
        is_current, entries, computed = self.versions.issuperset, {}, len(self.computed)
        for path in paths:
            entry = table.entries.get(path)
            if entry is None or not is_current(entry[0]):
                entry = self._entry(path, compute)
                self.computed.append((name, path))
            entries[path] = entry
        # A few of many are computed again sooner than all are written.
        if (len(self.computed) - computed) * _ENTRIES_FOR_A_QUERY > len(entries):
            sought = modules.sought.union(table.sought.split("/"))
            table = _Table(given, self._listing, "/".join(sought), modules.layout(sought), entries)
            cache.put({key: msgspec.msgpack.encode(table)})
        return {path: result for path, (_, result) in entries.items()}

    def _finds_the_same(self, table: _Table[Result]) -> bool:
        """A new or deleted file matters only if its name was ever sought."""
        if table.listing == self._listing:
            return True
        return table.layout == self._modules.layout(set(table.sought.split("/")))

    def _entry(self, path: str, compute: Callable[[str], Result]) -> tuple[list[str], Result]:
        consulted = self._symbols.consulted = set()
        read = self._read = {path}
        result = compute(path)
        versions = [*map(self._contents.get, read), *map(self._interfaces.get, consulted - read)]
        return [version for version in versions if version], result
