"""What a run judges, and what it compares that with."""

import os
import re
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project import snapshot
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.pushes import Push
from lobbi_hooks.project.snapshot import Snapshot


class Revisions(Struct, frozen=True):
    head: Snapshot
    bases: dict[str, Snapshot] = {}
    """By the name to show. A merge has one for each parent."""
    push: Push | None = None


def for_check(root: Path, *, base: str | None = None, staged: bool = False) -> Revisions:
    """The files on disk or in the index, against the merge base with `base`."""
    repository = Repository.around(root)
    if base is None and not staged:
        return Revisions(snapshot.on_disk(root, repository))
    if repository is None:
        raise LobbiError(f"{root} is not in a git repository; leave out --base and --staged")
    trees = ["--cached"] if staged else []
    if base is None:
        bases = _parents(root, repository)
    else:
        bases = _fork_point(root, repository, base, "HEAD", trees)
    head = snapshot.staged(root, repository) if staged else snapshot.on_disk(root, repository)
    return Revisions(head, bases)


def for_hook(root: Path) -> Revisions:
    """Pre-commit's refs; else the commit being made; else the whole project, with no base."""
    repository = Repository.around(root)
    if repository is None:
        return Revisions(snapshot.on_disk(root, None))
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    remote = os.environ.get("PRE_COMMIT_REMOTE_NAME")
    if start and end:
        push = Push.to(remote, repository, [end], [start]) if remote else None
        return _between(root, repository, start, end, push)
    if remote and (end := os.environ.get("PRE_COMMIT_LOCAL_BRANCH")):  # the first push of all
        return _between(root, repository, None, end, Push.to(remote, repository, [end], []))
    if "GIT_INDEX_FILE" in os.environ or repository.ask("diff", "--cached", "--quiet") is None:
        return Revisions(snapshot.staged(root, repository), _parents(root, repository))
    return Revisions(snapshot.on_disk(root, repository))


def for_push(root: Path, remote: str, refs: str) -> Revisions | None:
    """`refs` is what git gives a pre-push hook on stdin. None if they publish nothing."""
    repository = Repository.around(root)
    if repository is None:
        raise LobbiError(f"{root} is not in a git repository; leave out --push")
    lines = [line.rsplit(maxsplit=3) for line in refs.splitlines()]
    if any(len(words) != 4 for words in lines):
        raise LobbiError("--push reads the lines that git gives to a pre-push hook on stdin")
    tips, had = ([*filter(None, (repository.commit(line[at]) for line in lines))] for at in (1, 3))
    for tip in tips:
        own = Push.to(remote, repository, [tip], had)
        if repository.ask("rev-list", "-1", *own.commits, "--"):
            return _between(
                root, repository, own.start(), tip, Push.to(remote, repository, tips, had)
            )
    return None


def _between(
    root: Path, repository: Repository, start: str | None, end: str, push: Push | None
) -> Revisions:
    # A hook's runner checks nothing out, so the files on disk may be another commit's.
    commit = _commit(repository, end)
    bases = _fork_point(root, repository, start, end, [commit]) if start else {}
    return Revisions(snapshot.committed(root, repository, commit), bases, push)


def _parents(root: Path, repository: Repository) -> dict[str, Snapshot]:
    """The parents of the commit being made."""
    commits = {"HEAD": repository.commit("HEAD")}
    if commits["HEAD"]:
        repository.fetch_differences("--cached")
    merging = repository.top / (repository.ask("rev-parse", "--git-path", "MERGE_HEAD") or "")
    if merging.is_file():
        commits |= {commit[:10]: commit for commit in merging.read_text().split()}
    return {name: snapshot.committed(root, repository, value) for name, value in commits.items()}


def _fork_point(
    root: Path, repository: Repository, base: str, head: str, judged: list[str]
) -> dict[str, Snapshot]:
    """`judged` names to `git diff` the tree that it is the base of."""
    fork = repository.ask("merge-base", _commit(repository, base), _commit(repository, head))
    if fork is not None:
        repository.fetch_differences(fork, *judged)
        return {base: snapshot.committed(root, repository, fork)}
    if repository.is_shallow():
        cause = f"this shallow clone lacks the commit where {head} forked from {base}"
        raise LobbiError(f"{cause}; {_how_to_fetch(repository, base)}")
    raise LobbiError(f"{head} and {base} have no commit in common; name another base")


def _commit(repository: Repository, revision: str) -> str:
    if found := repository.commit(revision):
        return found
    if revision == "HEAD":
        raise LobbiError("this repository has no commit yet; use --staged without --base")
    where = "this shallow clone" if repository.is_shallow() else "this repository"
    raise LobbiError(f"{where} has no commit '{revision}'; {_how_to_fetch(repository, revision)}")


def _how_to_fetch(repository: Repository, revision: str) -> str:
    remotes = (repository.ask("remote") or "origin").split()
    usual = "origin" if "origin" in remotes else remotes[0]
    name = re.split("[~^]", revision)[0]
    remote, _, branch = name.partition("/")
    # A shallow clone follows one branch only, so another must be asked for by name.
    if branch and remote in remotes:
        source = f"{remote} +{branch}:refs/remotes/{name}"
    elif repository.commit(name):
        source = usual
    elif re.fullmatch("[0-9a-f]{40,}", name):
        source = f"{usual} {name}"
    elif re.fullmatch("[0-9a-f]{7,}", name):  # a server takes no abbreviation
        source = f'{usual} "+refs/heads/*:refs/remotes/{usual}/*"'
    else:
        source = f"{usual} {name}:refs/remotes/{name}"  # a place that takes a branch or a tag
    if not repository.is_shallow():
        return f"check the name, or run `git fetch {source}`"
    return f"run `git fetch --unshallow {source}`, or check out with `fetch-depth: 0`"
