import pytest

MAPPING, SQL, COMMAND, PATH = "whole mapping", "SQL text", "a command", "a file path"
FILES = {
    "package.json": '{"dependencies": {"mongoose": "8", "next": "15"}}',
    "models.js": """
        const mongoose = require("mongoose");
        const { Model } = require("sequelize");
        const { Pool } = require("pg");
        const pool = new Pool();
        exports.Pet = mongoose.models.Pet || mongoose.model("Pet", {});
        exports.Vet = class Vet extends Model {};
        exports.query = (text, values) => pool.query(text, values);
    """,
    "store.js": """
        import { prisma } from "./client";
        export const add = (data) => prisma.pet.create({ data });
        export const rename = ({ name }) => prisma.pet.create({ data: { name } });
        export const read = async (request) => await request.json();
        export const Notes = { create: (note) => note };
        export function guard(req, res, next) { Shape.parse(req.body); next(); }
        export const validate = (shape) => (req, res, next) => { shape.parse(req.body); next(); };
    """,
}
HEAD = """\
import express from "express";
import fs from "node:fs/promises";
import path from "path";
import { exec, execFile, spawn } from "child_process";
import { promisify } from "util";
import { body } from "express-validator";
import Stripe from "stripe";
import * as models from "./models";
import { Pet, Vet } from "./models";
import { add, rename, guard, validate, Notes } from "./store";
import { celebrate } from "celebrate";
const app = express();
"""


def use(project, path, text):
    findings = project.write(FILES | {path: text}).scan("security").findings
    assert all(one.rule == "unvalidated-input" and one.remedy for one in findings)
    kinds = [k for one in findings for k in (MAPPING, SQL, COMMAND, PATH) if k in one.message]
    [found] = kinds or [None]
    return found


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("prisma.pet.update({ where: { id: 1 }, data: req.body.pet })", MAPPING),
        ("prisma.pet.findMany({ where: req.query })", MAPPING),
        ("const { id, ...rest } = req.body; prisma.pet.create({ data: rest })", MAPPING),
        ("req.body.map((data) => prisma.pet.create({ data }))", MAPPING),
        ("add({ ...req.body, owner: 1 })", MAPPING),
        ("new Pet(req.body).save()", MAPPING),
        ("Pet.find(req.query)", MAPPING),
        ("Pet.findByIdAndUpdate(req.params.id, { $set: req.body })", MAPPING),
        ("Object.assign(await Pet.findById(1), req.body)", MAPPING),
        ("Vet.findAll({ where: req.body })", MAPPING),
        ("const vet = await Vet.findByPk(1); vet.update(req.body)", MAPPING),
        ("knex('pets').where('id', 1).update(req.body)", MAPPING),
        ("db.insert(pets).values(req.body)", MAPPING),
        ("petRepository.save(req.body)", MAPPING),
        ("Shape.parse(req.query); Pet.create(req.body)", MAPPING),
        ("validateSession(req); Pet.create(req.body)", MAPPING),
        ("models.query(`SELECT * FROM pets WHERE id = ${req.params.id}`)", SQL),
        ("let q = 'SELECT 1 FROM a'; q += req.query.sort; db.all(q)", SQL),
        ("prisma.$queryRawUnsafe('EXPLAIN ' + req.body.q)", SQL),
        ("knex('pets').whereRaw(`name = '${req.query.name}'`)", SQL),
        ("exec(`ping ${req.query.host}`)", COMMAND),
        ("const run = promisify(exec); run('ls ' + req.body.dir)", COMMAND),
        ("spawn('sh', ['-c', req.body.script])", COMMAND),
        ("fs.readFile(path.join('files', req.params.name))", PATH),
        ("res.sendFile('/files/' + req.query.name)", PATH),
        ("prisma.pet.create({ data: { name: req.body.name } })", None),
        ("Pet.find().where(req.query.filter).equals(1); Database.mail.update(req.body)", None),
        ("rename(req.body)", None),
        ("const d = {}; for (const k of KEYS) d[k] = req.body[k]; add(d)", None),
        ("petRepository.update(req.body.key, { seen: true })", None),
        ("if (req.query.t === 'a') db.query('SELECT a FROM ' + req.query.t)", None),
        ("if (req.query.t === 'a') log(); db.query('SELECT a FROM ' + req.query.t)", SQL),
        ("if (!isEmpty(req.body)) prisma.pet.createMany({ data: [req.body] })", MAPPING),
        ("pool.query('INSERT INTO pets SET ?', req.body)", MAPPING),
        ("prisma.$queryRaw`SELECT ${Prisma.raw(req.query.a)}`", SQL),
        ("Pet.findOne({ name: req.body.name }); Vet.findOne(req.params.id)", None),
        ("Pet.create(pick(req.body, ['name']))", None),
        ("Vet.create(req.body, { fields: ['name'] })", None),
        ("const { error } = joi.validate(req.body); if (!error) Pet.create(req.body)", None),
        ("let data = req.body; data = Shape.parse(data); add(data)", None),
        ("Notes.create(req.body); Stripe.create(req.body); new Map(req.body)", None),
        ("knex('pets').where('name', req.body.pet)", None),
        ("models.query('SELECT * FROM pets WHERE id = $1', [req.params.id])", None),
        ("db.execute(sql`SELECT * FROM pets WHERE id = ${req.params.id}`)", None),
        ("prisma.$queryRaw`SELECT * FROM pets WHERE id = ${req.params.id}`", None),
        ("db.query(`SELECT * FROM a LIMIT ${parseInt(req.query.n)}`)", None),
        ("db.query(`SELECT * FROM a ORDER BY ${{ new: 'id' }[req.query.by]}`)", None),
        (
            "const { by } = req.query; if (COLUMNS.includes(by)) db.query('SELECT a FROM ' + by)",
            None,
        ),
        ("execFile('ping', [req.query.host]); /x/.exec(req.query.host)", None),
        ("fs.readFile(path.join('files', path.basename(req.params.name)))", None),
        ("const p = path.resolve(req.query.p); if (p.startsWith(ROOT)) fs.rm(p)", None),
        ("res.sendFile(req.params.name, { root: 'files' })", None),
    ],
)
def test_express(project, code, expected):
    assert (
        use(project, "a.js", f"{HEAD}app.post('/', async (req, res) => {{ {code} }})") == expected
    )


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        ("app.post('/', requireUser, §)", MAPPING),
        ("app.post('/', validateToken, §)", MAPPING),
        ("app.post('/', validate(Shape), §)", None),
        ("app.post('/', [body('name').isString()], §)", None),
        ("app.post('/', guard, §)", None),
        ("app.use(guard); app.post('/', §)", None),
        ("app.post('/', { schema: { body: shape } }, §)", None),
        ("const make = §; app.post('/', celebrate(shape), make)", None),
    ],
)
def test_middleware(project, route, expected):
    assert (
        use(project, "a.js", HEAD + route.replace("§", "(req, res) => add(req.body)")) == expected
    )


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("app/a/route.ts", "export const POST = async (r) => add(await read(r))", MAPPING),
        (
            "app/a/route.ts",
            "export const GET = (r) => exec(r.nextUrl.searchParams.get('q'))",
            COMMAND,
        ),
        (
            "app/a/route.ts",
            "export const GET = (r) => exec(new URL(r.url).searchParams.get('q'))",
            COMMAND,
        ),
        ("app/a/route.ts", "export const GET = (_, { params }) => exec(params.id)", COMMAND),
        ("pages/api/a.ts", "export default ({ body }, out) => add(JSON.parse(body))", MAPPING),
        ("a.ts", "'use server'; export const f = (form) => add(Object.fromEntries(form))", MAPPING),
        (
            "a.ts",
            "function Page() { async function f(pet: Pet) { 'use server'; add(pet) } }",
            MAPPING,
        ),
        ("a.ts", "'use server'; export const f = (form) => add({ name: form.get('name') })", None),
        (
            "routes/+server.ts",
            "export const POST = async ({ request }) => add(await request.json())",
            MAPPING,
        ),
        (
            "a.ts",
            "import R from '@koa/router'; new R().post('/', (ctx) => add(ctx.request.body))",
            MAPPING,
        ),
        ("a.ts", "export const f = (letter) => add(letter.body)", None),
    ],
)
def test_other_frameworks(project, path, code, expected):
    store = "../" * path.count("/") or "./"
    imports = (
        f"\nimport {{ add, read }} from '{store}store'; import {{ exec }} from 'child_process'"
    )
    assert use(project, path, code + imports) == expected


def test_an_id_that_is_declared_a_number_only_annotates_in_a_path(project):
    code = "const drop = (id: number) => fs.rm(`a/${id}`); "
    code += "app.get('/', (req, res) => drop(req.body.id))"
    [finding] = project.findings("unvalidated-input", {"a.ts": HEAD + code})
    assert finding.confidence < 0.7


def test_the_evidence_leads_from_the_request_to_the_write(project):
    code = """
        import { add } from "./store";
        export function f(req, res) {
          const pet = req.body;
          add(pet);
        }
    """
    [finding] = project.findings("unvalidated-input", FILES | {"a.js": code})
    assert finding.location == "store.js:2"
    assert [(one.path, one.line) for one in finding.evidence] == [("a.js", 3), ("a.js", 4)]
    assert finding.remedy.action == "Validate the request before prisma.pet.create() in add()"
