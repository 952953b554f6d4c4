"""The commonest cures are real code, and a cure that would be wrong has none."""

import pytest
from advising import advise

from lobbi_hooks.reports.differences import diff

MODELS = """
from django.db import models

class Town(models.Model):
    name = models.CharField(max_length=9)

class Shop(models.Model):
    town = models.ForeignKey(Town, models.CASCADE)
    code = models.CharField(max_length=9)
    serves = models.ManyToManyField(Town, related_name="served")
"""
SQLMODEL = """
from sqlmodel import Field, SQLModel, select

class Shop(SQLModel, table=True):
    id: int = Field(primary_key=True)
    code: str = Field(max_length=9)

def find(session, code):
    return session.exec(select(Shop).where(Shop.code == code)).first()
"""
PRISMA = {
    "schema.prisma": "model Shop {\n  id Int @id\n  code String\n}\n",
    "a.ts": 'import { PrismaClient } from "@prisma/client";\nconst prisma = new PrismaClient();\n'
    "export const find = (code) => prisma.shop.findFirst({ where: { code } });\n",
}
FILTERED = """
from django_filters.views import FilterView
from .models import Shop

class Shops(FilterView):
    model = Shop
    template_name = "shops.html"
"""
SECRET = "k8Qz2" + "Lm9xW4pT7vB3nC6"


def django(body):
    use = f"from .models import Shop, Town\n\ndef use(keys):\n    {body}\n"
    return {"app/models.py": MODELS, "app/use.py": use}


def python(imports, line):
    return {"a.py": f"{imports}\n\ndef use(x):\n    {line}\n"}


def flask(driver, *lines):
    head = f"import {driver}\nfrom flask import Flask, request\n\napp = Flask(__name__)\n"
    body = "\n    ".join(['name = request.args["né"]', *lines])
    return {"a.py": f'{head}\n@app.get("/")\ndef find():\n    {body}\n'}


def page(template):
    line = 'return flask.render_template("a.html", name=name, body=name)'
    return flask("flask", line) | {"templates/a.html": template}


def view(suffix, template):
    return express('res.render("a", { name: req.query.a });') | {f"views/a.{suffix}": template}


def express(line, head="", kind="async "):
    route = f'app.get("/é", {kind}(req, res) => {{\n  {line}\n}});\n'
    return {"a.js": f'const express = require("express");\n{head}\nconst app = express();\n{route}'}


def sqlite(call):
    return flask("sqlite3", f'sqlite3.connect("a").execute({call})')


PG = 'const { Pool } = require("pg");\nconst pool = new Pool();'
FS = 'const fs = require("fs");'
SAVE = "async function save() {\n  return { id: 1 };\n}\n"
PHASES = {
    "performance": "missing-index n-plus-one blocking-in-async linear-search-in-loop",
    "security": "B113 B324 B602 hardcoded-secret unvalidated-input xss-sink insecure-setting "
    "open-redirect",
    "patterns": "missing-await any-type",
    "ux": "control-without-label img-missing-alt no-loading-state",
    "health": "no-linter",
}


def card(project, rule, files):
    phase = next(name for name, rules in PHASES.items() if rule in rules.split())
    advice = advise(project.write(files), phase, count=9).advice
    return next(one for one in advice.suggestions if one.rule == rule)


@pytest.mark.parametrize(
    ("rule", "files", "after"),
    [
        (
            "missing-index",
            django("return Shop.objects.filter(code=keys).first()"),
            "code = models.CharField(max_length=9, db_index=True)",
        ),
        ("missing-index", {"a.py": SQLMODEL}, "code: str = Field(max_length=9, index=True)"),
        ("missing-index", PRISMA, "@@index([code])"),
        (
            "n-plus-one",
            {
                "app/models.py": MODELS,
                "app/views.py": FILTERED,
                "templates/shops.html": "{% for s in filter.qs %}{{ s.town.name }}{% endfor %}",
            },
            'return super().get_queryset().select_related("town")',
        ),
        (
            "blocking-in-async",
            express('res.send(fs.readFileSync("a").length);', FS),
            'res.send((await fs.promises.readFile("a")).length);',
        ),
        (
            "blocking-in-async",
            {"a.py": "import time\n\nasync def wait():\n    time.sleep(1)\n"},
            "await asyncio.sleep(1)",
        ),
        (
            "blocking-in-async",
            {
                "app/models.py": MODELS,
                "app/use.py": "from .models import Shop\n\nasync def use(key):\n"
                "    return Shop.objects.filter(pk=key).first()\n",
            },
            "return await Shop.objects.filter(pk=key).afirst()",
        ),
        (
            "missing-await",
            {"a.js": SAVE + "export async function go() {\n  return save().id;\n}\n"},
            "return (await save()).id;",
        ),
        (
            "missing-await",
            {"a.py": "async def save():\n    return 1\n\nasync def go():\n    save()\n"},
            "await save()",
        ),
        (
            "B113",
            python("from requests import get", "return get(x).json()"),
            "return get(x, timeout=10).json()",
        ),
        (
            "hardcoded-secret",
            {"a.py": f'DB = {{"USER": "shop", "PASSWORD": "{SECRET}"}}\n'},
            'DB = {"USER": "shop", "PASSWORD": os.environ["PASSWORD"]}',
        ),
        (
            "unvalidated-input",
            sqlite("f\"SELECT a FROM b WHERE c = '{name}' AND d LIKE '%{name}%'\""),
            """.execute("SELECT a FROM b WHERE c = ? AND d LIKE ?", [name, f'%{name}%'])""",
        ),
        (
            "unvalidated-input",
            flask(
                "psycopg2",
                "cursor = psycopg2.connect().cursor()",
                "cursor.execute(\"SELECT a % 2 FROM b WHERE c = '{}'\".format(name))",
            ),
            'cursor.execute("SELECT a %% 2 FROM b WHERE c = %s", [name])',
        ),
        (
            "unvalidated-input",
            express("await pool.query(`SELECT a FROM b WHERE c = ${req.query.c}`);", PG),
            'await pool.query("SELECT a FROM b WHERE c = $1", [req.query.c]);',
        ),
        ("xss-sink", page("<p>{{ name|safe }}</p>"), "<p>{{ name }}</p>"),
        ("xss-sink", page("<script></script>\n<p>{{ name | safe }}</p>"), "<p>{{ name }}</p>"),
        ("xss-sink", view("ejs", "<p><%- name %></p>"), "<p><%= name %></p>"),
        ("xss-sink", view("hbs", "<p>{{{name}}}</p>"), "<p>{{name}}</p>"),
        (
            "no-linter",
            {"a.py": "x = 1\n", "pyproject.toml": '[project]\nname = "a"\n'},
            "[tool.ruff.lint]",
        ),
        (
            "no-linter",
            {"a.js": "exports.a = 1;\n", "package.json": "{}"},
            'import js from "@eslint/js";',
        ),
    ],
)
def test_the_change_is_real_code(project, rule, files, after):
    added = [line for sign, line in diff(card(project, rule, files).change) if sign == "+"]
    assert any(line.endswith(after) for line in added), added


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("blocking-in-async", express('res.send(fs.readFileSync("a"));', FS, kind="")),
        (
            "blocking-in-async",
            express('res.send(readFileSync("a"));', 'const { readFileSync } = require("fs");'),
        ),
        ("missing-await", {"a.js": SAVE + "export function go() {\n  return save().id;\n}\n"}),
        ("any-type", {"a.ts": "export const at = (x, key) => (x as any)[key];\n" * 30}),
        (
            "hardcoded-secret",
            {"a.jsx": f'import React from "react";\nconst password = "{SECRET}";\n'},
        ),
        ("n-plus-one", django("return [Town.objects.get(id=key) for key in keys]")),
        ("B324", python("import hashlib", "return hashlib.md5(x.password).hexdigest()")),
        ("B602", python("import subprocess", "return subprocess.run(x, shell=True)")),
        ("img-missing-alt", {"a.html": '<img src="/img/team-photo.png">'}),
        ("control-without-label", {"a.html": '<form><input name="city"></form>'}),
        ("xss-sink", page("<p>{{ name|trim|safe }}</p>")),
        ("unvalidated-input", sqlite('f"SELECT a FROM b ORDER BY {name}"')),
        ("unvalidated-input", sqlite('f"SELECT a FROM b WHERE c IN ({name})"')),
        ("unvalidated-input", sqlite('f"SELECT a FROM b WHERE c = ? AND d = {name}", [1]')),
    ],
)
def test_where_code_would_be_wrong_there_are_only_words(project, rule, files):
    one = card(project, rule, files)
    assert one.change.after == ""
    assert one.first_step.endswith(".")


@pytest.mark.parametrize(
    ("files", "cure"),
    [
        (page("<script>\nvar a = {{ name|safe }};\n</script>"), "json_script"),
        (page("<p>a</p><SCRIPT>go({{ name|safe }})</SCRIPT>"), "tojson"),
        (view("ejs", "<script>\nvar a = <%- name %>;\n</script>"), "`data-` attribute"),
        (page("<div>{{ body|safe }}</div>"), "sanitizer"),
    ],
)
def test_escaping_is_not_offered_for_a_script_or_for_html(project, files, cure):
    one = card(project, "xss-sink", files)
    assert one.change.after == ""
    assert cure in one.first_step


def test_a_title_says_what_to_do(project):
    files = {
        "a.py": f'headers = {{"Authorization": "{SECRET}"}}\n',
        "settings.py": 'DEBUG = True\nALLOWED_HOSTS = ["shop.org"]\n',
    }
    secret, debug = (card(project, one, files) for one in ("hardcoded-secret", "insecure-setting"))
    assert secret.title.startswith("Revoke the secret given to Authorization in a.py")
    assert debug.title == "Turn debug mode off for production in settings.py"


def test_an_open_redirect_is_a_quick_win(project):
    assert card(project, "open-redirect", express("res.redirect(req.query.to);")).minutes == 30


def test_the_effect_is_counted_in_queries_and_routes(project):
    body = "return [(one.town.name, list(one.serves.all())) for one in Shop.objects.all()]"
    urls = "from django.urls import path\nfrom .use import use\n\n"
    urls += 'urlpatterns = [path("a/", use), path("b/", use)]\n'
    one = card(project, "n-plus-one", django(body) | {"app/urls.py": urls})
    assert one.effect == "1 + 2N queries becomes 2, on 2 routes"


def test_a_blocking_call_counts_its_handlers(project):
    files = express('res.send(fs.readFileSync("a"));', FS)
    assert card(project, "blocking-in-async", files).effect == "blocks 1 handler"


@pytest.mark.parametrize(
    ("on_it", "elsewhere", "effect"),
    [
        ("", "@login_required\n", "reached without login, on 1 route"),
        ("@login_required\n", "@login_required\n", "reached from 1 route"),
        ("", "", "reached from 1 route"),
    ],
)
def test_no_login_is_claimed_only_where_logins_are_understood(project, on_it, elsewhere, effect):
    code = sqlite('f"SELECT a FROM b WHERE c = {name}"')["a.py"].replace("def ", f"{on_it}def ")
    code += f'\n@app.get("/me")\n{elsewhere}def me():\n    return "me"\n'
    files = {"a.py": f"from flask_login import login_required\n{code}"}
    assert card(project, "unvalidated-input", files).effect == effect
