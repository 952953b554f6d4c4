"""A file of `sources/`. It holds its own facts, so that a later run can take it up again."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from textwrap import fill

import msgspec

from lobbi_hooks.core.wording import listing
from lobbi_hooks.project.own_output import LIBRARY_DOCS, RUN_ID, earlier_runs
from lobbi_hooks.reports.markdown_text import code, document, fenced
from lobbi_hooks.reports.plain import inert_json
from lobbi_hooks.survey.library_docs.api import Api
from lobbi_hooks.survey.library_docs.called import MOST_PLACES
from lobbi_hooks.survey.library_docs.copies import Copy

SOURCES = "sources"

_WIDTH = 100
_FILE_NAME = re.compile(r".+-(\d{8}T\d{6}Z)\.md")
_FACTS = re.compile(r"(?ms)^(`{3,})json\n(?P<facts>.*?)\n\1\n")


def as_page(copy: Copy, api: Sequence[Api], *, is_stale: bool) -> str:
    facts = msgspec.to_builtins(copy)
    taken = facts.pop("taken")
    blocks = [
        f"# {code(copy.name)} {code(copy.package.version)}",
        code(copy.package.summary),
        f"Taken at {taken} from {code(copy.origin)}.",
        *["**STALE:** this copy is 7 days old or more, and could not be refreshed."] * is_stale,
        *(block for used in api for block in _entry(used)),
        "## Facts",
        fenced(inert_json(json.dumps(facts, indent=2)).split("\n"), "json"),
    ]
    return document(blocks)


def _entry(api: Api) -> Iterator[str]:
    declared = api.declaration
    yield f"## {code(declared.name)}{' (deprecated)' * declared.is_deprecated}"
    said = {
        "": declared.signature,
        "    ": declared.summary,
        "Deprecated: " if declared.is_deprecated else "Deprecated in some uses: ": declared.advice,
    }
    # In a fence, a package's HTML, images and links are shown and do nothing.
    lines = (
        fill(label + its.text, _WIDTH, subsequent_indent="    ")
        for label, its in said.items()
        if its
    )
    yield fenced("\n".join(lines).split("\n"), "text")
    yield f"Declared at {code(api.citations[0][1].place)}. Used at {used_at(api)}."


def used_at(api: Api) -> str:
    return listing(list(map(code, api.places)), MOST_PLACES)


def earlier_copies(evidence: Path) -> Iterator[Copy]:
    """A file that is not whole is passed over."""
    seen = set()
    for run in earlier_runs(evidence, LIBRARY_DOCS):
        for file in sorted((run / SOURCES).glob("*.md")):
            # Each run holds the copies that it reused, and those need reading only once.
            key = file.name, file.lstat().st_size
            if key not in seen and not file.is_symlink() and (copy := _read(file)):
                seen.add(key)
                yield copy


def _read(file: Path) -> Copy | None:
    try:
        parts, named = _FACTS.search(file.read_text("utf-8-sig")), _FILE_NAME.fullmatch(file.name)
        if not parts or not named:
            return None
        facts = json.loads(parts["facts"])
        facts["taken"] = datetime.strptime(named[1], RUN_ID).replace(tzinfo=UTC)
        return msgspec.convert(facts, Copy)
    except (OSError, ValueError, TypeError, KeyError, msgspec.MsgspecError):
        return None
