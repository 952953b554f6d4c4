"""What a run judges, and what it compares that with."""

import os
import re
from pathlib import Path

from msgspec import Struct

from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project import snapshot
from lobbi_hooks.project.git import Repository
from lobbi_hooks.project.snapshot import Snapshot


class Revisions(Struct, frozen=True):
    head: Snapshot
    bases: dict[str, Snapshot] = {}
    """By the name to show. A merge has one for each parent."""


def for_check(root: Path, *, base: str | None = None, staged: bool = False) -> Revisions:
    """The files on disk or in the index, against the merge base with `base`."""
    repository = Repository.around(root)
    if base is None and not staged:
        return Revisions(snapshot.on_disk(root, repository))
    if repository is None:
        raise LobbiError(f"{root} is not in a git repository; leave out --base and --staged")
    head = snapshot.staged(root, repository) if staged else snapshot.on_disk(root, repository)
    if base is None:
        return Revisions(head, _parents(root, repository))
    return Revisions(head, _fork_point(root, repository, base, "HEAD"))


def for_hook(root: Path) -> Revisions:
    """Pre-commit's refs; else the commit being made; else the whole project, with no base."""
    repository = Repository.around(root)
    if repository is None:
        return Revisions(snapshot.on_disk(root, None))
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        # Pre-commit checks nothing out, so the files on disk may be another commit's.
        head = snapshot.committed(root, repository, _commit(repository, end))
        return Revisions(head, _fork_point(root, repository, start, end))
    if "GIT_INDEX_FILE" in os.environ or repository.ask("diff", "--cached", "--quiet") is None:
        return Revisions(snapshot.staged(root, repository), _parents(root, repository))
    return Revisions(snapshot.on_disk(root, repository))


def _parents(root: Path, repository: Repository) -> dict[str, Snapshot]:
    """The parents of the commit being made."""
    commits = {"HEAD": repository.commit("HEAD")}
    merging = repository.top / (repository.ask("rev-parse", "--git-path", "MERGE_HEAD") or "")
    if merging.is_file():
        commits |= {commit[:10]: commit for commit in merging.read_text().split()}
    return {name: snapshot.committed(root, repository, one) for name, one in commits.items()}


def _fork_point(root: Path, repository: Repository, base: str, head: str) -> dict[str, Snapshot]:
    fork = repository.ask("merge-base", _commit(repository, base), _commit(repository, head))
    if fork is not None:
        return {base: snapshot.committed(root, repository, fork)}
    if _is_shallow(repository):
        cause = f"this shallow clone lacks the commit where {head} forked from {base}"
        raise LobbiError(f"{cause}; {_how_to_fetch(repository, base)}")
    raise LobbiError(f"{head} and {base} have no commit in common; name another base")


def _commit(repository: Repository, revision: str) -> str:
    if found := repository.commit(revision):
        return found
    if revision == "HEAD":
        raise LobbiError("this repository has no commit yet; use --staged without --base")
    where = "this shallow clone" if _is_shallow(repository) else "this repository"
    raise LobbiError(f"{where} has no commit '{revision}'; {_how_to_fetch(repository, revision)}")


def _is_shallow(repository: Repository) -> bool:
    return repository.ask("rev-parse", "--is-shallow-repository") == "true"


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
    if not _is_shallow(repository):
        return f"check the name, or run `git fetch {source}`"
    return f"run `git fetch --unshallow {source}`, or check out with `fetch-depth: 0`"
