"""What `action.yml` runs: the gate against the event's base, and then the comment."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from lobbi_hooks.cli.github_comment import keep_comment
from lobbi_hooks.cli.output import say
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.git import Repository

_COULD_NOT = 2
_SUFFIXES = {"html": "html", "json": "json", "markdown": "md", "sarif": "sarif"}
_DEEPER = ("--deepen=1", "--deepen=100", "--unshallow")
_NO_REPORT = "## Lobbi could not check this change\n\nThe job's log says why.\n"


def main() -> int:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    reports = Path(tempfile.mkdtemp(prefix="lobbi-", dir=os.environ["RUNNER_TEMP"]))
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"reports={reports}\n")
    try:
        status = _gate(event, reports)
    except LobbiError as error:
        say(f"lobbi: {error}")
        status = _COULD_NOT
    if "pull_request" in event and os.environ["LOBBI_COMMENT"].lower() != "false":
        page = reports / "lobbi.md"
        # With no report, an earlier "passed" must not stay.
        text = page.read_text("utf-8") if page.exists() else _NO_REPORT
        keep_comment(event["pull_request"]["number"], os.environ["LOBBI_KEY"], text)
    return status


def _gate(event: dict[str, Any], reports: Path) -> int:
    path = Path(os.environ["LOBBI_PATH"]).absolute()
    repository = Repository.around(path) if path.is_dir() else None
    if repository is None:
        raise LobbiError(f"{path} is no folder of a git repository; run actions/checkout first")
    try:
        flags = shlex.split(os.environ["LOBBI_ARGS"])
    except ValueError as error:
        raise LobbiError(f"the input `args` cannot be read: {error}") from error
    if base := os.environ["LOBBI_BASE"] or _base(repository, event):
        flags.append(f"--base={base}")
    flags += [f"--output={name}:{reports}/lobbi.{end}" for name, end in _SUFFIXES.items()]
    command = [sys.executable, "-I", "-m", "lobbi_hooks", "check", str(path), *flags]
    return subprocess.run(command).returncode


def _base(repository: Repository, event: dict[str, Any]) -> str | None:
    """The commit to compare with, fetched if need be. None if the event is no change."""
    if request := event.get("pull_request"):
        return _base_of_request(repository, request["base"]["sha"], request["head"]["sha"])
    if group := event.get("merge_group"):
        return _fetched(repository, group["base_sha"])
    trunk = event.get("repository", {}).get("default_branch")
    if trunk and os.environ["GITHUB_REF"] != f"refs/heads/{trunk}":
        # Not the last push, or pushing again would turn a failed branch green.
        return _fetched(repository, f"refs/remotes/origin/{trunk}", f"+refs/heads/{trunk}:")
    before = event.get("before", "")
    return _fetched(repository, before) if before.strip("0") else None


def _base_of_request(repository: Repository, target: str, tip: str) -> str:
    # A shallow clone hides a commit's parents, but not its text.
    header = (repository.ask("cat-file", "commit", "HEAD") or "").partition("\n\n")[0]
    parents = [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]
    # GitHub merges with the target as it is now, which may be later than the event says.
    base = _fetched(repository, parents[0] if parents[1:] == [tip] else target)
    if not _holds(repository, tip):
        cure = "run on `pull_request`, and check out its merge or its head"
        raise LobbiError(f"the checkout does not hold the pull request's commits; {cure}")
    return base


def _fetched(repository: Repository, base: str, source: str = "") -> str:
    """Deepen a shallow clone until its merge base with `base` can be trusted."""
    for depth in _DEEPER:
        is_shallow = repository.is_shallow()
        if _holds(repository, base) or (not is_shallow and repository.commit(base)):
            break
        wanted = [*filter(None, [repository.commit("HEAD")]), source + base]
        try:
            repository.run("fetch", "-q", "--no-tags", *[depth] * is_shallow, "origin", *wanted)
        except LobbiError as error:
            cure = "check out with `fetch-depth: 0`, or give the input `base`"
            raise LobbiError(f"the base is not in this clone; {cure} ({error})") from error
    return base.removeprefix("refs/remotes/")


def _holds(repository: Repository, commit: str) -> bool:
    return repository.ask("merge-base", "--is-ancestor", commit, "HEAD") is not None


if __name__ == "__main__":
    sys.exit(main())
