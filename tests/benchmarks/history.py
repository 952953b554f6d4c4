"""Times the hook on a project's real commits, beside bandit on each one's Python files.

    python tests/benchmarks/history.py REPOSITORY COUNT [--until REV] [--verify EVERY]

In a temporary clone, each of COUNT first-parent commits is staged on the one before it. With
`--verify`, every so many are also scanned without the cache, and the findings must be the same.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from against_bandit import BANDIT, LOBBI
from replay import SETTINGS, git


def timed(clone, *command):
    """The seconds and the output of a command, run as in a hook. A refusal is no failure."""
    env = os.environ | {"GIT_INDEX_FILE": ".git/index"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    done = subprocess.run(command, cwd=clone, env=env, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(f"{' '.join(command)} exited {done.returncode}:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def is_as_cold(clone):
    listing = (*LOBBI, "report", "--staged", "--format=sarif")
    return timed(clone, *listing)[1] == timed(clone, *listing, "--no-cache")[1]


def replayed(clone, commits, verify):
    """For each commit, the hook's seconds, and bandit's if it changes Python."""
    git(clone, "checkout", "-q", "--detach", commits[0])
    timed(clone, *LOBBI, "hook")
    for number, commit in enumerate(commits[1:], 1):
        git(clone, "read-tree", "-u", "--reset", commit)
        changed = git(clone, "diff", "--cached", "--name-only", "-z", "--diff-filter=d").split("\0")
        python = [path for path in changed if path.endswith(".py")]
        ours = timed(clone, *LOBBI, "hook")[0]
        theirs = timed(clone, *BANDIT, *python)[0] if python else None
        print(f"{commit[:10]} {len(changed) - 1} files {ours:.2f} s", file=sys.stderr)
        if verify and number % verify == 0 and not is_as_cold(clone):
            sys.exit(f"a warm scan of {commit} differs from a cold one")
        git(clone, "reset", "-q", "--soft", commit)
        yield ours, theirs


def row(title, values):
    percentiles = statistics.quantiles(values, n=20, method="inclusive")
    print(f"| {title} | {len(values)} | {statistics.median(values):.2f} | {percentiles[-1]:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--until", default="HEAD", metavar="REV")
    parser.add_argument("--verify", type=int, metavar="EVERY")
    options = parser.parse_args()
    last = f"--max-count={options.count + 1}"
    commits = git(options.repository, "rev-list", "--first-parent", last, options.until).split()
    with tempfile.TemporaryDirectory() as folder:
        settings = (f"--config={key}={value}" for key, value in SETTINGS.items())
        source = options.repository.resolve()
        git(folder, "clone", "-q", "--shared", "--no-checkout", *settings, source, "project")
        times = list(replayed(Path(folder, "project"), commits[::-1], options.verify))
    in_python = [(ours, theirs) for ours, theirs in times if theirs]
    if len(in_python) < 2:
        parser.error("fewer than two of these commits change Python; replay more")
    print("| Measure | Commits | Median | 95th percentile |\n|---|--:|--:|--:|")
    row("The hook, s", [ours for ours, _ in times])
    row("The hook, where Python changes, s", [ours for ours, _ in in_python])
    row("Against `bandit` on those files", [ours / theirs for ours, theirs in in_python])


if __name__ == "__main__":
    main()
