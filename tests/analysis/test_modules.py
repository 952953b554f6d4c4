import pytest
from linking import linked

from lobbi_hooks.analysis.modules import Modules


@pytest.mark.parametrize(
    ("others", "importer", "name", "found"),
    [
        ("shop/__init__.py", "tests/test_a.py", "shop.cart", "shop/cart.py"),
        ("src/shop/__init__.py", "tests/test_a.py", "shop.cart", "src/shop/cart.py"),
        ("", "tests/test_a.py", "acme.shop.cart", "src/acme/shop/cart.py"),
        ("", "scripts/run.py", "sibling", "scripts/sibling.py"),
        ("shop/__init__.py", "shop/api/views.py", "..cart", "shop/cart.py"),
        ("libs/a/pyproject.toml", "apps/b/main.py", "money", "libs/a/src/money/__init__.py"),
        ("a/app/__init__.py a/app/db.py", "b/tests/test_a.py", "app.db", "b/app/db.py"),
        ("backend/app/__init__.py", "tests/test_a.py", "app.db", "backend/app/db.py"),
        ("a/app/__init__.py b/app/__init__.py", "run.py", "app", None),
        ("shop/__init__.py shop/redis.py", "shop/cart.py", "redis", None),
        ("", "celery.py", "celery", None),
        ("json.py", "main.py", "json", None),
        ("", "main.py", "...far", None),
    ],
)
def test_finds_the_file_of_a_module(project, others, importer, name, found):
    files = dict.fromkeys(filter(None, [*others.split(), importer, found]), "")
    assert linked(project, files).once(Modules).find(importer, name) == found


def test_the_project_folder_may_be_the_package(project):
    files = {"__init__.py": "", "cart.py": "", "views.py": "import project.cart"}
    assert linked(project, files).once(Modules).find("views.py", "project.cart") == "cart.py"
