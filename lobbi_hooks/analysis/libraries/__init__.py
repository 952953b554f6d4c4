"""What is known of libraries: which calls block, and what kind of object each call gives."""

from functools import cache

from lobbi_hooks.analysis.libraries import databases, files, services, standard
from lobbi_hooks.analysis.libraries.kinds import DATABASE, FILE, NETWORK, PROCESS, SLEEP, STAT

__all__ = [
    "BLOCKING",
    "DATABASE",
    "FILE",
    "KINDS",
    "MAKERS",
    "NETWORK",
    "OBJECTS",
    "PROCESS",
    "REGISTRIES",
    "SLEEP",
    "STAT",
    "made_by",
    "waits_for",
]

KINDS = standard.KINDS | files.KINDS | services.KINDS | databases.KINDS
MAKERS = standard.MAKERS | files.MAKERS | services.MAKERS | databases.MAKERS
"""Classes and functions, with the kind of object that each makes or, as an annotation, means."""
OBJECTS = files.OBJECTS | services.OBJECTS | databases.OBJECTS
"""Objects that are imported ready made, with their kinds."""
REGISTRIES = {"django.db.connections": "connection", "django.core.cache.caches": "cache"}
"""Mappings, with the kind of what each holds."""
BLOCKING = standard.BLOCKING | files.BLOCKING | services.BLOCKING | databases.BLOCKING
"""Functions, with what each waits for."""


@cache
def made_by(name: str) -> str | None:
    """The kind of object that a class or function makes."""
    return next((MAKERS[one] for one in _spellings(name) if one in MAKERS), None)


@cache
def waits_for(name: str) -> str | None:
    """What a call of a function waits for, if it blocks."""
    if name.rpartition(".")[2] in services.FAMILIES.get(name.partition(".")[0], ()):
        return NETWORK
    return next((BLOCKING[one] for one in _spellings(name) if one in BLOCKING), None)


def _spellings(name: str) -> list[str]:
    """A name, and its class as each package above might export it: `redis.client.Redis` is
    `redis.Redis`, though `redis.asyncio.Redis` is not."""
    parts = name.split(".")
    start = next((at for at, part in enumerate(parts) if part[:1].isupper()), 0)
    found = [name]
    for end in range(start - 1, 0, -1):
        if "async" in parts[end] or "aio" in parts[end]:
            break
        found.append(".".join(parts[:end] + parts[start:]))
    return found
