"""A run may be killed at any moment. Set KILL_ROUNDS to try more of them."""

import os
import random
import re
import shutil
import signal
import sys
import time

import pytest
from running import ended, report, started
from samples import CLEAN, EVAL, NESTED
from sandbox import Sandbox

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

ROUNDS = int(os.environ.get("KILL_ROUNDS", "1"))
USUAL_SECONDS = 1.5
COMMANDS = [
    "check",
    "hook",
    "init --repo=https://example.com/lobbi --rev=v1",
    "baseline",
    "fix --write --rule=debug-output",
    "assess",
]
STOP = "def settings(name):\n    breakpoint()\n    return name\n"

# The command, killed just after it has opened so many of the project's files for writing.
STEPPING = """
import os, sys
from lobbi_hooks.cli.main import main

last, sent, opened = int(sys.argv.pop(1)), int(sys.argv.pop(1)), []

def watch(event, details):
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if writes and os.getcwd() in str(details[0]) and ".lobbi_cache" not in str(details[0]):
        opened.append(details[0])
        if len(opened) == last:
            sys.setprofile(lambda *_: os.kill(os.getpid(), sent))

sys.addaudithook(watch)
sys.exit(main())
"""


@pytest.fixture
def fresh(repo, tmp_path_factory):
    """Makes copies of a repository that has a configuration, a baseline and a staged change."""
    repo.write({"pyproject.toml": "# ours\n[tool.lobbi]\nfail_under = 1\n", "shop/a.py": EVAL})
    repo.lobbi("baseline", "--no-cache")
    repo.commit({".pre-commit-config.yaml": "# ours\nrepos: []\n", "shop/env.py": STOP})
    repo.write({"shop/a.py": CLEAN, "shop/b.py": NESTED + STOP}).git("add", "-A")
    return lambda: Sandbox(shutil.copytree(repo.root, tmp_path_factory.mktemp("copy") / "project"))


def contents(project):
    """Of the files that a commit would take, less the time at which each was written."""
    paths = project.git("ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    kept = (one for one in paths if not one.endswith("audit.log"))
    return {one: re.sub(r"\d{4}-\d\d-\d\d\S*", "", project.read(one)) for one in kept}


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[0])
def test_files_stay_whole_and_the_next_run_is_right(fresh, command):
    chance = random.Random(command)
    finished = fresh()
    before = contents(finished)
    finished.lobbi(*command.split())
    after = contents(finished)
    writes = len(after.items() - before.items())
    assert bool(writes) == (command not in ("check", "hook"))
    for turn in range(ROUNDS):
        project, sent = fresh(), chance.choice([signal.SIGKILL, signal.SIGTERM])
        # Random moments would seldom fall in the middle of a write, so every other one is chosen.
        last = chance.randint(1, writes) if writes and turn % 2 == 0 else 0
        words = "-c", STEPPING, last, int(sent), *command.split()
        with started(project, sys.executable, *words) as process:
            if not last:
                time.sleep(chance.uniform(0, USUAL_SECONDS))
                process.send_signal(sent)
            assert ended(process).status == -sent or not last
        left = contents(project)
        assert all(left.get(path) in (before.get(path), after[path]) for path in after)
        assert report(project) == report(project, "--no-cache")
        project.lobbi(*command.split())
        assert contents(project).keys() == after.keys()
