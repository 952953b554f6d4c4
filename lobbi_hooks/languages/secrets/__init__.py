"""Telling credentials from the strings that resemble them, whatever the language."""

from lobbi_hooks.languages.secrets.judging import (
    Secret,
    Strength,
    may_be_secret,
    secret_named,
    secrets_within,
    signing_key,
)
from lobbi_hooks.languages.secrets.naming import STEMS, credential_named, needs_parent
from lobbi_hooks.languages.secrets.providers import shaped_in

__all__ = [
    "STEMS",
    "Secret",
    "Strength",
    "credential_named",
    "may_be_secret",
    "needs_parent",
    "secret_named",
    "secrets_within",
    "shaped_in",
    "signing_key",
]
