"""The errors that Lobbi expects."""

import difflib
import traceback
from collections.abc import Iterable
from pathlib import PurePath


class LobbiError(Exception):
    """Lobbi cannot do the job. The message is one line that names the cause and the cure."""


class UnreadableError(Exception):
    """One file cannot be analysed. It is listed as skipped, with this message as the cause."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """A hint at the valid name that is closest to a mistyped one."""
    by_lower_case = {word.lower(): word for word in valid}
    matches = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0)
    return f"did you mean '{by_lower_case[matches[0]]}'?" if matches else "there is none"


def origin_of(error: Exception) -> str:
    """The error and where it was raised. Its text is left out: it may quote a secret."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {PurePath(frame.filename).name}:{frame.lineno}"
