import random

import pytest

from lobbi_hooks.analysis.incremental import runs
from lobbi_hooks.analysis.incremental.answers import Answers
from lobbi_hooks.analysis.interpreter_roots import InterpreterRoots

FILES = {
    "shop/__init__.py": "",
    "shop/managers.py": """
        from django.db import models

        class Orders(models.Manager):
            def listed(self):
                return self.all()

        class Joined(models.Manager):
            def listed(self):
                return self.select_related("buyer")
    """,
    "shop/models.py": """
        from django.db import models
        from shop.managers import Joined, Orders

        class Buyer(models.Model):
            name = models.CharField(max_length=80)

        class Order(models.Model):
            buyer = models.ForeignKey(Buyer, models.PROTECT)
            code = models.CharField(max_length=80)
            objects = Orders()
    """,
    "shop/queries.py": """
        from shop.models import Order

        def plain():
            return Order.objects.listed()

        def joined():
            return Order.objects.select_related("buyer")

        def coded(code):
            return Order.objects.get(code=code)
    """,
    "shop/api.py": "from shop.queries import plain as orders\n",
    "shop/views.py": """
        from django.shortcuts import render
        from shop.api import orders

        def page(request):
            return render(request, "page.html", {"orders": orders()[:50]})
    """,
    "shop/templates/page.html": '{% for order in orders %}{% include "row.html" %}{% endfor %}',
    "templates/row.html": "{{ order|label }}",
    "shop/templatetags/labels.py": """
        @register.filter
        def label(order):
            return order.buyer.name
    """,
    "shop/base.py": "class Base:\n    def send(self):\n        raise NotImplementedError\n",
    "shop/jobs.py": "from shop.base import Base\nasync def job(one: Base):\n    one.send()\n",
    "other.py": "def unrelated():\n    return 1\n",
}
SLOW = "import time\nfrom shop.base import Base\nclass A(Base):\n def send(self): time.sleep(1)\n"


def findings(project, **options):
    return project.scan("performance", level=1, **options).findings


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("shop/api.py", "plain", "joined"),
        ("shop/queries.py", "listed()", "select_related('buyer')"),
        ("shop/queries.py", "from", "\n\nfrom"),
        ("shop/managers.py", "self.all()", "self.select_related('buyer')"),
        ("shop/models.py", "= Orders()", "= Joined()"),
        ("shop/models.py", "code = models.CharField(", "code = models.CharField(unique=True, "),
        ("shop/models.py", "class Buyer", "\n\nclass Buyer"),
        ("shop/templatetags/labels.py", "@register.filter", "@register.filter('other')"),
        ("templates/row.html", "|label", ""),
        ("shop/templates/row.html", None, "{{ order.code }}"),
        ("shop/api/__init__.py", None, "from shop.queries import joined as orders"),
        ("shop/slow.py", None, SLOW),
        ("schema.sql", None, "CREATE INDEX a ON shop_order (code);"),
        ("shop/api.py", "from", "def broken(:\nfrom"),
    ],
)
def test_after_any_edit_a_warm_scan_equals_a_cold_one(project, path, old, new):
    before = findings(project.write(FILES))
    project.write({path: (project.read(path).replace(old, new, 1) if old else new).encode()})
    warm = findings(project)
    assert warm != before
    assert warm == findings(project, use_cache=False)


@pytest.fixture
def ran(monkeypatch):
    ran, run = [], InterpreterRoots.run
    monkeypatch.setattr(
        InterpreterRoots, "run", lambda self, path: (ran.append(path), run(self, path))
    )
    return ran


def test_only_the_files_that_depend_on_an_edit_run_again(project, ran):
    findings(project.write(FILES))
    ran.clear()
    findings(project.write({"templates/row.html": "{{ order.buyer }}", "new.py": "x = 1"}))
    assert sorted(ran) == ["new.py", "shop/views.py"]


@pytest.mark.parametrize(
    ("old", "new", "others"),
    [
        ("def plain", "def added(a):\n    return a\n\ndef plain", []),
        ("get(code=code)", "get(\n  pk=code)", []),
        ("listed()", "listed().all()", ["shop/views.py"]),
        ("def plain", "LIMIT = 3\ndef plain", []),
        ("objects.listed()", "objects\\\n.listed()", ["shop/views.py"]),
    ],
    ids=["a new function", "another function", "this function", "a variable", "a split line"],
)
def test_a_run_stands_while_the_functions_that_it_used_only_move(project, ran, old, new, others):
    assert findings(project.write(FILES))
    ran.clear()
    edited = project.read("shop/queries.py").replace(old, new, 1)
    warm = findings(project.write({"shop/queries.py": edited.encode()}))
    assert sorted(ran) == ["shop/queries.py", *others]
    assert warm == findings(project, use_cache=False)


USERS = {
    "shop/buyers.py": "from shop.models import Buyer\ndef f():\n return Buyer.objects.get().name",
    "shop/notes.py": "from shop.models import Order\ndef f():\n"
    " for order in Order.objects.all(): order.note.text",
    "shop/drafts.py": "from shop.models import Order\ndef draft():\n return Order().buyer",
}
CODE = "    code = "


@pytest.mark.parametrize(
    ("old", "new", "others"),
    [
        (CODE, f"    size = models.IntegerField()\n{CODE}", []),
        (CODE, f"    note = models.ForeignKey(Buyer, None)\n{CODE}", ["drafts", "notes"]),
        ("class Order", "class Tag(models.Model):\n word = models.TextField()\nclass Order", []),
        (CODE, f"    def load(self):\n        self.cache = 1\n{CODE}", []),
        ("name = models.Char", "name = models.Text", ["buyers", "templatetags/labels", "views"]),
    ],
    ids=["a column", "a relation that is read", "a model", "a setter", "a column that is read"],
)
def test_a_new_schema_runs_only_the_files_that_asked_for_it(project, ran, old, new, others):
    findings(project.write(FILES | USERS))
    ran.clear()
    edited = project.read("shop/models.py").replace(old, new, 1)
    warm = findings(project.write({"shop/models.py": edited.encode()}))
    assert sorted(ran) == sorted(f"shop/{name}.py" for name in ("models", *others))
    assert warm == findings(project, use_cache=False)


TOGGLES = [
    ("shop/models.py", CODE, f"    note = models.ForeignKey(Buyer, None)\n{CODE}"),
    ("shop/models.py", "buyer = models.ForeignKey(", "buyer = models.ManyToManyField("),
    ("shop/models.py", "code = models.CharField(", "code = models.CharField(unique=True, "),
    ("shop/models.py", "= Orders()", "= Joined()"),
    ("shop/models.py", "class Order(models.Model)", "class Order(object)"),
    ("shop/models.py", "class Buyer", "LIMIT = 3\nclass Buyer"),
    ("shop/managers.py", "class Orders(models.Manager)", "class Orders(Joined)"),
    ("shop/queries.py", "def plain", "def first(): ...\ndef plain"),
    ("shop/api.py", "import plain", "import joined"),
    ("templates/row.html", "|label", ".note.name"),
]


@pytest.mark.parametrize("seed", range(3))
def test_a_record_that_many_commits_have_patched_equals_a_cold_scan(project, seed):
    draws, seen = random.Random(seed), set()
    bystanders = {f"other/m{number}.py": "def f(): ..." for number in range(30)}
    findings(project.write(FILES | USERS | bystanders))
    for path, one_way, other_way in draws.choices(TOGGLES, k=10):
        text = project.read(path)
        old, new = (other_way, one_way) if other_way in text else (one_way, other_way)
        warm = findings(project.write({path: text.replace(old, new, 1).encode()}))
        assert warm == findings(project, use_cache=False)
        seen.add(warm)
    assert len(seen) > 2


def test_a_commit_asks_again_only_the_names_that_lead_through_the_edited_file(project, monkeypatch):
    findings(project.write(FILES))
    asked, answer = [], Answers.of
    monkeypatch.setattr(Answers, "of", lambda self, key: asked.append(key) or answer(self, key))
    findings(project.write({"shop/base.py": FILES["shop/base.py"] + "def added(): ...\n"}))
    resolved = [key for key in asked if key.startswith(("resolve", "lineage", "field", "model"))]
    assert resolved
    assert all("Base" in key or "shop/base.py" in key for key in resolved)


def test_a_method_that_comes_to_override_another_is_seen(project):
    files = FILES | {
        "shop/base.py": "import time\nclass Top:\n def send(self): time.sleep(1)\n"
        "class Base(Top):\n def other(self): ...\n"
    }
    before = findings(project.write(files))
    warm = findings(project.write({"shop/base.py": files["shop/base.py"] + " def send(self): 1\n"}))
    assert before != warm == findings(project, use_cache=False)


def test_views_without_methods_count_toward_the_budget(project, ran, monkeypatch):
    monkeypatch.setattr(runs, "_LEAST_BUDGET", 0)
    view = "class Page{}(ListView):\n    model = Order\n    template_name = 'page.html'\n"
    text = "from django.views.generic import ListView\nfrom shop.models import Order\n"
    pages = {f"shop/a{n}.py": text + "".join(map(view.format, range(9))) for n in range(40)}
    findings(project.write(FILES | pages))
    ran.clear()
    findings(project.write({"other.py": "def unrelated():\n    return 2\n"}))
    assert ran == ["other.py"]


def test_past_the_budget_the_rest_share_a_run_with_the_same_findings(project, monkeypatch):
    apart = findings(project.write(FILES), use_cache=False)
    monkeypatch.setattr(runs, "_LEAST_BUDGET", 0)
    monkeypatch.setattr(runs, "_PER_ROOT", 0)
    assert findings(project) == apart
    project.write({"shop/api.py": "from shop.queries import joined as orders"})
    assert findings(project) == findings(project, use_cache=False) != apart
