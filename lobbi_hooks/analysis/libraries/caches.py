"""Caches and memoisers, by the names that many libraries share."""

import re

from lobbi_hooks.analysis.libraries.kinds import words
from lobbi_hooks.core.regex import regex

SETS = words("set aset add get_or_set aget_or_set hset hSet setnx put")
PUTS = SETS | words("setex setEx wrap")
"""These may give the entry an expiry too."""
DROPS = regex(
    r"""a?(delete|del|unlink|clear|pop|remove|reset|invalidate|hdel|flush)
    (_?(many|pattern|all|db|memoized))? | cache_(clear|invalidate)
    | pop(item|left) | discard | shift | splice | (difference|intersection)_update""",
    re.VERBOSE | re.IGNORECASE,
)
MAPS = words(
    """Map builtins.dict collections.OrderedDict collections.defaultdict cachetools.LRUCache
    cachetools.LFUCache lru-cache: lru-cache:LRUCache node-cache:"""
)
"""Their entries last as long as the process, unless they are made with an expiry."""
COLLECTIONS = words(
    """builtins.dict builtins.list builtins.set collections.OrderedDict collections.defaultdict
    collections.deque collections.Counter Map Set Array Object.create"""
)
"""Made without arguments, they are empty and have no limit."""
READERS = words("json jsonify JSONResponse JsonResponse send print log info debug render")
"""They only show the collection that they are given."""
ENDLESS_MEMOISERS = words(
    """functools.lru_cache functools.cache async_lru.alru_cache lodash:memoize lodash/memoize:
    lodash.memoize: lodash-es:memoize memoizee: memoize: mem: p-memoize:"""
)
SIZED_MEMOISERS = words("functools.lru_cache async_lru.alru_cache")
LIMITLESS_MEMOISERS = ENDLESS_MEMOISERS - SIZED_MEMOISERS - {"memoizee:", "mem:", "memoize:"}
"""The rest can be given a size or an age."""
TIMED_MEMOISERS = words("cached memoize")
"""Flask-Caching's, for which a timeout of zero means never."""
