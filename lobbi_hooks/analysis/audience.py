"""Telling staff-only views from public ones, by the names of their guards, routes and files."""

import re
from collections.abc import Iterable
from typing import Literal

from lobbi_hooks.core.finding import WORD_PART
from lobbi_hooks.models.loader import vocabulary

Audience = Literal["admins", "some", "anyone"]


def audience_of(names: Iterable[str]) -> Audience:
    known = vocabulary().exposure
    phrases = {_phrase(name) for name in set(names) if name not in known.for_anyone}
    of_staff = list(filter(re.compile(known.for_admins).search, phrases))
    if of_staff and not any(map(re.compile(known.for_others_too).search, of_staff)):
        return "admins"
    return "some" if of_staff or any(map(re.compile(known.for_some).search, phrases)) else "anyone"


def _phrase(name: str) -> str:
    return " ".join(WORD_PART.findall(name)).lower()
