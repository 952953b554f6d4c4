"""How `missing-auth` words a guard that an entry point lacks."""

import re
from collections.abc import Iterable, Sequence

from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    OWNER,
    PERMISSION,
    PUBLIC,
    SIGNATURE,
    UNKNOWN,
    EntryPoint,
    Guard,
    is_named,
)
from lobbi_hooks.core.finding import Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.models.loader import vocabulary

WEAKNESSES = {LOGIN: "CWE-306", PERMISSION: "CWE-862", OWNER: "CWE-639", SIGNATURE: "CWE-345"}
CHECKS = {
    LOGIN: "login check",
    PERMISSION: "permission check",
    OWNER: "ownership check",
    SIGNATURE: "signature check",
    UNKNOWN: "guard",
}
DOUBTFUL = 0.5
BY_NAME = ("trpc", "graphql")
"""The frameworks whose entry points have names, and no URLs of their own."""
_WORD = r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])"


def title(entry: EntryPoint) -> str:
    route = entry.route.removeprefix("{}")
    if entry.name and (entry.path.endswith(".py") or entry.framework in BY_NAME or not route):
        return f"{entry.name}()"
    verbs = "/".join(entry.methods).upper() or "The handler of"
    return f"{verbs} {route}" if route else "A handler"


def is_public_by_name(entry: EntryPoint) -> bool:
    """As login, sign-up, health and webhook routes are."""
    has_id = entry.route.endswith("{}")
    if entry.methods == ("delete",) and has_id:
        return False
    # Where no URL says what a handler is for, its file does.
    file = " ".join(re.findall(_WORD, entry.path)[-3:]) * (
        entry.framework in BY_NAME or not entry.route
    )
    words = f"{file} {words_of(entry)}".lower().strip()
    is_sign_up = entry.methods == ("post",) and is_named("sign_up", words, anywhere=True)
    return is_sign_up or is_named("public_route", words, anywhere=True)


def words_of(entry: EntryPoint) -> str:
    return " ".join(re.findall(_WORD, f"{entry.route} {entry.name}")).lower()


def relies_on_middleware(entry_points: Sequence[EntryPoint]) -> bool:
    """False if nearly all that may change something have a guard which is certain to apply."""
    changing = [
        entry
        for entry in entry_points
        if entry.methods != ("get",) and not is_public_by_name(entry)
    ]
    changing = [entry for entry in changing if entry.behaviour.writes or entry.methods]
    return sum(not guards_of(entry, LOGIN, PERMISSION, OWNER) for entry in changing) * 8 > len(
        changing
    )


def is_private(entry: EntryPoint) -> bool:
    """Nothing says that it is meant to be open."""
    is_marked = any(guard.kind in (PUBLIC, SIGNATURE) for guard in entry.guards)
    return not is_marked and not is_public_by_name(entry)


def guards_of(entry: EntryPoint, *kinds: str) -> list[Guard]:
    """Those that stand before it for certain."""
    return [guard for guard in entry.guards if guard.kind in kinds and not guard.is_partial]


def shown(guard: Guard) -> str:
    return f"`{guard.name}`" if guard.name else f"the {CHECKS[guard.kind]}"


def cure(entry: EntryPoint, guard: Guard) -> Remedy:
    if guard.kind == OWNER and not guard.name:
        return Remedy(f"Filter the query of {title(entry)} by the user, or check the row's owner")
    cures = vocabulary().access.cures
    where = cures["inline"] if guard.is_inline else cures.get(entry.framework, cures["wrapper"])
    return Remedy(f"Guard {title(entry)} with {shown(guard)}, {where}")


def gap(
    entry: EntryPoint, guard: Guard, message: str, evidence: Iterable[Evidence], *, is_sure: bool
) -> Hit:
    """It stays the same finding while the handler is edited, moved or renamed."""
    name = entry.name
    identity = digest(name or entry.route or entry.path, *entry.methods, guard.kind)
    symbol = name * (entry.handler.path == entry.path)
    route = digest(entry.route, *entry.methods, guard.kind) if entry.route else ""
    return Hit(
        message,
        entry.path,
        entry.line,
        anchor=Anchor(
            identity, symbol=symbol, scope=route, kind=digest(*entry.methods, guard.kind)
        ),
        evidence=tuple(dict.fromkeys(evidence)),
        confidence=None if is_sure else DOUBTFUL,
        remedy=cure(entry, guard),
        standards=(WEAKNESSES.get(guard.kind, WEAKNESSES[PERMISSION]),),
    )


def at(path: str, line: int, note: str) -> Evidence:
    return Evidence(path, line, line, note)
