"""Extractors, and running them on one file: the work that a worker does."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.languages.source import SOURCE_ONLY, Language, Role, SourceFile
from lobbi_hooks.project.snapshot import Snapshot

# An entry is one of these marks and then, for facts, their encoding or, if unreadable, the cause.
FACTS, NOT_APPLICABLE, UNREADABLE = b"=", b"-", b"!"

# Enough for radon's and bandit's recursion over the deepest tree that the parser accepts.
_RECURSION_LIMIT = 10_000
_decoder: Callable[[Any], msgspec.msgpack.Decoder[object]] = cache(msgspec.msgpack.Decoder)

Facts = TypeVar("Facts")


class Extractor(Struct, Generic[Facts], frozen=True, kw_only=True):
    """Turns one parsed file into small, immutable facts that depend on that file alone.

    Facts are cached, so they must never hold the text of a string or comment: it may be a secret.
    """

    name: str
    language: Language[Any]
    extract: Callable[..., Facts]
    """Takes the parsed file and, if there is a `settings` function, what that returned."""
    returns: type[Facts]
    """A type that msgspec can encode: tuples, frozen structs or dataclasses, and primitives."""
    roles: frozenset[Role] = SOURCE_ONLY
    reads_excluded: bool = False
    """Linking needs its facts even from the files that the user excludes."""
    settings: Callable[[Snapshot, Config], object] | None = None
    """Called once, on the tree being judged. The result is part of the cache key."""


class Inspection(Struct, frozen=True, array_like=True):
    """What the file checks of one phase found in one file."""

    hits: dict[str, tuple[Hit, ...]]
    """By rule id."""
    crashes: tuple[Crash, ...] = ()


class Task(Struct, frozen=True):
    """An extractor with its settings."""

    extractor: Extractor[Any]
    arguments: tuple[object, ...]


class Job(Struct, frozen=True):
    file: SourceFile
    tasks: tuple[int, ...]
    """Positions in the run's list of tasks."""


class Result(Struct, frozen=True):
    entry: bytes
    crashes: tuple[Crash, ...] = ()


def run_job(job: Job, tasks: Sequence[Task], *, debug: bool) -> list[Result]:
    file = replace(job.file)  # the parsed forms go with this copy, when its job is done
    results = []
    with deep_recursion():
        for task in (tasks[position] for position in job.tasks):
            try:
                results.append(_extract(task, file, file.parsed(task.extractor.language)))
            except UnreadableError as error:
                results.append(Result(unreadable(error)))
            except Exception as error:
                if debug:
                    raise
                crash = Crash.of(task.extractor.name, job.file.path, error)
                results.append(Result(NOT_APPLICABLE, (crash,)))
    return results


def unreadable(error: UnreadableError) -> bytes:
    return UNREADABLE + str(error).encode(errors="backslashreplace")


def _extract(task: Task, file: SourceFile, parsed: object) -> Result:
    if getattr(parsed, "role", file.role) not in task.extractor.roles:
        return Result(NOT_APPLICABLE)
    facts = task.extractor.extract(parsed, *task.arguments)
    crashes = facts.crashes if isinstance(facts, Inspection) else ()
    encoded = msgspec.msgpack.encode(facts)
    # Facts of the wrong type fail here, where the extractor is named for it.
    _decoder(task.extractor.returns).decode(encoded)
    return Result(FACTS + encoded, crashes)


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
