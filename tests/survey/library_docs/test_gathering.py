import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from packaged import installed, metadata

from lobbi_hooks.project.own_output import RUN_ID
from lobbi_hooks.project.revisions import for_check

PYTHON = {"requirements.txt": "tin-opener\n"}


@pytest.fixture
def saved(project, docs):
    """Leaves a copy of version 1.2 of some age, and nothing installed."""

    def save(**age):
        (file,) = (
            docs(PYTHON | installed("1.2", summary="Old words")).folder / "sources"
        ).iterdir()
        shutil.rmtree(project.root / ".venv")
        taken = (datetime.now(UTC) - timedelta(**age)).strftime(RUN_ID)
        return file.rename(file.with_name(f"tin-opener-{taken}.md"))

    return save


def test_a_recent_copy_is_reused_with_todays_uses(docs, saved, registry):
    file = saved(days=6, hours=23)
    run = docs({"new.py": "import tin_opener"}, "--online")
    assert "Old words" in run.sources[file.name]
    assert "1 reused" in run.summary
    assert "new.py:1" in run.facts[4]
    assert "new.py:1" in run.source
    assert not registry.asked


@pytest.mark.parametrize(
    ("days", "version", "status"),
    [(1, "1.2", "reused"), (1, "1.3", "new"), (7, "1.2", "refreshed")],
)
def test_the_installed_copy_replaces_an_old_one_or_another_version(
    docs, saved, days, version, status
):
    saved(days=days)
    run = docs(installed(version))
    assert f"1 {status}" in run.summary
    assert ("Old words" in run.source) is (status == "reused")


def test_an_old_copy_is_stale_until_it_can_be_refreshed(docs, saved, registry):
    file = saved(days=8)
    for run in (docs(), docs({}, "--online")):
        assert "STALE" in run.summary
        assert run.sources[file.name].count("STALE") == 1
    listed = [{"filename": "t-1.2.tar.gz", "url": "/t", "core-metadata": True}]
    registry.replies |= {
        "/PYPI/tin-opener/": json.dumps({"files": listed}),
        "/t.metadata": metadata("1.2"),
    }
    run = docs({}, "--online")
    assert "1 refreshed" in run.summary
    assert "STALE" not in run.summary + run.source


def test_a_copy_is_not_reused_if_it_is_cut_short_or_no_longer_allowed(docs, saved):
    file = saved(days=1)
    assert not docs({"requirements.txt": "tin-opener>=2"}).sources
    file.write_text(file.read_text()[:-10])
    assert not docs(PYTHON).sources


def test_its_output_is_not_scanned_and_a_broken_manifest_is_named(project, docs):
    run = docs(PYTHON | installed("1.2") | {"package.json": "{"})
    assert "`package.json`: not valid JSON" in run.summary
    assert not any("e2e-evidence" in path for path in for_check(project.root).head.paths)


def test_a_copy_with_a_readme_from_an_earlier_release_is_reused(docs, saved):
    file = saved(days=1)
    facts = file.read_text().partition("## Facts")[2]
    file.write_text(f"# `tin-opener`{facts}\n## Documentation\n\n```text\nA README\n```\n")
    assert "Old words" in docs().sources[file.name]
