"""What cannot simply be moved to another thread."""

import re

from lobbi_hooks.analysis.libraries.kinds import words
from lobbi_hooks.core.regex import regex

_MODULES = words("asyncio anyio trio signal sqlite3 tkinter contextvars")
_LOOP_METHODS = words(
    """create_task ensure_future call_soon call_later call_at put_nowait get_nowait set_result
    set_exception add_signal_handler async_create_task cursor commit rollback"""
)
_HOLDERS = regex(r"(^|_)(session|sess|conn|connection|cursor|cur|db|local|loop)$", re.I)


def is_thread_bound(name: str) -> bool:
    """Whether a dotted name suggests the event loop, a session or a connection."""
    parts = name.split(".")
    is_method = parts[-1] in _LOOP_METHODS
    return parts[0] in _MODULES or is_method or any(map(_HOLDERS.search, parts))
