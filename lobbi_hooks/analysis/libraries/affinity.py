"""Thread affinity: the objects that cannot be handed to another thread."""

import re

from lobbi_hooks.models.loader import vocabulary


def is_thread_bound(name: str) -> bool:
    """Whether a dotted name suggests the event loop, a session or a connection."""
    parts, known = name.split("."), vocabulary()
    is_held = any(re.search(known.thread_bound_names, part) for part in parts)
    return (
        is_held or parts[0] in known.thread_bound_modules or parts[-1] in known.thread_bound_methods
    )
