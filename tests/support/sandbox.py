"""A throwaway project, and ways to run Lobbi on it."""

import contextlib
import io
import json
import os
import subprocess
from dataclasses import dataclass
from textwrap import dedent

from lobbi_hooks.api import Options, scan_folder
from lobbi_hooks.cli.main import main


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


class Sandbox:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Text is dedented and loses its leading newline; bytes are written as they are."""
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            is_text = isinstance(content, str)
            file.write_bytes(dedent(content).removeprefix("\n").encode() if is_text else content)
        return self

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def run(self, *command, env=None):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.root,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
        )
        return Done(done.returncode, done.stdout, done.stderr)

    def git(self, *arguments):
        done = self.run("git", *arguments)
        assert done.status == 0, done.text
        return done.out.strip()

    def commit(self, files=None):
        """Commit everything without running hooks."""
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", "change")
        return self

    def lobbi(self, *arguments):
        """The command, run in this process from the project's folder."""
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            status = main([str(word) for word in arguments])
        return Done(status, out.getvalue(), err.getvalue())

    def scan(self, *phases, **options):
        """A scan in which a crashing rule fails the test."""
        return scan_folder(self.root, Options(phases=phases, **({"debug": True} | options)))

    def findings(self, rule, files=None):
        """One rule's findings, after writing the files."""
        report = self.write(files or {}).scan(use_cache=False)
        assert rule in report.rules
        return [one for one in report.findings if one.rule == rule]

    def flagged(self, rule, files=None):
        """The stripped first line of each place that a rule finds, whatever causes they share."""
        report = self.write(files or {}).scan(use_cache=False)
        assert rule in report.rules
        return [
            self.read(one.path).split("\n")[one.line - 1].strip()
            for one in report.judgement.findings
            if one.rule == rule
        ]

    def found(self, phase, rule, files):
        """As `findings`, from a scan of one phase."""
        report = self.write(files).scan(phase, use_cache=False)
        assert rule in report.rules
        return [one for one in report.findings if one.rule == rule]
