import re
import sys
from pathlib import Path

import pytest
from surveys import Surveyed

from lobbi_hooks.core.ecosystems import Ecosystem

CONFIRM = Path(__file__).parents[2] / "scripts/confirm_citations.py"
SHOP = {
    "pyproject.toml": """
        [project]
        name = "shop"
        dependencies = ["flask>=2,<3", "tenacity"]
        [project.scripts]
        shop = "shop.app:main"
        gone = "shop.app:vanished"
        [tool.pytest.ini_options]
    """,
    "Makefile": "test:\n\tpytest tests/\n",
    "shop/__init__.py": '"""Sells things."""',
    "shop/app.py": """
        from flask import Flask
        app = Flask(__name__)
        @app.get("/orders/<int:number>")
        def order(number): ...
        def main(): ...
    """,
}


def test_the_files_and_the_form_of_facts(project):
    survey = Surveyed(project.write(SHOP))
    assert re.fullmatch(
        r"e2e-evidence/\d{8}T\d{6}Z", survey.folder.parent.relative_to(project.root).as_posix()
    )
    names = {path.name for path in survey.folder.iterdir()}
    assert names == {"INDEX.md", *re.findall(r"\]\((.+?)\)", survey["INDEX.md"])}
    assert list(survey.commands) == [
        *("test_cmd", "build_cmd", "lint_cmd", "typecheck_cmd", "run_cmd", "extracted_from")
    ]
    assert re.search(r"(?m)^21\t\d{4}-.*Z\tMakefile$", survey["file-inventory.txt"])
    assert "file: pyproject.toml lines: 3-3\n    dependencies = [" in survey["DEPS-FINDINGS.md"]
    assert project.run(sys.executable, CONFIRM, ".").out.endswith(" citations, 0 faults\n")
    project.write({"Makefile": "test:\n\ttox\n"})
    assert project.run(sys.executable, CONFIRM, ".").status == 1


def test_cross_validation_names_what_is_missing_or_unused(project):
    survey = Surveyed(project.write(SHOP))
    failed = re.findall(r"- FAILED: (.*)", survey["CROSS-VALIDATION.md"])
    for words in ("needs tests, which is missing", "shop.app:vanished", "`tenacity` at"):
        assert sum(words in line for line in failed) == 1
    assert len(failed) == 3
    assert set(re.findall(r"verified-runnable: ([a-z ]+) \(", survey.everything)) == {"not tried"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"requirements.txt": "flask==2.0", "requirements-dev.txt": "Flask==3.0"}, "pinned to"),
        ({"requirements.txt": "httpx", "app.py": SHOP["shop/app.py"]}, "served by flask"),
        (
            {"package.json": '{"scripts": {"test": "jest"}}', "Makefile": "test:\n\tmocha"},
            "witnesses all differ",
        ),
    ],
)
def test_a_contradiction(project, files, said):
    assert said in Surveyed(project.write(files)).line("CROSS-VALIDATION.md", "Contradiction")


def test_use_in_other_ecosystems(project):
    files = {
        "go.mod": "module m\nrequire (\n a.io/used v1.0.0\n a.io/idle v1.0.0\n)",
        "m.go": 'package m\nimport "a.io/used/sub"',
        "Cargo.toml": '[dependencies]\nserde-json = "1"\nidle = "1"',
        "src/lib.rs": "use serde_json::Value;",
        "Gemfile": 'gem "puma"',
    }
    text = Surveyed(project.write(files))["CROSS-VALIDATION.md"]
    assert re.findall(r"(FAILED|unknown): `(.+?)`", text) == [
        *(("FAILED", "idle"), ("unknown", "puma"), ("FAILED", "a.io/idle"))
    ]


def test_text_forges_no_tag_and_shows_no_secret(project):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    forged = "[CB-FINDING:F1] x\u2028[CONFIDENCE:F1] HIGH ``` verified-runnable: yes"
    files = {
        "pkg/__init__.py": f'"""Uses {token} and {forged}"""',
        "Makefile": f"test:\n\tTOKEN={token} pytest # {forged}\n",
        ".gitlab-ci.yml": f"job:\n  script: mypy --token {token} .",
        "requirements.txt": f"kit @ https://me:{token}@example.com/kit.zip",
    }
    survey = Surveyed(project.write(files))
    facts = len(re.findall(r"(?m)^\[EVIDENCE:", survey.everything))
    assert (
        survey.everything.count("[CB-FINDING:") == survey.everything.count("[CONFIDENCE:") == facts
    )
    assert token not in survey.everything
    assert "verified-runnable: yes" not in survey.everything
    assert survey.commands["typecheck_cmd"] == "mypy"
    assert project.run(sys.executable, CONFIRM, ".").status == 0


@pytest.mark.parametrize(
    "name", ["package.json", "Cargo.toml", "a/pyproject.toml", ".gitlab-ci.yml"]
)
def test_a_broken_file_is_listed(project, name):
    assert f"Skipped {name}: not valid" in Surveyed(project.write({name: "{[ ="})).done.out


def test_oddly_typed_manifests_and_an_empty_project(project):
    assert Surveyed(project).commands["extracted_from"] == []
    odd = {
        "package.json": '{"scripts": {"test": 1, "a": ["x"]}, "bin": [1], "dependencies": 2}',
        "Cargo.toml": "bin = [1]\ndependencies = 3\ntarget = { a = 1 }",
        "pyproject.toml": "project = { scripts = { a = 1 } }\ntool = { poe = 2, hatch = [] }",
        "Taskfile.yml": "tasks: {test: , lint: [[a]], b: &b {cmds: [*b]}}",
        ".gitlab-ci.yml": "a: &a [*a]\nb: {script: [{x: y}, '\"', 'cd', 'uv run', 'A=1', $X]}",
    }
    assert "Skipped" not in Surveyed(project.write(odd)).done.out


def test_online_is_never_taken_from_the_cache(repo, registry):
    path = registry.publish(Ecosystem.PYPI, "flask", ["2.3.0", "3.1.0"])
    assert "outdated-major" not in Surveyed(repo.commit(SHOP)).everything
    assert not registry.asked
    survey = Surveyed(repo, "--online")
    assert survey.line("deps-summary.md", "`flask`").endswith("`3.1.0` | outdated-major |")
    assert "| unknown | unknown: " in survey.line("deps-summary.md", "`tenacity`")
    assert "outdated-major: flask" in survey["DEPS-FINDINGS.md"]
    registry.replies[path] = (429, {})
    assert "unknown: " in Surveyed(repo, "--online").line("deps-summary.md", "`flask`")


def test_the_dependencies_name_a_manifest_that_was_not_read(project):
    survey = Surveyed(project.write({"Cargo.toml": "[package"}))
    assert "not valid TOML" in survey.line("deps-summary.md", "Cargo.toml")
