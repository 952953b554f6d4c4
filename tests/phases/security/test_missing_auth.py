"""In these projects, what stands in `<+ +>` is there only while the route is guarded, and what
stands in `<- ->` only once it is not."""

import json
import re
from textwrap import dedent

import pytest

RULE = "missing-auth"


def version(files, *, guarded):
    kept, dropped = (r"<\+|\+>", r"<-.*?->") if guarded else (r"<-|->", r"<\+.*?\+>")
    return {
        path: re.sub(kept, "", re.sub(dropped, "", dedent(text), flags=re.S))
        for path, text in files.items()
    }


def found(project, files):
    return project.found("security", RULE, files)


def line_of(project, finding):
    return project.read(finding.path).split("\n")[finding.line - 1].strip()


def changed(repo, before, after):
    """The rule's findings that the change brings, and whether it is refused."""
    repo.commit(before).write(after)
    done = repo.lobbi("check", "--phase", "security", "--base", "HEAD", "--format", "json")
    findings = json.loads(done.out)["findings"]
    return [one for one in findings if one["rule"] == RULE and one["new"]], done.status == 1


def django(views, *routes, settings=""):
    head = """\
from django.contrib.auth.decorators import login_not_required, login_required, permission_required
from django.contrib.auth.mixins import LoginRequiredMixin, PermissionRequiredMixin
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.decorators import method_decorator
from django.views import View, generic
from rest_framework import decorators, permissions, views, viewsets
from .models import Note
"""
    urls = "".join(f"    path('notes/<int:pk>/{at}/', {one}),\n" for at, one in enumerate(routes))
    return {
        "shop/__init__.py": "",
        "shop/settings.py": settings,
        "shop/models.py": "from django.db import models\nclass Note(models.Model): pass\n",
        "shop/views.py": head + dedent(views),
        "shop/urls.py": "from django.contrib.auth.decorators import login_required\n"
        f"from django.urls import path\nfrom . import views\nurlpatterns = [\n{urls}]\n",
    }


def three(template, guard, other=""):
    """Two guarded routes, and `drop`, which loses its guard."""
    names = (("edit", "put", guard), ("move", "patch", guard))
    routes = (*names, ("drop", "delete", f"<+{guard}+><-{other}->"))
    return "".join(
        dedent(template)
        .replace("NAME", name)
        .replace("Verb", verb.title())
        .replace("VERB", verb.upper())
        .replace("verb", verb)
        .replace("GUARD", its)
        for name, verb, its in routes
    )


def node(package, files):
    return {"package.json": json.dumps({"dependencies": {package: "*"}})} | files


FUNCTIONS = ("views.edit", "views.move", "views.drop")
CLASSES = tuple(f"{one}.as_view()" for one in FUNCTIONS)
DELETES = "def NAME(request, pk):\n    get_object_or_404(Note, pk=pk).delete()\n"
FLASK = """\
from flask import Blueprint, Flask, abort, g, redirect, session
from flask_login import current_user, login_required
from functools import wraps
app = Flask(__name__)
notes = Blueprint("notes", __name__, url_prefix="/notes")
app.register_blueprint(notes)
def members(view):
    @wraps(view)
    def inner(*args, **kwargs):
        if "user_id" not in session:
            return redirect("/login")
        return view(*args, **kwargs)
    return inner
def bosses(view):
    def inner(**kwargs):
        if not g.user.is_admin:
            abort(403)
        return view(**kwargs)
    return inner
"""
FASTAPI = """\
from typing import Annotated
from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException
from fastapi.security import OAuth2PasswordBearer
scheme = OAuth2PasswordBearer("token")
def sender(token: str = Depends(scheme)): return find(token)
def keyed(x_api_key: str = Header()):
    if x_api_key != KEY:
        raise HTTPException(401)
def boss(who=Depends(sender)):
    if who.role != "boss":
        raise HTTPException(403)
Sender = Annotated[dict, Depends(sender)]
app = FastAPI()
"""
EXPRESS = """\
const express = require("express");
const app = express();
const router = express.Router();
function members(req, res, next) {
  if (!req.session.user) return res.redirect("/login");
  next();
}
const only = (role) => (req, res, next) => {
  if (req.user.role !== role) return next(new Error("no"));
  next();
};
function bearer(req, res, next) {
  try {
    req.user = require("jsonwebtoken").verify(req.headers.authorization, KEY);
    next();
  } catch {
    res.status(401).end();
  }
}
"""
DESTROYS = "async (req, res) => res.json(await Note.destroy({ where: { id: req.params.id } }))"
NEST = """\
import { Controller, Delete, Param, Patch, Put, SetMetadata, UseGuards } from "@nestjs/common";
import { APP_GUARD } from "@nestjs/core";
import { AuthGuard } from "@nestjs/passport";
export class Jwt extends AuthGuard("jwt") {}
export const Public = () => SetMetadata("isPublic", true);
export const Roles = (...roles: string[]) => SetMetadata("roles", roles);
"""
NEXT_AUTH = 'import NextAuth from "next-auth";\nexport const { auth } = NextAuth({});\n'
NEXT_CHECK = 'if (!(await auth())?.user) return new Response("", { status: 401 });'

SIBLINGS = {
    "django-decorator": django(three("GUARD\n" + DELETES, "@login_required"), *FUNCTIONS),
    "django-permission": django(
        three("@login_required\nGUARD\n" + DELETES, "@permission_required('a.b')"), *FUNCTIONS
    ),
    "django-owner-filter": django(
        three("@login_required\n" + DELETES.replace("pk=pk", "pk=pkGUARD"), ", owner=request.user"),
        *FUNCTIONS,
    ),
    "django-owner-test": django(
        three(
            """
            @login_required
            def NAME(request, pk):
                note = Note.objects.get(pk=pk)
                GUARD
                note.delete()
            """,
            "if note.author != request.user: raise PermissionDenied",
        ),
        *FUNCTIONS,
    ),
    "django-urlconf": django(
        three(DELETES, ""),
        "login_required(views.edit)",
        "login_required(views.move)",
        "<+login_required+>(views.drop)",
    ),
    "django-mixin": django(
        three("class NAME(GUARDgeneric.DeleteView):\n    model = Note\n", "LoginRequiredMixin, "),
        *CLASSES,
    ),
    "django-method-decorator": django(
        three(
            "GUARD\nclass NAME(View):\n    def delete(self, request, pk): pass\n",
            "@method_decorator(login_required, name='dispatch')",
        ),
        *CLASSES,
    ),
    "django-own-queryset": django(
        three(
            "class NAME(LoginRequiredMixin, generic.DeleteView):\n    model = Note\n    GUARD\n",
            "def get_queryset(self): return Note.objects.filter(owner=self.request.user)",
        ),
        *CLASSES,
    ),
    "drf-class": django(
        three(
            "class NAME(views.APIView):\n    GUARD\n    def verb(self, request, pk): pass\n",
            "permission_classes = [permissions.IsAuthenticated]",
        ),
        *CLASSES,
    ),
    "drf-function": django(
        three(
            "@decorators.api_view(['VERB'])\nGUARD\n" + DELETES,
            "@decorators.permission_classes([permissions.IsAdminUser])",
        ),
        *FUNCTIONS,
    ),
    "ninja": {
        "api.py": "from ninja import Router\nfrom ninja.security import django_auth\n"
        "router = Router()\n"
        + three(
            "@router.verb('/notes/{id}'GUARD)\ndef NAME(request, id): pass\n", ", auth=django_auth"
        )
    },
    **{
        f"flask-{name}": {
            "app.py": FLASK
            + three(f"@notes.verb('/<id>')\n{kept}GUARD\ndef NAME(id): pass\n", guard)
        }
        for name, kept, guard in (
            ("library", "", "@login_required"),
            ("own", "", "@members"),
            ("role", "@members\n", "@bosses"),
        )
    },
    "flask-owner": {
        "app.py": FLASK
        + three(
            """
            @notes.route('/<id>/NAME', methods=['POST'])
            @login_required
            def NAME(id):
                note = Note.query.filter_by(id=idGUARD).first_or_404()
                db.session.delete(note)
            """,
            ", user_id=current_user.id",
        )
    },
    **{
        f"fastapi-{name}": {
            "app.py": FASTAPI
            + three(f"@app.verb('/notes/{{id}}'{a})\ndef NAME(id: int{b}): pass\n", guard)
        }
        for name, a, b, guard in (
            ("parameter", "", "GUARD", ", who=Depends(sender)"),
            ("alias", "", "GUARD", ", who: Sender"),
            ("annotated", "", "GUARD", ", who: Annotated[dict, Depends(sender)]"),
            ("route", "GUARD", "", ", dependencies=[Depends(keyed)]"),
            ("role", "GUARD", ", _=Depends(sender)", ", dependencies=[Depends(boss)]"),
        )
    },
    "starlette": {
        "app.py": "from starlette.authentication import "
        "requires\nfrom starlette.routing import Route\n"
        + three("GUARD\nasync def NAME(request): pass\n", "@requires('member')")
        + three("routes += [Route('/notes/{id}', NAME, methods=['VERB'])]\n", "")
    },
    "aiohttp": {
        "app.py": "from aiohttp import web\nfrom aiohttp_security import check_authorized\n"
        "routes = web.RouteTableDef()\n"
        + three(
            "@routes.verb('/notes/{id}')\nasync def NAME(request):\n    GUARD\n    return 1\n",
            "await check_authorized(request)",
        )
    },
    "tornado": {
        "app.py": "import tornado.web\n"
        + three(
            "class NAME(tornado.web.RequestHandler):\n    GUARD\n    def verb(self, id): pass\n",
            "@tornado.web.authenticated",
        )
        + "app = tornado.web.Application(["
        + three("(r'/notes/(\\d+)/NAME', NAME),", "")
        + "])\n"
    },
    **{
        f"express-{name}": node(
            "express",
            {"app.js": EXPRESS + three(f'router.verb("/:id", {steps}{DESTROYS});\n', guard)},
        )
        for name, steps, guard in (
            ("session", "GUARD", "members, "),
            ("token", "GUARD", "[bearer], "),
            ("passport", "GUARD", 'require("passport").authenticate("jwt"), '),
            ("role", "members, GUARD", 'only("boss"), '),
        )
    },
    "express-owner": node(
        "express",
        {
            "app.js": EXPRESS
            + three(
                f'app.verb("/notes/:id", members, {DESTROYS.replace(".id", ".idGUARD")});\n',
                ", userId: req.user.id",
            )
        },
    ),
    "express-owner-in-sql": node(
        "express",
        {
            "app.js": EXPRESS
            + three(
                'app.verb("/notes/:id", members, (req, res) '
                "=> pool.query(SQL, [req.params.idGUARD]));\n",
                ", req.session.userId",
            )
        },
    ),
    "fastify": node(
        "fastify",
        {
            "app.js": 'const app = require("fastify")();\n'
            'app.decorate("authenticate", async (request) => { await request.jwtVerify(); });\n'
            'app.register(require("./notes"), { prefix: "/notes" });\n',
            "notes.js": "module.exports = async function (fastify) {\n"
            + three(
                'fastify.verb("/:id", { GUARD }, async (request) => 1);\n',
                "onRequest: [fastify.authenticate]",
            )
            + "};\n",
        },
    ),
    "koa": node(
        "koa",
        {
            "app.js": 'import Router from "@koa/router";\nconst router = new Router();\n'
            "const members = (ctx, next) => { if "
            "(!ctx.state.user) ctx.throw(401); return next(); };\n"
            + three('router.verb("/notes/:id", GUARDasync (ctx) => {});\n', "members, ")
        },
    ),
    "hono": node(
        "hono",
        {
            "app.ts": 'import { Hono } from "hono";\nimport { '
            'createMiddleware } from "hono/factory";\n'
            "const app = new Hono();\nconst members = createMiddleware(async (c, next) => {\n"
            '  if (!c.get("user")) return c.json({}, 401);\n  await next();\n});\n'
            + three('app.verb("/notes/:id", GUARD(c) => c.json({}));\n', "members, ")
        },
    ),
    **{
        f"nest-{name}": node(
            "@nestjs/common",
            {
                "notes.ts": f'{NEST}{shared}@Controller("notes")\nexport class Notes {{\n'
                + three('  GUARD @Verb(":id") NAME(@Param("id") id: string) {}\n', guard)
                + "}\n"
            },
        )
        for name, shared, guard in (
            ("guard", "", "@UseGuards(Jwt)"),
            ("roles", "@UseGuards(Jwt)\n", '@Roles("boss")'),
        )
    },
    "next-route": node(
        "next",
        {
            "auth.ts": NEXT_AUTH,
            "app/api/notes/[id]/route.ts": 'import { auth } from "../../../../auth";\n'
            + three("export async function VERB(request: Request) {\n  GUARD\n}\n", NEXT_CHECK),
        },
    ),
    "next-wrapper": node(
        "next",
        {
            "auth.ts": NEXT_AUTH + f"export const withUser = (run) => async (req) "
            f"=> {{ {NEXT_CHECK} return run(req); }};\n",
            "app/api/notes/[id]/route.ts": 'import { withUser } from "../../../../auth";\n'
            + three("export const VERB = GUARD(async (request: Request) => {});\n", "withUser"),
        },
    ),
    "next-action": node(
        "next",
        {
            "auth.ts": NEXT_AUTH,
            "app/actions.ts": '"use server";\nimport { auth } from "../auth";\n'
            + three(
                "export async function NAME(id) {\n  GUARD\n  "
                "await db.note.delete({ where: { id } });\n}\n",
                'const session = await auth(); if (!session) return { error: "Sign in" };',
            ),
        },
    ),
    "nuxt": node(
        "nuxt",
        {
            f"server/api/notes/[id].{verb}.ts": "export default "
            "defineEventHandler(async (event) => {"
            f" {check} }});\n"
            for verb, check in (
                ("put", "await requireUserSession(event);"),
                ("patch", "await requireUserSession(event);"),
                ("delete", "<+await requireUserSession(event);+>"),
            )
        },
    ),
    "sveltekit": node(
        "@sveltejs/kit",
        {
            "src/routes/notes/[id]/+server.ts": 'import { error } from "@sveltejs/kit";\n'
            + three(
                "export const VERB = async ({ locals, params }) => {\n  GUARD\n};\n",
                "if (!locals.user) error(401);",
            )
        },
    ),
    "sveltekit-actions": node(
        "@sveltejs/kit",
        {
            "src/routes/notes/[id]/+page.server.ts": 'import { redirect } from "@sveltejs/kit";\n'
            "export const actions = {\n"
            + three(
                "  NAME: async ({ locals, params }) => { GUARD await "
                "db.note.delete({ where: { id: params.id } }); },\n",
                'if (!locals.user) redirect(303, "/login");',
            )
            + "};\n"
        },
    ),
    "trpc": node(
        "@trpc/server",
        {
            "trpc.ts": """
                import { initTRPC, TRPCError } from "@trpc/server";
                export const t = initTRPC.create();
                export const publicProcedure = t.procedure;
                export const userProcedure = t.procedure.use(({ ctx, next }) => {
                  if (!ctx.session?.user) throw new TRPCError({ code: "UNAUTHORIZED" });
                  return next({ ctx });
                });
            """,
            "notes.ts": 'import { publicProcedure, t, userProcedure } from "./trpc";\n'
            "export const notes = t.router({\n"
            + three(
                "  NAME: GUARD.input(Id).mutation(({ ctx, input }) =>\n"
                "    ctx.db.note.delete({ where: { id: input.id } })),\n",
                "userProcedure",
                "publicProcedure",
            )
            + "});\n",
        },
    ),
}


@pytest.mark.parametrize("name", SIBLINGS)
def test_a_route_without_the_guard_of_its_siblings_fails(project, name):
    assert found(project, version(SIBLINGS[name], guarded=True)) == []
    (finding,) = found(project, version(SIBLINGS[name], guarded=False))
    assert re.search("drop|delete", finding.path + line_of(project, finding), re.I)
    assert finding.confidence >= 0.7
    assert "2 siblings" in finding.message
    assert len(finding.standards) == 1


@pytest.mark.parametrize("name", SIBLINGS)
def test_taking_a_guard_off_is_refused_once(repo, name):
    versions = (version(SIBLINGS[name], guarded=one) for one in (True, False))
    (finding,), is_refused = changed(repo, *versions)
    assert is_refused
    assert finding["message"].startswith("This change takes")


DROP = DELETES.replace("NAME", "drop")
API = "class drop(views.APIView):\n    {}\n    def delete(self, request, pk): pass\n"
DRF_DEFAULT = "REST_FRAMEWORK = {'DEFAULT_PERMISSION_CLASSES': ['rest_framework.permissions.%s']}"
MIDDLEWARE = "MIDDLEWARE = ['django.contrib.auth.middleware.LoginRequiredMiddleware']"
BEFORE_REQUEST = "@notes.before_request\ndef gate():\n    if g.user is None:\n        abort(401)\n"
FLASK_DROP = "@notes.delete('/<id>')\n{}def drop(id): pass\n"
FASTAPI_DROP = (
    "router = APIRouter({})\n@router.delete('/{{id}}'{})\ndef drop(id: int): pass\n"
    "app.include_router(router, prefix='/notes'{})\n"
)
DEPENDS = "dependencies=[Depends(sender)]"
NEST_DROP = '{}@Controller("notes")\nexport class Notes {{ {} @Delete(":id") drop() {{}} }}\n'
APP_GUARD = "export const providers = [{ provide: APP_GUARD, useClass: Jwt }];\n"


def express(lines):
    return node("express", {"app.js": EXPRESS + lines.replace("RUN", DESTROYS)})


def nest(*parts):
    return node("@nestjs/common", {"notes.ts": NEST + NEST_DROP.format(*parts)})


def next_app(middleware, check):
    route = (
        f'import {{ auth }} from "../../../auth";\nexport async function DELETE() {{ {check} }}\n'
    )
    files = {"auth.ts": NEXT_AUTH, "app/api/notes/route.ts": route, "middleware.ts": middleware}
    return node("next", files)


def next_middleware(matcher):
    return (
        f'import {{ auth }} from "./auth";\nexport async function middleware() {{ {NEXT_CHECK} }}\n'
        f'export const config = {{ matcher: ["{matcher}"] }};\n'
    )


REMOVED = {
    "decorator": django("<+@login_required+>\n" + DROP, "views.drop"),
    "login-beside-an-owner-filter": django(
        "<+@login_required+>\n" + DROP.replace("=pk", "=pk, owner=request.user"), "views.drop"
    ),
    "permission-for-login": django(
        "<+@permission_required('a.b')+><-@login_required->\n" + DROP, "views.drop"
    ),
    "filter-of-a-list": django(
        "@login_required\ndef drop(request):\n    return "
        "Note.objects.<+filter(owner=request.user)+><-all()->\n",
        "views.drop",
    ),
    "renamed-at-once": django(
        "<+@login_required+>\n" + DROP.replace("drop", "<+drop+><-erase->"),
        "views.<+drop+><-erase->",
    ),
    "without-a-route": django("class drop(<+LoginRequiredMixin, +>generic.DeleteView): pass\n"),
    "middleware": django(DROP, "views.drop", settings=f"<+{MIDDLEWARE}+>"),
    "opened": django("<-@login_not_required->\n" + DROP, "views.drop", settings=MIDDLEWARE),
    "drf-default": django(
        API.format(""), CLASSES[2], settings=DRF_DEFAULT % "<+IsAuthenticated+><-AllowAny->"
    ),
    "drf-override": django(
        API.format("<-permission_classes = []->"), CLASSES[2], settings=DRF_DEFAULT % "IsAdminUser"
    ),
    "drf-own-permission": django(
        "class Mine(permissions.BasePermission):\n"
        "    def has_object_permission(self, request, "
        "view, obj): return obj.owner == request.user\n"
        + API.format("permission_classes = [permissions.IsAuthenticated<+, Mine+>]"),
        CLASSES[2],
    ),
    "test-func": django(
        "from django.contrib.auth.mixins import UserPassesTestMixin\n"
        "class drop(LoginRequiredMixin, <+UserPassesTestMixin, +>generic.DeleteView): pass\n",
        CLASSES[2],
    ),
    "gutted": django(
        "def check(user):\n    <+if not user.is_staff: raise PermissionDenied+><-pass->\n"
        "def drop(request):\n    check(request.user)\n",
        "views.drop",
    ),
    "before-request": {"app.py": f"{FLASK}<+{BEFORE_REQUEST}+>{FLASK_DROP.format('')}"},
    "router": {"app.py": FASTAPI + FASTAPI_DROP.format(f"<+{DEPENDS}+>", "", "")},
    "include": {"app.py": FASTAPI + FASTAPI_DROP.format("", "", f"<+, {DEPENDS}+>")},
    "use": express('<+router.use(members);+>\nrouter.delete("/:id", RUN);\n'),
    "mount": express('router.delete("/:id", RUN);\napp.use("/notes", <+members, +>router);\n'),
    "moved-behind": express(
        '<+app.use(members);+>\napp.delete("/a/:id", '
        'RUN);\n<-app.use(members);->\napp.put("/b", RUN);'
    ),
    "moved-to-another-prefix": express(
        '<-app.use("/admin", members);->\napp.delete("/notes/:id", <+members, +>RUN);\n'
        'app.put("/admin/x", members, RUN);'
    ),
    "app-guard": nest(f"<+{APP_GUARD}+>", ""),
    "nest-public": nest(APP_GUARD, "<-@Public()->"),
    "next-matcher": next_app(next_middleware("/admin/:path*"), f"<+{NEXT_CHECK}+>"),
    "next-middleware": next_app(f"<+{next_middleware('/api/:path*')}+>", ""),
    "signature": {
        "app.py": f"import hmac\nfrom flask import "
        f"request\n{FLASK}@app.post('/webhook')\ndef paid():\n"
        "    <+if not hmac.compare_digest(request.headers['X-Signature'], "
        "sign(request.data)): abort(400)+>\n"
        "    return ''\n"
    },
}
MOVED = {
    "to-the-urlconf": django("<+@login_required+>\n" + DROP, "<-login_required->(views.drop)"),
    "to-middleware": django(
        "<+@login_required+>\n" + DROP, "views.drop", settings=f"<-{MIDDLEWARE}->"
    ),
    "to-a-permission": django(
        "<+@login_required+><-@permission_required('a.b')->\n" + DROP, "views.drop"
    ),
    "to-a-class": django(
        f"<+@login_required\n{DROP}+><-class Drop(LoginRequiredMixin, generic.DeleteView): pass->",
        "views.<+drop+><-Drop.as_view()->",
    ),
    "to-a-base": django(
        "class Base(LoginRequiredMixin, View): pass\n"
        "class drop(<+LoginRequiredMixin, View+><-Base->):\n    def post(self, request): pass\n",
        CLASSES[2],
    ),
    "to-a-helper": django(
        "def mine(request, pk): return get_object_or_404(Note, pk=pk, owner=request.user)\n"
        "def drop(request, pk):\n"
        "    <+get_object_or_404(Note, pk=pk, "
        "owner=request.user)+><-mine(request, pk)->.delete()\n",
        "views.drop",
    ),
    "filter-to-a-test": django(
        "def drop(request, pk):\n    note = "
        "get_object_or_404(Note, pk=pk<+, owner=request.user+>)\n"
        "    <-if note.owner == request.user:\n        ->note.delete()\n",
        "views.drop",
    ),
    "filter-to-a-relation": django(
        "def drop(request, pk):\n"
        "    <+Note.objects.get(pk=pk, "
        "owner=request.user)+><-request.user.notes.get(pk=pk)->.delete()\n",
        "views.drop",
    ),
    "to-an-unread-library": django(
        "from acme import staff_only\n<+@login_required+><-@staff_only->\n" + DROP, "views.drop"
    ),
    "to-the-default": django(
        API.format("<+permission_classes = [permissions.IsAuthenticated]+>"),
        CLASSES[2],
        settings=f"<-{DRF_DEFAULT % 'IsAuthenticated'}->",
    ),
    "with-its-route": django(f"<+@login_required\n{DROP}+>", "<+views.drop+><-None->"),
    "to-before-request": {
        "app.py": f"{FLASK}<-{BEFORE_REQUEST}->" + FLASK_DROP.format("<+@login_required\n+>")
    },
    "to-another-file": {
        "app.py": f"{FLASK}<+{FLASK_DROP.format('@members' + chr(10))}+>",
        "more.py": f"from app import members, notes\n<-{FLASK_DROP.format('@members' + chr(10))}->",
    },
    "to-the-router": {
        "app.py": FASTAPI + FASTAPI_DROP.format(f"<-{DEPENDS}->", f"<+, {DEPENDS}+>", "")
    },
    "to-the-include": {
        "app.py": FASTAPI + FASTAPI_DROP.format(f"<+{DEPENDS}+>", "", f"<-, {DEPENDS}->")
    },
    "to-use": express('<-router.use(members);->\nrouter.delete("/:id", <+members, +>RUN);\n'),
    "to-the-mount": express(
        'router.delete("/:id", <+members, +>RUN);\napp.use("/notes", <-members, ->router);\n'
    ),
    "to-the-caller": express(
        'function notes(api) { api.delete("/:id", <+members, +>RUN); }\n'
        "<-app.use(members);->\nnotes(app);\n"
    ),
    "past-a-mount-that-is-not-seen": express(
        'router.delete("/:id", <+members, +>RUN);\n<-app.use(members);->\n'
        "for (const one of load()) app.use(one);\n"
    ),
    "to-the-controller": nest("<-@UseGuards(Jwt)\n->", "<+@UseGuards(Jwt)+>"),
    "to-the-app-guard": nest(f"<-{APP_GUARD}->", "<+@UseGuards(Jwt)+>"),
    "to-next-middleware": next_app(f"<-{next_middleware('/api/:path*')}->", f"<+{NEXT_CHECK}+>"),
}


@pytest.mark.parametrize("name", REMOVED)
def test_the_last_guard_of_a_lone_route_may_not_go(repo, name):
    before, after = (version(REMOVED[name], guarded=one) for one in (True, False))
    (finding,), is_refused = changed(repo, before, after)
    assert is_refused
    assert "This change takes" in finding["message"]
    assert changed(repo, after, before) == ([], False)


@pytest.mark.parametrize("name", MOVED)
def test_a_guard_may_move(repo, name):
    before, after = (version(MOVED[name], guarded=one) for one in (True, False))
    assert changed(repo, before, after) == ([], False)


def test_a_comment_accepts_the_removal(repo):
    files = django(
        "<+@login_required+>\n"
        + DROP.replace(":\n", ":<-  # lobbi: ignore[missing-auth] open->\n"),
        "views.drop",
    )
    assert changed(repo, *(version(files, guarded=one) for one in (True, False))) == ([], False)


def test_middleware_that_goes_is_one_finding(repo):
    files = express("<+app.use(members);+>\n" + three('app.verb("/notes/:id", RUN);\n', ""))
    (finding,), _ = changed(repo, *(version(files, guarded=one) for one in (True, False)))
    assert "`members`" in finding["message"]
    assert "2 more routes" in finding["message"]


IDLE = {
    "above-the-route": {"app.py": f"{FLASK}<-@members\n->" + FLASK_DROP.format("<+@members\n+>")},
    "mixin-behind-the-view": django(
        "class drop(<+LoginRequiredMixin, +>generic.DeleteView<-, LoginRequiredMixin->): pass\n",
        CLASSES[2],
    ),
    "use-after-the-routes": express(
        '<+app.use(members);+>\napp.delete("/notes/:id", RUN);\n<-app.use(members);->\n'
    ),
    "after-the-handler": express('app.delete("/notes/:id", <+members, +>RUN<-, members->);\n'),
    "after-the-router": express(
        'router.delete("/:id", RUN);\napp.use("/notes", <+members, +>router<-, members->);\n'
    ),
}


@pytest.mark.parametrize("name", IDLE)
def test_a_guard_where_it_has_no_effect_fails(project, name):
    assert found(project, version(IDLE[name], guarded=True)) == []
    (finding,) = found(project, version(IDLE[name], guarded=False))
    assert "has no effect" in finding.message
    assert finding.confidence >= 0.7


TWO = 'app.put("/notes/:id", members, RUN);\napp.patch("/notes/:id", members, RUN);\n'
BARE = 'app.delete("/notes/:id", RUN);\n'
FINE = {
    "public-on-purpose": express(
        TWO
        + "".join(f'app.post("/notes/{one}", RUN);\n' for one in ("login", "sign-up", "webhook"))
    ),
    "open-to-read": express(TWO + 'app.get("/notes/:id", (req, res) => res.json({}));\n'),
    "another-resource": express(TWO + 'app.delete("/cart/:id", (req, res) => res.json({}));\n'),
    "one-sibling": express(TWO.partition("\n")[0] + BARE),
    "no-guards-at-all": express(TWO.replace("members, ", "") + BARE),
    "under-a-prefix": express('app.use("/notes", bearer);\n' + TWO + BARE),
    "public-routes-first": express('app.get("/", RUN);\napp.use(members);\n' + BARE),
    "an-unread-guard": express(TWO + BARE.replace("RUN", 'require("acme").protect(), RUN')),
    "middleware-with-exceptions": express(
        "app.use((req, res, next) => OPEN.includes(req.path) ? next() : members(req, res, next));\n"
        + TWO
        + BARE
    ),
    "checked-in-the-handler": express(
        TWO
        + 'app.delete("/notes/:id", (req, res) => { if (!req.user) return res.sendStatus(401); });'
    ),
    "siblings-whose-login-is-optional": express(
        "function maybe(req, res, next) { if (!req.user) return next(); load(req.user); next(); }\n"
        + TWO.replace("members", "maybe")
        + BARE
    ),
    "siblings-whose-guard-does-nothing": express(
        "function requireAuth(req, res, next) { next(); }\n"
        + TWO.replace("members", "requireAuth")
        + BARE
    ),
    "marked-public": django(
        three("GUARD\n" + DELETES, "@login_required", "@login_not_required"), *FUNCTIONS
    ),
    "under-middleware": django(
        three("GUARD\n" + DELETES, "@login_required"), *FUNCTIONS, settings=MIDDLEWARE
    ),
    "not-routed": django(three("GUARD\n" + DELETES, "@login_required"), *FUNCTIONS[:2]),
    "staff-may-see-every-row": django(
        three("GUARD", "@login_required\n" + DELETES.replace("=pk", "=pk, owner=request.user"), "")
        .replace("NAME", "edit", 1)
        .replace("NAME", "move", 1)
        + "@permission_required('a.b')\n"
        + DROP,
        *FUNCTIONS,
    ),
}


@pytest.mark.parametrize("name", FINE)
def test_what_is_open_on_purpose_or_guarded_elsewhere_is_no_finding(project, name):
    assert found(project, version(FINE[name], guarded=False)) == []


def test_a_route_that_only_reads_annotates(project):
    routes = TWO.replace("put", "get").replace("patch", "get").replace("RUN", "(req, res) => 1")
    (finding,) = found(project, express(routes + 'app.get("/notes", (req, res) => 1);'))
    assert finding.confidence < 0.7


def test_the_finding_names_the_siblings_and_the_cure(project):
    (finding,) = found(project, version(SIBLINGS["flask-own"], guarded=False))
    assert finding.message == "drop() lacks the login check that 2 siblings make."
    assert [one.note for one in finding.evidence] == [
        "edit() has `members`.",
        "move() has `members`.",
    ]
    assert finding.standards == ("CWE-306",)
    assert "`members`, as a decorator below the route's" in finding.remedy.action


@pytest.mark.parametrize(("model", "count"), [("User", 1), ("Note", 0)])
def test_anyone_may_not_change_users(project, model, count):
    view = f"""
        from django.contrib.auth.models import User
        class All(viewsets.ModelViewSet):
            queryset = {model}.objects.all()
            permission_classes = [permissions.AllowAny]
    """
    assert len(found(project, django(view, "views.All.as_view({'put': 'update'})"))) == count


def test_a_model_names_a_guard(project):
    files = django("from acme import gate\n" + three("GUARD\n" + DELETES, "@gate"), *FUNCTIONS)
    assert found(project, version(files, guarded=False)) == []
    model = 'language = "python"\n[[call]]\nmatch = "acme.gate"\nguard = "login"\n'
    assert len(found(project, {"lobbi.toml": 'models = ["acme.toml"]', "acme.toml": model})) == 1


def test_a_warm_run_sees_an_edit_to_a_guard_in_another_file(project):
    files = django("from .gates import gate\n" + three("GUARD\n" + DELETES, "@gate"), *FUNCTIONS)
    gate = """
        def check(request):
            {}
        def gate(view):
            def inner(request, **more):
                check(request)
                return view(request, **more)
            return inner
    """
    project.write(version(files, guarded=False))
    for check, count in (("pass", 0), ("assert request.user.is_staff", 1), ("return", 0)):
        findings = project.write({"shop/gates.py": gate.format(check)}).scan("security").findings
        assert sum(one.rule == RULE for one in findings) == count


ANNOTATED = {
    "creates": express(TWO + 'app.post("/notes", (req, res) => Note.create(req.body));'),
    "looks-at-what-middleware-left": express(
        TWO + BARE.replace("RUN", "(req, res) => forget(req.profile, req.params.id)")
    ),
    "refuses-for-an-unknown-reason": express(
        TWO + BARE.replace("RUN", "(req, res) => res.sendStatus(isKey(req.body.key) ? 204 : 403)")
    ),
}


@pytest.mark.parametrize("name", ANNOTATED)
def test_a_route_that_may_be_meant_or_checked_does_not_fail(project, name):
    (finding,) = found(project, ANNOTATED[name])
    assert finding.confidence < 0.7


def test_middleware_before_what_is_not_followed_has_an_effect(project):
    routes = 'app.get("/", RUN);\napp.use(members);\napp.use(express.static("private"));'
    assert found(project, express(routes)) == []


def test_a_check_in_one_branch_does_not_stand_in_for_a_decorator(repo):
    view = """
        <+@login_required+>
        def drop(request):
            if request.method == "POST":
                if not request.user.is_authenticated:
                    raise PermissionDenied
                save(request)
            return render(request, "notes.html")
    """
    files = django(view, "views.drop")
    assert changed(repo, *(version(files, guarded=one) for one in (True, False)))[1]


def test_a_check_may_go_with_the_change_that_it_guarded(repo):
    view = """
        def drop(request):
            <+if request.method == "POST":
                if not request.user.is_staff:
                    raise PermissionDenied
                Note.objects.all().delete()+>
            return render(request, "notes.html")
    """
    files = django(view, "views.drop")
    assert changed(repo, *(version(files, guarded=one) for one in (True, False))) == ([], False)


def test_the_method_of_a_row_is_read(project):
    files = django(
        three(
            """
            @login_required
            def NAME(request, pk):
                note = get_object_or_404(Note, pk=pk)
                GUARD
                note.delete()
            """,
            "note.keep_for(request.user)",
        ),
        *FUNCTIONS,
    )
    files["shop/models.py"] = """
        class Note(Model):
            def keep_for(self, viewer):
                if self.author != viewer:
                    raise PermissionError
    """
    (finding,) = found(project, version(files, guarded=False))
    assert finding.standards == ("CWE-639",)


def test_the_loss_of_a_guard_that_cannot_be_read_annotates(repo):
    files = django("from acme import staff_only\n<+@staff_only+>\n" + DROP, "views.drop")
    (finding,), is_refused = changed(repo, *(version(files, guarded=one) for one in (True, False)))
    assert "`staff_only`" in finding["message"]
    assert not is_refused


def test_a_wrapper_that_is_named_like_a_route_registers_nothing(project):
    view = "from acme import api\n@login_required\n@api.post(strict=True)\n" + DROP
    assert found(project, django(view, "views.drop")) == []


def test_a_merge_may_take_over_a_removal(repo):
    files = django("<+@login_required+>\n" + DROP, "views.drop")
    repo.commit(version(files, guarded=True)).git("checkout", "-qb", "open")
    repo.commit(version(files, guarded=False)).git("checkout", "-q", "main")
    repo.commit({"README": "Notes"}).git("merge", "--no-commit", "open")
    assert repo.lobbi("check", "--phase", "security", "--staged").status == 0
    repo.git("merge", "--abort")
    repo.write(version(files, guarded=False)).git("add", "-A")
    assert repo.lobbi("check", "--phase", "security", "--staged").status == 1


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("Note.query.filter(Note.id == id).filter(Note.owner == current_user.id).one()", 0),
        ("Note.query.get(id); Note.query.filter(Note.id != id, Note.owner == current_user.id)", 1),
    ],
)
def test_only_a_query_for_the_row_itself_shows_its_owner(project, query, count):
    files = version(SIBLINGS["flask-owner"], guarded=True)
    view = f"@notes.delete('/<id>')\n@login_required\ndef erase(id):\n    {query}\n"
    assert len(found(project, {"app.py": files["app.py"] + view})) == count


@pytest.mark.parametrize(("mixin", "fails"), [("", True), ("Members, ", False)])
def test_a_mixin_that_looks_at_the_user_may_be_the_owners_check(project, mixin, fails):
    views = """
class Members:
    def dispatch(self, request, pk):
        if Seat.objects.get(user=request.user, note=pk).is_invited:
            return redirect("home")
        return super().dispatch(request, pk)
"""
    for name in ("Edit", "Move"):
        views += f"class {name}(LoginRequiredMixin, generic.UpdateView):\n"
        views += "    def get_queryset(self): return Note.objects.filter(user=self.request.user)\n"
    views += f"class Drop(LoginRequiredMixin, {mixin}generic.DeleteView):\n    model = Note\n"
    routes = (f"views.{name}.as_view()" for name in ("Edit", "Move", "Drop"))
    assert any(one.confidence >= 0.7 for one in found(project, django(views, *routes))) is fails


def test_a_url_that_starts_with_a_verb_names_no_resource(project):
    route = 'app.post("/{}/:id", {}(req, res) => pool.query(SQL, [req.params.id]));\n'
    routes = route.format("edit", "members, ") + route.format("add", "members, ")
    (finding,) = found(project, express(routes + route.format("delete", "")))
    assert finding.confidence >= 0.7
