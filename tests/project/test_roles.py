import pytest
from linking import linked

from lobbi_hooks.languages.source import Role
from lobbi_hooks.project.roles import Roles, matcher

PATHS = {
    Role.SOURCE: "contest.py latest/views.py testimonials.py attests/a.py shop/migration.py",
    Role.TEST: "tests/a.py Tests/a.py a/tests.py a/b_test.py conftest.py test_utils/a.py "
    "api_tests/a.py tests/migrations/0001.py",
    Role.MIGRATION: "shop/migrations/0001_initial.py alembic/versions/a.py",
    Role.GENERATED: "api/user_pb2.py generated/tests/a.py static/app.min.js",
    Role.VENDORED: "pkg/_vendor/six.py third_party/tests/test_a.py vendor/user_pb2.py",
}


@pytest.mark.parametrize(
    ("path", "role"), [(path, role) for role, paths in PATHS.items() for path in paths.split()]
)
def test_a_path_tells_the_role(path, role):
    assert Roles(()).of(path) is role


@pytest.mark.parametrize("folder", ["vendor", "lab_tests"])
def test_an_app_is_source_whatever_its_name(folder):
    roles = Roles({f"{folder}/models.py", f"{folder}/views.py"})
    assert roles.of(f"{folder}/forms.py") is Role.SOURCE


@pytest.mark.parametrize(
    ("name", "text", "role"),
    [
        ("pytest.ini", "[pytest]\npython_files = check_*.py\n  *_spec.py", Role.TEST),
        ("setup.cfg", b"\xef\xbb\xbf[tool:pytest]\r\npython_files = *_spec.py\r\n", Role.TEST),
        ("api/pyproject.toml", "[tool.pytest.ini_options]\npython_files=['*_spec.py']", Role.TEST),
        ("pytest.toml", "[pytest]\npython_files = ['*_spec.py']", Role.TEST),
        ("tox.ini", "[pytest]\npython_files = *.py", Role.SOURCE),
        ("pytest.ini", "python_files = *_spec.py", Role.SOURCE),
        ("pytest.toml", "pytest = 'python_files'", Role.SOURCE),
        ("pytest.toml", "[pytest]\npython_files = 3", Role.SOURCE),
    ],
)
def test_pytests_configuration_names_test_files(project, name, text, role):
    assert linked(project, {name: text}).role("api/cart_spec.py") is role


def test_exclusions_are_written_as_in_gitignore():
    excluded = matcher(["./legacy/**", "*.gen.py", "!legacy/keep.py"])
    paths = ["legacy/a/b.py", "a/b.gen.py", "legacy/keep.py", "a/legacy.py"]
    assert [path for path in paths if excluded(path)] == paths[:2]
