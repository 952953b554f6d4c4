"""The lines that a change adds or edits, and when it did."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence

from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.snapshot import Snapshot

_TARGET = rb'(?m)^\+\+\+ "?b/(.*?)"?\t?$'
_HUNK = rb"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@"
# The user's settings of git must not change the answer.
_DIFF = (
    *("-c", "core.quotePath=true", "diff", "-U0", "--inter-hunk-context=0", "--find-renames"),
    *("--diff-algorithm=myers", "--no-color", "--no-ext-diff", "--no-textconv", "--text"),
    "--dst-prefix=b/",
)


def changed_lines(
    repository: Repository, head: Snapshot, bases: Sequence[Snapshot], endings: Sequence[str]
) -> dict[str, set[int]]:
    """By file, of those with these endings. A merge changes only what no parent had."""
    first, *others = (dict(_against(repository, head, base, endings)) for base in bases)
    return {
        path: lines.intersection(*(other.get(path, ()) for other in others))
        for path, lines in sorted(first.items())
        if path in head
    }


def _against(
    repository: Repository, head: Snapshot, base: Snapshot, endings: Sequence[str]
) -> Iterator[tuple[str, set[int]]]:
    unseen = {path for path in head.paths if path not in base and path.endswith(tuple(endings))}
    if base.revision:
        trees = filter(None, (base.revision, head.revision))
        patterns = (f"*{ending}" for ending in endings)
        patch = repository.run(*_DIFF, *trees, "--", *patterns)
        for part in patch.split(b"\ndiff --git "):
            if target := re.search(_TARGET, part):
                name = os.fsdecode(codecs.escape_decode(target[1])[0])
                hunks = ((int(start), int(size or 1)) for start, size in re.findall(_HUNK, part))
                lines = {line for start, size in hunks for line in range(start, start + size)}
                if name.startswith(head.prefix):
                    yield name.removeprefix(head.prefix), lines
        unseen -= {name.removeprefix(head.prefix) for name in repository.records("ls-files", "-z")}
    # Git's diff leaves out what is not yet added.
    for path in unseen if head.revision is None or base.revision is None else ():
        yield path, set(range(1, head.read_any_size(path).count(b"\n") + 2))


def edited_after(
    repository: Repository, head: Snapshot, paths: Sequence[str], moment: float
) -> Iterator[str]:
    """The paths edited after `moment`. A committed file goes by its commit's time."""
    files = {path: head.root / path for path in paths}
    for path, file in files.items():
        if not file.exists() or file.stat().st_mtime > moment:
            name = head.prefix + path
            time = repository.ask("log", "-1", "--format=%ct", "--", f":(literal){name}")
            is_committed = repository.ask("rev-parse", f"HEAD:{name}") == head.content_id(path)
            if not (time and is_committed and int(time) + 1 <= moment):
                yield path
