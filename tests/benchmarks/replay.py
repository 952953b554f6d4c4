"""Replays a project's history through the gate, and prints each refusal as a line of JSON.

    python tests/benchmarks/replay.py REPOSITORY COUNT [--until REV]

In a temporary clone, `lobbi init` runs COUNT first-parent commits before REV. Each later commit is
then staged on the one before it and given to `lobbi hook`. A refused commit goes in all the same,
as it did in the history. The last line gives the totals.
"""

import argparse
import gc
import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from lobbi_hooks.cli import main as cli

ADOPTED = ("lobbi.toml", ".lobbi-baseline.json", ".pre-commit-config.yaml")
SETTINGS = {"user.name": "replay", "user.email": "replay@example.com", "core.hooksPath": os.devnull}
SHOWN = ("rule", "severity", "confidence", "path", "line", "message")


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, check=True, stdout=subprocess.PIPE)
    return done.stdout.decode(errors="replace").strip()


def lobbi(clone, *arguments):
    """The command, run in this process, which spares each commit the imports."""
    with (
        chdir(clone),
        patch.dict(os.environ, GIT_INDEX_FILE=".git/index"),  # as in a hook
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
    ):
        status = cli.main([*arguments, "--jobs=1"])
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def stage(clone, commit, adopted):
    """The commit's tree, with those of the files from `lobbi init` that it lacks."""
    git(clone, "read-tree", "-u", "--reset", commit)
    for name, content in adopted.items():
        if not (clone / name).exists():
            (clone / name).write_bytes(content)
        git(clone, "add", "-f", name)


def adopt(clone, commit):
    stage(clone, commit, {"lobbi.toml": b""})  # keeps the thresholds out of pyproject.toml
    done = lobbi(clone, "init", "--repo=https://example.com/lobbi.git", "--rev=v1")
    if done.returncode and "no hook will run" not in done.stderr:
        sys.exit(done.stderr)
    adopted = {name: (clone / name).read_bytes() for name in ADOPTED if (clone / name).exists()}
    stage(clone, commit, adopted)
    return adopted


def refusal(clone):
    done = lobbi(clone, "hook", "--format=json")
    if not done.stdout:
        return {"reasons": [done.stderr.strip()]}
    report = json.loads(done.stdout)
    new = {one["id"]: {key: one[key] for key in SHOWN} for one in report["findings"] if one["new"]}
    failing = [new.pop(one) for one in report["gate"]["failing"]]
    return {"reasons": report["gate"]["reasons"], "failing": failing, "also_new": [*new.values()]}


def replay(clone, commits):
    adopted = adopt(clone, commits[0])
    refused = 0
    for commit in commits[1:]:
        git(clone, "commit", "-q", "--allow-empty", "-m", "replayed")
        stage(clone, commit, adopted)
        if lobbi(clone, "hook").returncode:
            refused += 1
            subject = git(clone, "log", "-1", "--format=%s", commit)
            yield {"commit": commit, "subject": subject, **refusal(clone)}
    yield {"commits": len(commits) - 1, "refused": refused}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--until", default="HEAD", metavar="REV")
    options = parser.parse_args()
    gc.set_threshold(200_000, 5, 5)
    last = f"--max-count={max(options.count, 0) + 1}"
    commits = git(options.repository, "rev-list", "--first-parent", last, options.until).split()
    if len(commits) < 2:
        parser.error("there is no commit to replay")
    with tempfile.TemporaryDirectory() as folder:
        settings = (f"--config={key}={value}" for key, value in SETTINGS.items())
        source = options.repository.resolve()
        git(folder, "clone", "-q", "--shared", "--no-checkout", *settings, source, "project")
        for line in replay(Path(folder, "project"), commits[::-1]):
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
