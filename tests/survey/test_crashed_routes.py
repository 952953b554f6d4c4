"""A crash of route analysis is named, and costs nothing but the routes."""

import pytest

from lobbi_hooks.analysis.entrypoints import service

APP = {
    "Makefile": "test:\n\tpytest\n",
    "app.py": """
        from flask import Flask, request
        app = Flask(__name__)

        @app.get("/run")
        def run():
            return eval(request.args["code"])
    """,
}
CRASH = "route analysis crashed (ZeroDivisionError at test_crashed_routes.py:"


@pytest.fixture(autouse=True)
def _crashing(monkeypatch):
    monkeypatch.setattr(service, "python_entry_points", lambda _: 1 / 0)


def test_the_survey_goes_on_and_is_not_reused(repo):
    done = repo.commit(APP).lobbi("survey")
    assert done.status == 0
    assert CRASH in done.out
    assert "make test" in done.out
    for name in ("README.md", "hot-paths.md"):
        (page,) = repo.root.glob(f"e2e-evidence/*/*/{name}")
        assert "Routes are missing: route analysis crashed" in page.read_text("utf-8")
    assert "full survey: the last one is incomplete" in repo.lobbi("survey").out


@pytest.mark.parametrize("settings", ["", "phases.security.enabled = false"])
def test_the_summary_of_standards_is_written_and_says_so(project, settings):
    done = project.write(APP | {"lobbi.toml": settings}).lobbi("standards", "--topic=app")
    assert done.status == 2
    assert f"the summary is incomplete: {CRASH}" in done.err
    assert "Not read: route analysis crashed" in project.read("research/app/SUMMARY.md")


def test_the_assessment_is_written_and_says_so(project):
    done = project.write(APP).lobbi("assess")
    assert (done.status, CRASH in done.err) == (2, True)
    assert "Assessment" in project.read("specs/assessment/performance.md")


@pytest.mark.parametrize("command", ["survey", "standards", "assess"])
def test_debug_shows_the_traceback(project, command):
    done = project.write(APP).lobbi(command, "--debug")
    assert (done.status, "Traceback" in done.err) == (2, True)
