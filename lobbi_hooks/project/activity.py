"""Which files people are working on. It bears on advice, and never on the score."""

from collections import Counter
from collections.abc import Iterable, Sequence

from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.snapshot import Content, Snapshot, committed

_MOST_COMMITS = 300
_RECENT_SECONDS = 90 * 24 * 60 * 60
_SWEEP = 100
"""A commit of more files than this is a reformatting or a move, and says nothing of any one."""


def changed(
    paths: Iterable[str], head: Snapshot, bases: Sequence[Snapshot], repository: Repository | None
) -> set[str]:
    """The paths that differ from every base or, without a base, from the last commit."""
    if not bases and repository and (commit := repository.commit("HEAD")):
        bases = [committed(head.root, repository, commit)]
    found = {path for path in paths if path in head} if bases else set()
    for base in bases:
        found -= _kept(sorted(path for path in found if path in base), head, base)
    return found


def _kept(paths: Sequence[str], head: Snapshot, base: Snapshot) -> set[str]:
    # Git may check a file out with other line endings than it stores.
    unlike = [path for path in paths if head.content_id(path) != base.content_id(path)]
    versions = zip(unlike, head.read_many(unlike), base.read_many(unlike), strict=True)
    return set(paths) - {path for path, now, before in versions if _lines(now) != _lines(before)}


def _lines(content: Content) -> list[bytes]:
    return content.splitlines() if isinstance(content, bytes) else []


def churn(repository: Repository | None) -> Counter[str]:
    """Count each path's commits in the 90 days before the newest commit, not before today."""
    if repository is None:
        return Counter()
    log = repository.ask(
        *("-c", "protocol.allow=never"),  # a partial clone must not fetch what it lacks
        *("log", f"-{_MOST_COMMITS}", "--no-merges", "--no-show-signature"),
        "--min-parents=1",  # the first commit, or a shallow clone's oldest, adds every file
        *("--format=%x01%ct", "--name-only", "--no-renames", "-z"),
        f"--relative={repository.prefix}" if repository.prefix else "--no-relative",
    )
    records = [part.partition("\0") for part in (log or "").split("\x01")]
    commits = [
        (int(time), names.strip("\n\0").split("\0"))
        for time, _, names in records
        if time.isdecimal()
    ]
    since = max((time for time, _ in commits), default=0) - _RECENT_SECONDS
    recent = (paths for time, paths in commits if time >= since and len(paths) <= _SWEEP)
    return Counter(path for paths in recent for path in paths)
