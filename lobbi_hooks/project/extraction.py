"""Running extractors on one file: the work that a worker does."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.core.judgement import Crash
from lobbi_hooks.languages.source import SourceFile
from lobbi_hooks.project.extractor import Extractor, Inspection

# An entry is one of these marks and then, for facts, their encoding or, if unreadable, the cause.
FACTS, NOT_APPLICABLE, UNREADABLE = b"=", b"-", b"!"

# Enough for radon's and bandit's recursion over the deepest tree that the parser accepts.
_RECURSION_LIMIT = 10_000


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
    msgspec.msgpack.decode(encoded, type=task.extractor.returns)
    return Result(FACTS + encoded, crashes)


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
