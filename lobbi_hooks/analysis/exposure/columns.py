"""Telling sensitive columns by their names."""

import re
from functools import lru_cache
from typing import Literal

from lobbi_hooks.models.loader import vocabulary

Kind = Literal["credential", "secret", "privilege"]


@lru_cache(maxsize=4096)
def kind_of(column: str, table: str = "user") -> Kind | None:
    """Without a table: what it would be in a table of accounts."""
    known, name = vocabulary().exposure, column.replace("_", "").lower()
    is_account = re.search(known.account, table) is not None
    kinds: tuple[tuple[str, Kind | None], ...] = (
        (known.credential, "credential"),
        (known.password, "credential" if is_account else "secret"),
        (known.secret, "secret"),
        (known.privilege, "privilege"),
        (known.account_privilege, "privilege" if is_account else None),
    )
    return next((kind for pattern, kind in kinds if re.fullmatch(pattern, name)), None)


def is_confidential(column: str) -> bool:
    return kind_of(column) in ("credential", "secret")
