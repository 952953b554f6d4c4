"""Spreading work over processes."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from lobbi_hooks.project.extraction import Job, Result, Task, run_job

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Made = TypeVar("Made")

# Below this, starting a worker takes longer than the work it would do.
_BYTES_PER_WORKER = 150_000
_FILES_PER_BATCH = 8
_MOST_BY_DEFAULT = 8
_NICENESS = 3


def run_jobs(
    jobs: Sequence[Job], tasks: Sequence[Task], *, most_workers: int | None, debug: bool
) -> Iterator[list[Result]]:
    """The results of each job, in order."""
    worth = 1 if debug else sum(len(job.file.data) for job in jobs) // _BYTES_PER_WORKER
    work = partial(run_job, tasks=tasks, debug=debug)
    return spread(work, jobs, min(most_workers or available(), worth), _FILES_PER_BATCH)


def spread(
    work: Callable[[Item], Made], items: Sequence[Item], workers: int, batch: int = 1
) -> Generator[Made, None, None]:
    """`map(work, items)`. What `work` changes is lost in a worker, so only its result may matter.

    This process does whatever workers cannot: all of it, or the rest if one is killed.
    """
    done, workers = 0, min(workers, len(items))
    if workers > 1 and not is_worker() and _can_start(work):
        with closing(_in_workers(items, work, workers, batch)) as results:
            for made in results:
                done += 1
                yield made
    yield from map(work, items[done:])


@contextmanager
def meanwhile(work: Callable[[], Made]) -> Iterator[Callable[[], Made]]:
    """Gives a function for the result of `work`, which a forked worker starts on."""
    with ExitStack() as stack:
        pipe = None
        with suppress(OSError):
            if not is_worker():
                pipe = stack.enter_context(_worker(lambda _: work()))
                pipe.send([None])

        def result() -> Made:
            with suppress(OSError, EOFError):
                if pipe:
                    return cast("Made", pipe.recv()[0])
            return work()

        yield result


def available() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, _MOST_BY_DEFAULT)


def is_worker() -> bool:
    """A worker, Lobbi's or that of a program which calls it, may start none of its own."""
    multiprocessing = sys.modules.get("multiprocessing")
    return bool(multiprocessing and multiprocessing.current_process().daemon)


def can_fork() -> bool:
    """A forked worker starts with all that is in memory, but is safe only here."""
    return sys.platform == "linux" and threading.active_count() == 1


def _in_workers(
    items: Sequence[Item], work: Callable[[Item], Made], workers: int, batch: int
) -> Generator[Made, None, None]:
    """Each worker has a pipe of its own: a pool hangs if one is killed while it holds theirs."""
    from multiprocessing import active_children
    from multiprocessing.connection import wait

    # Work that can be spread gives way to a worker whose work cannot, or that would finish alone.
    niceness = _NICENESS if active_children() and can_fork() else 0
    starts = range(0, len(items), batch)
    waiting = iter(starts)
    done: dict[int, list[Made]] = {}
    with suppress(OSError, EOFError), ExitStack() as stack:
        idle = [stack.enter_context(_worker(work, niceness)) for _ in range(workers)]
        busy: dict[Connection, int] = {}
        for wanted in starts:
            while wanted not in done:
                for pipe in cast("list[Connection]", wait(busy) if busy else []):
                    done[busy.pop(pipe)] = pipe.recv()
                    idle.append(pipe)
                while idle and (start := next(waiting, None)) is not None:
                    pipe = idle.pop()
                    pipe.send(items[start : start + batch])
                    busy[pipe] = start
            yield from done.pop(wanted)


@contextmanager
def _worker(work: Callable[[Any], object], niceness: int = 0) -> Iterator["Connection"]:
    import multiprocessing

    context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(work, theirs, niceness), daemon=True)
    with ours, theirs:
        process.start()
        theirs.close()
        try:
            yield ours
        finally:
            process.kill()
            process.join()


def _can_start(work: object) -> bool:
    """A plugin's lambda, for one, cannot be sent to a spawned worker."""
    try:
        return can_fork() or bool(pickle.dumps(work))
    except (pickle.PicklingError, AttributeError, TypeError):
        return False


def _serve(work: Callable[[Any], object], pipe: "Connection", niceness: int) -> None:
    if niceness:
        os.nice(niceness)
    gc.freeze()  # a collection would touch, and so copy, all that a forked worker shares
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The parent does the failed work again, and meets the error where it can report it.
    with suppress(Exception):
        while True:
            pipe.send([work(item) for item in pipe.recv()])


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
