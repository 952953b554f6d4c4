import pytest

CODE = {"shop/__init__.py": "TAX = 2"}
WORKFLOW = ".github/workflows/ci.yml"


def step(text):
    return f"jobs:\n  check:\n    steps:\n      - {text}\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".flake8", "[flake8]"),
        ("ruff.toml", "line-length = 90"),
        ("pyproject.toml", "[tool.pylint.main]\njobs = 2"),
        ("pyproject.toml", "[tool.poe.tasks]\ncheck = { cmd = 'flake8 .' }"),
        ("pyproject.toml", "[tool.pdm.scripts]\ncheck = { cmd = ['ruff', 'check'] }"),
        ("pyproject.toml", "[tool.hatch.envs.qa.scripts]\nall = ['pylint shop', 'pytest -q']"),
        ("pyproject.toml", "[tool.tox.env.qa]\ncommands = [['flake8', 'shop']]"),
        ("pyproject.toml", "[tool.tox]\nlegacy_tox_ini = '''\n[testenv]\ncommands = flake8\n'''"),
        ("tox.ini", "[testenv:qa]\ncommands =\n    pytest\n    {envpython} -m flake8"),
        ("Pipfile", "[scripts]\nqa = 'pylint shop'"),
        ("noxfile.py", "import nox\n@nox.session\ndef qa(s):\n    s.run('ruff', 'check')"),
        ("tasks.py", "from invoke import task\n@task\ndef qa(c):\n    c.run('flake8 shop')"),
        ("Makefile", "qa:\n\t@$(VENV)/bin/flake8 \\\n\t\tshop"),
        ("justfile", "qa *args:\n    uv run ruff check {{args}}"),
        ("Taskfile.yml", "tasks:\n  qa:\n    cmds: [pylint shop]"),
        ("scripts/qa.sh", "pip install flake8 && flake8"),
        ("package.json", '{"lint-staged": {"*.py": ["ruff check"]}}'),
        (".pre-commit-config.yaml", "repos: [{repo: x, hooks: [{id: ruff-check}]}]"),
        (".gitlab-ci.yml", "qa:\n  script:\n    - !reference [.setup, script]\n    - flake8"),
        (WORKFLOW, step("uses: astral-sh/ruff-action@v3")),
        (WORKFLOW, step("run: poetry run pylint shop")),
    ],
)
def test_a_linter_that_is_configured_or_run_counts(project, path, text):
    assert project.findings("no-linter", CODE | {path: text}) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Makefile", "# flake8 one day\nlint:\n\techo run flake8 yourself\n\trm -r .ruff_cache"),
        ("pyproject.toml", "[tool.ruff.format]\nquote-style = 'single'"),
        ("tox.ini", "[testenv]\ndeps = flake8\ncommands = pytest\n; [flake8]"),
        ("noxfile.py", "def qa(session):\n    session.install('flake8')"),
        (".pre-commit-config.yaml", "repos: [{repo: x, hooks: [{id: lobbi}, {id: ruff-format}]}]"),
        (WORKFLOW, step("{name: flake8, run: python -m pip install flake8}")),
        ("vendor/lib/.flake8", "[flake8]"),
    ],
)
def test_a_mention_does_not(project, path, text):
    assert len(project.findings("no-linter", CODE | {path: text})) == 1


def test_an_installed_linter_lowers_the_confidence(project):
    (found,) = project.findings("no-linter", CODE | {"requirements-dev.txt": "flake8"})
    assert found.confidence == 0.5
    assert "flake8" in found.message


def test_members_inherit_from_the_root_but_not_from_each_other(project):
    for name in ("api", "jobs"):
        project.write(
            {f"{name}/pyproject.toml": f"project.name = '{name}'", f"{name}/a.py": "A = 1"}
        )
    (found,) = project.findings("no-linter", {"api/.flake8": "[flake8]", "release.py": "A = 1"})
    assert "in jobs/." in found.message
    assert project.findings("no-linter", {".pylintrc": "[MAIN]"}) == []


def test_an_unreadable_pipeline_leaves_the_answer_unknown(project):
    report = project.write(CODE | {WORKFLOW: "jobs: [\n"}).scan("health")
    assert [one.path for one in report.judgement.skipped] == [WORKFLOW]
    assert "no-linter" not in {one.rule for one in report.findings}
