"""Regular expressions that are compiled on first use.

Lobbi holds hundreds and a commit needs few: compiling them all would take a tenth of its time.
"""

import re
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` and the functions of `re` take it for the pattern."""
        return re.Pattern

    def __reduce__(self) -> tuple[Any, ...]:
        return regex, (self._source, self._flags)

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(self._source, self._flags), name)
        return found


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`."""
    return cast("re.Pattern[AnyStr]", _Deferred(source, flags))
