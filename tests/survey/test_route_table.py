"""What the survey says of each route and module."""

import re

import pytest
from surveys import Surveyed

DJANGO = {
    "manage.py": "",
    "yard/__init__.py": "",
    "yard/models.py": """
        from django.db import models
        class Dock(models.Model):
            name = models.CharField(max_length=9)
        class Boat(models.Model):
            dock = models.ForeignKey(Dock, models.CASCADE)
    """,
    "yard/work/__init__.py": "",
    "yard/work/harbour.py": """
        import requests
        from yard.models import Boat
        def launch():
            requests.post("https://example.com/launched")
            return Boat.objects.create()
    """,
    "yard/views.py": """
        from django.contrib.auth.decorators import login_required
        from django.http import JsonResponse
        from rest_framework import permissions, viewsets
        from rest_framework.decorators import action
        from yard.models import Boat, Dock
        from yard.work.harbour import launch

        @login_required
        def boats(request):
            return JsonResponse({"docks": [boat.dock.name for boat in Boat.objects.all()[:50]]})

        def add(request):
            return JsonResponse({"id": launch().pk})

        class IsKeeper(permissions.BasePermission):
            def has_permission(self, request, view):
                return request.method in permissions.SAFE_METHODS or request.user.is_staff

        class Docks(viewsets.ModelViewSet):
            queryset = Dock.objects.all()
            permission_classes = [IsKeeper]

            @action(detail=True, methods=["post"])
            def drain(self, request, pk): ...
    """,
    "yard/urls.py": r"""
        from django.urls import include, path, re_path
        from rest_framework.routers import SimpleRouter
        from yard import views
        router = SimpleRouter()
        router.register("docks", views.Docks)
        urlpatterns = [
            path("boats/", views.boats, name="fleet"),
            path("add/", views.add),
            re_path(r"^api/(?:(?P<version>(v1|v2))/)?", include(router.urls)),
        ]
    """,
    "yard/tests.py": """
        from django.urls import reverse
        def test_boats(client):
            assert client.get(reverse("fleet"))
    """,
}
EXPRESS = {
    "package.json": '{"dependencies": {"express": "5", "sequelize": "6"}}',
    "src/store/boats.js": """
        const { Sequelize, DataTypes } = require("sequelize");
        const Boat = new Sequelize().define("Boat", { name: DataTypes.STRING });
        exports.add = (name) => Boat.create({ name });
    """,
    "src/app.js": """
        const app = require("express")();
        const boats = require("./store/boats");
        const demand = (strict) => (req, res, next) => {
          if (!req.user && strict) return res.sendStatus(401);
          next();
        };
        const member = demand(true), looseMember = demand(false), limiter = demand(false);
        app.get("/a", member, (req, res) => res.json(fetch("https://example.com")));
        app.post("/b", looseMember, limiter, async (req, res) => res.json(await boats.add("a")));
    """,
}


def rows(text):
    """By route, the cells under their heads."""
    heads = ("handler", "guards", "reads", "writes", "calls", "findings", "tested")
    lines = (one.replace("`", "").split(" | ") for one in text.splitlines() if one[:3] == "| `")
    return {cells[0][2:]: dict(zip(heads, cells[1:], strict=False)) for cells in lines}


@pytest.fixture
def django(project):
    return Surveyed(project.write(DJANGO), "--no-cache")


def test_a_route_has_its_guards_tables_calls_findings_and_tests(django):
    table = rows(django["hot-paths.md"])
    boats, add = table["/boats"], table["/add"]
    assert (boats["guards"], boats["tested"]) == ("login_required (login)", "yes")
    assert (boats["reads"], boats["writes"]) == ("Boat, Dock", "")
    assert boats["findings"].startswith("n-plus-one yard/views.py:")
    assert (add["guards"], add["writes"], add["tested"]) == ("public", "Boat", "no")
    assert add["calls"] == "requests.post()"
    assert "n-plus-one" not in add["findings"]
    assert next(iter(table)) == "/add"


def test_a_viewset_has_a_row_for_each_action(django):
    table = rows(django["hot-paths.md"])
    assert table["GET /api/docks/{}"]["guards"] == "public"
    assert table["DELETE /api/docks/{}"]["writes"] == "Dock"
    assert table["POST /api/docks/{}/drain"]["guards"].startswith("IsKeeper")


def test_the_readme_fits_a_screen_and_names_the_open_and_costly_routes(django):
    assert len(django["README.md"].splitlines()) <= 40
    assert "`/add`" in django.line("README.md", "Public routes that write")
    assert "`/boats`" in django.line("README.md", "Costliest")


def test_a_module_is_described_by_what_it_holds_and_who_imports_it(django):
    listed = re.findall(r"(?m)^\| `(.+?)` \|", django["module-map.md"])
    assert listed[:2] == ["yard/", "yard/work/"]
    assert "models `Boat`, `Dock`" in django.line("module-map.md", "| `yard/` |")
    work = django.line("module-map.md", "| `yard/work/` |")
    assert "exports `launch`" in work
    assert "1 file in `yard/`" in work


def test_a_limiter_and_a_loose_guard_leave_a_route_public(project):
    table = rows(Surveyed(project.write(EXPRESS), "--no-cache")["hot-paths.md"])
    assert (table["GET /a"]["guards"], table["GET /a"]["calls"]) == ("member (login)", "fetch()")
    assert table["POST /b"]["guards"] == "public; looseMember (login, in some cases)"
    assert table["POST /b"]["writes"] == "Boat"


def test_what_the_task_runner_runs_outranks_settings_and_hooks_that_are_left_over(project):
    files = {
        "a.py": "",
        "Makefile": "lint:\n\truff check .\n",
        ".flake8": "[flake8]\nmax-line-length = 99\n",
        ".pre-commit-config.yaml": "repos:\n- repo: https://github.com/pycqa/flake8\n"
        "  rev: 7.0.0\n  hooks:\n  - id: flake8\n",
    }
    assert Surveyed(project.write(files), "--no-cache").commands["lint_cmd"] == "make lint"
