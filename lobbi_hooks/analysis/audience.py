"""Whom a view admits, by the names of its guards, its route and its file."""

import re
from collections.abc import Iterable
from typing import Literal

from lobbi_hooks.core.regex import regex
from lobbi_hooks.models.loader import vocabulary

Audience = Literal["admins", "some", "anyone"]
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def audience_of(names: Iterable[str]) -> Audience:
    known = vocabulary().exposure
    phrases = [" ".join(_WORD.findall(one)).lower() for one in names if one not in known.for_anyone]
    of_staff = [one for one in phrases if re.search(known.for_admins, one)]
    if of_staff and not any(re.search(known.for_others_too, one) for one in of_staff):
        return "admins"
    return (
        "some" if of_staff or any(re.search(known.for_some, one) for one in phrases) else "anyone"
    )
