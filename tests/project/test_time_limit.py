"""A file gets only so much of the processor's time."""

import re
import signal
import sys

import pytest

from lobbi_hooks.project import time_limit


@pytest.mark.skipif(sys.platform == "win32", reason="it takes a signal")
def test_it_ends_even_a_pattern_and_leaves_no_timer(monkeypatch):
    monkeypatch.setattr(time_limit, "_SECONDS", 0.01)
    with pytest.raises(time_limit.OutOfTime, match="exclude it"), time_limit.time_limit(0):
        re.match("(a+)+b", "a" * 100)
    assert signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)
    assert signal.getsignal(signal.SIGVTALRM) is signal.SIG_DFL
