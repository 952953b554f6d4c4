"""Credentials written into source or configuration."""

import ast
from collections.abc import Iterable, Iterator

from lobbi_hooks.core.finding import Anchor, Evidence, Hit, digest
from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.rule import Example, Rule, RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.key_values import CONFIGURATION, entries
from lobbi_hooks.languages.markup.page import PAGE, Page
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.python.labels import Labelled, labelled_strings, literal_text
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import called_name, is_docstring, text_of
from lobbi_hooks.languages.secrets import (
    Secret,
    Strength,
    credential_named,
    needs_parent,
    secret_named,
    secrets_within,
    shaped_in,
)
from lobbi_hooks.languages.secrets.naming import mentions_credential
from lobbi_hooks.languages.secrets.providers import GOOGLE_KEY
from lobbi_hooks.languages.source import EVERY_ROLE, Role
from lobbi_hooks.languages.text import TextFile
from lobbi_hooks.phases.security.bandit_catalogue import noqa_aliases
from lobbi_hooks.phases.security.remedies import for_secret
from lobbi_hooks.phases.security.secret_search import Found, by_shape, in_quotes, in_script
from lobbi_hooks.project.extractor import FileCheck

# Where made-up values are the point, or where nothing is configuration.
_MADE_UP = regex(
    r"(^|/)(docs?|_*(fixtures?|mocks?|snapshots?)_*|cassettes|test[_-]?(data|env\w*)|spec"
    r"|\.yarn|locales?|i18n|l10n|lang|translations?)/"
    r"|((^|[/._-])(example|sample|tests?|testing|fixtures?|lock|openapi|swagger)"
    r"|[._-](template|dist))([._-][^/]*)?(?<!\.py)$"
)
# Where a password that a person chose guards something that is thrown away.
_DISPOSABLE = regex(
    r"(^|[/._-])(compose|devcontainer|dev|development|local|demos?|examples?|samples?|seeds?"
    r"|factories)([/._-]|$)"
)
_CI = regex(r"(^|[/._-])(ci|circleci|github|travis|appveyor|pipelines|tox)[/._-].*(?<!\.py)$")
# What a CI job starts for its own tests: its database, and the application with some key.
_STARTED_BY_CI = regex(
    r"^(\w*(postgres|mysql|maria|mongo|redis|rabbit)|pg|db_|database_)\w*pass"
    r"|^(django_)?secret_key=|(cookie|session|jwt)_secret|@[\w-]+[:/]|@127\."
)
_DESCRIBES_AN_API = regex(
    r"""(^|[{\s"'])((openapi|swagger|asyncapi)["']?: *["']?\d|operationId["']?:)"""
)
_LARGEST_CONFIGURATION = 1_000_000
_CONFIDENCE = {Strength.CHOSEN: 0.75, Strength.RANDOM: 0.9, Strength.ISSUED: 0.95}
_ILLUSTRATIONS = frozenset({"example", "examples", "openapi_examples", "encryptedData"})
_LONGEST_SPAN, _SHORTEST = 5, 8


def find_in_python(module: PythonModule, settings: RuleSettings) -> Iterator[Hit]:
    least = _least_strength(module.path, module.role)
    found = list(by_shape(module.text))
    if least < Strength.ISSUED:
        found += _in_literals(module)
    return _hits(module.path, found, least)


def find_in_configuration(file: TextFile, settings: RuleSettings) -> Iterator[Hit]:
    least = _least_strength(file.path, file.role)
    if len(file.text) > _LARGEST_CONFIGURATION or _DESCRIBES_AN_API.search(file.text, 0, 2000):
        least = Strength.ISSUED
    found = list(by_shape(file.text))
    if least < Strength.ISSUED:
        found += _in_entries(file)
    return _hits(file.path, found, least)


def find_in_script(script: Script, settings: RuleSettings) -> Iterator[Hit]:
    least = _least_strength(script.path, script.role)
    found = list(by_shape(script.text))
    if script.role is Role.VENDORED:
        # A widget's author ships such a key to every browser, and only they could revoke it.
        found = [one for one in found if one.secret.label != GOOGLE_KEY]
    if least < Strength.ISSUED:
        is_own = script.role in (Role.SOURCE, Role.MIGRATION)
        found += in_script(script) if is_own else in_quotes(script.text, is_own=False)
    return _hits(script.path, found, least)


def find_in_page(page: Page, settings: RuleSettings) -> Iterator[Hit]:
    least = _least_strength(page.path, page.role)
    found = list(by_shape(page.text))
    if least < Strength.ISSUED and page.role is Role.SOURCE:
        found += in_quotes(page.text, is_own=True)
    return _hits(page.path, found, least)


def _least_strength(path: str, role: Role) -> Strength:
    """How sure a secret must be to count in this file."""
    if role is Role.TEST or _MADE_UP.search(path.lower()):
        return Strength.ISSUED
    is_disposable = _DISPOSABLE.search(path.lower()) or _CI.search(path)
    return Strength.RANDOM if is_disposable else Strength.CHOSEN


def _in_literals(module: PythonModule) -> Iterator[Found]:
    reported: set[ast.AST] = set()
    for literal in labelled_strings(module, credential_named):
        secret = secret_named(literal.name, literal.text) or _in_pieces(module, literal)
        if secret and literal.node not in reported:
            reported.add(literal.node)
            if not _illustrates(module, literal.node):
                yield Found(secret, *_lines(literal), _signature(module, literal))
    for node in module.tree.nodes(ast.Constant):
        text = literal_text(node)
        if not text or len(text) <= _SHORTEST or node in reported:
            continue
        for secret in secrets_within(text):
            if not is_docstring(module.tree.parents[node]) and not _illustrates(module, node):
                yield Found(secret, *span(node))


def _illustrates(module: PythonModule, node: ast.AST) -> bool:
    """Whether it is part of an example in the description of an API."""
    for parent in module.tree.ancestors(node):
        match parent:
            case ast.keyword(arg=name) if name in _ILLUSTRATIONS:
                return True
            case ast.Call() if called_name(parent) == "OpenApiExample":
                return True
            case ast.Dict(keys=keys, values=values) if node in values:
                if text_of(keys[values.index(node)]) in _ILLUSTRATIONS:
                    return True
        node = parent
    return False


def _in_pieces(module: PythonModule, literal: Labelled) -> Secret | None:
    """A provider's key that the file's text does not show, as it is split over literals."""
    found = next(by_shape(literal.text), None)
    if found is None:
        return None
    first, last = span(literal.node)
    return None if any(shaped_in("\n".join(module.lines[first - 1 : last]))) else found.secret


def _signature(module: PythonModule, literal: Labelled) -> tuple[Evidence, ...]:
    """Bandit reports a default on the `def` line, and merges with a hit that points there."""
    if not isinstance(literal.holder, ast.arg):
        return ()
    function = module.tree.parents[module.tree.parents[literal.holder]]
    return (module.evidence(function, "It is a default in this signature."),)


def _lines(literal: Labelled) -> tuple[int, int]:
    """With a short statement around it, as a formatter may part a literal from its comment."""
    (first, last), (start, end) = span(literal.node), span(literal.holder)
    is_around = start <= first and last <= end < start + _LONGEST_SPAN
    return (start, end) if is_around else (first, last)


def _in_entries(file: TextFile) -> Iterator[Found]:
    if "@" not in file.text and not mentions_credential(file.text):
        return
    is_ci = _CI.search(file.path)
    for entry in entries(file):
        if is_ci and _STARTED_BY_CI.search(f"{entry.key}={entry.value}".lower()):
            continue
        if entry.key in _ILLUSTRATIONS or entry.parent in _ILLUSTRATIONS:
            continue
        name = f"{entry.parent}.{entry.key}" if needs_parent(entry.key) else entry.key
        named = secret_named(name, entry.value)
        secrets = [named] if named else secrets_within(entry.value)
        yield from (Found(secret, entry.line, entry.line) for secret in secrets)


def _hits(path: str, found: Iterable[Found], least: Strength) -> Iterator[Hit]:
    distinct = {(one.line, one.secret.value): one for one in found if one.secret.strength >= least}
    for one in distinct.values():
        label = one.secret.label
        # Sixteen bits tell a changed secret from a moved one, and are too few to confirm a guess.
        trace = digest(one.secret.value)[:4]
        yield Hit(
            f"{label} is written in this file.",
            path,
            one.line,
            one.end_line,
            Anchor(code=digest(label, trace), shape=trace),
            one.evidence,
            confidence=_CONFIDENCE[one.secret.strength],
            remedy=for_secret(path, one.secret),
        )


RULE = Rule(
    id="hardcoded-secret",
    phase="security",
    category="security",
    summary="A real-looking credential is written in source or configuration.",
    explanation="""
        Whoever can read the repository, or any copy of its history, can use the credential. The
        rule finds providers' keys and private keys anywhere in a file, real-looking values under
        the name of a credential, and passwords in URLs, connection strings and headers.
        Placeholders, field names, hashes, ciphertext, public keys and environment look-ups are
        left alone, but a look-up's literal default is not. In tests, fixtures, documentation and
        example files only a provider's live key counts, and in built or copied scripts only a key
        or a long, random value. The value is never shown or stored.
    """,
    cure="Revoke the credential, and read its replacement from the environment or a secret store.",
    impact=9,
    effort=7,
    innovation=2,
    tags=("secrets",),
    standards=("CWE-798", "OWASP A07:2021"),
    absorbs=("B105", "B106", "B107"),
    aliases=(
        "nosec",
        "nosec:B105",
        "nosec:B106",
        "nosec:B107",
        *noqa_aliases("B105", "B106", "B107"),
        "allowlist-secret",
        "eslint:no-secrets",
        "eslint:no-hardcoded-passwords",
        "eslint:no-hardcoded-secrets",
        "biome:*/noSecrets",
    ),
    checks=(
        FileCheck(PYTHON, find_in_python, EVERY_ROLE),
        FileCheck(CONFIGURATION, find_in_configuration, EVERY_ROLE),
        FileCheck(JAVASCRIPT, find_in_script, EVERY_ROLE),
        FileCheck(PAGE, find_in_page, EVERY_ROLE),
    ),
    example=Example(
        bad={"settings.py": 'SMTP_PASSWORD = "Tr0ub4dor&3"'},
        good={
            "settings.py": """
                import os

                SMTP_PASSWORD = os.environ["SMTP_PASSWORD"]
            """
        },
    ),
)
