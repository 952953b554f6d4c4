"""A user's model says what blocks."""

import re

import pytest
from samples import CHECKOUT

from lobbi_hooks.api import LobbiError
from lobbi_hooks.models import loader
from lobbi_hooks.models.validation import parse_model

RULE = "blocking-in-async"
SETTING = {"lobbi.toml": 'models = ["acme.toml"]'}
ROUTE = 'import express from "express";\n%s\nexpress().get("/", async (req, res) => {\n%s\n});\n'


def model(match, more='effect = "blocking"', language="python"):
    return {**SETTING, "acme.toml": f'language = "{language}"\n[[call]]\nmatch = "{match}"\n{more}'}


def coroutine(line, above="import acme"):
    return {"app/main.py": f"{above}\nasync def run(x, client: acme.Client):\n    {line}\n"}


def found(project, files, **options):
    report = project.write(files).scan("performance", **options)
    return [one for one in report.findings if one.rule == RULE]


@pytest.mark.parametrize(
    ("match", "blocks", "free"),
    [
        ("acme.http.fetch", "acme.http.fetch(x)", "acme.http.other(x)"),
        ("acme.Client.get", "client.get(x)", "client.name()"),
        ("acme.Client.get", "acme.Client().get(x)", "acme.Client()"),
        ("acme.Client.get", "acme.core.Client().get(x)", "acme.aio.Client().get(x)"),
        ("acme.Client.chat.send", "client.chat.send(x)", "client.chat.draft(x)"),
        ("acme.connect().cursor().run", "acme.connect().cursor().run()", "acme.connect().cursor()"),
        ("acme.session.send", "acme.session().send(x)", "acme.session().execute(x)"),
        ("acme.Client.{get,put}_*", "client.put_item(x)", "client.describe(x)"),
    ],
)
def test_a_call_of_a_python_library(project, match, blocks, free):
    (finding,) = found(project, model(match) | coroutine(blocks))
    assert "blocks the event loop until it returns" in finding.message
    assert not found(project, coroutine(free))


def test_an_object_is_followed_through_attributes_and_helpers(project):
    above = (
        "import acme\nclass Shop:\n    def __init__(self):\n        self.link = acme.connect()\n"
        "    def stock(self):\n        return self.link.get()\n"
    )
    rows = model("acme.connect.get", 'effect = "blocking"\nwaits_for = "network"')
    (finding,) = found(project, rows | coroutine("Shop().stock()", above))
    assert "on the network, through link.get()" in finding.message


@pytest.mark.parametrize(
    "rows",
    [
        '[[type]]\nmatch = "acme.{Client,connect}"\nname = "shop"',
        '[[object]]\nmatch = "acme.connect"\nname = "shop"',
        '[[call]]\nmatch = "acme.connect"\ngives = "shop"',
    ],
)
def test_a_kind_of_object_may_have_a_name(project, rows):
    files = model("shop.get", f'effect = "blocking"\n{rows}') | coroutine("acme.connect().get(x)")
    assert len(found(project, files)) == 1


def test_conditions_on_arguments(project):
    more = 'effect = "blocking"\nwhen = { wait = "any" }\nunless = { wait = ["false", "=never"] }'
    lines = ["acme.get(wait=x)", "acme.get()", "acme.get(wait=0)", "acme.get(wait='never')"]
    files = model("acme.get", more) | coroutine("\n    ".join(lines))
    assert [one.line for one in found(project, files)] == [3]


@pytest.mark.parametrize(
    ("match", "line"), [("requests.get", "requests.get(x)"), ("redis.Redis.get", "store.get(x)")]
)
def test_it_outranks_a_built_in_model(project, match, line):
    files = coroutine(line, "import acme, redis, requests\nstore = redis.Redis()")
    assert found(project, files)
    assert not found(project, model(match, 'effect = "none"'))


@pytest.mark.parametrize(
    ("path", "match", "line"),
    [
        ("src/acme/db.py", "acme.db.run_sql", "db.run_sql(x)"),
        ("src/acme/db/__init__.py", "acme.db.run_sql", "db.run_sql(x)"),
        ("src/acme/db.py", "db.Link.ask", "db.Link().ask()"),
        ("src/acme/db.py", "acme.db.Link", "db.Link()"),
    ],
)
def test_a_python_function_of_the_project(project, path, match, line):
    files = {
        "src/acme/__init__.py": "",
        path: "def run_sql(text):\n    pass\nclass Link:\n    def ask(self):\n        pass\n",
        "src/acme/main.py": f"from . import db\nasync def run(x):\n    {line}\n",
    }
    assert not found(project, files)
    assert not found(project, model(match.replace("db", "b").replace("acme.", "")))
    assert [one.path for one in found(project, model(match))] == ["src/acme/main.py"]


def test_a_model_outranks_the_body(project):
    files = coroutine("nap()", "import acme, time\ndef nap():\n    time.sleep(1)")
    assert "through time.sleep()" in found(project, files)[0].message
    (finding,) = found(project, model("app.main.nap"))
    assert "nap() blocks the event loop until it returns;" in finding.message
    assert not found(project, model("app.main.nap", 'effect = "none"'))


def test_a_built_in_model_describes_no_function_of_the_project(project):
    files = {"app/__init__.py": "", "app/requests.py": "def get(x):\n    return x\n"}
    files |= coroutine("requests.get(x)", "import acme\nfrom . import requests")
    assert not found(project, model("acme.get") | files)


@pytest.mark.parametrize(
    ("match", "above", "line"),
    [
        ("acme:fetch", 'import { fetch as get } from "acme";', "get();"),
        ("acme:prepare.get", 'import Db from "acme"; const db = new Db();', "db.prepare().get();"),
        ("acme:().prepare().get", 'import Db from "acme";', "new Db().prepare().get();"),
        ("acme/db:runSql", 'import { runSql } from "./acme/db";', "runSql();"),
        ("acme/db:viaHelper", 'import { viaHelper } from "./acme/db";', "viaHelper();"),
        ("acme/db:Link.ask", 'import { Link } from "./acme/db";', "new Link().ask();"),
        ("acme:other", 'import { other } from "./acme";', "other();"),
    ],
)
def test_javascript(project, match, above, line):
    files = {
        "src/acme/db.ts": "export function runSql() {}\nexport class Link { ask() {} }\n"
        "export const viaHelper = () => runSql();\n",
        "src/acme/index.ts": "export function other() {}\n",
        "src/app.ts": ROUTE % (above, line),
    }
    assert not found(project, files)
    findings = found(project, model(match, language="javascript"))
    assert [(one.path, one.line) for one in findings] == [("src/app.ts", 4)]


def test_a_model_outranks_a_javascript_body(project):
    above = 'import fs from "fs"; function load(name) { return fs.readFileSync(name); }'
    assert found(project, {"app.js": ROUTE % (above, "load(req.path);")})
    assert not found(project, model("app:load", 'effect = "none"', "javascript"))


@pytest.mark.parametrize(
    ("files", "row"),
    [
        (model("acme.get") | coroutine("acme.get()"), "acme.toml, [[call]] 1"),
        (model("acme.Client.get") | coroutine("client.get()"), "acme.toml, [[call]] 1"),
        (
            coroutine("boto3.client(x).run()", "import acme, boto3"),
            "python/boto3.toml, [[object]] 2",
        ),
        (
            model("acme:get", language="javascript")
            | {"app.js": ROUTE % ('import { get } from "acme";', "get();")},
            "acme.toml, [[call]] 1",
        ),
    ],
)
def test_explain_names_the_row(project, files, row):
    (finding,) = found(project, files)
    assert f"The model {row} says" in " ".join(project.lobbi("explain", finding.id).out.split())


def test_the_manuals_example_is_a_model():
    page = (CHECKOUT / "docs/models.md").read_text("utf-8")
    examples = re.findall(r"```toml\n(language.*?)```", page, re.S)
    assert {parse_model("models.md", one).language for one in examples} == {"python", "javascript"}


def test_the_base_is_judged_under_todays_models(repo):
    repo.commit(model("acme.other") | coroutine("acme.fetch(x)"))
    assert repo.lobbi("check").status == 0
    repo.write(model("acme.fetch")).git("add", "-A")
    done = repo.lobbi("check", "--staged", "--format", "json")
    assert [one["new"] for one in done.json["findings"] if one["rule"] == RULE] == [False]


def test_a_model_waits_for_its_packages_in_a_warm_scan_too(project):
    text = (
        'language = "python"\npackages = ["zed"]\n[[call]]\nmatch = "acme.get"\neffect = "blocking"'
    )
    assert not found(project, {**SETTING, "acme.toml": text} | coroutine("acme.get()"))
    assert found(project, {"app/other.py": "import zed\n"})


def test_a_warm_scan_parses_no_model(project, monkeypatch):
    monkeypatch.setattr(loader, "_LOADED", [])
    assert found(project, model("acme.get") | coroutine("acme.get()"))
    monkeypatch.setattr(loader, "_LOADED", [])
    monkeypatch.setattr("lobbi_hooks.models.validation.parse_toml", None)
    assert len(found(project, coroutine("acme.get()\n    open(x)"))) == 2


@pytest.mark.parametrize(
    ("language", "more", "message"),
    [
        ("python", 'waits_for = "file"', "waits_for: add effect"),
        ("python", 'effect = "blocking"\nwaits_for = "netwrk"', "did you mean 'network'?"),
        ("python", 'effect = "blocking"\nreceiver = "db"', "receiver: it cannot limit an effect"),
        ("python", 'effect = "blocking"\nwhen = { a = "tru" }', "did you mean 'true'?"),
        ("python", 'effect = "blocking"\nwhen = { "a.b" = "any" }', "only on whole arguments"),
        ("javascript", 'effect = "blocking"\nwhen = { a = "any" }', "when: it cannot limit"),
        ("javascript", '[[object]]\nname = "a"', "objects are only for Python"),
    ],
)
def test_what_would_be_ignored_is_an_error(language, more, message):
    with pytest.raises(LobbiError) as raised:
        parse_model("acme.toml", model("acme.get", more, language)["acme.toml"])
    assert message in str(raised.value)
