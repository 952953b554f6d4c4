"""Manifests, task runners, CI and tool configuration: what a project declares about itself."""

from lobbi_hooks.languages.manifests.document import Document
from lobbi_hooks.languages.manifests.formats import format_of
from lobbi_hooks.languages.source import Language

__all__ = ["MANIFEST", "Document"]


def _claims(path: str) -> bool:
    return format_of(path) is not None


MANIFEST = Language(
    name="manifest", claims=_claims, parse=Document, outline=Document.outline, surroundings=True
)
