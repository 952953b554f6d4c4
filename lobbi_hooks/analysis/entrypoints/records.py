"""What is known of an entry point."""

import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.audience import audience_of
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript.words import stem_of
from lobbi_hooks.models.index import last_name, without_calls
from lobbi_hooks.models.loader import Models, vocabulary

LOGIN, PERMISSION, OWNER, SIGNATURE = "login", "permission", "owner", "signature"
PUBLIC, UNKNOWN = "public", "unknown"


class Guard(Struct, frozen=True, array_like=True):
    kind: str
    """`public` opens a route on purpose. `unknown` cannot be read, and is named like a guard."""
    name: str
    """Empty for a test that is written out in the handler."""
    path: str = ""
    line: int = 0
    """Where it is applied."""
    is_sure: bool = True
    """It is seen to refuse the request."""
    is_partial: bool = False
    """It may let this route pass, as middleware does that looks at the URL."""
    is_shared: bool = False
    """It comes from a router, from middleware or from the project's defaults."""
    is_inline: bool = False
    """The handler itself tests or calls it."""
    is_conditional: bool = False
    """It does so in one branch of its work."""
    spares_reads: bool = False


class Lookup(Struct, frozen=True, array_like=True):
    """The queries that a handler makes on one model."""

    model: str
    """Empty for raw SQL."""
    line: int
    is_by_id: bool
    """The sender chooses the row."""
    is_owned: bool
    """It is filtered by the user."""


class AccessSummary(Struct, frozen=True, array_like=True):
    """What a function does, with all that it calls."""

    line: int = 0
    guards: tuple[Guard, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    writes: bool = False
    reads_user: bool = False
    """Or else it refuses someone, for a reason that is not understood."""
    passes_on: bool = False
    """It calls the next handler, as middleware does."""
    edits: bool = False
    """It writes to a row that the sender chose."""

    def at(self, line: int) -> "AccessSummary":
        """For one that lies in another file, whose lines may move unseen."""
        return self.moved(lambda _: line)

    def moved(self, line: Callable[[int], int]) -> "AccessSummary":
        guards = tuple(replace(guard, line=line(guard.line)) for guard in self.guards)
        lookups = tuple(replace(lookup, line=line(lookup.line)) for lookup in self.lookups)
        return replace(self, line=line(self.line), guards=guards, lookups=lookups)


class Operation(Struct, frozen=True, array_like=True):
    name: str
    """Of the method; empty for a function."""
    methods: tuple[str, ...]
    layers: tuple[tuple[Guard, ...], ...]
    """What stands before its body. For a function, one for each decorator and then the rest."""
    behaviour: AccessSummary
    has_policy: bool = False
    """It names permission classes, in place of DRF's defaults."""
    idle: tuple[Guard, ...] = ()
    suffix: str = ""
    """What a viewset's router adds to its prefix."""


class Definition(Struct, frozen=True, array_like=True):
    guards: tuple[Guard, ...] = ()
    """What it demands when it stands before a handler."""
    behaviour: AccessSummary = AccessSummary()
    operations: tuple[Operation, ...] = ()
    """In Python, how it answers as a view."""


class EntryPoint(Struct, frozen=True, array_like=True):
    framework: str
    route: str
    """Such as `/api/orders/{}`. It begins with `{}` if its mount is unknown, and may be empty."""
    methods: tuple[str, ...]
    """In lower case; none if it takes any."""
    handler: Symbol
    """A function or a method, which its class may inherit. Its path is empty if it is unknown."""
    name: str
    """As the code calls it; empty for a handler that only its route tells from others."""
    path: str
    line: int
    """Of the handler in Python, and of the route in JavaScript."""
    guards: tuple[Guard, ...]
    """In the order in which they run, the handler's own checks last."""
    idle_guards: tuple[Guard, ...] = ()
    """Those that are written for it where they have no effect."""
    behaviour: AccessSummary = AccessSummary()
    class_line: int = 0
    suffix: str = ""
    """What a viewset's router adds to `route`."""


def is_for_administrators(entry: EntryPoint) -> bool:
    """It asks for a permission, and that, its route or its file is named for them."""
    rights = [guard.name for guard in entry.guards if guard.kind in (PERMISSION, UNKNOWN)]
    return bool(rights) and audience_of([*rights, entry.route, entry.path]) == "admins"


@cache
def meaning(table: str, name: str) -> str:
    """The first key of a table in `access.toml` whose pattern fits the name; else empty."""
    bare = re.sub(r"[-_$]|#.*", "", name.lower())
    patterns: dict[str, str] = getattr(vocabulary().access, table)
    return next((key for key, pattern in patterns.items() if re.fullmatch(pattern, bare)), "")


@cache
def is_named(key: str, name: str, *, anywhere: bool = False) -> bool:
    """Whether the name fits a pattern among the `calls` or `words` of `access.toml`."""
    access = vocabulary().access
    pattern = access.calls.get(key) or access.words[key]
    search = re.search if anywhere else re.fullmatch
    return search(pattern, re.sub(r"[-_$]", "", name.lower())) is not None


def of_library(models: Models, path: str) -> list[Guard]:
    """By the models, or else by its name."""
    path = without_calls(path)
    name = last_name(path) or stem_of(path.rstrip(":"))
    kind = next((row.guard for row in models.guards[path]), None)
    if kind is None:
        return [Guard(UNKNOWN, name, is_sure=False)] * is_named("guard", name)
    return [Guard(kind, name)] * (kind not in ("none", "identity"))
