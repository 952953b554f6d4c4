"""Decorators and functions that change where, when or how often a function runs."""

from lobbi_hooks.analysis.libraries.kinds import words

OFFLOADERS = words(
    """asyncio.to_thread anyio.to_thread.run_sync trio.to_thread.run_sync
    starlette.concurrency.run_in_threadpool fastapi.concurrency.run_in_threadpool"""
)
"""They call their first argument in a thread, with the rest."""

LOOP_CALLBACKS = {"call_soon": 0, "call_later": 1, "call_at": 1}
"""The event loop itself calls their argument at this position."""

FUTURE_WAITERS = words("asyncio.wrap_future concurrent.futures.wait")
"""Once these return, a future's result is there."""

# The rest go by their last names, since many libraries have each.

THREAD_WRAPPERS = words(
    "sync_to_async database_sync_to_async asyncify run_on_executor unsync threaded"
)
MEMOIZERS = words("lru_cache cache cached memoize cache_memoize alru_cache cached_property reify")
TASKS = words("task db_task periodic_task shared_task job actor background")
"""Calling a task may only queue it."""

ITERATES_IN_THREAD = ("thread", "executor", "streaming", "eventsource", "run_sync")
"""Parts of the names of those that take an iterator to a thread, as `StreamingResponse` does."""

DEPENDENCIES = words("Depends Security")
FIELDS = words("field Field PrivateAttr ib attrib Factory")
"""They declare an attribute of a dataclass, or of the like in attrs and pydantic."""

LIFECYCLE = words(
    """lifespan startup shutdown on_startup on_shutdown on_cleanup before_serving after_serving
    before_server_start after_server_stop fixture"""
)
"""The names, decorators and events of code that runs before a server or a test, or after."""

EXTENSION_HOOKS = {
    *((name, bot) for name in ("setup", "teardown") for bot in ("bot", "client")),
    *((name, "self") for name in ("cog_load", "cog_unload", "setup_hook")),
}
"""What discord.py calls as it loads an extension or drops it, each with its first parameter."""

COMMANDS = words("command task shared_task")
"""Decorators of functions that a command line or a queue runs."""

TYPE_ADAPTER = "pydantic.TypeAdapter"
