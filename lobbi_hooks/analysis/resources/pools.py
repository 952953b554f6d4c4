"""The connection pools that a file sets up, and how many tasks it runs at once."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.languages.syntax_view import UNKNOWN, Call, Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.vocabulary import Pool

_RUNS_ONCE = r"migrat|alembic"
_FOR_HTTP = ("http", "aiohttp", "requests")


class Pooling(Struct, frozen=True, array_like=True):
    hit: Hit
    """Complete if pooling is off. Otherwise its message is only the pool's name."""
    size: int = 0
    option: str = ""


class Concurrency(Struct, frozen=True, array_like=True):
    tasks: int
    place: Evidence
    is_server: bool = False
    """It is that of the requests, so it bears on every pool of the application."""


def pools_in(code: SyntaxView) -> Iterator[Pooling]:
    for call in code.calls_to(vocabulary().pools.keys() | vocabulary().pooling_off.keys()):
        if "sqlite" in code.words(*code.sources(call.node, shared=True)).lower():
            continue
        if switch := _switched_off(code, call):
            yield from _off(code, call.node, call.name.startswith(_FOR_HTTP), switch)
        elif call.name in vocabulary().pools:
            options = code.options(call)
            options |= code.entries(options["pool"]) if "pool" in options else {}
            pool = vocabulary().pools[call.name]
            if not code.is_python and not options and code.positional(call):
                continue  # its options are out of sight
            if (first := code.argument(call, pool.position)) is not None:
                options[next(iter(pool.limits))] = first
            yield from _sized(code, call.node, f"{call.method}()", pool, options)
    for setting in code.settings("SQLALCHEMY_ENGINE_OPTIONS"):
        options = code.entries(setting.value)
        if _is_null_pool(code, options):
            yield from _off(code, setting.node, False, "NullPool")
        elif options:
            pool = vocabulary().pools["sqlalchemy.create_engine"]
            yield from _sized(code, setting.node, "SQLALCHEMY_ENGINE_OPTIONS", pool, options)
    for setting in code.settings("CONN_MAX_AGE", "conn_max_age"):
        said = code.words(code.root).lower()
        is_meant = any(word in said for word in ("pool", "asgi_application"))
        if code.number(setting.value) == 0 and not is_meant and "sqlite" not in said:
            yield from _off(code, setting.node, False, "CONN_MAX_AGE = 0")


def _is_null_pool(code: SyntaxView, options: dict[str, Part]) -> bool:
    chosen = options.get("poolclass")
    return chosen is not None and code.name_of(chosen).endswith("NullPool")


def _switched_off(code: SyntaxView, call: Call) -> str:
    if call.name in vocabulary().engines:
        return "NullPool" if _is_null_pool(code, code.options(call)) else ""
    option, value = vocabulary().pooling_off.get(call.name, ("", UNKNOWN))
    given = code.options(call).get(option)
    return option if given is not None and code.literal(given) == value else ""


def _off(code: SyntaxView, node: Part, is_http: bool, switch: str) -> Iterator[Pooling]:
    # Under a condition it is for tests or for one way of deploying; beside these, it is meant.
    is_meant = any(
        word in code.text.lower() for word in ("bouncer", "pooler", "rds proxy", "lambda_handler")
    )
    if not code.conditions(node) and not is_meant and not re.search(_RUNS_ONCE, code.path):
        message = f"{switch} turns pooling off, so each use opens and closes a connection."
        hit = code.hit(
            node, message, Remedy(f"Keep connections open: remove {switch} from {code.path}")
        )
        yield Pooling(_with_layer(hit, is_http))


def _with_layer(hit: Hit, is_http: bool) -> Hit:
    return replace(hit, layer="network" if is_http else "database")


def _sized(
    code: SyntaxView, node: Part, name: str, pool: Pool, options: dict[str, Part]
) -> Iterator[Pooling]:
    is_open = "*" in options or "poolclass" in options
    sizes = [
        code.number(options[option]) if option in options else None if is_open else default
        for option, default in pool.limits.items()
    ]
    known = [size for size in sizes if size is not None]
    # Where the first is zero, there is no limit.
    if len(known) == len(sizes) and known[0] > 0:
        is_set = any(option in options for option in pool.limits)
        call = code.calls.get(node)
        hit = code.hit(node, name, Remedy(""), confidence=None if is_set else 0.6)
        yield Pooling(
            _with_layer(hit, bool(call and call.name.startswith(_FOR_HTTP))),
            sum(known),
            next(iter(pool.limits)),
        )


def concurrency_in(code: SyntaxView) -> Iterator[Concurrency]:
    for call in code.calls_to(vocabulary().concurrency):
        at = vocabulary().concurrency[call.name]
        if tasks := code.number(code.argument(call, at.position, at.keyword)):
            yield Concurrency(tasks, code.evidence(call.node, f"{tasks} tasks run at once"))
    given = [
        code.argument(c, None, vocabulary().server_concurrency[c.name])
        for c in code.calls_to(vocabulary().server_concurrency)
    ]
    given += [store.value for store in code.settings("threads")] if "gunicorn" in code.path else []
    for node in given:
        if tasks := code.number(node):
            yield Concurrency(tasks, code.evidence(node, f"{tasks} requests run at once"), True)
