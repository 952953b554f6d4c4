import json

import pytest
from sandbox import Sandbox


class Run:
    """A run of pytest in another process, with Lobbi's report of it."""

    def __init__(self, result, project):
        self.result = result
        self.text = f"{result.stdout}\n{project.read('.out/report.json')}"
        self.report = json.loads(project.read(".out/report.json"))
        self._project = project

    def code_of(self, place):
        return self._project.read(place["path"]).split("\n")[place["line"] - 1].strip()

    def counts(self, key):
        """For each line that has a confirmed finding, how often it was seen, and in which test."""
        seen = [(self.code_of(f), f["confirmed"]) for f in self.report[key] if "confirmed" in f]
        assert len(seen) == len(dict(seen)), seen
        return {
            code: (sighting["count"], sighting["test"].rpartition("::")[2])
            for code, sighting in seen
        }

    def unconfirmed(self, *, not_reproduced):
        return {
            self.code_of(finding)
            for finding in self.report["findings"]
            if finding["rule"] == "n-plus-one"
            and "confirmed" not in finding
            and finding.get("not_reproduced", False) == not_reproduced
        }


@pytest.fixture
def project(pytester):
    return Sandbox(pytester.path).write(
        {".gitignore": ".out\n*.db\n.coverage*\nstd*\nrunpytest*\n"}
    )


@pytest.fixture
def run(pytester, project):
    def run(*flags):
        result = pytester.runpytest_subprocess("--lobbi-json=.out/report.json", *flags)
        assert "the watcher failed" not in str(result.stdout)
        return Run(result, project)

    return run
