import pytest

CODE = {"shop.py": "TAX = 2"}
RUFF = {"pyproject.toml": "[tool.ruff]\nline-length = 90"}
ACTION = "steps: [{uses: astral-sh/ruff-action@v3, with: {args: format --check}}]"


@pytest.mark.parametrize(
    ("files", "findings"),
    [
        (RUFF, 0),
        (RUFF | {"Makefile": "qa:\n\truff check"}, 1),
        (RUFF | {"Makefile": "qa:\n\truff check\n\truff format --diff"}, 0),
        ({"ruff.toml": "[lint]\nselect = ['E']"}, 1),
        ({"ruff.toml": "[format]\nquote-style = 'single'"}, 0),
        ({"setup.cfg": "[isort]\nprofile = black"}, 1),
        ({"setup.cfg": "[yapf]"}, 0),
        ({".github/workflows/qa.yml": ACTION}, 0),
        ({".github/workflows/qa.yml": "steps: [{uses: psf/black@stable}]"}, 0),
        ({"gulpfile.js": "const format = () => inPipenv(['black', '.']);"}, 0),
        ({"Makefile": "qa:\n\tisort --profile black ."}, 1),
        ({"Makefile": "qa:\n\truff check --format github ."}, 1),
        ({"Makefile": "qa:\n\tpytest tests/black --ignore=src/yapf"}, 1),
        ({"Makefile": "qa:\n\t.venv/bin/black src/shop"}, 0),
        ({"deploy.sh": "./switch blue"}, 1),
    ],
)
def test_what_counts_as_a_formatter(project, files, findings):
    assert len(project.findings("no-formatter", CODE | files)) == findings


def test_a_project_template_is_no_product(project):
    files = {
        "shop/pyproject.toml": "[project]\nname = 'shop'\n[tool.black]",
        "shop/cart.py": "TAX = 2",
        "project_template/pyproject.toml": "[project]\nname = 'new'",
        "project_template/site.py": "NAME = 1",
    }
    assert project.findings("no-formatter", files) == []
