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
    lines = (line.replace("`", "").split(" | ") for line in text.splitlines() if line[:3] == "| `")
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


def test_a_url_that_a_library_serves_is_listed_as_not_read(project):
    urls = """
        from django.contrib import admin
        from django.contrib.auth import views
        from django.urls import include, path
        from django_filters.views import FilterView
        class Fleet(FilterView): ...
        own = [path("login/", views.LoginView.as_view()), path("fleet/", Fleet.as_view())]
        urlpatterns = [
            path("admin/", admin.site.urls), path("", include(own)), path("", include("yard.urls"))
        ]
    """
    survey = Surveyed(project.write(DJANGO | {"urls.py": urls}), "--no-cache")
    table = rows(survey["hot-paths.md"])
    assert [name for name, value in table.items() if value["guards"] == "not read"] == [
        *("/login", "/admin/{}")
    ]
    assert table["GET /fleet"]["guards"] == "public"
    assert "`/login`, `/admin/{}`" in survey.line("README.md", "Guards not read")


TRPC = {
    "package.json": '{"dependencies": {"@trpc/server": "11", "next": "15"}}',
    "prisma/schema.prisma": "model Boat {\n  id Int @id\n}\n",
    "src/trpc.ts": """
        import { initTRPC } from "@trpc/server";
        const t = initTRPC.create();
        export const procedure = t.procedure;
    """,
    "api/boats.ts": """
        import { procedure } from "../src/trpc";
        export const listBoats = procedure.query(() => []);
        export const addBoat = procedure.mutation(() => 1);
    """,
    "api/actions.ts": '"use server";\nexport async function moor() {}',
}


def test_what_has_no_url_is_not_given_one(project):
    assert list(rows(Surveyed(project.write(TRPC), "--no-cache")["hot-paths.md"])) == [
        *("server action moor", "tRPC query listBoats", "tRPC mutation addBoat")
    ]


def test_reading_starts_at_the_schema_and_exports_keep_their_own_names(project):
    survey = Surveyed(project.write(TRPC), "--no-cache")
    start = survey["README.md"].partition("(module-map.md)\n\n")[2]
    assert start.startswith("- `prisma/`: models `Boat`\n")
    assert "- `src/`: exports `procedure`\n" in start


@pytest.mark.parametrize(
    "task", ['gulp.task("{}", run);', "exports.{} = run;", "export async function {}() {{}}"]
)
def test_gulp_is_a_task_runner(project, task):
    files = {"manage.py": "main()", "gulpfile.js": "\n".join(map(task.format, ("test", "lint")))}
    commands = Surveyed(project.write(files), "--no-cache").commands
    assert (commands["test_cmd"], commands["lint_cmd"]) == ("gulp test", "gulp lint")
