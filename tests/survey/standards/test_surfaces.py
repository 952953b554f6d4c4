import pytest

from lobbi_hooks.scan import Options, run_on_folder
from lobbi_hooks.survey.standards.surfaces import surfaces_of
from lobbi_hooks.survey.subject import Subject

FLASK = (
    "from flask import Flask\napp = Flask(__name__)\n@app.get('{}')\ndef view():\n    return {{}}\n"
)
PAGE = {"templates/home.html": "<p>Hello</p>"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"lib.py": "x = 1"}, ""),
        (PAGE | {"app.py": FLASK.format("/")}, "web"),
        (PAGE | {"app.py": FLASK.format("/api/orders")}, "web api"),
        ({"app.py": FLASK.format("/orders"), "templates/email/hi.html": "<p>"}, "api"),
        ({"requirements.txt": "FastAPI\n"}, "api"),
        ({"requirements-dev.txt": "fastapi\n", "docs/index.html": "<p>"}, ""),
        ({"config/database.yml.erb": "a: 1", "spec/views/home.erb": "<p>"}, ""),
        ({"views/home.erb": "<p>"}, "web"),
        ({"openapi.yaml": "openapi: 3.1.0"}, "api"),
        ({"pyproject.toml": "[project]\nname = 'a'\n[project.scripts]\na = 'a:main'"}, "cli"),
        ({"tool.py": "import argparse"}, "cli"),
        ({"scripts/release.py": "import argparse", "tests/test_a.py": "import click"}, ""),
        ({"package.json": '{"bin": {"a": "a.js"}}'}, "cli"),
        ({"package.json": '{"dependencies": {"react": "19", "react-native": "0.80"}}'}, "mobile"),
        ({"package.json": '{"devDependencies": {"electron": "30"}}'}, "desktop"),
        ({"go.mod": "module a\nrequire github.com/labstack/echo/v4 v4.1.0\n"}, "api"),
        ({"Cargo.toml": "[dependencies]\nclap = '4'\n"}, "cli"),
        ({"Gemfile": "gem 'rails'\n"}, "web"),
    ],
)
def test_surfaces(project, files, expected):
    scanned = run_on_folder(project.write(files).root, Options(phases=("ux",), use_cache=False))
    assert list(surfaces_of(Subject(scanned.project))) == expected.split()
