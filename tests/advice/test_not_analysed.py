import pytest

PEEWEE = {"shop.py": "import peewee\n"}
MIKRO = {"src/db.ts": 'import { MikroORM } from "@mikro-orm/postgresql";\n'}
HAPI = {"server.js": 'const Hapi = require("@hapi/hapi");\n'}
APP = {f"app/m{number}.py": "x = 1" for number in range(3)}


def gaps(project, files, *flags):
    report = project.write(files).lobbi("report", "--format=json", "--debug", *flags).json
    return [(one["what"], one["phase"]) for one in report["not_analysed"]]


@pytest.mark.parametrize(
    ("files", "what", "phases"),
    [
        (PEEWEE, "Peewee", "performance"),
        ({"a.py": "from google.cloud import firestore"}, "Firestore", "performance"),
        ({"a.py": "import mongoengine, pymongo.errors"}, "MongoEngine", "performance"),
        (MIKRO, "MikroORM", "performance"),
        ({"a.js": 'import postgres from "postgres"'}, "Postgres.js", "performance"),
        (HAPI, "hapi", "security"),
        ({"a.py": "from litestar import get"}, "Litestar", "security"),
        (
            {"package.json": '{"dependencies": {"pug": "3"}}', "views/a.pug": "p"},
            "Pug",
            "security ux",
        ),
        (APP | {"api/go.mod": "", "api/main.go": ""}, "Go", "patterns tests security performance"),
    ],
)
def test_names_what_the_product_uses(project, files, what, phases):
    assert gaps(project, files) == [(what, phase) for phase in phases.split()]


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.py": "import django, sqlalchemy, asyncpg, flask",
            "a.js": 'import "pg"; import "express"',
        },
        {"requirements.txt": "peewee", "a.py": "x = 1"},
        {
            "tests/test_a.py": "import peewee",
            "scripts/a.py": "import peewee",
            "docs/a.py": "import bottle",
        },
        MIKRO | {"package.json": '{"devDependencies": {"@mikro-orm/postgresql": "6"}}'},
        PEEWEE | {"pyproject.toml": '[project]\nname = "a"\n[dependency-groups]\ndev = ["peewee"]'},
        PEEWEE | {"peewee.py": ""},
        PEEWEE | {"lobbi.toml": 'exclude = ["shop.py"]'},
        APP | {"helper.go": "", "vendor/a.php": "", "vendor/b.php": ""},
        {"a.js": 'import "firebase/auth"; import "postgres-array"'},
    ],
    ids=[
        "read",
        "unused",
        "aside",
        "js dev",
        "python dev",
        "own module",
        "excluded",
        "stray",
        "namesake",
    ],
)
def test_is_silent_on_the_rest(project, files):
    assert gaps(project, files) == []


def test_only_for_the_phases_that_ran(project):
    assert gaps(project, PEEWEE | HAPI, "--phase=security") == [("hapi", "security")]


@pytest.mark.parametrize(
    ("files", "language", "row"),
    [
        (HAPI, "javascript", '[[type]]\nmatch = "@hapi/hapi:Request"\nname = "request"'),
        (
            {"a.py": "import bottle"},
            "python",
            '[[attribute]]\nmatch = "bottle.request.query"\nsource = "request"',
        ),
        (PEEWEE, "python", '[[object]]\nmatch = "peewee.SqliteDatabase"\nname = "connection"'),
    ],
)
def test_a_users_model_removes_the_entry(project, files, language, row):
    assert gaps(project, files)
    model = {"lobbi.toml": 'models = ["m.toml"]', "m.toml": f'language = "{language}"\n{row}'}
    assert gaps(project, model) == []


@pytest.mark.parametrize("name", ["terminal", "markdown", "html"])
def test_reports_show_it_and_point_to_models(project, name):
    text = " ".join(project.write(PEEWEE).lobbi("report", f"--format={name}").out.split())
    assert "Peewee not analysed" in text or "Not analysed: Peewee" in text
    assert "docs/models.md" in text


@pytest.mark.parametrize(
    ("files", "rule", "status"),
    [
        (PEEWEE, "n-plus-one", "Not checked, as Peewee is not analysed"),
        (PEEWEE | {"b.py": "import sqlite3"}, "n-plus-one", "Not checked in full, as Peewee"),
        (APP, "n-plus-one", "Not checked, with no database client"),
        ({"b.py": "import sqlite3"}, "n-plus-one", "Checked, none found"),
        (MIKRO, "sync-over-async", "Not checked, with no file to read"),
    ],
)
def test_a_rule_with_nothing_to_read_is_not_checked(project, files, rule, status):
    assert project.write(files).lobbi("assess", "--level=3").status == 0
    lines = project.read("specs/assessment/performance.md").split("\n")
    assert next(one for one in lines if f"`{rule}`" in one).startswith(status)
