"""The names that the performance rules look for, in both languages. Each TOML file is a topic.

Rules read these while they look at one file, so they are the same for every project.
"""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from lobbi_hooks.languages.text import parse_toml

Words = frozenset[str]
Pattern = str
"""A regular expression."""


class Pool(Struct, frozen=True, forbid_unknown_fields=True):
    limits: dict[str, int]
    """The options whose sum is the most connections, each with its default or else 0."""
    position: int | None = None
    """Where the first may also be passed."""


class Argument(Struct, frozen=True, forbid_unknown_fields=True):
    keyword: str
    position: int | None = None


class Heavy(Struct, frozen=True, forbid_unknown_fields=True):
    cure: str
    sketch: str
    unless_named: bool = False
    """A bundler keeps only the parts that are imported by name."""
    unless_members: bool = False
    """It surely does so for the members that are read from a namespace, too."""


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    # resources.toml
    reads: dict[str, str]
    read_methods: dict[str, str]
    file_writers: Words
    parsers: Words
    connectors: dict[str, str]
    per_request_options: Words
    sharing_options: Words
    engines: Words
    pools: dict[str, Pool]
    pooling_off: dict[str, tuple[str, bool | int]]
    concurrency: dict[str, Argument]
    server_concurrency: dict[str, str]

    # web.toml
    applications: dict[str, str]
    compressing: dict[str, tuple[str, str]]
    compression_packages: Words
    static_servers: dict[str, str]
    static_mounts: Words
    static_settings: tuple[str, ...]
    senders: Words
    sending_methods: Words
    response_names: Words
    file_senders: Words
    heavy_packages: dict[str, Heavy]
    trimmed_by: dict[str, tuple[str, ...]]
    browser_packages: tuple[str, ...]
    server_packages: tuple[str, ...]

    # concurrency.toml
    thread_locks: Words
    handle_methods: Words
    worker_pools: Words
    submits: Words
    submits_and_waits: Words
    gives_a_task: Words
    future_waits: Words
    starts_task: Words
    event_loops: Words
    runs_a_loop: Words
    loop_probes: Words
    reentrant_loops: Words
    http_verbs: Words
    writing_verbs: Words
    async_clients: dict[str, str]
    requests: Pattern
    pacing: Pattern

    # caches.toml
    cache_sets: Words
    cache_puts: Words
    cache_drops: Pattern
    maps: Words
    collections: Words
    readers: Words
    endless_memoisers: Words
    sized_memoisers: Words
    limitless_memoisers: Words
    timed_memoisers: Words

    # listeners.toml
    registers: dict[str, str]
    timers: Words
    watchers: dict[str, str]
    removers: Words
    enders: Words
    self_ending: Words
    completing: Words
    endless_streams: Words
    page_wide: Words
    fired_once: Words
    page_parts: Words
    shared_names: Pattern
    setup_calls: Words
    setup_methods: Words
    root_components: Words
    python_registers: dict[str, str]
    python_methods: dict[str, str]

    # wrappers.toml
    offloaders: Words
    loop_callbacks: dict[str, int]
    future_waiters: Words
    thread_wrappers: Words
    memoizing_decorators: Words
    task_decorators: Words
    iterates_in_thread: tuple[str, ...]
    dependency_declarers: Words
    field_declarers: Words
    lifecycle: Words
    extension_hooks: frozenset[tuple[str, str]]
    command_decorators: Words

    # affinity.toml
    thread_bound_modules: Words
    thread_bound_methods: Words
    thread_bound_names: Pattern


def parse_vocabulary() -> Vocabulary:
    """In an array of tables, each gives one `value` to all its `names`."""
    tables: dict[str, Any] = {}
    for file in Path(__file__).parent.glob("*.toml"):
        tables |= parse_toml(file.read_text("utf-8"))
    for key, rows in tables.items():
        if isinstance(rows, list) and isinstance(rows[0], dict):
            tables[key] = {name: row["value"] for row in rows for name in row["names"]}
    return msgspec.convert(tables, Vocabulary)
