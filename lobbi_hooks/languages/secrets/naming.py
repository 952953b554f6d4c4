"""Which names say that their value is a credential."""

import re
from enum import StrEnum
from functools import lru_cache

from lobbi_hooks.core.finding import WORD_PART
from lobbi_hooks.languages.secrets.values import is_word


class Credential(StrEnum):
    PASSWORD = "password"
    TOKEN = "token"
    KEY = "key"
    SECRET = "secret"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STEMS = ("pass", "pw", "secret", "token", "key", "auth", "cred", "bearer", "pepper", "_pat", "jwt")
"""Every name of a credential holds one of these, in lower case."""

_NOUNS = (
    (re.compile(r"\w*(password|passwd|passphrase)s?|(db|smtp)?(pass|pwd?)"), Credential.PASSWORD),
    (re.compile(r"\w*secrets?|credentials?|creds|auth|authorization|pepper"), Credential.SECRET),
    (re.compile(r"(api|auth|access|refresh|bot|bearer)?tokens?|bearer|pat|jwt"), Credential.TOKEN),
    (re.compile(r"\w*(api|secret|access|private|auth|app|account|master)keys?"), Credential.KEY),
)
# Most keys are of a cache, a table or a dictionary: a key is a credential only by what it opens.
_KINDS_OF_KEY = _words("""
    api secret private access signing sign encryption encrypt decryption crypto cipher auth
    license licence master app application client hmac aes fernet jwt subscription account admin
    service role server webhook shared deploy write developer integration security token tls
""")
_SERVICES = _words("""
    stripe openai anthropic sendgrid mailgun mailchimp twilio aws azure algolia datadog gemini
    github gitlab slack discord telegram
""")
_SUFFIXES = _SERVICES | _words("""
    prod production live staging stage dev development default fallback fallbacks old new value
    str string bytes b base hex raw plain plaintext v primary secondary backup
""")
_HARMLESS = _words("""
    public publishable anon hashed encrypted sealed example sample fake dummy mock test testing
    placeholder invalid wrong bad expired docsearch checksum redacted masked
""")
# Harmless only right before `token` or `key`: a page token is, a page's access token is not.
_KINDS_OF_MARKER = _words("""
    pub site search csrf xsrf page next continuation sync cursor cancel cancellation idempotency
    website widget verification pad eos bos unk cache max min num
""")
# Such keys are named by an id or a fingerprint, and never leave their store.
_KEY_STORES = _words("kms gpg pgp")
_KINDS_OF_PASS = _words("first second third last final single multi render compiler forward")
# Bundlers put these variables in the page that every visitor gets.
_FOR_BROWSERS = (
    "vite_",
    "react_app_",
    "vue_app_",
    "gatsby_",
    "firebase",
    "next_public_",
    "expo_public_",
    "nuxt_public_",
)
_SEARCH_ONLY = (["search", "api", "key"], ["only", "api", "key"])
_LONGEST_NAME = 100


def mentions_credential(text: str) -> bool:
    """Whether the name of a credential may stand anywhere in it."""
    return any(map(text.lower().__contains__, STEMS))


@lru_cache(maxsize=8192)
def credential_named(name: str) -> Credential | None:
    """The kind of credential that a name's last noun stands for: none for `token_url`."""
    lowered = name.lower()
    if len(name) > _LONGEST_NAME or not mentions_credential(name):
        return None
    words = [word.lower() for word in WORD_PART.findall(name)]
    while words and words[-1] in _SUFFIXES:
        words.pop()
    if not words or not _HARMLESS.isdisjoint(words[-4:]):
        return None
    if lowered.startswith(_FOR_BROWSERS) and "secret" not in words:
        return None
    is_marker = words[-1].startswith(("token", "key")) and _KINDS_OF_MARKER & set(words[-2:-1])
    is_for_search = {"algolia", "search"} <= set(words) or words[-3:] in _SEARCH_ONLY
    if is_marker or is_for_search:
        return None
    return _kind(words[-1], set(words[-3:-1]))


def is_secret_like(name: str) -> bool:
    """More than `credential_named` accepts: `test_password` and `page_token` too."""
    if len(name) > _LONGEST_NAME or not mentions_credential(name):
        return False
    words = WORD_PART.findall(name)
    return any(credential_named("_".join(words[start:])) for start in (0, -2, -1))


def _kind(noun: str, qualifiers: set[str]) -> Credential | None:
    if noun in ("key", "keys"):
        is_id = qualifiers & _KEY_STORES and not qualifiers & {"private", "secret", "access", "api"}
        opens_something = qualifiers & _KINDS_OF_KEY or qualifiers & _SERVICES
        return Credential.KEY if opens_something and not is_id else None
    if noun == "pass" and qualifiers & _KINDS_OF_PASS:
        return None
    return next((kind for pattern, kind in _NOUNS if pattern.fullmatch(noun)), None)


def needs_parent(key: str) -> bool:
    """Whether a key says nothing without the one above it, as in `token: {prod: ...}`."""
    return key.lower() == "key" or key.lower() in _SUFFIXES


def is_plain_name(name: str) -> bool:
    """Whether it is made of words, and so cannot itself be a secret."""
    if not re.fullmatch(r"[A-Za-z_.-]{1,60}\d{0,2}", name):
        return False
    words = WORD_PART.findall(name)
    known = sum(len(word) for word in words if is_word(word) or credential_named(word))
    return len(words) <= 8 and known * 2 >= sum(map(len, words))
