"""Signals that arrive while workers are busy."""

import os
import signal
import sys
from contextlib import contextmanager

import pytest
from running import ended, report, started
from samples import CRASHING_PLUGIN, EVAL, NESTED

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

# The first process to meet the marked file says who it is, and never finishes.
STALLING_PLUGIN = CRASHING_PLUGIN.replace(
    "        raise ValueError(module.text)",
    """        import os, time
        if os.path.exists("../stall"):
            os.remove("../stall")
            os.write(2, b"%d\\n" % os.getpid())
            time.sleep(3600)""",
)
PADDING = f"# {'-' * 98}\n" * 1000
"""It makes workers worth starting, and takes little time to read."""
PHASE = "--phase=security"


@pytest.fixture
def stalled(project, plugin):
    """Starts a run, and gives it with the id of the process that is busy."""
    plugin(STALLING_PLUGIN)
    texts = [EVAL, NESTED] * 6
    texts[11] += "explode = 1\n"
    project.write({f"m{n:02}.py": PADDING + text for n, text in enumerate(texts)})

    @contextmanager
    def start(jobs):
        project.write({"../stall": ""})
        with started(project, "lobbi", "--format=json", PHASE, "--jobs", jobs) as process:
            busy = int(process.stderr.readline())
            assert jobs == 1 or busy != process.pid, "no worker was started"
            yield process, busy

    return start


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_the_run_and_its_workers_in_silence(stalled, jobs):
    with stalled(jobs) as (process, _):
        os.killpg(process.pid, signal.SIGINT)
        done = ended(process)
    assert done.status in (130, -signal.SIGINT)
    assert done.text == ""


@pytest.mark.parametrize(
    "sent",
    [
        "SIGKILL",
        "SIGTERM",
        "SIGINT",
    ],
)
def test_workers_do_not_outlive_their_run(stalled, sent):
    with stalled(2) as (process, _):
        process.send_signal(signal.Signals[sent])
        assert ended(process).text == ""


@pytest.mark.parametrize("sent", ["SIGKILL", "SIGTERM"])
def test_a_killed_worker_changes_neither_this_run_nor_the_next(project, stalled, sent):
    with stalled(2) as (process, worker):
        os.kill(worker, signal.Signals[sent])
        done = ended(process)
    assert (done.status, done.err) == (0, "")
    assert done.out == report(project, PHASE) == report(project, PHASE, "--no-cache")
