"""What linking finds for a file is computed again only when a file that it consulted changes."""

import random

import pytest

from lobbi_hooks.analysis.file_queries import FileQueries
from tests.support.counting import built_by_scan

PHASES = ("tests", "patterns", "performance")
CASE = "from tests.support import Case, verify\nclass TestIt(Case):\n def test_it(self, api): "
# For each file, the texts that it may have. A file that starts as None is not there at first.
TEXTS = {
    "shop/__init__.py": ["", "from shop import auth"],
    "shop/base.py": [
        "from django.views import View\nclass Base(View):\n def get(self): pass",
        "class Base:\n def get(self): pass",
        "from shop.spare import Base",
    ],
    "shop/spare.py": [None, "from django.views import View as Base", "from shop import views"],
    "shop/views.py": [
        "from shop.base import Base\nclass Cart(Base): pass",
        "from shop import auth\nfrom shop.base import Base\nclass Cart(Base): pass",
    ],
    "shop/urls.py": [
        None,
        *(
            "from django.urls import path\nfrom shop import views\n"
            f"urlpatterns = [path('{url}/', views.Cart.as_view())]"
            for url in ("cart", "basket")
        ),
    ],
    "shop/auth.py": ["def log_in(user): return 1", "import shop.views\ndef log_in(user): return 2"],
    "shop/models.py": [
        "from django.db import models\nclass Item(models.Model): pass\n"
        "def touch(request):\n for item in Item.objects.all(): item.save()"
    ],
    "shop/signals.py": [
        None,
        "from django.db.models.signals import post_save\npost_save.connect(print, 'shop.Item')",
    ],
    "tests/support.py": [
        "class Case:\n def check(self): assert self\ndef verify(): pass",
        "class Case:\n def check(self): print()\ndef verify(): assert Case",
        "class Case:\n def test_all(self): self.check()\n def check(self): print()\nverify = 1",
    ],
    "tests/conftest.py": [
        None,
        "import pytest\n@pytest.fixture\ndef api(): assert pytest",
        "import pytest\n@pytest.fixture\ndef api(): return 1",
    ],
    "tests/robots.py": [
        None,
        "class Robot:\n def walk(self): assert self",
        "class Robot:\n def test_walk(self): assert self",
    ],
    "tests/test_cart.py": [
        CASE + "self.check()",
        CASE + "verify()",
        CASE + "api.robot().walk()",
        CASE + "api.robot().test_walk()",
        CASE + "api.get('/cart/')",
        "from shop import auth\ndef test_it(): assert auth",
        "import shop\ndef test_it(): assert shop.auth.log_in",
    ],
    "tests/test_sums.py": ["def test_sum(): assert 1 + 1 == 2"],
}
FIRST = {path: texts[0] for path, texts in TEXTS.items() if texts[0] is not None}


@pytest.mark.parametrize("seed", range(3))
def test_warm_equals_cold_after_random_edits(project, seed):
    chance, outcomes = random.Random(seed), set()
    project.write(FIRST)
    for _ in range(30):
        cold = project.scan(*PHASES, use_cache=False).findings
        assert project.scan(*PHASES).findings == cold
        outcomes.add(tuple(finding.message for finding in cold))
        path = chance.choice([*TEXTS, "tests/test_cart.py", "tests/test_cart.py"])
        if (text := chance.choice(TEXTS[path])) is None:
            (project.root / path).unlink(missing_ok=True)
        else:
            project.write({path: "\n" * chance.randrange(2) + text})
    assert len(outcomes) > 5


@pytest.mark.parametrize(
    ("path", "text", "others"),
    [
        ("shop/base.py", TEXTS["shop/base.py"][0].replace("pass", "return 1"), set()),
        ("shop/base.py", TEXTS["shop/base.py"][1], {"shop/views.py"}),
        ("tests/test_sums.py", "def test_more(): assert 1", set()),
        ("tests/test_new.py", "def test_new(): assert 1", set()),
        ("tests/support.py", TEXTS["tests/support.py"][1], {"tests/test_cart.py"}),
    ],
    ids=["body", "base", "test", "new file", "helper"],
)
def test_an_edit_costs_only_the_files_that_consulted_it(project, monkeypatch, path, text, others):
    project.write(FIRST | {"tests/test_idle.py": "def test_idle(): print()"}).scan(*PHASES)
    project.write({path: text})
    (queries,) = built_by_scan(project, monkeypatch, FileQueries, "tests", "patterns")
    assert {file for _, file in queries.computed} == {path, *others}


def test_a_new_file_that_was_looked_for_is_found(project):
    project.write({"a.py": "import b\nimport c", "c.py": ""}).scan("patterns")
    report = project.write({"b.py": "import a"}).scan("patterns")
    assert "import-cycle" in {finding.rule for finding in report.findings}
