"""The names of libraries and tools that Lobbi looks for. Each TOML file is a topic.

Rules read these while they look at one file, so they are the same for every project.
"""

import tomllib
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from lobbi_hooks.core.ecosystems import Purpose
from lobbi_hooks.core.sketching import KEPT
from lobbi_hooks.models.vocabulary.security import Bandit, Exposure, Remedies, Settings, Verdicts

Words = frozenset[str]
Names = tuple[str, ...]
"""In order, or for `str.startswith`."""
Pattern = str
"""A regular expression."""
Surface = Literal["all", "web", "api", "cli", "mobile", "desktop"]
"""Where a project meets its users."""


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
    unless_named: bool = False
    """A bundler keeps only the parts that are imported by name."""
    unless_members: bool = False
    """It surely does so for the members that are read from a namespace, too."""


class Installer(Struct, frozen=True, forbid_unknown_fields=True):
    """The file that shows a package manager, and how it adds a tool, runs one, and installs all."""

    file: str
    add: str
    run: str
    install: str


class ToolRecipe(Struct, frozen=True, forbid_unknown_fields=True):
    packages: str
    command: str
    file: str
    settings: str
    table: str = ""


class NamedLibrary(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    modules: Names
    is_read: bool = False
    under: Names = ()


class UnreadLanguage(Struct, frozen=True, forbid_unknown_fields=True):
    endings: Names
    packages: Names = ()
    phases: Names = ("patterns", "tests", "security", "performance")
    why: str = "searched only for secrets"


class Access(Struct, frozen=True, forbid_unknown_fields=True):
    names: dict[str, Pattern]
    keys: dict[str, Pattern]
    refusals: dict[str, Pattern]
    calls: dict[str, Pattern]
    words: dict[str, Pattern]
    checking_methods: Words
    view_methods: dict[str, str]
    generic_views: dict[str, tuple[str, ...]]
    cures: dict[str, str]


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    # access.toml
    access: Access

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
    compressing: dict[str, str]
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
    coroutines: Words
    coroutine_methods: Words
    promises: str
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
    action_names: Words
    submission_tests: Words
    admin_classes: Names
    field_lists: Words
    download_marks: Words
    mail_calls: Words
    save_signals: Names
    row_writes: dict[str, str]

    # Each has a file of its name.
    bandit: Bandit
    exposure: Exposure
    remedies: Remedies
    settings: Settings
    verdicts: Verdicts

    # affinity.toml
    thread_bound_modules: Words
    thread_bound_methods: Words
    thread_bound_names: Pattern

    # distributions.toml
    import_names: dict[str, Names]
    companions: dict[str, Names]
    never_imported: Pattern
    transitive: Words
    application_makers: dict[str, str]
    loaded_packages: dict[str, Names]

    # npm.toml
    npm_peers: dict[str, Names]
    npm_commands: dict[str, Names]
    npm_by_suffix: dict[str, Names]
    npm_never_imported: Pattern
    customary_aliases: dict[str, Names]
    npm_servers: Words
    lock_files: dict[str, Names]

    # tools.toml
    python_tools: dict[str, frozenset[Purpose]]
    js_tools: dict[str, frozenset[Purpose]]
    ambiguous_tools: Words
    task_names: dict[Purpose, Words]
    tool_files: dict[str, Names]
    tool_file_stems: dict[str, Names]
    tool_file_endings: Names
    js_task_names: dict[str, Purpose]
    package_json_tools: dict[str, str]
    command_runners: Words

    # stacks.toml
    languages: dict[str, str]
    compiled_away: Words
    frameworks: dict[str, Names]
    orms: dict[str, Names]
    databases: dict[str, Names]
    quality_tools: dict[str, Names]
    python_managers: dict[str, Pattern]
    node_managers: dict[str, Pattern]
    ci_services: dict[str, Pattern]
    containers: dict[str, Pattern]
    surface_packages: dict[Surface, Names]
    surface_files: dict[Surface, Pattern]
    folder_purposes: dict[Pattern, str]

    # reach.toml
    bundling_frameworks: Names
    database_clients: dict[str, tuple[NamedLibrary, ...]]
    web_frameworks: dict[str, tuple[NamedLibrary, ...]]
    unread_languages: dict[str, UnreadLanguage]

    # commands.toml
    configured_commands: tuple[tuple[Pattern, Pattern, Purpose, str], ...]
    customary_commands: tuple[tuple[Pattern, Pattern, Purpose, str], ...]
    dependency_commands: dict[str, tuple[Purpose, str]]
    action_commands: dict[str, str]
    pyproject_runners: dict[str, str]
    rake_tasks: dict[str, tuple[str, str]]
    other_tools: dict[str, frozenset[Purpose]]
    tool_aliases: dict[str, str]
    usual_task_names: dict[Purpose, Names]

    # tests.toml
    asserting: Pattern
    may_assert: Pattern
    judging_fixtures: Names
    skipping_decorators: Words
    skipping_calls: Words
    fixture_decorators: Words
    around_each_test: Names
    run_by_using_a_class: Names
    plain_test_bases: Names
    test_case: Pattern
    support_modules: Words
    client_methods: Words
    test_clients: Pattern
    url_reversers: Pattern
    auth_words: Pattern
    credential_words: Pattern
    auth_libraries: Names
    database_words: Pattern
    only_errors: Pattern
    database_libraries: Names
    generic_path_words: Words
    layer_folders: Words
    js_test_runners: Words
    js_tests: Words
    js_test_modifiers: Words
    js_skipping: Words
    js_test_hooks: Words
    js_assertion_libraries: Names
    js_asserting: Pattern
    throwing_queries: Pattern
    passive_members: Words
    passive_commands: Words
    about_types: Pattern
    js_client_methods: Words
    url_stubs: Pattern
    js_auth_libraries: Pattern
    js_database_libraries: Pattern

    # components.toml
    network_reads: Pattern
    vue_clients: Pattern
    data_hooks: dict[str, Pattern]
    hook_names: Pattern
    ambient_hooks: Pattern
    suspending_hooks: Pattern
    initial_data_options: Words
    waitless_options: Words
    prefetching: Pattern
    effect_hooks: Words
    mount_methods: Words
    native_components: dict[str, Pattern]
    native_tags: dict[str, str]
    icon_libraries: Pattern
    icon_tags: Names
    picture_renderers: Pattern
    root_mounts: Pattern

    # rewrites.toml
    writing_methods: Pattern
    reading_methods: Words
    read_only_libraries: Pattern
    read_only_tags: Words
    thread_safe_calls: Pattern
    path_methods: Pattern
    result_members: Words
    callback_options: Words

    # servers.toml
    compression_directives: Pattern
    cache_directives: Pattern
    poolers: Pattern
    thread_counts: Pattern

    # recipes.toml
    python_installers: tuple[Installer, ...]
    python_recipes: dict[Purpose, ToolRecipe]
    js_recipes: dict[Purpose, ToolRecipe]
    typescript_lint_recipe: ToolRecipe
    script_commands: dict[Purpose, dict[str, str]]
    package_runners: dict[str, str]

    # programs.toml
    command_libraries: Words
    web_libraries: Words
    js_command_libraries: Words
    js_server_libraries: Words
    js_interface_libraries: Words

    # migrations.toml
    text_fields: Words
    self_filling_fields: Words
    model_members: Words
    model_queries: Words
    alembic_operations: dict[str, str]
    django_operations: dict[str, Names]
    column_types: dict[str, str]
    database_marks: dict[str, Pattern]
    migration_cures: dict[str, dict[str, str]]

    # orms.toml
    page_views: Names
    query_shortcuts: dict[str, str]
    response_serializers: Words
    inert_members: Words
    collection_types: Words
    model_bases: Names
    relation_fields: dict[str, str]
    refining_methods: dict[str, Words]
    query_hooks: dict[str, Names]
    unusual_relation_options: Words

    # builtins.toml
    pure_calls: Words
    size_keeping_calls: Words
    steady_calls: Words
    js_iterators: Words
    js_function_wrappers: Words
    data_keeping_calls: Words
    collection_builders: Words
    json_dumpers: Words
    base64_encoders: Words
    deserializers: dict[str, str]


def parse_vocabulary() -> Vocabulary:
    tables: dict[str, Any] = {}
    for file in Path(__file__).parent.glob("*.toml"):
        text = file.read_text("utf-8")
        tables |= tomllib.loads(text.replace("<KEPT>", KEPT))
    for key, rows in tables.items():
        if isinstance(rows, list) and isinstance(rows[0], dict) and "names" in rows[0]:
            tables[key] = _by_name(rows)
    return msgspec.convert(tables, Vocabulary)


def _by_name(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Each row gives its `value` to all its `names`. The lists that a name is given add up."""
    found: dict[str, Any] = {}
    for row in rows:
        for name in row["names"]:
            found[name] = [*found[name], *row["value"]] if name in found else row["value"]
    return found
