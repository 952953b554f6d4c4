"""Finding credentials in scripts, in pages and in any text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from msgspec import Struct

from lobbi_hooks.core.finding import Evidence
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.labels import illustrates, labels_of, literals
from lobbi_hooks.languages.secrets import (
    Secret,
    Strength,
    credential_named,
    secret_named,
    secrets_within,
    shaped_in,
)
from lobbi_hooks.languages.secrets.naming import mentions_credential

_QUOTED_VALUE = regex(r"""[:=] ?(["'`])((?:Bearer )?[^\s"'`]{8,500}+)\1""")
_NAME_BEFORE = regex(r"""([\w-]+)["']? ?\Z""")
_SHORTEST, _SHORTEST_UNPARSED, _LONGEST_NAME = 8, 20, 60


class Found(Struct, frozen=True):
    secret: Secret
    line: int
    end_line: int
    evidence: tuple[Evidence, ...] = ()


def _placed(text: str, secrets: Iterable[tuple[int, Secret]]) -> Iterator[Found]:
    found = list(secrets)
    breaks = [match.start() for match in re.finditer("\n", text)] if found else []
    for offset, secret in found:
        line = bisect_left(breaks, offset) + 1
        yield Found(secret, line, line)


def by_shape(text: str) -> Iterator[Found]:
    strengths = {True: Strength.ISSUED, False: Strength.RANDOM}
    keys = shaped_in(text)
    return _placed(
        text, ((k.start, Secret(k.shape.label, k.text, strengths[k.shape.live])) for k in keys)
    )


def in_quotes(text: str, *, is_own: bool) -> Iterator[Found]:
    """`name: "value"` in text that is not parsed. Others' code must show a long, random value."""
    return _placed(text, _quoted(text, is_own))


def _quoted(text: str, is_own: bool) -> Iterator[tuple[int, Secret]]:
    for match in _QUOTED_VALUE.finditer(text):
        value, start = match[2], match.start()
        if not is_own and len(value) < _SHORTEST_UNPARSED:
            continue
        before = text[max(0, start - _LONGEST_NAME) : start]
        name = _NAME_BEFORE.search(before) if mentions_credential(before) else None
        secret = secret_named(name[1], value) if name else None
        for one in [secret] if secret else secrets_within(value) if "@" in value else ():
            if is_own or one.strength > Strength.CHOSEN:
                yield start, one


def in_script(script: Script) -> Iterator[Found]:
    for text, node in literals(script):
        if len(text) < _SHORTEST:
            continue
        secrets = []
        # Few strings could be a password under any name, and only their names are looked for.
        if secret_named("pwd", text):
            named = (secret_named(name, text) for name in labels_of(script, node))
            secrets = list(filter(None, named))[:1]
        if node.kind == "binary_expression" and not any(shaped_in(node.text)):
            secrets += (one.secret for one in by_shape(text))
        for secret in secrets or secrets_within(text):
            if not illustrates(node):
                yield Found(secret, node.line, node.end_line)
    for element in script.component.markup.descendants() if script.component else ():
        for attribute in getattr(element, "attributes", {}).values():
            value = attribute.value.strip("'") if credential_named(attribute.name) else ""
            is_text = not attribute.is_computed or value != attribute.value
            if is_text and (secret_given := secret_named(attribute.name, value)):
                yield Found(secret_given, attribute.line, attribute.line)
