"""The rows of the security phase's tables."""

from typing import Literal

from msgspec import Struct

from lobbi_hooks.core.sketching import Swap

Clue = Literal[
    "path", "file", "symbol", "function", "condition", "statement", "code", "callee", "receiver",
    "input", "value", "siblings", "traits",
]  # fmt: skip
"""The members of `analysis.clues.Clues`."""


class Conditional(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    when: dict[Clue, str] = {}
    """Regular expressions, each of which must be found in its clue."""
    unless: dict[Clue, str] = {}
    """None of these may be."""


class Verdict(Conditional, frozen=True, kw_only=True):
    about: frozenset[str]
    """Bandit's ids, and the names of protections."""
    then: Literal["fails", "annotates", "dropped"]
    reason: str = ""


class Protection(Struct, frozen=True, forbid_unknown_fields=True):
    harm: str
    action: str
    cwe: int
    impact: int


class Setting(Conditional, frozen=True, kw_only=True):
    protection: str
    cure: str
    names: tuple[str, ...] = ()
    """Of variables, attributes, keys and keyword arguments."""
    calls: tuple[str, ...] = ()
    decorators: tuple[str, ...] = ()
    is_module_wide: bool = False
    """It holds for a settings module, which another may import and overrule."""


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    protections: dict[str, Protection]
    python: tuple[Setting, ...]
    javascript: tuple[Setting, ...]


class Verdicts(Struct, frozen=True, forbid_unknown_fields=True):
    rows: tuple[Verdict, ...]


class QueryCure(Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    cure: str


class Exposure(Struct, frozen=True, forbid_unknown_fields=True):
    credential: str
    password: str
    secret: str
    privilege: str
    account_privilege: str
    account: str
    django_user: str
    django_user_columns: tuple[str, ...]
    unsent: str
    unwritten: str
    own_json: str
    for_admins: str
    for_others_too: str
    for_some: str
    for_anyone: frozenset[str]
    libraries: tuple[str, ...]
    sending_views: str
    writing_views: str
    senders: str
    routes: str
    copies: frozenset[str]
    table_makers: frozenset[str]
    narrowing: frozenset[str]
    queries: tuple[QueryCure, ...]


class BanditRemedy(Struct, frozen=True, forbid_unknown_fields=True):
    about: frozenset[str]
    action: str
    swaps: tuple[Swap, ...] = ()
    call: str = ""
    """What takes the call's place, if no swap fits."""


class Bandit(Struct, frozen=True, forbid_unknown_fields=True):
    first_steps: dict[str, str]
    remedies: tuple[BanditRemedy, ...]


class InputRemedy(Struct, frozen=True, forbid_unknown_fields=True):
    action: str
    step: str
    by_model: dict[str, str] = {}


class Remedies(Struct, frozen=True, forbid_unknown_fields=True):
    in_templates: dict[str, tuple[str, Swap]]
    in_scripts: dict[str, str]
    imports: dict[str, str]
    placeholders: dict[str, dict[str, str]]
    inputs: dict[str, InputRemedy]
