"""The processor time that one file may take, so that none can hold up a scan."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS = 10
_BYTES_PER_FURTHER_SECOND = 100_000


class OutOfTime(BaseException):
    """It is no `Exception`, which a rule or a library might catch before going on."""


@contextmanager
def time_limit(size: int) -> Iterator[None]:
    """For a file of so many bytes. Waiting for a busy machine does not count.

    It takes a signal, so there is none on Windows or outside the main thread.
    """
    seconds = _SECONDS + size // _BYTES_PER_FURTHER_SECOND

    def stop(*_: object) -> None:
        raise OutOfTime(f"takes over {seconds} seconds to analyse; split it or exclude it")

    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, stop)
    # It comes again each second, in case a finaliser or a bare `except` swallows it.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
