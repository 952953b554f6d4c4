"""The level 1 rules on Prisma, Express and Next.js."""

import pytest

SCHEMA = """
    datasource db {
      provider = "postgresql" // not "mysql"
      url      = "postgres://localhost/shop"
    }
    enum State {
      OPEN
    }
    model Buyer {
      id     Int     @id
      email  String  @unique
      city   String
      notes  Json    @default("{}")
      orders Order[]
    }
    model Order {
      id      Int      @id
      buyerId Int      @map("buyer_id")
      buyer   Buyer    @relation(fields: [buyerId], references: [id])
      code    String
      region  String
      placed  DateTime
      state   State
      // @@index([code])
      @@index(
        [region, placed(sort: Desc)], name: "by_region")
      @@map("orders")
    }
"""
FILES = {
    "prisma/schema.prisma": SCHEMA,
    "lib/db.ts": """
        import { PrismaClient } from "@prisma/client";
        export const store = globalThis.store ?? new PrismaClient();
        export const total = (id) => store.order.count({ where: { id } });
        export async function everyone() { return store.buyer.findMany() }
    """,
    "lib/disk.js": """
        const { readFileSync: read } = require("node:fs");
        let kept;
        exports.load = (name) => read(name);
        exports.once = () => { if (kept) return kept; const text = read("a"); return kept = text };
    """,
}
IMPORTS = """
import express from "express"; import fs from "fs"; import Stripe from "stripe";
import { store, total, everyone } from "./lib/db"; import disk from "./lib/disk";
const app = express();
"""


@pytest.fixture
def found(project):
    def scan(rule, code, files=None):
        report = project.write(FILES | {"app.ts": IMPORTS + code} | (files or {}))
        return [one for one in report.scan("performance").findings if one.rule == rule]

    return scan


def handler(body):
    return f'app.get("/x", async (req, res) => {{ {body} }});'


@pytest.mark.parametrize(
    ("body", "repeats"),
    [
        ("for (const id of ids) await store.order.delete({ where: { id } })", True),
        ("for (let i = 0; i < ids.length; i++) await total(ids[i])", True),
        ("await Promise.all(ids.map((id) => store.order.findFirst({ where: { id } })))", True),
        ("await Promise.all(ids.map(total))", True),
        ("await store.$transaction(async (tx) => { for (d of ds) tx.order.create(d) })", True),
        ("for (const id of ids) await store.$queryRaw`SELECT a FROM b WHERE c = ${id}`", True),
        ("for (const id of ids) await store.order.findUnique({ where: { id } })", True),
        ("await Promise.all(ids.map((id) => store.order.findUnique({ where: { id } })))", False),
        ("await store.$transaction(ids.map((id) => store.order.delete({ where: { id } })))", False),
        ("for (const p of ps) await store.order.findMany({ where: { id: { in: p } } })", False),
        ("for (let i = 0; i < ids.length; i += 100) await total(i)", False),
        ("for (let attempt = 0; attempt < most; attempt++) await total(1)", False),
        ("while (ids.length > 0) await total(ids.pop())", True),
        ("while (ids.length) await total(ids.splice(0, 100))", False),
        ("while (more) more = await total(1)", False),
        ("const few = [1, 2]; for (const id of few) await total(id)", False),
        ("for (const id of ids) if (id > 1) { await total(id); break }", False),
        ("for (const id of ids) handlers.push(() => total(id))", False),
        ("const client = new Stripe(); for (const d of ds) await client.order.create(d)", False),
        ("for (const buyer of await everyone()) show(buyer.email)", False),
    ],
)
def test_a_query_for_each_item(found, body, repeats):
    assert len(found("n-plus-one", handler(body))) == repeats


@pytest.mark.parametrize(("items", "repeats"), [("ids", True), ("[1, 2]", False)])
def test_a_server_component_that_queries_for_each_item(found, items, repeats):
    page = f"""import {{ total }} from "../lib/db";
        const Row = async ({{ id }}) => <li>{{await total(id)}}</li>;
        export default ({{ ids }}) => <ul>{{{items}.map((id) => <Row id={{id}} />)}}</ul>;"""
    assert len(found("n-plus-one", "", {"app/page.tsx": page})) == repeats


def test_a_repeat_names_its_loop_its_rows_and_its_cure(found):
    (one,) = found("n-plus-one", handler("for (const b of await everyone())\nawait total(b.id)"))
    assert (one.path, one.line, one.impact) == ("lib/db.ts", 3, 8)
    assert [(e.path, e.line) for e in one.evidence] == [
        ("lib/db.ts", 4),
        ("app.ts", 4),
        ("app.ts", 5),
    ]
    assert one.remedy.action == "Fetch the Order rows for all items at once in GET /x"


@pytest.mark.parametrize(
    ("options", "column"),
    [
        ("{ where: { buyerId } }", "Order.buyerId"),
        ("{ where: { code: { in: codes }, state: 'OPEN' } }", "Order.code"),
        ("{ where: { placed: { gte: day } } }", "Order.placed"),
        ("{ where: { OR: [{ id }, { code }] } }", "Order.code"),
        ("{ orderBy: [{ code: 'asc' }] }", "Order.code"),
        ("{ where: { buyer: { city } } }", "Buyer.city"),
        ("{ where: { buyer: { is: { city: { in: cities } } } } }", "Buyer.city"),
        ("{ where: { id, buyer: { city } } }", None),
        ("{ where: { code, buyer: { orders: { some: { id } } } } }", None),
        ("{ where: { AND: [{ region }, { code }] } }", None),
        ("{ where: { code: { contains: text } } }", None),
        ("{ where: { state: 'OPEN' } }", None),
        ("{ where: { code, ...more } }", None),
        ("{ where: { code, buyer: { email } } }", None),
    ],
)
def test_a_search_without_an_index(found, options, column):
    findings = found("missing-index", f"store.order.findMany({options})")
    assert [one.remedy.action.split()[-1] for one in findings] == [column] * bool(column)


@pytest.mark.parametrize(
    "files",
    [
        {"prisma/schema.prisma": SCHEMA.replace("postgresql", "mysql")},
        {"prisma/migrations/1/migration.sql": 'CREATE INDEX "a" ON "orders"("buyer_id");'},
    ],
)
def test_an_index_that_the_schema_does_not_spell_out(found, files):
    assert not found("missing-index", "store.order.findMany({ where: { buyerId } })", files)


@pytest.mark.parametrize(
    ("body", "is_unbounded"),
    [
        ("res.status(200).json({ buyers: await everyone() })", True),
        ("const [a, n] = await Promise.all([everyone(), total()]); res.send(a.map(show))", True),
        ("store.order.findMany({ where: { state: 'OPEN' } }).then((all) => res.json(all))", True),
        ("const { rows } = await pool.query('SELECT a FROM b'); res.json(rows)", True),
        ("res.json(await store.order.findMany({ take: size }))", False),
        ("res.json(await store.order.findMany({ where: { buyerId } }))", False),
        ("res.json(await store.order.findMany(options))", False),
        ("res.json({ count: (await everyone()).length })", False),
    ],
)
def test_a_whole_table_in_a_response(found, body, is_unbounded):
    assert len(found("unbounded-query", handler(body))) == is_unbounded


def test_what_a_next_route_returns_is_its_response(found):
    route = """import { everyone } from "@/lib/db";
        export const GET = async () => Response.json(await everyone())"""
    (one,) = found("unbounded-query", "", {"app/api/buyers/route.ts": route})
    assert one.message.startswith("GET /api/buyers sends every row of Buyer")


@pytest.mark.parametrize(
    ("use", "cure"),
    [
        ("return rows.length", "count()"),
        ("const { length } = rows; return length", "count()"),
        ("return rows.filter((row) => row.city === city).length", "count()"),
        ("if (rows.length > 0) stop()", "findFirst()"),
        ("if (!rows.length) return; return rows[0]", "findFirst()"),
        ("return rows.slice(0, 10)", "take"),
        ("return rows.map(({ email }) => email)", "select"),
        ("return { rows, count: rows.length }", None),
        ("for (const row of rows) show(row)", None),
        ("return rows.map((row) => row.notes)", None),
    ],
)
def test_rows_that_are_loaded_and_not_needed(found, use, cure):
    code = f"async function f() {{ const rows = await store.buyer.findMany(); {use} }}"
    cures = [one.message.rpartition("use ")[2] for one in found("over-fetching", code)]
    assert cures == [f"{cure}."] * bool(cure)


def test_an_include_that_is_never_read(found):
    query = "await store.buyer.findFirst({ include: { orders: true } })"
    (one,) = found("over-fetching", handler(f"const b = {query}; if (!b) return; res.json(b.city)"))
    assert one.message.startswith("orders of each Buyer")


@pytest.mark.parametrize(
    ("use", "fires"),
    [("b.city + b.orders.length", True), ("b.orders.length && b.orders[0]", False)],
)
def test_an_include_that_is_only_counted(found, use, fires):
    query = "await store.buyer.findMany({ include: { orders: true } })"
    findings = found("over-fetching", handler(f"const all = {query}; show(all.map((b) => {use}))"))
    assert ["_count" in one.remedy.first_step for one in findings] == [True] * fires


def test_where_no_request_waits_one_finding_lists_a_functions_calls(found):
    code = "async function job() { fs.existsSync(a);\nfs.rmSync(a);\nfs.rmSync(b) }"
    (one,) = found("blocking-in-async", code)
    assert [place.line - one.line for place in one.evidence] == [-1, 1]


@pytest.mark.parametrize(
    ("code", "impacts"),
    [
        ('app.get("/x", (req, res) => { res.send(disk.load(req.params.name)) })', [6]),
        (handler("fs.renameSync(a, b)"), [6]),
        (handler("fs.cpSync(a, b)"), [8]),
        (handler("names.map((name) => fs.statSync(name))"), [6]),
        ("async function job() { fs.rmSync(a);\nfs.rmSync(b) }", [6]),
        ("async function job() { return fs.existsSync(a) }", [6]),
        ("async function main() { fs.rmSync(a) }", [5]),
        (handler("disk.once(); await fs.promises.readFile(a); startSync()"), []),
        (handler("if (Site.page == null) Site.page = fs.readFileSync(a)"), []),
        (handler("if (this.page === undefined) this.page = fs.readFileSync(a)"), []),
        (handler("if (Site.page == null) fs.readFileSync(a)"), [8]),
        ("const text = fs.readFileSync(a); function plain() { disk.load(a) }", []),
        (handler("\n// eslint-disable-next-line n/no-sync\nfs.rmSync(a)"), []),
    ],
)
def test_a_synchronous_call_on_the_event_loop(found, code, impacts):
    assert [one.impact for one in found("blocking-in-async", code)] == impacts


def test_a_development_server_keeps_no_visitor_waiting(found):
    config = {"vite.config.ts": IMPORTS + handler("fs.readFileSync(a)")}
    assert found("blocking-in-async", "", config) == []
