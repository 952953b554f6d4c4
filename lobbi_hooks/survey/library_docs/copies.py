"""A dated copy of one package's metadata."""

from datetime import datetime, timedelta

from msgspec import Struct

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.survey.library_docs.description import Description

MAX_AGE = timedelta(days=7)


class Copy(Struct, frozen=True, kw_only=True):
    name: str
    ecosystem: Ecosystem
    taken: datetime
    origin: str
    is_installed: bool
    package: Description
    declared: tuple[str, ...] = ()
    used: tuple[str, ...] = ()
    """The places in the project that import it."""

    def is_fresh(self, now: datetime) -> bool:
        return abs(now - self.taken) < MAX_AGE
