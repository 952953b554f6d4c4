"""Carrying a stack into the task or thread that does its work, where no frame leads back to it."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from lobbi_pytest.watch.recording.patches import Patches
from lobbi_pytest.watch.recording.recorder import Recorder
from lobbi_pytest.watch.recording.stacks import Stack, handed_over


@contextmanager
def _handing_over(stack: Stack | None) -> Iterator[None]:
    token = handed_over.set(stack)
    try:
        yield
    finally:
        with suppress(ValueError):  # an abandoned coroutine is closed from another context
            handed_over.reset(token)


def run_handed_over(
    stack: Stack, work: Callable[..., object], /, *arguments: object, **keywords: object
) -> object:
    __tracebackhide__ = True
    with _handing_over(stack):
        return work(*arguments, **keywords)


def watch_handoffs(patches: Patches, recorder: Recorder) -> None:
    here = patches.guarded(lambda: recorder.stacks.here() if recorder.is_on else None)

    def copying_context(original: Callable[..., object]) -> Callable[..., object]:
        def wrapper(*arguments: object, **keywords: object) -> object:
            __tracebackhide__ = True
            with _handing_over(here()):
                return original(*arguments, **keywords)

        return wrapper

    def awaiting(original: Callable[..., Awaitable[object]]) -> Callable[..., object]:
        async def wrapper(*arguments: object, **keywords: object) -> object:
            __tracebackhide__ = True
            with _handing_over(here()):
                return await original(*arguments, **keywords)

        return wrapper

    def submitting(original: Callable[..., object]) -> Callable[..., object]:
        def wrapper(pool: object, work: Any, /, *arguments: object, **keywords: object) -> object:
            __tracebackhide__ = True
            stack = here()
            # A subclass may send its work to another interpreter, where a stack cannot go.
            if stack and type(pool).__name__ == "ThreadPoolExecutor":
                work = partial(run_handed_over, stack, work)
            return original(pool, work, *arguments, **keywords)

        return wrapper

    def asgiref(module: Any) -> None:
        patches.wrap(module.SyncToAsync, "__call__", awaiting)
        patches.wrap(module.AsyncToSync, "__call__", copying_context)

    patches.when_imported("asgiref.sync", asgiref)
    patches.when_imported(
        "anyio.to_thread", lambda module: patches.wrap(module, "run_sync", awaiting)
    )
    patches.when_imported(
        "asyncio", lambda module: patches.wrap(module.BaseEventLoop, "create_task", copying_context)
    )
    patches.when_imported(
        "concurrent.futures.thread",
        lambda module: patches.wrap(module.ThreadPoolExecutor, "submit", submitting),
    )
