"""Hiding whatever may be a secret in text that a report quotes."""

import re
from collections.abc import Container, Iterator
from functools import partial

from lobbi_hooks.languages.secrets.judging import may_be_secret, secret_named, secrets_within
from lobbi_hooks.languages.secrets.named_values import named_values
from lobbi_hooks.languages.secrets.naming import credential_named
from lobbi_hooks.languages.secrets.providers import shapes_in
from lobbi_hooks.languages.secrets.values import grants_nothing, is_chosen_password, is_random

MASK = "****"
_QUOTED = r"""(?=["'`]([^\s"'`]{8,4096}+)["'`])"""
_BARE_VALUE = r"""(?:[:=]\s*+|^\s*+-\s++)([^\s"'`,;]{8,4096}+)"""
_WHOLE_VALUE = r"""(?:^|[:=])\s*+([^\s"'`]{8,4096}+)(?=\s*+(?:#|$))"""
_LONG_WORD = r"[A-Za-z\d+/_=-]{20,}"
_NAME = r"[A-Za-z_][\w.-]*"
_CODE = r"[\w.]+[(\[].*|[A-Za-z_]+(\.[A-Za-z_]\w*)+"
_URL_PASSWORD = r"(?<=://)([^\s:/@\"']{0,100}+:)[^\s/\"']{1,200}@"
_UNQUOTED = r"""[^\s"'`]{8,4096}+"""
_CALL = r"[\w.]+[(\[](.*[()\[\],:])?"
_LONE_PIECE = r"""\s*+(?:[bru]?["'])?([^\s"']++)["')\s]*+"""
_OPEN_LITERAL = r"""([\w.-]{1,80}+) ?= ?[(\\](?:\s*+[bru]?["'][^\s"']*+["'])*+\s*+$"""
_FULL_PEM_LINE = r"[A-Za-z\d+/]{64}\s*$"
_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----|Private-Lines: \d+)"
    r"((?:[\w\s+/=\\\"'`,#*:.]|-(?!-)){40,20000}+)"
)
_KEY_TEXT = r"\\+[rn]|([A-Za-z\d/=][A-Za-z\d+/=]*+)"
_STRING = "|".join(rf"{quote}(?:[^\s{quote}\\]|\\\S){{1,4096}}+{quote}" for quote in "\"'`")
_LITERAL = _STRING
_LITERALS = rf"(?:{_STRING})(?:[\s+\\]*+b?(?:{_STRING}))*+"
_SHELL_SETTING = (
    r"(?<![\w.-])([A-Z][A-Z\d_]*+|--[a-z][a-z-]*+)=([^\s\"'`$;&|,()\[\]]{4,200}+)(?=[\s\"';&|]|$)"
)
# These programs take a password after a flag that elsewhere means a port, a path or a user.
_PASSWORD_FLAG = r"""(?x)(\b(?:mysql\w{0,12}|mariadb|7za?|rar)\b[^|;&]{0,200}?[\s"']-p
    | \b(?:sshpass|mongo\w{0,8}|login)\b[^|;&]{0,200}?\s-p\ ?
    | \bredis-cli\b[^|;&]{0,200}?\s-a\s
    | \bcurl\b[^|;&]{0,200}?\s(?:-u|--user)\ ?["']?[^\s:]{1,80}:
    | --pass(?:word|wd)?\s)
    (["']?)(?![-$%{<,])[^\s"'`]{1,200}"""
_IS_NO_VALUE = re.compile(r"(?i)\s*|true|false|null|none|password|(Bearer )?\$?\{+[\w. ]+\}+")
_NAME_REACH, _SHORTEST = 200, 8


def masked_across_lines(text: str, *, is_code: bool = True) -> str:
    """Hides what one line does not show to be a secret: a private key, a sum of literals,
    or any value under a secret-like name.

    Every line stays where it is, and must still go through `masked`.
    """
    text = re.sub(
        _PRIVATE_KEY, lambda key: key[1] + re.sub(_KEY_TEXT, _mask_key_text, key[2]), text
    )
    pieces, known, done = [], set(), 0
    for start, end in sorted(named_values(text, is_code=is_code)):
        if start >= done and not _IS_NO_VALUE.fullmatch(text, start, end):
            pieces += [text[done:start], re.sub(r"\S[^\n]*", MASK, text[start:end])]
            known.add(text[start:end])
            done = end
    return re.sub(_LITERALS, partial(_mask_literals, known), "".join([*pieces, text[done:]]))


def _mask_key_text(piece: re.Match[str]) -> str:
    return piece[0] if piece[1] is None else MASK


def _mask_literals(known: Container[str], run: re.Match[str]) -> str:
    pieces = [one[1:-1] for one in re.findall(_LITERAL, run[0])]
    value = re.sub(r"\\(.)", r"\1", "".join(pieces))
    if len(value) < _SHORTEST and value not in known:
        return run[0]
    # Under whatever name it is used, which may be far away.
    is_sum = len(pieces) > 1 and may_be_secret(value)
    is_secret = is_sum or value in known or secret_named("pwd", value)
    return (
        re.sub(_LITERAL, lambda match: match[0][0] + MASK + match[0][0], run[0])
        if is_secret
        else run[0]
    )


def masked(line: str, above: str = "") -> str:
    """It errs toward hiding. `above` is the text before the line, which may hold a value's name."""
    above = above[-_NAME_REACH:]
    names = [one for one in set(re.findall(_NAME, f"{above} {line}")) if credential_named(one)]
    suspects = {*_suspects(line, names), *_named_words(line, names), *_continued(line, above)}
    for value in sorted(suspects, key=lambda suspect: (-len(suspect), suspect)):
        line = line.replace(value, MASK)
    line = re.sub(_PASSWORD_FLAG, rf"\1\2{MASK}", line)
    return re.sub(_URL_PASSWORD, rf"\1{MASK}@", re.sub(_SHELL_SETTING, _mask_setting, line))


def _mask_setting(setting: re.Match[str]) -> str:
    """A shell needs no quotes around a password, however plain a word it is."""
    name, value = setting.groups()
    is_secret = _is_weak_password(name.lstrip("-"), value) and not re.fullmatch(_CODE, value)
    return f"{name}={MASK}" if is_secret else setting[0]


def _suspects(line: str, names: list[str]) -> Iterator[str]:
    yield from shapes_in(line)
    yield from (secret.value for secret in secrets_within(line))
    yield from filter(is_random, re.findall(_LONG_WORD, line))
    bare = (one for one in re.findall(_BARE_VALUE, line) if not re.fullmatch(_CODE, one))
    # In configuration a value may hold punctuation, or stand alone below its name.
    for value in re.findall(_WHOLE_VALUE, line):
        is_code = re.fullmatch(_CODE, value.rstrip(",;)")) or value[-1] in ",;("
        if not is_code and any(secret_named(name, value) for name in names):
            yield value
    for value in (*re.findall(_QUOTED, line), *bare):
        yield from (secret.value for secret in secrets_within(value))
        is_named = any(secret_named(name, value) for name in names)
        if is_named or is_chosen_password(value) or (is_random(value) and "(" not in value):
            yield value


def _is_weak_password(name: str, value: str) -> bool:
    is_label = credential_named(value) or name.lower() in ("credentials", "auth")
    return bool(credential_named(name)) and not is_label and not grants_nothing(value)


def _named_words(line: str, names: list[str]) -> Iterator[str]:
    """Outside code a value needs no quotes, may have a line to itself, and may hold any sign."""
    for word in re.findall(_UNQUOTED, line) if names else ():
        value = re.split("[=:]", word, maxsplit=1)[-1] or word
        is_call = re.fullmatch(_CALL, value)
        if not is_call and any(secret_named(name, value) for name in names):
            yield value


def _continued(line: str, above: str) -> Iterator[str]:
    """A piece of a secret that is written over several lines is too short to judge alone."""
    if piece := re.fullmatch(_LONE_PIECE, line):
        opened = re.search(_OPEN_LITERAL, above)
        is_literal = line.rstrip(") ").endswith(("'", '"'))
        if (opened and is_literal and credential_named(opened[1])) or re.search(
            _FULL_PEM_LINE, above
        ):
            yield piece[1]
