"""One table holds both languages to the same results.

In each row, `X` is what the view passes on, and `sink(...)` runs it as SQL. A row is tried with
request data and with a constant, and `T` is request data either way.
"""

import pytest

PYTHON = """\
from django.db import connection
from lib import *
def view(request):
    T = request.GET["t"]
    X = {given}
    {use}
"""
JAVASCRIPT = """\
import express from "express";
import * as lib from "./lib.js";
import {{ db }} from "./lib.js";
express().get("/", (req, res) => {{
  const T = req.query.t;
  const X = {given};
  {use}
}});
"""
ROUTES = {
    "direct": (("sink(X)", ""), ("sink(X)", "")),
    "helper": (
        ("run(X)", "def run(v): sink(v)"),
        ("lib.run(X)", "export function run(v) { sink(v) }"),
    ),
    "result": (
        ("same(T); sink(same(X))", "def same(v): return v.strip()"),
        ("lib.same(T); sink(lib.same(X))", "export const same = (v) => v.trim()"),
    ),
    "unpacking": (
        ("a, b = pair(T, X); sink(b)", "def pair(a, b): return a, b"),
        ("const [a, b] = lib.pair(T, X); sink(b)", "export const pair = (a, b) => [a, b]"),
    ),
    "key": (
        ("run({'k': X, 'other': T})", "def run(o): sink(o['k'])"),
        ("lib.run({ k: X, other: T })", "export function run({ k }) { sink(k) }"),
    ),
    "mutation": (
        ("a = []; b = []; fill(a, X); fill(b, T); sink(a[0])", "def fill(to, v): to.append(v)"),
        (
            "const a = [], b = []; lib.fill(a, X); lib.fill(b, T); sink(a[0])",
            "export function fill(to, v) { to.push(v) }",
        ),
    ),
    "stored key": (
        ("o = {}; put(o, X); o['other'] = T; sink(o['k'])", "def put(to, v): to['k'] = v"),
        (
            "const o = {}; lib.put(o, X); o.other = T; sink(o.k)",
            "export function put(to, v) { to.k = v }",
        ),
    ),
    "overwritten": (("a = T; a = X; sink(a)", ""), ("let a = T; a = X; sink(a)", "")),
    "overwritten key": (
        ("o = {'k': T}; o['k'] = X; sink(o['k'])", ""),
        ("const o = { k: T }; o.k = X; sink(o.k)", ""),
    ),
    "recursion": (
        ("sink(swap('', X, 3))", "def swap(a, b, n): return swap(b, a, n - 1) if n else a"),
        ("sink(lib.swap('', X, 3))", "export const swap = (a, b, n) => n ? swap(b, a, n - 1) : a"),
    ),
    "mutual recursion": (
        ("even(X)", "def even(v): odd(v + 'a')\ndef odd(v): even(v); sink(v)"),
        (
            "lib.even(X)",
            "export function even(v) { odd(v + 'a') }\nfunction odd(v) { even(v); sink(v) }",
        ),
    ),
    "loop": (
        ("a = b = ''\n    while request: sink(a); a = b; b = X", ""),
        ("let a = '', b = ''; while (req) { sink(a); a = b; b = X }", ""),
    ),
    "spread": (
        ("run(*[T, X])", "def run(a, b): sink(b)"),
        ("lib.run(...[T, X])", "export function run(a, b) { sink(b) }"),
    ),
    "rest": (
        ("run(T, 1, X)", "def run(a, *more): sink(more[1])"),
        ("lib.run(T, 1, X)", "export function run(a, ...more) { sink(more[1]) }"),
    ),
    "forwarded": (
        ("on(T, b=X)", "def on(*args, **kw): run(*args, **kw)\ndef run(a, b): sink(b)"),
        (
            "lib.on(T, X)",
            "export const on = (...all) => run(...all)\nconst run = (a, b) => sink(b)",
        ),
    ),
    "spread mapping": (
        ("run(**{'a': T, 'b': X})", "def run(a, b): sink(b)"),
        ("lib.run({ ...{ a: T, b: X } })", "export const run = ({ a, b }) => sink(b)"),
    ),
    "field": (
        (
            "Box(T); Box(X).run()",
            "class Box:\n def __init__(self, v): self.v = v\n def run(self): sink(self.v)",
        ),
        (
            "new lib.Box(T); new lib.Box(X).run()",
            "export class Box { constructor(v) { this.v = v } run() { sink(this.v) } }",
        ),
    ),
    "declared field": (
        ("sink(Box(T, X).v)", "@dataclass\nclass Box:\n u: str\n v: str"),
        (
            "sink(new lib.Box(T, X).v)",
            "export class Box { constructor(readonly u, readonly v) {} }",
        ),
    ),
    "setter": (
        ("b = Box(); b.put(X); sink(b.v)", "class Box:\n def put(self, v): self.v = v"),
        (
            "const b = new lib.Box(); b.put(X); sink(b.v)",
            "export class Box { put(v) { this.v = v } }",
        ),
    ),
    "property": (
        (
            "Box(T).text; sink(Box(X).text)",
            "class Box:\n def __init__(self, v): self.v = v\n"
            " @property\n def text(self): return self.v",
        ),
        (
            "new lib.Box(T).text; sink(new lib.Box(X).text)",
            "export class Box { constructor(v) { this.v = v } get text() { return this.v } }",
        ),
    ),
    "inherited constructor": (
        (
            "Sub(X).run()",
            "class Box:\n def __init__(self, v): self.v = v\n def run(self): sink(self.v)\n"
            "class Sub(Box):\n def __init__(self, v): super().__init__(v)",
        ),
        (
            "new lib.Sub(X).run()",
            "class Box { constructor(v) { this.v = v } run() { sink(this.v) } }\n"
            "export class Sub extends Box { constructor(v) { super(v) } }",
        ),
    ),
    "override": (
        (
            "Base().go(T); Sub().go(X)",
            "class Base:\n def go(self, v): self.step(v)\n def step(self, v): pass\n"
            "class Sub(Base):\n def step(self, v): sink(v)",
        ),
        (
            "new lib.Base().go(T); new lib.Sub().go(X)",
            "export class Base { go(v) { this.step(v) } step(v) {} }\n"
            "export class Sub extends Base { step(v) { sink(v) } }",
        ),
    ),
    "static": (
        ("Repo.run(X)", "class Repo:\n @staticmethod\n def run(v): sink(v)"),
        ("lib.Repo.run(X)", "export class Repo { static run(v) { sink(v) } }"),
    ),
    "injected service": (
        (
            "Service(Repo()).go(X)",
            "class Repo:\n def load(self, v): sink(v)\n"
            "class Service:\n def __init__(self, r): self.r = r\n def go(self, v): self.r.load(v)",
        ),
        (
            "new lib.Service(new lib.Repo()).go(X)",
            "export class Repo { load(v) { sink(v) } }\n"
            "export class Service { constructor(r) { this.r = r } go(v) { this.r.load(v) } }",
        ),
    ),
    "singleton": (
        ("repo.load(X)", "class Repo:\n def load(self, v): sink(v)\nrepo = Repo()"),
        ("lib.repo.load(X)", "class Repo { load(v) { sink(v) } }\nexport const repo = new Repo()"),
    ),
    "callback": (
        ("apply(print, T); apply(run, X)", "def run(v): sink(v)\ndef apply(f, v): f(v)"),
        (
            "lib.apply(console.log, T); lib.apply(lib.run, X)",
            "export const run = (v) => sink(v)\nexport const apply = (f, v) => f(v)",
        ),
    ),
    "lambda": (
        ("apply(lambda v: sink(v), X)", "def apply(f, v): f(v)"),
        ("lib.apply((v) => sink(v), X)", "export const apply = (f, v) => f(v)"),
    ),
    "result of a callback": (
        ("sink(apply(same, X))", "def same(v): return v\ndef apply(f, v): return f(v)"),
        (
            "sink(lib.apply(lib.same, X))",
            "export const same = (v) => v\nexport const apply = (f, v) => f(v)",
        ),
    ),
    "closure": (
        ("a = T; a = X\n    def inner(): sink(a)", ""),
        ("let a = T; a = X; const inner = () => sink(a)", ""),
    ),
    "shared variable": (
        ("a = []\n    def inner(): a.append(X)\n    inner(); sink(a[0])", ""),
        ("let a = ''; [1].forEach(() => { a = X }); sink(a)", ""),
    ),
    "flag that an inner function sets": (
        (
            "on = False\n    def start(): nonlocal on; on = True\n    start()\n    if on: sink(X)",
            "",
        ),
        ("let on = false; later(() => { on = true }); later(() => { if (on) sink(X) })", ""),
    ),
    "comprehension": (
        ("sink(','.join([v for k, v in [(T, X)]]))", ""),
        ("sink([[T, X]].map(([k, v]) => v).join(','))", ""),
    ),
    "generator": (
        ("for v in each(X): sink(v)", "def each(v): yield v"),
        ("for (const v of lib.each(X)) sink(v)", "export function* each(v) { yield v }"),
    ),
    "exception": (
        ("try: a = X; work()\n    except OSError: sink(a)", ""),
        ("let a = ''; try { a = X; work() } catch { sink(a) }", ""),
    ),
    "constant branch": (("sink(T if False else X)", ""), ("sink((false ? T : X))", "")),
    "idle check": (
        ("check_stock(X); sink(X)", "def check_stock(v): pass"),
        ("lib.checkStock(X); sink(X)", "export function checkStock(v) {}"),
    ),
    "idle predicate": (
        ("if is_valid(X): sink(X)", "def is_valid(v): return True"),
        ("if (lib.isValid(X)) sink(X)", "export const isValid = (v) => true"),
    ),
    "idle sanitizer": (
        ("sink(sanitize(X))", "def sanitize(v): return v"),
        ("sink(lib.sanitize(X))", "export const sanitize = (v) => v"),
    ),
    "check that raises": (
        ("known(T); sink(T + X)", "def known(v):\n if v not in ('a', 'b'): raise KeyError(v)"),
        (
            "lib.known(T); sink(T + X)",
            "export function known(v) { if (!['a'].includes(v)) throw v }",
        ),
    ),
    "predicate": (
        ("if known(T): sink(T + X)", "def known(v): return v in ('a', 'b')"),
        ("if (lib.known(T)) sink(T + X)", "export const known = (v) => ['a'].includes(v)"),
    ),
    "check in the caller": (
        ("if T == 'a': run(T + X)", "def run(v): sink(v)"),
        ("if (T === 'a') lib.run(T + X)", "export const run = (v) => sink(v)"),
    ),
    "escaped for another sink": (
        ("import html; sink(html.escape(X))", ""),
        ("sink(encodeURI(X))", ""),
    ),
    "long chain": (
        (
            "g0(f0(X))",
            "".join(
                f"def f{n}(v): return f{n + 1}(v)\ndef g{n}(v): g{n + 1}(v)\n" for n in range(150)
            )
            + "def f150(v): return v\ndef g150(v): sink(v)",
        ),
        (
            "lib.g0(lib.f0(X))",
            "".join(
                f"export const f{n} = (v) => f{n + 1}(v), g{n} = (v) => g{n + 1}(v)\n"
                for n in range(150)
            )
            + "const f150 = (v) => v, g150 = (v) => sink(v)",
        ),
    ),
}


def python(use, lib, is_sent):
    view = PYTHON.format(given='request.GET["x"]' if is_sent else '"7"', use=use)
    files = {"views.py": view, "lib.py": f"from django.db import connection\n{lib}"}
    return {k: v.replace("sink(", "connection.cursor().execute('a' + ") for k, v in files.items()}


def javascript(use, lib, is_sent):
    view = JAVASCRIPT.format(given="req.query.x" if is_sent else '"7"', use=use)
    files = {
        "app.ts": view,
        "lib.ts": f'import {{ Pool }} from "pg"; export const db = new Pool();\n{lib}',
    }
    return {k: v.replace("sink(", "db.query('a' + ") for k, v in files.items()}


@pytest.mark.parametrize("is_sent", [True, False], ids=["request", "constant"])
@pytest.mark.parametrize("language", [python, javascript])
@pytest.mark.parametrize("route", ROUTES)
def test_request_data_is_followed_and_a_constant_is_not(project, route, language, is_sent):
    files = language(*ROUTES[route][language is javascript], is_sent)
    found = project.found("security", "unvalidated-input", files)
    assert [one.confidence for one in found] == [0.9] * is_sent
