"""Lobbi as a process of its own, which a test may stop."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from functools import partial

from sandbox import Done

# Far more than any run needs. It only turns a run that would never end into a failure.
_PATIENCE_SECONDS = 60


@contextmanager
def started(project, *command, **options):
    """It leads a process group, as under a shell. Nothing of that group outlives the test."""
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=project.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        process_group=0,
        # A shell starts a background job, such as this suite may be, with Ctrl-C ignored.
        **{"preexec_fn": partial(signal.signal, signal.SIGINT, signal.SIG_DFL)} | options,
    ) as process:
        try:
            yield process
        finally:
            if not process.stdout.closed:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def ended(process):
    """Workers share the run's output, so this returns only when no orphan is left."""
    out, err = process.communicate(timeout=_PATIENCE_SECONDS)
    return Done(process.returncode, out, err)


def report(project, *flags):
    done = project.lobbi("report", "--format=json", *flags)
    assert (done.status, done.err) == (0, "")
    return done.out
