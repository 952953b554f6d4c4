from linking import linked

from lobbi_hooks.analysis.handlers import ROUTING, Handlers
from lobbi_hooks.analysis.symbols import Symbol


def handlers(project, files):
    found = linked(project, files).once(Handlers).by_symbol
    return {symbol.name: handler for symbol, handler in found.items()}


def urls(found):
    return {name: " ".join([one.framework, *one.urls]) for name, one in found.items()}


def test_django(project):
    files = {
        "site_/urls.py": """
            from django.urls import include, path
            urlpatterns = [path("shop/", include("shop.urls", namespace="eu"))]
        """,
        "shop/urls.py": r"""
            from django.contrib.auth.decorators import login_required
            from django.urls import include, path, re_path
            from . import views
            app_name = "shop"
            extra = []
            extra += [path(route="feed/", view=views.Feed())]
            urlpatterns = [
                path("<int:pk>/", include([path("pay/", login_required(views.pay), name="pay")])),
                re_path(r"^list/(?P<page>\d+)/?$", views.Listing.as_view()),
                path("extra/", include(extra)),
            ]
            def late_urls():
                return [path("late/", views.late)]
        """,
        "shop/views.py": """
            from django.views.generic import ListView
            def pay(request, pk): ...
            def late(request): ...
            def render_row(request): ...
            class Feed: ...
            class Listing(ListView): ...
            class Unrouted(Listing): ...
        """,
    }
    found = handlers(project, files)
    assert urls(found) == {
        "pay": "django /shop/{}/pay",
        "Listing": "django /shop/list/{}",
        "Feed": "django /shop/extra/feed",
        "late": "django {}/late",
        "Unrouted": "django",
    }
    assert (found["pay"].names, found["pay"].namespaces) == (("pay",), ("shop", "eu"))


def test_drf(project):
    files = {
        "routing.py": "from rest_framework import routers\nrouter = routers.DefaultRouter()",
        "api.py": """
            from django.urls import include, path
            from rest_framework import decorators, viewsets
            from routing import router
            class Orders(viewsets.ModelViewSet):
                def list(self, request): ...
            @decorators.api_view()
            def ping(request): ...
            router.register("orders", Orders, basename="order")
            urlpatterns = [path("api/", include(router.urls))]
        """,
    }
    assert urls(handlers(project, files)) == {"Orders": "drf /api/orders", "ping": "drf"}
    serving = linked(project, files).once(Handlers).serving(Symbol("api.py", "Orders.list"))
    assert serving.names == ("order",)


def test_flask(project):
    files = {
        "app.py": """
            from flask import Flask
            from flask.views import MethodView
            import pages
            class Ping(MethodView): ...
            def create():
                app = Flask(__name__)
                app.register_blueprint(pages.bp, url_prefix="/new")
                app.add_url_rule("/ping", view_func=Ping.as_view("alive"))
        """,
        "pages.py": """
            from flask import Blueprint
            bp = Blueprint("pages", __name__, url_prefix="/old")
            loose = Blueprint("loose", __name__, url_prefix="/loose")
            BASE = "/page"
            @bp.route(BASE + "/<slug>")
            def page(slug): ...
            @loose.get("/")
            def index(): ...
        """,
    }
    found = handlers(project, files)
    assert urls(found) == {
        "Ping": "flask /ping",
        "page": "flask /new/page/{}",
        "index": "flask {}/loose",
    }
    assert (found["Ping"].names, found["page"].namespaces) == (("alive",), ("pages",))


def test_fastapi(project):
    files = {
        "main.py": """
            from fastapi import APIRouter, FastAPI
            app = FastAPI()
            admin = FastAPI()
            router = APIRouter(prefix="/items")
            admin.include_router(router=router, prefix="/v1")
            app.mount("/admin", admin)
        """,
        "items.py": """
            from unittest import mock
            from main import router
            from paths import ALL
            @router.get("/{item_id}")
            async def item(item_id): ...
            @router.get(ALL)
            def items(): ...
            @mock.patch("os.getcwd")
            def patched(fake): ...
        """,
    }
    assert urls(handlers(project, files)) == {
        "item": "fastapi /admin/v1/items/{}",
        "items": "fastapi /admin/v1/items/{}",
    }


def test_url_modules_may_include_each_other(project):
    module = """
        from django.urls import include, path
        def {0}(request): ...
        urlpatterns = [path("{0}/", {0}), path("more/", include("{1}"))]
    """
    files = {"a.py": module.format("a", "b"), "b.py": module.format("b", "a")}
    assert list(handlers(project, files)) == ["a", "b"]


def test_a_token_in_a_url_is_not_kept(project):
    files = {"bot.py": "from app import app\n@app.post('/hook/k3Xq9Zr7Lm2w')\ndef hook(): ..."}
    assert linked(project, files).facts(ROUTING)["bot.py"].routes[0].url == "/hook/{}"
