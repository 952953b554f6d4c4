"""Comments that silence rules, in any language's comment form."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.core.triage import Suppression

MARKER = re.compile(r"lobbi:\s*ignore|nosec|allowlist|gitleaks:allow")
_IGNORE = re.compile(r"lobbi:\s*ignore(?P<file>-file)?\[(?P<names>[\w\s,.-]+)\]")
_NOSEC = re.compile(r"#\s*nosec\b(?P<rest>[^#]*)")
# As detect-secrets and gitleaks spell it.
_ALLOWED_SECRET = re.compile(r"pragma: ?allowlist[ -](?P<next>nextline[ -])?secret|gitleaks:allow")
_COMMENT_STARTS = ("#", "//", ";", "--", "/*", "<!--", "{#")


class Comment(Struct, frozen=True):
    line: int
    text: str
    alone: bool
    """No code stands before it on its line."""


def suppressions_in(comments: Iterable[Comment], lines: Sequence[str]) -> tuple[Suppression, ...]:
    return tuple(found for comment in comments for found in _read(comment, lines))


def _read(comment: Comment, lines: Sequence[str]) -> Iterator[Suppression]:
    for match in _IGNORE.finditer(comment.text):
        names = tuple(match["names"].replace(",", " ").split())
        line = _next_code_line(comment.line, lines) if comment.alone else comment.line
        yield Suppression(names, None if match["file"] else line)
    if nosec := _NOSEC.search(comment.text):
        ids = re.findall(r"\bB\d{3}\b", nosec["rest"])
        yield Suppression(tuple(f"nosec:{one}" for one in ids) or ("nosec",), comment.line)
    if allowed := _ALLOWED_SECRET.search(comment.text):
        yield Suppression(("allowlist-secret",), comment.line + bool(allowed["next"]))


def _next_code_line(after: int, lines: Sequence[str]) -> int:
    for index in range(after, len(lines)):
        text = lines[index].strip()
        if text and not text.startswith(_COMMENT_STARTS):
            return index + 1
    return after


def trailing_comments(lines: Sequence[str]) -> Iterator[Comment]:
    """The comments that may hold a suppression, in a format that has no parser here."""
    for number, line in enumerate(lines, 1):
        if marker := MARKER.search(line):
            before = line[: marker.start()]
            if any(start in before for start in _COMMENT_STARTS):
                yield Comment(number, line, alone=before.lstrip().startswith(_COMMENT_STARTS))
