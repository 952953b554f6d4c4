"""Intercepting each query that Django or SQLAlchemy makes, on any database and in any thread."""

from collections.abc import Callable
from typing import Any

from lobbi_pytest.watch.recording.patches import Patches
from lobbi_pytest.watch.recording.recorder import Recorder

_ALCHEMY_EVENT = "before_cursor_execute"


def watch_queries(patches: Patches, recorder: Recorder, on_blocking: Callable[[], None]) -> None:
    def django(module: Any) -> None:
        # The public `execute_wrapper` serves one connection, and so one thread and one alias.
        for name, is_batch in (("execute", False), ("executemany", True)):
            patches.before(module.CursorWrapper, name, django_notice(is_batch))

    def django_notice(is_batch: bool) -> Callable[..., None]:
        def notice(cursor: object, sql: object = None, *_: object) -> None:
            recorder.query(sql, is_batch=is_batch)
            on_blocking()

        return notice

    def alchemy_notice(
        connection: Any, cursor: object, sql: str, values: object, context: object, is_batch: bool
    ) -> None:
        recorder.query(sql, is_batch=is_batch)
        if not connection.dialect.is_async:
            on_blocking()

    def alchemy(module: Any) -> None:
        # An async engine has one of these inside it.
        engine, listener = module.engine.Engine, patches.guarded(alchemy_notice)
        module.event.listen(engine, _ALCHEMY_EVENT, listener)
        patches.on_undo(lambda: module.event.remove(engine, _ALCHEMY_EVENT, listener))

    patches.when_imported("django.db.backends.utils", django)
    patches.when_imported("sqlalchemy", alchemy)
