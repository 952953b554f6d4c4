"""Spreading extraction over processes."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from lobbi_hooks.project.extraction import Job, Result, Task, run_job

# Below this, starting a worker takes longer than the work it would do.
_BYTES_PER_WORKER = 150_000
_JOBS_PER_BATCH = 8
_MOST_BY_DEFAULT = 8

_tasks: list[Task] = []


def run_jobs(
    jobs: Sequence[Job], tasks: Sequence[Task], *, most_workers: int | None, debug: bool
) -> Iterator[list[Result]]:
    """The results of each job, in order."""
    worth = sum(len(job.file.data) for job in jobs) // _BYTES_PER_WORKER
    workers = min(most_workers or _available(), worth, len(jobs))
    done = 0
    if workers > 1 and not debug:
        for results in _in_workers(jobs, tasks, workers):
            done += 1
            yield results
    for job in jobs[done:]:
        yield run_job(job, tasks, debug=debug)


def _available() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, _MOST_BY_DEFAULT)


def _in_workers(jobs: Sequence[Job], tasks: Sequence[Task], workers: int) -> Iterator[list[Result]]:
    """Ends early if workers cannot start or one is killed; the caller does the rest itself."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Forking saves each worker its imports, but is safe only on Linux and with no other thread.
    forks = sys.platform == "linux" and threading.active_count() == 1
    try:
        if not forks:
            pickle.dumps(tasks)
        context = multiprocessing.get_context("fork" if forks else "spawn")
        pool = ProcessPoolExecutor(workers, context, initializer=_start, initargs=(tasks,))
    except (OSError, NotImplementedError, pickle.PicklingError, AttributeError, TypeError):
        return
    finished = False
    try:
        yield from pool.map(_work, jobs, chunksize=_JOBS_PER_BATCH)
        finished = True
    except (BrokenProcessPool, OSError):
        return
    finally:
        pool.shutdown(wait=finished, cancel_futures=True)


def _start(tasks: Sequence[Task]) -> None:
    _tasks[:] = tasks
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job) -> list[Result]:
    return run_job(job, _tasks, debug=False)
