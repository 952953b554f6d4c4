import re

import pytest


@pytest.fixture(autouse=True)
def _nothing_installed(tmp_path, monkeypatch, registry):
    """Keeps this machine's packages, and the real registries, out of these tests."""
    for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT", "CONDA_PREFIX", "GEM_HOME", "GEM_PATH"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE", "CARGO_HOME", "GOMODCACHE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


class Run:
    def __init__(self, folder):
        self.folder = folder
        self.summary = (folder / "SUMMARY.md").read_text("utf-8")
        self.sources = {
            path.name: path.read_text("utf-8") for path in (folder / "sources").iterdir()
        }
        self.facts = re.findall(r"(?m)^- (.*) \[source: sources/.+\]$", self.summary)

    @property
    def source(self):
        (text,) = self.sources.values()
        return text


@pytest.fixture
def docs(project):
    def run(files=None, *arguments):
        done = project.write(files or {}).lobbi("docs", *arguments)
        assert done.status == 0, done.text
        return Run(max(project.root.glob("e2e-evidence/*/library-docs-fetch")))

    return run
