"""What is known of Python distributions, since Lobbi cannot look at installed ones."""

import re
from collections.abc import Set
from functools import cache

from lobbi_hooks.languages.manifests.facts import squashed
from lobbi_hooks.models.loader import vocabulary

_FRAMEWORKS = frozenset({"django", "flask", "fastapi", "quart", "sanic", "wagtail"})


_PREFIX = r"^(python\d?-|py-?|django-|drf-|dj-|wagtail-)"
_SUFFIX = r"(-?(python|py)\d?|-(binary|bin|sdk|client|api|ng|lite|cpu|gpu|redux)|-?\d+)$"


@cache
def names_of(key: str) -> frozenset[str]:
    """The modules and commands that a distribution is likely to provide, `squashed`."""
    shorter = re.sub(_SUFFIX, "", key)
    names = {key, shorter, re.sub(_PREFIX, "", key), re.sub(_PREFIX, "", shorter)}
    names.add(key.replace("djangorestframework", "rest_framework"))
    names.update(vocabulary().import_names.get(key, ()))
    return frozenset(squashed(name) for name in names if name)


def companions_of(key: str) -> tuple[str, ...]:
    """What a distribution requires, or loads if it is installed."""
    framework, *wrapped = key.split("-")
    # An extension needs its framework and what it wraps: `flask-redis`, `django-celery-beat`.
    extended = (framework, *wrapped[:1]) if wrapped and framework in _FRAMEWORKS else ()
    return (*vocabulary().companions.get(key, ()), *extended)


def hosts_among(modules: Set[str]) -> list[str]:
    """The distributions with companions that provide any of these `squashed` modules."""
    return [host for host in vocabulary().companions if not modules.isdisjoint(names_of(host))]


def works_without_import(key: str) -> bool:
    """A server, a development tool, a plugin that is found by entry point, type stubs or data."""
    return re.fullmatch(vocabulary().never_imported, key) is not None
