import pytest

RULE = "unused-dependency"
CODE = {"shop.py": "import httpx"}
MANIFESTS = {
    "pyproject.toml": """
        [project]
        keywords = ["arrow"]
        dependencies = [
            # "arrow",
            "httpx; python_version > '3'",
            "arrow",  # here
        ]
        optional-dependencies.fast = ["orjson"]
        [tool.uv.sources]
        arrow = { git = "https://example.com/arrow" }
    """,
    "Pipfile": """
        [dev-packages]
        faker = "*"
        [packages]
        httpx = "*"
        "arrow" = { version = ">=1" }  # here
    """,
    "setup.cfg": """
        [options]
        install_requires =
            httpx

            arrow; os_name == "nt"  # here
        [options.extras_require]
        fast = orjson
    """,
    "setup.py": """
        from setuptools import setup
        NEEDS = [
            "httpx",
            "arrow",  # here
        ]
        setup(install_requires=NEEDS + read(), extras_require={"fast": ["orjson"]})
    """,
    "requirements/prod.txt": """
        -c limits.txt
        -e .
        httpx \\
            >=1
        -e git+https://example.com/a.git#egg=arrow  # here
    """,
}


def unused(project, files):
    return [one.message.split()[0] for one in project.findings(RULE, files)]


@pytest.mark.parametrize("path", MANIFESTS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_is_reported_on_the_manifests_line(project, path, encoding, newline):
    text = project.write({path: MANIFESTS[path]}).read(path)
    (line,) = project.flagged(RULE, CODE | {path: text.replace("\n", newline).encode(encoding)})
    assert line.endswith("# here")


def test_utf16_requirements_can_hold_a_suppression(project):
    text = "httpx\r\narrow\r\nredis  # lobbi: ignore[unused-dependency] the host loads it\r\n"
    assert unused(project, CODE | {"requirements.txt": text.encode("utf-16")}) == ["arrow"]


def test_follows_dynamic_dependencies_and_circular_includes(project):
    files = {
        "pyproject.toml": "[tool.setuptools.dynamic]\ndependencies.file = ['deps/web.txt']",
        "deps/web.txt": "-r ../deps/more.txt",
        "deps/more.txt": "--requirement=web.txt\narrow",
        "deps/lint.txt": "faker",
        "docs/requirements.txt": "furo",
    }
    assert unused(project, CODE | files) == ["arrow"]


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("python-frontmatter", "a.py", "def read():\n    import frontmatter"),
        ("google-cloud-pubsub", "a.py", "from google.cloud import pubsub_v1"),
        ("djangorestframework-simplejwt", "a.py", "A = ['rest_framework_simplejwt.auth.JWT']"),
        ("acme-billing-connector", "a.py", "import billing"),
        ("arrow", "tests/test_a.py", "import arrow"),
        ("arrow", "migrations/0001_a.py", "import arrow"),
        ("arrow", "a_pb2.py", "import arrow"),
        ("arrow", "a.py", "import importlib\nimportlib.import_module('arrow')"),
        ("arrow", "study.ipynb", '{"cells": [{"source": ["import arrow\\n"]}]}'),
        ("yt-dlp", "a.py", "import subprocess\nsubprocess.run(f'yt-dlp {url}')"),
        ("pillow", "a.py", "photo = models.ImageField()"),
        ("openpyxl", "a.py", "frame.to_excel(path)"),
        ("redis", "a.py", "URL = 'redis://cache/0'"),
        ("celery", "compose.yml", "services: {jobs: {command: celery worker}}"),
        ("sentry-sdk", "logging.ini", "class = sentry_sdk.Handler"),
        ("arrow", "pyproject.toml", "[project.entry-points.clock]\nnow = 'arrow:now'"),
        ("python-multipart", "a.py", "import fastapi"),
        ("psycopg", "a.py", "import sqlalchemy"),
        ("types-redis", "a.py", ""),
        ("trio-typing", "a.py", ""),
        ("shop-plugin-reviews", "a.py", ""),
        ("arrow", "a.py", "def broken(:"),
    ],
)
def test_what_may_use_a_dependency(project, name, path, text):
    assert unused(project, CODE | {"requirements.txt": name, path: text}) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", '"""arrow"""\nlog("an arrow was shot")\nrow["arrow"] = {"arrow": 1}'),
        ("a.py", "from . import arrow"),
        ("Dockerfile", "# arrow\nRUN pip install arrow"),
        ("environment.yml", "dependencies: [arrow]"),
        ("README.md", "import arrow"),
    ],
)
def test_what_does_not(project, path, text):
    assert unused(project, CODE | {"requirements.txt": "arrow", path: text}) == ["arrow"]


def test_excluded_code_still_uses_it(project):
    files = {"lobbi.toml": "exclude = ['old/']", "old/a.py": "import arrow"}
    assert unused(project, CODE | files | {"requirements.txt": "arrow"}) == []


@pytest.mark.parametrize(
    "text",
    [
        "wrapt==1.0\n    # via\n    #   deprecated",
        "certifi==1\nidna==3\nwrapt==1.0",
        "\n".join(f"part{letter}" for letter in "abcdefghijkl"),
    ],
    ids=["compiled", "frozen", "for code kept elsewhere"],
)
def test_a_list_of_all_that_is_installed_is_not_judged(project, text):
    assert unused(project, CODE | {"requirements.txt": text}) == []


def test_the_source_of_a_compiled_list_is(project):
    files = {"requirements.in": "arrow", "requirements.txt": "arrow==1\nwrapt==1"}
    assert [one.path for one in project.findings(RULE, CODE | files)] == ["requirements.in"]


def test_each_member_must_use_its_own(project):
    files = {
        "pyproject.toml": "[tool.uv.workspace]\nmembers = ['*']",
        "api/pyproject.toml": "[project]\nname = 'api'\ndependencies = ['arrow', 'acme-kit']",
        "api/src/api/__init__.py": "import toolbox",
        "kit/pyproject.toml": "[project]\nname = 'acme-kit'\ndependencies = ['arrow']",
        "kit/src/toolbox/__init__.py": "import arrow",
    }
    (found,) = project.findings(RULE, files)
    assert (found.path, found.message.split()[0]) == ("api/pyproject.toml", "arrow")


def test_stays_the_same_finding_when_moved_or_pinned(project):
    (before,) = project.findings(RULE, CODE | {"requirements.txt": "arrow"})
    (after,) = project.findings(RULE, {"requirements.txt": "httpx\nArrow==1.3"})
    assert before.id == after.id


def test_a_pin_for_another_packages_sake_is_left_alone(project):
    text = "# Required by the mail library.\nwrapt<2\narrow  # dates\nzope>5  # CVE-2024-1"
    assert unused(project, CODE | {"requirements.txt": text}) == ["arrow"]


def test_a_deployments_requirements_serve_the_code_around_them(project):
    files = {
        "requirements.txt": "httpx",
        "deploy/requirements.txt": "httpx\narrow",
        "deploy/start.py": "PORT = 80",
    }
    assert unused(project, CODE | files) == ["arrow"]
