"""Running git commands."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from lobbi_hooks.core.errors import LobbiError

_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SETTINGS = r"^(core\.symlinks|filter\..*\.(smudge|process)|remote\..*\.promisor)$"


class Repository:
    """The repository around a project. Commands run at its top."""

    def __init__(self, top: Path, prefix: str, environment: dict[str, str]) -> None:
        self.top = top
        self.prefix = prefix
        """The project's folder below the top, with a final slash; empty if it is the top."""
        self._environment = environment

    @classmethod
    def around(cls, root: Path) -> "Repository | None":
        """None outside git, and for a folder that the repository around it ignores."""
        environment = _environment(root)
        command = ["git", "rev-parse", "--show-toplevel", "--show-prefix"]
        try:
            done = subprocess.run(command, cwd=root, env=environment, capture_output=True)
        except FileNotFoundError:
            return None
        if b"dubious ownership" in done.stderr:
            cure = "add it to git's safe.directory setting"
            raise LobbiError(f"git refuses the repository at {root}, owned by another user; {cure}")
        if done.returncode:
            return None
        top, prefix = os.fsdecode(done.stdout).split("\n")[:2]
        found = cls(Path(top), prefix, environment)
        is_ignored = prefix and found.ask("check-ignore", f"./{prefix}") is not None
        return None if is_ignored else found

    def _run(self, arguments: Sequence[str], feed: bytes) -> subprocess.CompletedProcess[bytes]:
        command = ["git", *arguments]
        return subprocess.run(
            command, cwd=self.top, env=self._environment, input=feed, capture_output=True
        )

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = self._run(arguments, feed)
        if done.returncode:
            said = " ".join(done.stderr.decode(errors="replace").split())
            raise LobbiError(f"git {arguments[0]} failed: {said}")
        return done.stdout

    def ask(self, *arguments: str) -> str | None:
        """A command's output, or None if it fails."""
        done = self._run(arguments, b"")
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def records(self, *arguments: str, feed: bytes = b"") -> list[str]:
        """The output of a command given `-z`."""
        return os.fsdecode(self.run(*arguments, feed=feed)).split("\0")[:-1]

    @cached_property
    def _settings(self) -> dict[str, str]:
        found = self.ask("config", "-z", "--type=bool-or-str", "--get-regexp", _SETTINGS) or ""
        return dict(record.partition("\n")[::2] for record in found.split("\0"))

    @property
    def has_links(self) -> bool:
        """Without them, as is usual on Windows, a link is checked out as a text file."""
        return self._settings.get("core.symlinks") != "false"

    @property
    def is_partial(self) -> bool:
        return any(k.startswith("remote.") and v == "true" for k, v in self._settings.items())

    def filters(self, names: Iterable[str]) -> dict[str, str]:
        """The filter of each file that has one in this clone, other than Git LFS."""
        parts = (key.rpartition(".")[0].partition(".") for key in self._settings)
        known = {name for section, _, name in parts if section == "filter"} - {"lfs"}
        if not known:
            return {}
        feed = os.fsencode("".join(f"{name}\0" for name in names))
        said = os.fsdecode(self.run("check-attr", "-z", "--stdin", "filter", feed=feed)).split("\0")
        return {
            name: used for name, used in zip(said[::3], said[2::3], strict=False) if used in known
        }

    def lfs_file(self, digest: str) -> Path:
        return self._common_folder / "lfs" / "objects" / digest[:2] / digest[2:4] / digest

    @cached_property
    def _common_folder(self) -> Path:
        return self.top / (self.ask("rev-parse", "--git-common-dir") or "")

    def absent(self, commits: Iterable[str]) -> set[str]:
        """The blobs of these commits that a partial clone lacks. Asking for one would fetch it."""
        listing = ("rev-list", "--objects", "--no-walk", "--missing=print", "--ignore-missing")
        lines = (self.ask(*listing, *commits, "--") or "").split("\n") if self.is_partial else ()
        return {line[1:] for line in lines if line.startswith("?")}

    def fetch_differences(self, *trees: str) -> None:
        """A partial clone gets the changed files' versions that it lacks, in one request."""
        if self.is_partial:
            fetching = Repository(self.top, "", self._environment | {"GIT_NO_LAZY_FETCH": "0"})
            fetching.run("diff", "--shortstat", "--no-renames", "--no-ext-diff", *trees, "--")

    def sizes(self, blobs: Sequence[str]) -> list[int | None]:
        """None for a blob that is missing."""
        lines = self.run("cat-file", "--batch-check", feed=_one_per_line(blobs)).splitlines()
        return [None if line.endswith(b"missing") else int(line.split()[2]) for line in lines]

    def contents(self, blobs: Sequence[str]) -> Iterator[bytes]:
        """Stream the blobs one at a time, so that a tree's images are never all in memory."""
        with self._reading("cat-file", "--batch", feed=_one_per_line(blobs)) as output:
            for blob in blobs:
                header = output.readline().split()
                if len(header) != 3:
                    raise LobbiError(f"git cannot read the object {blob}; run `git fsck`")
                yield output.read(int(header[2]))
                output.readline()

    def start_of(self, blob: str, size: int) -> bytes:
        with self._reading("cat-file", "blob", blob) as output:
            return output.read(size)

    @contextmanager
    def _reading(self, *arguments: str, feed: bytes = b"") -> Iterator[IO[bytes]]:
        # Through a pipe, a long question would wait for the answer to be read.
        with tempfile.TemporaryFile() as question:
            question.write(feed)
            question.seek(0)
            with subprocess.Popen(
                ["git", *arguments],
                cwd=self.top,
                env=self._environment,
                stdin=question,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as process:
                yield cast("IO[bytes]", process.stdout)


def _one_per_line(words: Sequence[str]) -> bytes:
    return "".join(f"{word}\n" for word in words).encode()


def _environment(root: Path) -> dict[str, str]:
    """Inside a hook git exports paths that are relative, and hold only for its own repository.

    `commit -a` stages into a temporary index, so `GIT_INDEX_FILE` must survive. A lone `GIT_DIR`,
    as a worktree exports it, would make git take a subfolder for the top.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    top = nearest_top(Path.cwd().resolve())
    if top == nearest_top(root):
        kept = _LOCATING[:3] if "GIT_WORK_TREE" in os.environ else ("GIT_INDEX_FILE",)
        start = top or Path.cwd()
        environment |= {
            name: str(start / os.environ[name]) for name in kept if os.environ.get(name)
        }
    return environment


def nearest_top(folder: Path) -> Path | None:
    return next((path for path in (folder, *folder.parents) if (path / ".git").exists()), None)
