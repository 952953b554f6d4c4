import sys

from sandbox import Sandbox


def test_without_python_code_health_has_nothing_to_say(project):
    report = project.write({"requirements.txt": "arrow", "vendor/a.py": "A = 1"}).scan("health")
    assert report.findings == ()


def test_a_project_in_a_subfolder_inherits_the_tooling_above_it(repo):
    repo.commit(
        {
            "pyproject.toml": "[project]\nname = 'all'\ndependencies = ['arrow']\n[tool.mypy]",
            ".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: black}]}]",
            ".github/workflows/ci.yml": "steps: [{run: flake8 && pytest}]",
            "api/requirements.txt": "tenacity",
            "api/shop.py": "TAX = 2",
        }
    )
    found = Sandbox(repo.root / "api").scan("health").findings
    assert [(one.rule, one.path) for one in found] == [("unused-dependency", "requirements.txt")]


def test_a_warm_run_loads_no_parser_and_the_cache_holds_no_text(project):
    word = "marmaladesandwich"
    project.write(
        {
            "shop.py": f"A = '{word}'",
            "requirements.txt": f"-r https://{word}@example.com/a.txt\na @ https://{word}@example.com",
            ".gitlab-ci.yml": f"qa: {{script: [pytest --key {word}]}}",
        }
    ).scan("health")
    script = (
        "import sys; from lobbi_hooks.api import Options, scan_folder;"
        "scan_folder('.', Options(phases=('health',)));"
        "print({'yaml', 'pip_requirements_parser', 'packaging'} & set(sys.modules))"
    )
    assert project.run(sys.executable, "-c", script).text.strip() == "set()"
    stored = [one for one in (project.root / ".lobbi_cache").rglob("*") if one.is_file()]
    assert stored
    assert not any(word.encode() in one.read_bytes() for one in stored)
