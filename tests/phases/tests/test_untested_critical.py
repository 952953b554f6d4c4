import msgspec
import pytest
from linking import linked

from lobbi_hooks.analysis.testing.mentions import MENTIONS

RULE = "untested-critical"
BLUEPRINT = """
    from flask import Blueprint
    from shop import {uses}
    bp = Blueprint("{name}", __name__)

    @bp.get("/{name}/<int:number>")
    def show(number):
        return number

    @bp.post("/{name}/<int:number>/undo")
    def undo_{name}(number):
        "Undo it."
        return number
"""
FLASK = {
    "shop/__init__.py": "",
    "shop/app.py": """
        from flask import Flask
        from shop import orders, refunds
        app = Flask(__name__)
        app.register_blueprint(orders.bp, url_prefix="/api")
        app.register_blueprint(refunds.bp, url_prefix="/api")
    """,
    "shop/orders.py": BLUEPRINT.format(name="orders", uses="store"),
    "shop/refunds.py": BLUEPRINT.format(name="refunds", uses="auth"),
    "shop/store.py": "import sqlite3\ndef connect():\n    return sqlite3.connect('a')",
    "shop/auth.py": "def allowed(user):\n    return user.staff",
}
URLS = """
    from django.urls import path
    from . import views
    app_name = "{}"
    urlpatterns = [path("<path:slug>/", views.index, name="index")]
"""
DJANGO = {
    "urls.py": """
        from django.urls import include, path
        urlpatterns = [path("blog/", include("blog.urls")), path("wiki/", include("wiki.urls"))]
    """,
    **{f"{app}/urls.py": URLS.format(app) for app in ("blog", "wiki")},
    **{f"{app}/views.py": "def index(request, slug):\n    return slug" for app in ("blog", "wiki")},
    "blog/models.py": "class Post: ...",
}


def untested(project, files, body, name="test_it"):
    test = f"def test_it(client, n):\n    {body}"
    return [one.path for one in project.findings(RULE, files | {f"tests/{name}.py": test})]


def test_importing_the_app_reaches_neither_its_routes_nor_what_they_use(project):
    found = untested(project, FLASK, "from shop.app import app; client.get('/api')")
    assert found == ["shop/auth.py", "shop/orders.py", "shop/refunds.py", "shop/store.py"]
    finding = project.findings(RULE)[1]
    assert finding.message == "No test reaches this route module: show() and undo_orders()."
    assert finding.confidence == 0.6


@pytest.mark.parametrize(
    "body",
    [
        "from shop import orders",
        "client.get('/api/orders/7?full=1')",
        "client.get('http://testserver/api/orders/7/')",
        "client.get(f'{settings.PREFIX}/orders/{n}')",
        "client.post('/api/orders/%d/undo' % n)",
        "client.post('/api/orders/{}/undo'.format(n))",
        "base = '/api'; client.get(base + '/orders/' + str(n))",
        "client.get('/en/api/orders/7')",
        "client.get(url_for('orders.show', number=1))",
        "client.view_functions.undo_orders(1)",
        "patch('shop.orders.show')",
    ],
)
def test_a_module_is_reached_with_what_it_uses(project, body):
    assert untested(project, FLASK, body) == ["shop/auth.py", "shop/refunds.py"]


def test_a_test_file_reaches_its_namesake(project):
    assert "shop/auth.py" not in untested(project, FLASK, "assert n", name="test_auth")


@pytest.mark.parametrize(
    "body",
    [
        "client.get(reverse('blog:index', args=[1]))",
        "client.get('/blog/2020/hello/')",
        "from blog.models import Post; client.get(Post().get_absolute_url())",
    ],
)
def test_django_apps_with_the_same_names_are_told_apart(project, body):
    assert untested(project, DJANGO, body) == ["wiki/views.py"]


@pytest.mark.parametrize("body", ["client.get('/users/3/ban/')", "reverse('user-detail')"])
@pytest.mark.parametrize("basename", ["", ", basename='user'"])
def test_a_viewset_serves_more_than_its_prefix(project, body, basename):
    api = f"""
        from rest_framework import routers, viewsets
        class Users(viewsets.ModelViewSet): ...
        router = routers.DefaultRouter()
        router.register("users", Users{basename})
    """
    assert untested(project, {"endpoints.py": api}, "assert n") == ["endpoints.py"]
    assert untested(project, {}, body) == []


def test_a_view_of_unknown_route_is_unknown_once_a_request_goes_astray(project):
    files = DJANGO | {"cms/views.py": "def serve(request):\n    return 1"}
    assert "cms/views.py" in untested(project, files, "client.get('/blog/a/')")
    assert "cms/views.py" not in untested(project, files, "client.get('/about/')")


def test_only_modules_with_behaviour_are_critical(project):
    files = {
        "db.py": "URL = 'sqlite://'",
        "authors.py": "def byline(): return 1",
        "errors.py": "from sqlalchemy.exc import DataError\ndef explain(): return 1",
        "scripts/db.py": "def seed(): return 1",
        "tokens.py": "import jwt\ndef issue(): return 1",
    }
    assert untested(project, files, "assert n") == ["tokens.py"]


def test_no_string_of_a_test_is_kept(project):
    test = "client.get('/hunter2/a'); reverse('hunter2:hunter2'); patch('hunter2.a')"
    facts = linked(project, {"test_a.py": test}).facts(MENTIONS)["test_a.py"]
    assert facts.urls
    assert b"hunter2" not in msgspec.json.encode(facts)


def measured(project, **hits):
    """Findings in orders.py, which a test imports, given the hits of some of its lines."""
    rows = "".join(f"DA:{line[1:]},{count}\n" for line, count in hits.items())
    files = {
        "lobbi.toml": "coverage = 'lcov.info'",
        ".gitignore": "lcov.info",
        "lcov.info": f"SF:shop/orders.py\n{rows}end_of_record\n",
        "test_a.py": "import shop.orders",
    }
    return {one.path: one for one in project.findings(RULE, FLASK | files)}


def test_coverage_names_a_function_whose_def_line_alone_ran(project):
    found = measured(project, l6=1, l7=2, l10=1, l12=0)
    finding = found["shop/orders.py"]
    assert (finding.line, finding.confidence) == (10, 0.95)
    assert finding.message == "Coverage shows that no test runs undo_orders() in this route module."
    assert found["shop/refunds.py"].confidence == 0.6


def test_coverage_clears_what_ran_and_what_it_excludes(project):
    assert "shop/orders.py" not in measured(project, l6=1, l7=2, l10=1, l12=1)
    assert "shop/orders.py" not in measured(project, l6=1, l7=2)


def test_a_url_made_by_one_app_excuses_no_other(project):
    files = {f"portal/{path}": text for path, text in DJANGO.items()} | {"portal/test.py": ""}
    body = "import portal.test; client.get(n.get_absolute_url())"
    assert untested(project, files, body, name="test_blog") == ["portal/wiki/views.py"]


def test_a_route_of_unknown_prefix_gives_way_to_a_longer_match(project):
    module = "from api import ns\n@ns.route('{}')\ndef show():\n    return 1"
    files = {"awards.py": module.format("/awards"), "users.py": module.format("/users/<n>/awards")}
    assert untested(project, files, "client.get('/v1/users/1/awards')") == ["awards.py"]


def test_security_is_auth_only_if_its_functions_say_so(project):
    files = {"a/security.py": "def scan(): return 1", "b/security.py": "def new_token(): return 1"}
    assert untested(project, files, "assert n") == ["b/security.py"]


def test_a_report_made_before_lines_moved_accuses_no_function(project):
    assert "shop/orders.py" not in measured(project, l1=1, l11=0, l12=0)


def test_a_test_that_imports_its_subject_reaches_no_namesake(project):
    files = {
        f"{app}/auth.py": "def allowed(user):\n    return user.staff" for app in ("shop", "wiki")
    }
    test = "from shop.auth import allowed\ndef test_staff(user):\n    assert allowed(user)"
    (finding,) = project.findings(RULE, files | {"tests/test_auth.py": test})
    assert finding.path == "wiki/auth.py"
