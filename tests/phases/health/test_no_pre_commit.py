import pytest


@pytest.mark.parametrize(
    ("files", "findings"),
    [
        ({"prek.toml": ""}, 0),
        ({".lefthook.toml": ""}, 0),
        ({".husky/pre-commit": "make qa"}, 0),
        ({".githooks/pre-commit": "make qa"}, 0),
        ({"package.json": '{"simple-git-hooks": {"pre-commit": "make qa"}}'}, 0),
        ({"package.json": '{"devDependencies": {"husky": "9"}}'}, 1),
        ({".pre-commit-hooks.yaml": "[]", "requirements-dev.txt": "pre-commit"}, 1),
    ],
)
def test_what_counts_as_a_hook_manager(project, files, findings):
    assert len(project.findings("no-pre-commit", {"shop.py": "TAX = 2"} | files)) == findings
