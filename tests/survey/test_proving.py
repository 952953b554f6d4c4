import json

import pytest
from surveys import Surveyed


def ci(*steps):
    listed = "".join(f"      - run: {json.dumps(step)}\n" for step in steps)
    return {".github/workflows/ci.yml": f"jobs:\n  a:\n    steps:\n{listed}"}


def npm(folder="", **scripts):
    return {
        f"{folder}package.json": json.dumps({"name": folder[:-1], "scripts": scripts}, indent=2)
    }


def make(text):
    return {"Makefile": text}


PYTEST = {"pytest.ini": "[pytest]"}
TESTS = {
    "manifest alone": (PYTEST, "pytest"),
    "locked": (PYTEST | {"uv.lock": ""}, "uv run pytest"),
    "placeholder": (npm(test='echo "Error: no test specified" && exit 1'), None),
    "manager": (npm(test="vitest run") | {"pnpm-lock.yaml": ""}, "pnpm test"),
    "CI calls the runner": (make("test:\n\t./check-all") | ci("make -j 2 test"), "make test"),
    "same spelling": (make("test:\n\tpytest -q") | ci("pytest -q"), "pytest -q"),
    "two against CI": (
        PYTEST | make("PY = python\ntest:\n\t$(PY) -m pytest") | ci("nose2"),
        "make test",
    ),
    "two against the runner": (
        npm(test="jest") | make("test:\n\tmocha") | ci("npm test"),
        "npm test",
    ),
    "two against the manifest": (PYTEST | make("test:\n\tnose2 -v") | ci("nose2"), "make test"),
    "two differ": (npm(test="jest") | ci("npx vitest"), None),
    "custom is no veto": ({"go.mod": "module m"} | make("test:\n\t./e2e"), "make test"),
    "only mentioned": (ci("pip install pytest", "echo pytest", "pytest --version # pytest"), None),
    "never the release": (
        make("release:\n\tpytest -x\n\ttwine upload\nall:\n\tpytest\n\tls"),
        "pytest",
    ),
    "variables": (ci("A=$B pytest -x --cov ${{ matrix.p }} | tee log"), "pytest -x"),
    "folder": (ci("cd api\ngo test \\\n  -race ./..."), "cd api && go test -race ./..."),
    "member": (npm("web/", test="jest") | ci("npm -w web test"), "cd web && npm test"),
    "just": ({"justfile": "test *args:\n    cargo test {{args}}"}, "just test"),
    "task": ({"Taskfile.yml": "tasks:\n  test:\n    cmds: [go test ./...]"}, "task test"),
    "tox": ({"tox.ini": "[testenv]\ncommands = pytest {posargs}"} | ci("tox -e py312"), "tox"),
    "nox": (
        {"noxfile.py": "import nox\n@nox.session\ndef tests(s):\n    s.run('pytest')"},
        "nox -s tests",
    ),
    "poe": ({"pyproject.toml": "[tool.poe.tasks]\ntest = 'pytest'"}, "poe test"),
    "rake": (
        {"Gemfile": "", "Rakefile": "RSpec::Core::RakeTask.new(:spec)\ntask default: :spec"}
        | ci("bundle exec rake"),
        "bundle exec rake spec",
    ),
    "script": ({"scripts/test.sh": "set -e\ncoverage run -m pytest"}, "bash scripts/test.sh"),
    "GitLab": (
        {".gitlab-ci.yml": "job:\n  script:\n    - ls\n    - cargo test --all"},
        "cargo test --all",
    ),
    "Jenkins": ({"Jenkinsfile": "steps { sh 'python -m unittest' }"}, "python -m unittest"),
    "a member is no rival": (make("test:\n\tpytest") | npm("web/", test="jest"), "make test"),
    "the documents'": ({"pyproject.toml": "[tool.hatch.envs.docs.scripts]\ntest = 'x'"}, None),
    "a secret": (
        make("DB_PASSWORD = Xk29fjq8Lm\nall:\n\tpytest -p $(DB_PASSWORD)\n\tls"),
        "pytest",
    ),
    "a workspace": (
        {"Cargo.toml": "[workspace]"} | ci("cd fuzz; cargo test"),
        "cargo test --workspace",
    ),
    "an example's": (npm("examples/a/", test="jest"), None),
}


@pytest.mark.parametrize(("files", "expected"), TESTS.values(), ids=TESTS)
def test_the_test_command(project, files, expected):
    assert Surveyed(project.write(files), "--no-cache").commands["test_cmd"] == expected


def test_three_that_differ_are_all_shown(project):
    survey = Surveyed(project.write(npm(test="jest") | make("test:\n\tmocha") | ci("npx vitest")))
    assert survey.commands["test_cmd"] is None
    assert survey.commands["extracted_from"] == [
        ".github/workflows/ci.yml",
        "Makefile",
        "package.json",
    ]
    said = survey.line("README.md", "all differ")
    assert all(command in said for command in ("npm test", "make test", "npx vitest"))
    assert survey["PROVING-FINDINGS.md"].count("] LOW") == 3


def test_each_purpose(project):
    scripts = npm(test="jest", build="tsc", lint="eslint .", check="tsc --noEmit", dev="vite")
    assert list(Surveyed(project.write(scripts)).commands.values())[:5] == [
        *("npm test", "npm run build", "npm run lint", "npm run check", "npm run dev")
    ]


def test_the_one_that_is_outvoted_is_named(project):
    survey = Surveyed(project.write(TESTS["two against the runner"][0]))
    assert "manifest and CI agree. Also named: `make test`" in survey["README.md"]


def test_a_task_that_ci_asks_for_is_missing(project):
    survey = Surveyed(project.write(make("build:\n\tcc a.c") | ci("make test")))
    assert "needs the task test in Makefile" in survey.line("CROSS-VALIDATION.md", "FAILED")


def test_a_custom_that_is_passed_over_is_named(project):
    survey = Surveyed(project.write({"go.mod": "module m", "Cargo.toml": "[package]\nname='m'"}))
    said = survey.line("README.md", "`test_cmd`")
    assert all(command in said for command in ("cargo test", "go test ./..."))


def test_a_continued_command_is_quoted_whole(project):
    survey = Surveyed(project.write(make("test:\n\tgo test \\\n\t  ./...\nother:\n\tls")))
    assert "file: Makefile lines: 1-3\n" in survey["PROVING-FINDINGS.md"]


def test_a_command_whose_function_is_missing_is_not_ok(project):
    manifest = "[project]\nname='a'\n[project.scripts]\nshop='gone:main'"
    survey = Surveyed(project.write({"pyproject.toml": manifest}))
    assert "gone:main" in survey.line("CROSS-VALIDATION.md", "FAILED")
    assert "names no missing" not in survey["CROSS-VALIDATION.md"]


def test_a_plain_password_is_not_shown(project):
    survey = Surveyed(project.write(ci("DB_PASSWORD=swordfish pytest -q")))
    assert survey.commands["test_cmd"] == "pytest -q"
    assert not any("swordfish" in survey[page] for page in ("PROVING-FINDINGS.md", "README.md"))
