"""Finding credentials in scripts, in pages and in any text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.labels import illustrates, labels_of, literals, signing_keys
from lobbi_hooks.languages.javascript.tree import Node
from lobbi_hooks.languages.key_values import entries
from lobbi_hooks.languages.secrets import (
    Secret,
    Strength,
    credential_named,
    needs_parent,
    secret_named,
    secrets_within,
    shaped_in,
    signing_key,
)
from lobbi_hooks.languages.secrets.naming import mentions_credential
from lobbi_hooks.languages.secrets.providers import Shaped

_QUOTED_VALUE = r"""[:=] ?(\\?["'`])((?:Bearer )?[^\s"'`\\]{8,500}+)\1"""
_URL = r"""://[^\s/@"']{3,300}+@[\w.-]*"""
_NAME_BEFORE = r"""([\w-]+)(\\?["']\]?)? ?\Z"""
# What a CI job starts for its own tests: its database, and the application with some key.
_STARTED_BY_CI = (
    r"^(\w*(postgres|mysql|maria|mongo|redis|rabbit)|pg|db_|database_)\w*pass"
    r"|^(django_)?secret_key=|(cookie|session|jwt)_secret|@[\w-]+[:/]|@127\."
)
ILLUSTRATIONS = frozenset({"example", "examples", "openapi_examples", "encryptedData"})
_NODE_ENV = r"""[\w.]*\bNODE_ENV ?([=!])==? ?["'](development|production)["']"""
_HELP = r"(?im)^[ \t]*(usage|examples?)(:|[ \t]*$)"
_SHORTEST, _SHORTEST_UNPARSED, _LONGEST_NAME = 8, 20, 60


class Found(Struct, frozen=True):
    secret: Secret
    line: int
    end_line: int
    evidence: tuple[Evidence, ...] = ()
    is_stand_in: bool = False
    """It is an example in a program's help, or is used only in development."""


def is_help(text: str) -> bool:
    """It has a heading such as `Usage:`."""
    return re.search(_HELP, text) is not None


def _placed(text: str, secrets: Iterable[tuple[int, Secret]]) -> Iterator[Found]:
    found = list(secrets)
    breaks = [match.start() for match in re.finditer("\n", text)] if found else []
    for offset, secret in found:
        line = bisect_left(breaks, offset) + 1
        yield Found(secret, line, line)


def by_shape(text: str) -> Iterator[Found]:
    return _placed(text, ((key.start, _as_secret(key)) for key in shaped_in(text)))


def _as_secret(key: Shaped) -> Secret:
    strength = Strength.ISSUED if key.shape.live else Strength.RANDOM
    strength = Strength.DOUBTFUL if key.is_often_public else strength
    return Secret(key.shape.label, key.text, strength)


def in_urls(text: str) -> Iterator[Found]:
    urls = re.finditer(_URL, text) if "@" in text else ()
    return _placed(
        text, ((url.start(), secret) for url in urls for secret in secrets_within(url[0]))
    )


def in_entries(path: str, text: str, *, is_ci: bool) -> Iterator[Found]:
    if "@" not in text and not mentions_credential(text):
        return
    for entry in entries(path, text):
        if is_ci and re.search(_STARTED_BY_CI, f"{entry.key}={entry.value}".lower()):
            continue
        if entry.key in ILLUSTRATIONS or entry.parent in ILLUSTRATIONS:
            continue
        name = f"{entry.parent}.{entry.key}" if needs_parent(entry.key) else entry.key
        named = secret_named(name, entry.value)
        secrets = [named] if named else secrets_within(entry.value)
        yield from (Found(secret, entry.line, entry.line) for secret in secrets)


def in_quotes(text: str, *, is_own: bool) -> Iterator[Found]:
    """`name: "value"` in text that is not parsed. Others' code must show a long, random value."""
    return _placed(text, _quoted(text, is_own))


def _quoted(text: str, is_own: bool) -> Iterator[tuple[int, Secret]]:
    for match in re.finditer(_QUOTED_VALUE, text):
        value, start = match[2], match.start()
        if not is_own and len(value) < _SHORTEST_UNPARSED:
            continue
        before = text[max(0, start - _LONGEST_NAME) : start]
        name = re.search(_NAME_BEFORE, before) if mentions_credential(before) else None
        secret = secret_named(name[1], value) if name else None
        for one in [secret] if secret else secrets_within(value) if "@" in value else ():
            if is_own or one.strength > Strength.CHOSEN:
                yield start, one


def _is_for_development(node: Node) -> bool:
    """It is on the side of a test of `NODE_ENV` that production does not take."""
    for parent in node.ancestors():
        test = parent.child("condition")
        if test and (found := re.fullmatch(_NODE_ENV, test.text)):
            holds = (found[1] == "=") == (found[2] == "development")
            if node is parent.child("consequence" if holds else "alternative"):
                return True
        node = parent
    return False


def in_js(script: Script) -> Iterator[Found]:
    for text, node in signing_keys(script):
        if key := signing_key(text):
            yield Found(key, node.line, node.end_line, is_stand_in=_is_for_development(node))
    for text, node in literals(script):
        if len(text) < _SHORTEST:
            continue
        secrets = []
        # Few strings could be a password under any name, and only their names are looked for.
        if secret_named("pwd", text):
            named = (secret_named(name, text) for name in labels_of(script, node))
            secrets = list(filter(None, named))[:1]
        if node.kind == "binary_expression" and not any(shaped_in(node.text)):
            secrets += (found.secret for found in by_shape(text))
        for secret in secrets or secrets_within(text):
            if not illustrates(node):
                is_stand_in = is_help(text) or _is_for_development(node)
                yield Found(secret, node.line, node.end_line, is_stand_in=is_stand_in)
    for element in script.component.markup.descendants() if script.component else ():
        for attribute in getattr(element, "attributes", {}).values():
            value = attribute.value.strip("'") if credential_named(attribute.name) else ""
            is_text = not attribute.is_computed or value != attribute.value
            if is_text and (secret_given := secret_named(attribute.name, value)):
                yield Found(secret_given, attribute.line, attribute.line)
