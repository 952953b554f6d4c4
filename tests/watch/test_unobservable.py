"""A test gets the same objects and the same answers, watched or not."""

HOLDER = """
    import asyncio, socket, ssl, subprocess, time
    from concurrent.futures import Future, ThreadPoolExecutor
    from asgiref.sync import AsyncToSync, SyncToAsync
    from django.db.backends.utils import CursorWrapper
    from django.template.defaulttags import ForNode

    def wrapped():
        return [
            time.sleep, socket.socket.recv, socket.socket.sendall, ssl.SSLSocket.recv,
            subprocess.Popen.wait, Future.result, ThreadPoolExecutor.submit, ForNode.render,
            asyncio.BaseEventLoop.create_task, AsyncToSync.__call__, SyncToAsync.__call__,
            CursorWrapper.execute,
        ]

    def described():
        import inspect

        return [
            (type(one), one.__name__, one.__doc__, hasattr(one, "__wrapped__"))
            + (inspect.iscoroutinefunction(one), inspect.isfunction(one) and source(one))
            for one in wrapped()
        ]

    def source(function):
        import inspect

        return inspect.getsource(function), inspect.signature(function)

    EARLY, DESCRIBED = wrapped(), described()
    NEAR, FAR = socket.socketpair()
    RECEIVE = NEAR.recv
"""
RETRY = """
    import time
    from dataclasses import dataclass, field
    from time import sleep as nap

    class Retry:
        def __init__(self, pause=time.sleep):
            self.pause = pause

        def wait(self):
            self.pause(0.001)

    @dataclass
    class Poll:
        delay: object = field(default=nap)

        def wait(self):
            return self.delay(0.001)

    async def retried(job):
        job()

    async def polled(job):
        return job()

    async def backed_off(job):
        _ = job()
"""
TESTS = """
    import asyncio, contextvars, pickle, socket, subprocess, sys, time
    from unittest import mock
    import backoff, holder, pytest
    from retry import Poll, Retry, backed_off, polled, retried

    def test_identity():
        assert Retry().pause is time.sleep is Poll().delay
        for early, now in zip(holder.EARLY, holder.wrapped()):
            assert early is now
        assert holder.described() == holder.DESCRIBED
        assert pickle.loads(pickle.dumps(time.sleep)) is time.sleep
        assert sys.getprofile() is None

    def test_bound_methods():
        assert holder.RECEIVE == holder.NEAR.recv != holder.FAR.recv
        assert holder.NEAR.recv in {holder.RECEIVE}
        assert holder.NEAR.recv.__self__ is holder.NEAR

    def test_doubles():
        pause = mock.Mock()
        Retry(pause).wait()
        pause.assert_called_once_with(0.001)
        with mock.patch.object(socket.socket, "recv", autospec=True, return_value=b"x"):
            assert holder.NEAR.recv(1) == b"x"
        with mock.patch.object(subprocess.Popen, "wait", autospec=True) as wait:
            with pytest.raises(TypeError):
                wait(None, no_such_argument=1)

    def test_sleeps():
        import late

        assert late.DEFAULT is time.sleep
        context = dict(contextvars.copy_context())
        asyncio.run(retried(Retry().wait))
        asyncio.run(polled(Poll().wait))
        asyncio.run(backed_off(backoff.wait))
        asyncio.run(late.run(late.rest))
        assert dict(contextvars.copy_context()) == context
"""
LATE = """
    import time

    DEFAULT = time.sleep
    rest = lambda: DEFAULT(0.001)

    async def run(work):
        work()
"""


def test_what_is_watched_stays_the_same_object(project, run, tmp_path_factory, monkeypatch):
    library = tmp_path_factory.mktemp("library")
    (library / "backoff.py").write_text("import time\ndef wait():\n    time.sleep(0.001)\n")
    monkeypatch.setenv("PYTHONPATH", str(library))
    project.write({"holder.py": HOLDER, "retry.py": RETRY, "late.py": LATE, "test_retry.py": TESTS})
    flags = "--lobbi-performance", "-pno:django", "-pholder"
    run(*flags, "--lobbi-no-watch").result.assert_outcomes(passed=4)
    done = run(*flags)
    done.result.assert_outcomes(passed=4)
    assert done.counts("observed") == dict.fromkeys(
        ("job()", "return job()", "_ = job()", "work()"), (1, "test_sleeps")
    )
