import pytest
from linking import linked

from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.symbols import Symbol

MONOREPO = {
    "package.json": '{"workspaces": {"packages": ["packages/*"]}}',
    "config/base.json": '// shared\n{"compilerOptions": {"paths": {"@x/*": ["../shared/*"],},}}',
    "web/tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
    "web/tsconfig.app.json": '{"extends": "../config/base"}',
    "api/jsconfig.json": '{"compilerOptions": {"baseUrl": "src"}}',
    "api/package.json": '{"imports": {"#db": {"node": "./src/db.js"}}}',
    "packages/ui/package.json": """{"name": "@shop/ui",
        "exports": {".": {"import": "./dist/index.mjs"}, "./icons/*": "./src/svg/*.tsx"}}""",
    **dict.fromkeys(["shared/é a.ts", "web/cart/index.tsx", "web/Pay.vue", "api/src/db.js"], ""),
    **dict.fromkeys(["packages/ui/src/index.ts", "packages/ui/src/svg/bin.tsx", "web/pg.ts"], ""),
}


@pytest.mark.parametrize(
    ("importer", "specifier", "file"),
    [
        ("web/a.ts", "./cart", "web/cart/index.tsx"),
        ("web/cart/a.ts", ".", "web/cart/index.tsx"),
        ("web/a.ts", "./cart/index.js", "web/cart/index.tsx"),
        ("web/a.ts", "./Pay.vue", "web/Pay.vue"),
        ("web/cart/a.ts", "@x/é a", "shared/é a.ts"),
        ("web/a.ts", "@shop/ui", "packages/ui/src/index.ts"),
        ("web/a.ts", "@shop/ui/icons/bin", "packages/ui/src/svg/bin.tsx"),
        ("api/src/x/a.js", "db", "api/src/db.js"),
        ("api/a.js", "#db", "api/src/db.js"),
        ("web/a.ts", "pg", None),
        ("web/a.ts", "../../outside", None),
    ],
)
def test_an_import_finds_its_file(project, importer, specifier, file):
    assert linked(project, MONOREPO).once(JsModules).find(importer, specifier) == file


def test_a_cycle_of_extends_ends(project):
    files = {"tsconfig.json": '{"extends": "./b"}', "b.json": '{"extends": "./tsconfig.json"}'}
    assert linked(project, files).once(JsModules).find("a.ts", "x") is None


@pytest.mark.parametrize(
    ("code", "at_load"),
    [
        ("import './b'", True),
        ("import { B } from './b'; new B()", True),
        ("import { B } from './b'; let x: B, y: typeof B", False),
        ("import { type B } from './b'", False),
        ("export * from './b'", True),
        ("export type { B } from './b'", False),
        ("const b = require('./b')", True),
        ("() => require('./b')", False),
        ("import('./b')", False),
    ],
)
def test_which_imports_run_at_load(project, code, at_load):
    (edge,) = linked(project, {"a.ts": code, "b.ts": ""}).once(JsModules).edges()["a.ts"]
    assert edge.at_load is at_load


LIBRARY = {
    "index.ts": "export * from './deep'; export * as all from './deep'; export * from './index'",
    "deep.ts": """
        import { Pool } from 'pg';
        export const pool = new Pool();
        export function shared() { return pool }
        export { shared as renamed };
        export class Store extends Pool { find() {} }
        export class Shop { constructor(private readonly store: Store) {} }
        export default new Shop();
    """,
    "old.js": "function a() {}\nmodule.exports = { a, b() {} }",
    "one.js": "module.exports = function () {}",
}


@pytest.mark.parametrize(
    ("reference", "meant"),
    [
        ("./index:renamed", ("deep.ts", "shared")),
        ("./index:all.pool.query", ("", "pg:Pool().query")),
        ("./index:shared().query", ("", "pg:Pool().query")),
        ("./deep:store.find", ("deep.ts", "Store.find")),
        ("./deep:Shop().store.end", ("", "pg:Pool().end")),
        ("./old:a", ("old.js", "a")),
        ("./old:b", ("old.js", "default.b")),
        ("./one:", ("one.js", "default")),
        ("./index:missing", None),
        ("./missing:a", None),
    ],
)
def test_a_reference_is_followed_across_files(project, reference, meant):
    found = linked(project, LIBRARY).once(JsSymbols).resolve("main.ts", reference)
    assert found == (meant and Symbol(*meant))


SERVER = {
    "app.js": """
        const app = require('express')();
        const { api } = require('./client');
        app.use('/v1', require('./orders'));
        app.get('/ping', (req, res) => res.end());
        api.get('/not-a-route', parse);
        function parse() {}
    """,
    "orders.js": """
        const router = require('express').Router();
        const { show } = require('./views');
        router.route('/orders/:id').get(guard, show);
        function guard() {}
        module.exports = router;
    """,
    "views.js": "exports.show = () => rows.map(() => total());\nfunction total() {}",
    "client.js": "exports.api = require('axios').create()",
    "app/(shop)/api/[id]/route.ts": "export const POST = withUser(async () => {})",
    "cats.ts": """
        import { Controller, Get } from '@nestjs/common';
        @Controller('cats') export class Cats { @Get(':id') one() {} other() {} }
    """,
}


def test_handlers_are_found_with_their_urls(project):
    handlers = linked(project, SERVER).once(JsHandlers).by_symbol.values()
    assert {(one.title, one.method, *one.urls) for one in handlers} == {
        ("GET /ping", "get", "/ping"),
        ("guard()", "use", "/v1/orders/{}"),
        ("show()", "get", "/v1/orders/{}"),
        ("POST /api/{}", "post", "/api/{}"),
        ("Cats.one()", "get", "/cats/{}"),
    }


def test_what_a_handler_calls_serves_requests(project):
    calls = linked(project, SERVER).once(JsCalls)
    assert calls.handler_reaching(Symbol("views.js", "total")) == Symbol("views.js", "show")
    assert calls.handler_reaching(Symbol("app.js", "parse")) is None


PRISMA_7 = {
    "package.json": '{"workspaces": ["db", "web"]}',
    "db/package.json": '{"name": "@shop/db", "main": "src/index.ts"}',
    "db/tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
    "db/prisma/schema.prisma": """
        generator client {
          provider = "prisma-client" // output = "../src/old"
          output   = "../src/orm"
        }
        generator zod {
          provider = "zod-prisma-types"
          output   = "../src/zod"
        }
    """,
    "db/src/index.ts": 'export * from "./orm/client"; export * from "./orm/enums"',
}


@pytest.mark.parametrize(
    "generated",
    [{}, {"db/src/orm/client.ts": "export const PrismaClient = $Class.getPrismaClientClass()"}],
)
@pytest.mark.parametrize(
    ("importer", "module", "is_prismas"),
    [
        ("db/src/a.ts", "./orm/client", True),
        ("db/src/a.ts", "./orm/client.js", True),
        ("db/src/a.ts", "./orm", True),
        ("db/src/a.ts", "@/orm/client", True),
        ("web/a.ts", "@shop/db", True),
        ("db/src/a.ts", "./orm-helpers", False),
        ("db/src/a.ts", "./old/client", False),
        ("db/src/a.ts", "./zod", False),
    ],
)
def test_a_generated_prisma_client_is_the_library(project, generated, importer, module, is_prismas):
    symbols = linked(project, PRISMA_7 | generated).once(JsSymbols)
    found = symbols.outside(importer, f"{module}:PrismaClient().kiln")
    assert found == ("@prisma/client:PrismaClient().kiln" if is_prismas else "")
