"""The commits that a push would publish."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct

from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.snapshot import REGULAR_MODES, GitSnapshot, Snapshot


class Push(Struct, frozen=True):
    repository: Repository
    commits: tuple[str, ...]
    """As `git rev-list` takes them."""

    @classmethod
    def to(cls, remote: str, repository: Repository, tips: list[str], had: list[str]) -> "Push":
        return cls(repository, (*tips, "--not", *had, f"--remotes={remote}"))

    def start(self) -> str | None:
        """The newest published commit that it builds on."""
        lines = self.repository.ask("rev-list", "--boundary", "--topo-order", *self.commits, "--")
        return next((line[1:] for line in (lines or "").split() if line.startswith("-")), None)

    def earlier_versions(self, head: Snapshot) -> Iterator[tuple[Snapshot, dict[str, str]]]:
        """Trees of the file versions that later commits replace, with each file's commit.

        A tree holds one version of a path, so there are as many as one file has versions.
        """
        versions: dict[str, dict[str, str]] = defaultdict(dict)
        for commit, name, blob in self._written():
            path = name.removeprefix(head.prefix)
            if name.startswith(head.prefix) and (path not in head or head.content_id(path) != blob):
                versions[name].setdefault(blob, commit)
        for layer in zip_longest(*(version.items() for version in versions.values())):
            files = {name: entry for name, entry in zip(versions, layer, strict=True) if entry}
            blobs = {name: blob for name, (blob, _) in files.items()}
            commits = {name: commit for name, (_, commit) in files.items()}
            yield GitSnapshot(head.root, self.repository, blobs, None), commits

    def _written(self) -> Iterator[tuple[str, str, str]]:
        """Each file's commit, path and blob, oldest first. Of a merge, what no parent had."""
        commits = self.repository.run("rev-list", "--reverse", "--topo-order", *self.commits, "--")
        asked = "diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "--no-renames", "-z"
        records, commit = iter(self.repository.records(*asked, feed=commits)), ""
        for record in records:
            if not record.startswith(":"):
                commit = record
                continue
            # The modes and then the blobs, each of the parents before the commit's own.
            name, fields = next(records), record.split()
            if fields[record.count(":")] in REGULAR_MODES:
                yield commit, name, fields[-2]
