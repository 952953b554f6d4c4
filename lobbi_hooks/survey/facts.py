"""What the surveyors find. All its text is masked already, so it may be stored and shown."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lobbi_hooks.analysis.direct_dependencies import DirectDependency
from lobbi_hooks.core.judgement import Crash

Confidence = Literal["HIGH", "MED", "LOW"]


class Citation(Struct, frozen=True):
    path: str
    first: int
    last: int
    quote: tuple[str, ...]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.first}"


class Fact(Struct, frozen=True):
    claim: str
    evidence: Citation
    confidence: Confidence


class Trial(Struct, frozen=True):
    """A harmless way to start a program, such as `--help`, or the reason that there is none."""

    words: tuple[str, ...] = ()
    folder: str = ""
    why_not: str = ""


class ListedFile(Struct, frozen=True):
    path: str
    size: int
    modified: str


class Inventory(Struct, frozen=True):
    files: tuple[ListedFile, ...]
    facts: tuple[Fact, ...]


class Dependencies(Struct, frozen=True):
    declared: tuple[DirectDependency, ...]
    facts: tuple[Fact, ...]


class Work(Struct, frozen=True):
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()
    """To other hosts and programs."""
    findings: tuple[tuple[str, str], ...] = ()
    """Each rule and place, the weightiest first."""
    cost: float = 0.0
    """The weight of those on performance."""


class RouteAccess(Struct, frozen=True):
    guards: tuple[str, ...]
    is_public: bool
    """No guard is sure to stand before it."""
    changes: bool
    is_tested: bool


class EntryFact(Struct, frozen=True):
    kind: Literal["command", "main", "route"]
    name: str
    target: str
    """The function, file or command line behind it."""
    fact: Fact
    trial: Trial
    missing: bool = False
    """Its target is not in the project."""
    framework: str = ""
    access: RouteAccess | None = None
    """None where only a line speaks of the route."""
    work: Work = Work()


class Testimony(Struct, frozen=True):
    """One command, as one witness gives it."""

    witness: str
    command: str
    fact: Fact
    tool: str = ""
    missing: tuple[str, ...] = ()
    """The tasks and files that it names and that are not there."""


class Command(Struct, frozen=True):
    key: str
    """Such as `test_cmd`."""
    value: str | None
    reason: str
    testimonies: tuple[Testimony, ...] = ()
    """The one whose spelling was taken comes first."""
    trial: Trial = Trial()

    @property
    def is_disputed(self) -> bool:
        return self.value is None and bool(self.testimonies)


class Folder(Struct, frozen=True):
    path: str
    """With a final slash; the root is empty."""
    files: int
    """At any depth."""
    purpose: str
    confidence: Confidence
    fact: Fact | None = None
    """None where only its name or contents speak."""


class CodeFolder(Struct, frozen=True):
    """A folder of the product's code, with the smaller ones that it holds."""

    path: str
    routes: int
    models: tuple[str, ...]
    commands: tuple[str, ...]
    exports: tuple[str, ...]
    """The names that most files outside it use, the most used first."""
    users: tuple[str, ...]
    """The modules that import it, the heaviest first."""
    importers: int
    """The files outside it that do."""


class Survey(Struct, frozen=True):
    inventory: Inventory
    dependencies: Dependencies
    entry_points: tuple[EntryFact, ...]
    commands: tuple[Command, ...]
    folders: tuple[Folder, ...]
    modules: tuple[CodeFolder, ...]
    """The most central first."""
    skipped: dict[str, str] = {}
    """The files that could not be read, each with the cause."""
    crash: Crash | None = None
    """Of route analysis."""

    def facts(self) -> Iterator[Fact]:
        yield from self.inventory.facts
        yield from self.dependencies.facts
        yield from (entry.fact for entry in self.entry_points)
        yield from (
            testimony.fact for command in self.commands for testimony in command.testimonies
        )
        yield from (folder.fact for folder in self.folders if folder.fact)
