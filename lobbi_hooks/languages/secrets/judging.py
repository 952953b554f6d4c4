"""From a name and a value to a verdict, in any language."""

import base64
import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from urllib.parse import unquote

from msgspec import Struct

from lobbi_hooks.languages.secrets.naming import (
    Credential,
    credential_named,
    is_plain_name,
    mentions_credential,
)
from lobbi_hooks.languages.secrets.providers import has_shape, shaped_in
from lobbi_hooks.languages.secrets.values import (
    grants_nothing,
    is_chosen_password,
    is_fake,
    is_prose,
    is_random,
    is_template,
    is_word,
)


class Strength(IntEnum):
    """How surely a value is a real credential."""

    DOUBTFUL = -1
    """Such keys are more often public than not."""
    PLAIN = 0
    """Ordinary words, which are a credential only because the code signs with them."""
    CHOSEN = 1
    """A password that a person made up."""
    RANDOM = 2
    ISSUED = 3
    """It has the shape of a provider's live keys."""


class Secret(Struct, frozen=True):
    label: str
    """What it is, in words that may be shown."""
    value: str
    """Never to be shown or stored."""
    strength: Strength
    name: str = ""
    """What the code calls it, if that may be shown."""


_SCHEME = re.compile(r"(?:Bearer|Basic|Token|Bot|Api-?Key) +", re.IGNORECASE)
_HEADER = (
    r"(?i)(?:\A|authorization[\"']?: *[\"']?)"
    r"((?:Bearer|Basic|Token) [\w.~+/=-]{12,4096}+)(?=[\"']|\s*\Z)"
)
_URL_PASSWORD = r"://([^\s:/@\"']{0,100}+):([^\s/\"']{1,200})@([\w.-]{0,200}+)"
_SETTING = (
    r"""(?<![\w.-])([\w.-]{2,60}+)=["']?([^\s;&"',`\\()\[\]]{8,500}+)(?![(\[])"""
    r"""|\$\{([\w.-]{2,60}+):[-=]?([^\s}]{8,500}+)\}"""
)
_FALLBACK = re.compile(r"\$\{[\w.-]+:[-=]?([^?].*)\}")
_NOT_A_REAL_HOST = r"[\w-]*|127\.0\.0\.1|0\.0\.0\.0|(.*\.)?example\.\w+"
_HEX_DIGEST = r"[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}"
_RUN = r"[\w+-]{12,}"
_UNSET = r"(?i)test|dev|local|demo|default|insecure|unsafe|override|unused|build"
_APP_PASSWORD = re.compile(r"[a-z]{4}( [a-z]{4}){3}")
_JWT = re.compile(r"eyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]*")
# The claims of the tokens that manuals print, and of those that Supabase gives to browsers.
_OPEN_CLAIMS = re.compile(rb'"1234567890"|J(ohn|ane) Doe|"supabase-demo"|"role": ?"anon"')
_DJANGO_PREFIX = "django-insecure-"
_SHORTEST_PASSWORD, _SHORTEST_KEY = 8, 12


def secret_named(name: str, value: str) -> Secret | None:
    """The value as a secret, if its name says that it is one and it looks real."""
    kind = credential_named(name)
    if kind is None:
        return None
    value = value.strip()
    if fallback := _FALLBACK.fullmatch(value):
        value = fallback[1]
    strength = _strength(value, kind)
    # In a user's record, `password` holds the hash.
    if strength is None or (name == "password" and re.fullmatch(_HEX_DIGEST, value)):
        return None
    shown = is_plain_name(name) and name.lower() not in value.lower()
    if not shown:
        return Secret(f"A {kind}", value, strength)
    return Secret(f"The {kind} given to `{name}`", value, strength, name)


def signing_key(value: str, *, is_setting: bool = False) -> Secret | None:
    """A literal that signs sessions or tokens. A setting may hold a stand-in, to be replaced."""
    is_stand_in = is_template(value) or (
        is_setting and (is_fake(value) or re.search(_UNSET, value))
    )
    if not value.strip() or is_stand_in or has_shape(value) or "-----BEGIN" in value:
        return None
    return Secret("A key that signs sessions or tokens", value, Strength.PLAIN)


def secrets_within(text: str) -> Iterator[Secret]:
    """The secrets that a string itself labels: in a URL, a header or a connection string."""
    if "://" in text and "@" in text:
        yield from _url_passwords(text)
    if "Bearer " in text or "Basic " in text or "oken " in text:
        yield from _headers(text)
    if ("=" in text or "${" in text) and mentions_credential(text):
        yield from _settings(text)


def _headers(text: str) -> Iterator[Secret]:
    for match in re.finditer(_HEADER, text):
        if strength := _strength(match[1], Credential.TOKEN):
            yield Secret("The credential of an Authorization header", match[1], strength)


def _settings(text: str) -> Iterator[Secret]:
    for match in re.finditer(_SETTING, text):
        name, value = match[1] or match[3], match[2] or match[4]
        # Links to badges, images and shared pages carry a `token` that is meant to be seen.
        if name in ("token", "auth", "secret", "pwd") and "://" in text:
            continue
        if secret := secret_named(name, value):
            yield secret


@lru_cache(maxsize=4096)
def may_be_secret(text: str) -> bool:
    """Whether a string should be kept out of a cache. It errs toward yes."""
    if (
        has_shape(text)
        or re.search(_URL_PASSWORD, text)
        or _APP_PASSWORD.fullmatch(text)
        or any(secrets_within(text))
    ):
        return True
    words = {
        one for one in (*text.split(), *re.findall(_RUN, text)) if len(one) >= _SHORTEST_PASSWORD
    }
    return any(is_random(word) or is_chosen_password(word) for word in words)


def _url_passwords(text: str) -> Iterator[Secret]:
    for match in re.finditer(_URL_PASSWORD, text):
        user, password, host = match.groups()
        strength = _strength(unquote(password), Credential.PASSWORD)
        is_weak = strength is Strength.CHOSEN and re.fullmatch(_NOT_A_REAL_HOST, host)
        if strength and not is_weak and user != password:
            yield Secret("The password in a URL", password, strength)


def _strength(value: str, kind: Credential) -> Strength | None:
    if scheme := _SCHEME.match(value):
        value = value[scheme.end() :]
    value = value.removeprefix(_DJANGO_PREFIX)
    if _APP_PASSWORD.fullmatch(value):
        is_made = sum(map(is_word, value.split())) < 3 and not is_fake(value.replace(" ", ""))
        return Strength.RANDOM if is_made and kind is not Credential.TOKEN else None
    if _is_open_jwt(value):
        return None
    if len(value) < _SHORTEST_PASSWORD or is_prose(value):
        return None
    strength = _apparent_strength(value, kind)
    # What has a provider's shape is judged by that shape alone.
    return None if strength is None or grants_nothing(value) or has_shape(value) else strength


def _apparent_strength(value: str, kind: Credential) -> Strength | None:
    if decoded := _from_base64(value):
        if any(shaped_in(decoded)):
            return Strength.RANDOM
        return _strength(decoded.rpartition(":")[2], Credential.PASSWORD)
    is_password = kind is Credential.PASSWORD
    if len(value) >= (10 if is_password else _SHORTEST_KEY) and is_random(value):
        return Strength.RANDOM
    may_be_chosen = is_password or (kind is not Credential.TOKEN and len(value) >= _SHORTEST_KEY)
    return Strength.CHOSEN if may_be_chosen and is_chosen_password(value) else None


def _is_open_jwt(value: str) -> bool:
    token = _JWT.fullmatch(value)
    # Whole groups of four decode without padding.
    claims = base64.urlsafe_b64decode(token[1][: len(token[1]) // 4 * 4]) if token else b""
    return _OPEN_CLAIMS.search(claims) is not None


def _from_base64(value: str) -> str | None:
    """The text that it encodes, if it does: Kubernetes and Basic authentication hide it so."""
    try:
        text = base64.b64decode(value, validate=True).decode("ascii").strip()
    except ValueError:
        return None
    return text if text.replace("\n", "").isprintable() else None
