"""Comments that silence rules, in any language's comment form."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from lobbi_hooks.core.triage import Suppression
from lobbi_hooks.languages.offsets import Span, Text
from lobbi_hooks.languages.silencers import silenced_by

MARKER = re.compile(r"lobbi:\s*ignore|nosec|allowlist|gitleaks:allow|(?i:noqa):[\w ,]*\bS\d")
_MARKER_WORDS = ("lobbi:", "nosec", "allowlist", "gitleaks:", "qa:", "QA:")
_FOREIGN = r"lint-(dis|en)able|^/\*\s*eslint\s|(biome|svelte)-ignore"
_IGNORE = r"lobbi:\s*ignore(?P<file>-file)?\[(?P<names>[\w\s,.-]+)\]"
_NOSEC = r"#\s*nosec\b(?P<rest>[^#]*)"
# A comment that names a check, even a misspelt one, is not meant for every rule.
_NAMED_CHECK = r"\b(?:[Bb](?=\w{0,3}\d)\w{2,4}\b|hardcoded_\w+)|(?<=^\s)[a-z]+(?:_\w+)+\s*$"
_BANDIT_IDS = {
    "hardcoded_password_string": "B105",
    "hardcoded_password_funcarg": "B106",
    "hardcoded_password_default": "B107",
    "hardcoded_sql_expressions": "B608",
}
_NOQA = r"#\s*(?P<file>(ruff|flake8):\s*)?(?i:noqa):(?P<codes>([\s,]*[A-Z]+\d+\b)+)"
# As detect-secrets and gitleaks spell it.
_ALLOWED_SECRET = r"pragma: ?allowlist[ -](?P<next>nextline[ -])?secret|gitleaks:allow"
_COMMENT_STARTS = ("#", "//", ";", "--", "/*", "{/*", "<!--", "{# ")


class Comment(Struct, frozen=True):
    line: int
    text: str
    alone: bool
    """No code stands before it on its line."""

    @property
    def end_line(self) -> int:
        return self.line + self.text.count("\n")


def has_marker(text: str) -> bool:
    """Looking for words first is many times quicker than `MARKER` over a whole file."""
    return any(word in text for word in _MARKER_WORDS) and MARKER.search(text) is not None


def comments_at(source: Text, spans: Iterable[Span]) -> list[Comment]:
    """One that code follows on its line is not alone. JSX wraps a comment in braces."""
    comments = []
    for start, end in spans:
        beside = source.before_on_line(start) + source.after_on_line(end)
        is_alone = not beside.strip(" \t{}")
        comments.append(Comment(source.line_at(start), source.between(start, end), is_alone))
    return comments


def suppressions_in(comments: Iterable[Comment], lines: Sequence[str]) -> tuple[Suppression, ...]:
    marked = [
        comment
        for comment in comments
        if MARKER.search(comment.text) or re.search(_FOREIGN, comment.text)
    ]
    code = [n for n, line in enumerate(lines, 1) if _is_code(line)] if marked else []
    followed = [(comment, _first_after(comment.end_line, code)) for comment in marked]
    foreign = ((comment.text, comment.line, following) for comment, following in followed)
    return (*(found for pair in followed for found in _read(*pair)), *silenced_by(foreign))


def _read(comment: Comment, following: int) -> Iterator[Suppression]:
    for match in re.finditer(_IGNORE, comment.text):
        names = tuple(match["names"].replace(",", " ").split())
        line = following if comment.alone else comment.line
        yield Suppression(names, None if match["file"] else line)
    if nosec := re.search(_NOSEC, comment.text):
        ids = [_BANDIT_IDS.get(one, one) for one in re.findall(_NAMED_CHECK, nosec["rest"])]
        yield Suppression(tuple(f"nosec:{one}" for one in ids) or ("nosec",), comment.line)
    if noqa := re.search(_NOQA, comment.text):
        codes = tuple(f"noqa:{one}" for one in re.findall(r"\w+", noqa["codes"]))
        if comment.alone or not noqa["file"]:
            yield Suppression(codes, None if noqa["file"] else comment.line)
    if allowed := re.search(_ALLOWED_SECRET, comment.text):
        yield Suppression(("allowlist-secret",), comment.line + bool(allowed["next"]))


def _is_code(line: str) -> bool:
    text = line.strip()
    return bool(text) and not text.startswith(_COMMENT_STARTS)


def _first_after(line: int, numbers: Sequence[int]) -> int:
    position = bisect_right(numbers, line)
    return numbers[position] if position < len(numbers) else line


def trailing_comments(lines: Sequence[str]) -> Iterator[Comment]:
    """The comments that may hold a suppression, in a format that has no parser here."""
    for number, line in enumerate(lines, 1):
        if marker := MARKER.search(line):
            before = line[: marker.start()]
            if any(start in before for start in _COMMENT_STARTS):
                yield Comment(number, line, alone=before.lstrip().startswith(_COMMENT_STARTS))
