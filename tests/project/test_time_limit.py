"""A file gets only so much of the processor's time."""

import re
import signal
import sys

import pytest
from samples import CRASHING_PLUGIN, EVAL

from lobbi_hooks.project import time_limit

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it takes a signal")


def test_it_ends_even_a_pattern_and_leaves_no_timer(monkeypatch):
    monkeypatch.setattr(time_limit, "_SECONDS", 0.01)
    with pytest.raises(time_limit.OutOfTime, match="exclude it"), time_limit.time_limit(0):
        re.match("(a+)+b", "a" * 100)
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)
    assert signal.getsignal(signal.SIGVTALRM) is signal.SIG_DFL


def test_a_file_that_runs_out_is_skipped_and_the_next_is_read(project, plugin, monkeypatch):
    plugin(CRASHING_PLUGIN.replace("raise ValueError(module.text)", "while True: pass"))
    project.write({"b.py": EVAL}).scan("security", use_cache=False)  # imports take time too
    monkeypatch.setattr(time_limit, "_SECONDS", 0.5)
    report = project.write({"a.py": "explode = 1"}).scan("security", debug=False)
    assert [(one.path, one.reason[:10]) for one in report.judgement.skipped] == [
        ("a.py", "takes over")
    ]
    assert [one.path for one in report.findings] == ["b.py"]
