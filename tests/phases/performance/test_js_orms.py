"""Queries of scripts' ORMs across files, and what they are held to cost."""

import pytest

from lobbi_hooks.core.errors import LobbiError

FILES = {
    "package.json": '{"dependencies": {"express": "5", "sequelize": "6"}}',
    "models.ts": """
        import { DataTypes, Sequelize } from "sequelize";
        export const Boat = new Sequelize().define("Boat", { name: DataTypes.STRING });
        export const STOCK = [{ id: 1 }];
        export const boat = (id) => Boat.findByPk(id);
    """,
}
HEAD = """
import express from "express"; import { Boat, STOCK, boat } from "./models";
const app = express();
"""


@pytest.fixture
def found(project):
    def scan(code, files=None, rule="n-plus-one"):
        project.write(FILES | {"app.ts": HEAD + code} | (files or {}))
        return [one for one in project.scan("performance").findings if one.rule == rule]

    return scan


def route(body, start='app.post("/fleet", '):
    return f"{start}async (req, res) => {{ const {{ ids }} = req.body; {body} }});"


EACH = "for (const id of ids)"


@pytest.mark.parametrize(
    ("body", "impact", "reason"),
    [
        (f"{EACH} await Boat.findByPk(id)", 8, ""),
        (f"{EACH} await boat(id)", 8, ""),
        ("await pMap(ids, async (id) => boat(id), { concurrency: 2 })", 8, ""),
        (f"{EACH} await Boat.create({{ id }})", 6, "the items that were given"),
        (f"{EACH} if (id) await boat(id)", 6, "not seen to be rows"),
        ("for (const row of await Boat.findAll())\n if (row.id) await boat(row.id)", 8, ""),
        (f"{EACH} await boat(id); await Boat.create({{}})", 6, "once for a change"),
        (f"{EACH} {{ await mail(id); await Boat.create({{ id }}) }}", 6, "no one query"),
        (f"{EACH} try {{ await Boat.create({{ id }}) }} catch {{}}", 6, "no one query"),
        (f"{EACH} await Boat.update(id, {{ where: {{ id }} }})", 6, "were given"),
        ("for (const row of await Boat.findAll())\n await row.update({ name: 1 })", 7, ""),
        ("for (const row of ids) await Boat.create(row)", 6, "the items that were given"),
        ("for (const row of await Boat.findAll())\n await row.destroy()", 7, ""),
        (
            "for (const row of await Boat.findAll({ where: { id } }))\n await row.destroy()",
            6,
            "one parent",
        ),
        (f"{EACH} await Boat.findOrCreate({{ where: {{ id }} }})", 6, "no one query"),
        (f"{EACH} try {{ mail(id) }} catch {{ await boat(id) }}", 6, "only some items"),
        (f"{EACH} if (!seen.has(id)) seen.set(id, await boat(id))", 6, "only some items"),
        ("for (const id of ids.slice(0, 8)) await boat(id)", 6, "at most 8 turns"),
        (f"{EACH} await Boat.findAll({{ where: {{ id }}, limit: 3 }})", 6, "first rows"),
        ("for (const { id } of STOCK) await boat(id)", 6, "the code fixes"),
        ("for (const id of [1, 2, 3, 4, 5, 6]) await boat(id)", 6, "at most 6 turns"),
    ],
)
def test_a_loop_is_rated_by_what_a_request_pays(found, body, impact, reason):
    (finding,) = found(route(body))
    assert finding.impact == impact
    assert reason in finding.message


@pytest.mark.parametrize("start", ['app.post("/admin/fleet", ', 'app.post("/f", requireAdmin, '])
def test_a_staff_action_annotates(found, start):
    (finding,) = found(route(f"{EACH} await boat(id)", start))
    assert (finding.impact, "only staff" in finding.message) == (6, True)


def test_a_list_for_each_turn_is_a_batch(found):
    assert not found(route("for (const part of ids) await Boat.bulkCreate(part)"))


def test_a_route_may_be_named_without_a_slash(found):
    code = """
        import Router from "@koa/router";
        new Router().post("fleet.list", async (ctx) => { ctx.body = ctx.ids.map(boat) });
    """
    assert [one.impact for one in found(code)] == [8]


@pytest.mark.parametrize(("wrapper", "count"), [("trace({})", 1), ("memoize", 0), ("debounce", 0)])
def test_a_wrapper_passes_queries_on_unless_it_saves_them(found, wrapper, count):
    files = {
        "presenter.ts": f"""
            import {{ trace, memoize, debounce }} from "tools"; import {{ boat }} from "./models";
            async function present(id) {{ return {{ boat: await boat(id) }} }}
            export default {wrapper}(present);
        """
    }
    code = 'import present from "./presenter";' + route("res.json(ids.map((id) => present(id)))")
    assert len(found(code, files)) == count


def test_a_request_reaches_a_service_through_its_interface(found):
    files = {
        "service.ts": """
            import { Boat } from "./models";
            export interface Fleet { list(ids: number[]): Promise<unknown> }
            export class SqlFleet implements Fleet {
              private each = async (ids) => { for (const id of ids) await Boat.findByPk(id) };
              list = async (ids) => this.each(ids);
            }
        """
    }
    code = """
        import type { Fleet } from "./service";
        class Controller {
          constructor(private fleet: Fleet) {}
          list = catchAsync(async (req, res) => res.json(await this.fleet.list(req.body.ids)));
        }
    """
    assert [one.impact for one in found(code, files)] == [8]


RESOLVERS = """
    import DataLoader from "dataloader";
    const boats = new DataLoader((ids) => Boat.findAll({{ where: {{ id: ids }} }}));
    export const resolvers = {{
      Query: {{ boat: (_, {{ id }}) => Boat.findByPk(id) }},
      Dock: {{ boat: (dock) => {} }},
    }};
"""


@pytest.mark.parametrize(
    ("body", "others", "impacts"),
    [
        ("boat(dock.boatId)", ', "dataloader": "2"', [8]),
        ("boat(dock.boatId)", "", [6]),
        ("Boat.findAll({ where: { id: dock.id }, limit })", ', "dataloader": "2"', [6]),
        ("boats.load(dock.boatId)", ', "dataloader": "2"', []),
    ],
)
def test_a_field_resolver_runs_for_each_item(found, body, others, impacts):
    manifest = f'{{"dependencies": {{"graphql": "16", "sequelize": "6"{others}}}}}'
    findings = found(RESOLVERS.format(body), {"package.json": manifest})
    assert [one.impact for one in findings] == impacts
    assert all("DataLoader" in one.message for one in findings)


def test_prisma_joins_the_unique_look_ups_of_resolvers(found):
    code = """
        import { PrismaClient } from "@prisma/client"; const db = new PrismaClient();
        export const resolvers = { Query: { docks: () => [] }, Dock: {
          boat: (dock) => db.boat.findUnique({ where: { id: dock.boatId } }),
          crew: (dock) => db.sailor.findMany({ where: { dockId: dock.id } }),
        } };
    """
    (finding,) = found(code, {"package.json": '{"dependencies": {"graphql": "16"}}'})
    assert "findMany" in finding.message


@pytest.mark.parametrize(
    ("library", "query", "index"),
    [
        ("knex", 'db("boats").where({ name })', 'table.index(["name"])'),
        ("knex", 'db("boats").where("name", name)', 'table.unique("name")'),
    ],
)
def test_a_table_that_only_migrations_declare(found, library, query, index):
    migration = """
        exports.up = (knex) => knex.schema.createTable("boats", (table) => {{
          table.increments("id"); table.string("name"); {}
        }});
    """
    code = f'const db = require("{library}")({{}}); export const named = (name) => {query};'
    for added, count in (("", 1), (index, 0)):
        files = {"migrations/1_boats.js": migration.format(added)}
        assert len(found(code, files, "missing-index")) == count


@pytest.mark.parametrize(
    ("library", "query"),
    [
        ("@supabase/supabase-js", 'supabase.from("boats").select().eq("name", name)'),
        ("kysely", 'db.selectFrom("boats").selectAll().where("name", "=", name).execute()'),
    ],
)
def test_a_table_that_sql_declares(found, library, query):
    code = f'import * as client from "{library}"; export const named = (name) => {query};'
    table = "create table boats (id bigint primary key, name text);"
    for added, count in (("", 1), ("create index on boats (name);", 0)):
        files = {"supabase/migrations/1_boats.sql": table + added}
        assert len(found(code, files, "missing-index")) == count


def test_an_index_that_only_a_migration_adds_counts(found):
    code = "export const named = (name) => Boat.findOne({ where: { name } });"
    migration = 'exports.up = (queryInterface) => queryInterface.addIndex("Boats", ["name"]);'
    assert len(found(code, rule="missing-index")) == 1
    assert not found(code, {"migrations/2_name.js": migration}, "missing-index")


def test_a_users_model_names_queries_and_cannot_declare_an_orm(found):
    model = """
        language = "javascript"
        [[call]]
        match = "acme/db:load"
        query = { runs = "read" }
    """
    files = {"lobbi.toml": 'models = ["acme.toml"]', "acme.toml": model}
    code = 'import { load } from "acme/db";' + route(f"{EACH} await load(id)")
    assert [one.impact for one in found(code, files)] == [8]
    with pytest.raises(LobbiError, match=r"acme.toml: \[orm\] is for built-in"):
        found(code, files | {"acme.toml": model + '    [orm]\n        name = "Acme"'})
