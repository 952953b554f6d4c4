"""Regular expressions that are compiled on first use.

Lobbi holds hundreds and a commit needs few: compiling them all would take a tenth of its time.
"""

import re
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pickle and copy ask before there is a source
            raise AttributeError(name)
        found = vars(self)[name] = getattr(re.compile(self._source, self._flags), name)
        return found


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Call the result's methods: the functions of `re` do not take it."""
    return cast("re.Pattern[AnyStr]", _Deferred(source, flags))
