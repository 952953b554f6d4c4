from textwrap import indent

import pytest

RULE = "missing-await"
RIGHTS = """
import asyncio, contextlib
from asgiref.sync import async_to_sync
async def allowed(user): ...
@retried
async def fetched(): ...
@async_to_sync
async def bridged(): await fetched()
async def rows(): yield 1
class Store:
    async def save(self): ...
class Plain:
    def save(self): ...
store = Store()
"""
SERVICE = """
import asyncio
from sqlalchemy.ext.asyncio import AsyncSession
from rights import Plain, Store, allowed, allowed as may, bridged, fetched, rows, store
class Service:
    def __init__(self, store: Store):
        self.store = store
    async def own(self): ...
    async def run(self, user, plain: Plain, session: AsyncSession):
"""
TESTED, VALUE, MINOR = (8, True), (7, True), (7, False)


def rated(project, files):
    return [(one.impact, one.confidence >= 0.7) for one in project.findings(RULE, files)]


@pytest.mark.parametrize(
    ("body", "rating"),
    [
        ("if not may(user): raise ValueError", TESTED),
        ("ok = allowed(user)\nif user and ok: pass", TESTED),
        ("assert all(allowed(one) for one in user)", TESTED),
        ("print(allowed(user).name)", VALUE),
        ("for one in fetched(): pass", VALUE),
        ("if user.pages.filter(live=True).aexists(): pass", TESTED),
        ("if sync_to_async(plain.save)(): pass", TESTED),
        ("self.own()", VALUE),
        ("self.store.save()", VALUE),
        ("store.save()", VALUE),
        ("unused = Store().save()", VALUE),
        ("asyncio.sleep(1)", VALUE),
        ("session.commit()", VALUE),
        ("return allowed(user)", MINOR),
        ("if await allowed(user): plain.save(); user.save(); bridged(); session.add(user)", None),
        ("async for one in rows(): pass", None),
        ("work = allowed(user)\nif work: await work", None),
        ("await asyncio.gather(*[allowed(one) for one in user], store.save())", None),
        ("self.task = asyncio.create_task(self.own()); allowed(user).close()", None),
    ],
)
def test_coroutines(project, body, rating):
    files = {"rights.py": RIGHTS, "service.py": SERVICE + indent(body, " " * 8)}
    assert rated(project, files) == ([rating] if rating else [])


LIBRARY = """
export async function allowed(user) { return await user.rights() }
export async function quiet() { try { await allowed(1) } catch {} }
export const relayed = (user) => allowed(user)
export function plain() { return 1 }
export async function* rows() { yield 1 }
export interface Store { save(): Promise<void>; load: () => Promise<Row>; size(): number }
export class Mailer { async send() { await post() } }
export default async function main() { await post() }
"""
SCRIPT = """
import bcrypt from 'bcrypt'
import start, { allowed, quiet, relayed, plain, rows, Store, Mailer } from './library'
start()
export class Service {
  constructor(private store: Store, private mailer: Mailer) {}
  async run(user, users, res) { %s }
}
"""


@pytest.mark.parametrize(
    ("body", "rating"),
    [
        ("if (user && !allowed(user)) return", TESTED),
        ("const ok = relayed(user); return ok ? 1 : 2", TESTED),
        ("if (bcrypt.compare(user.given, user.hash)) return", TESTED),
        ("if (start() === false) return", TESTED),
        ("return users.filter(async (one) => allowed(one))", TESTED),
        ("return users.some((one) => allowed(one))", TESTED),
        ("return users.filter(allowed)", TESTED),
        ("const { id } = this.store.load()", VALUE),
        ("res.json({ rights: allowed(user) })", VALUE),
        ("return allowed(user).map(String)", VALUE),
        ("const rights = allowed(user); res.json({ data: { rights } })", VALUE),
        ("this.mailer.send()", MINOR),
        ("document.title = ''; this.mailer.send()", None),
        ("const document = user; this.mailer.send(document)", MINOR),
        ("(async () => { await allowed(user) })()", None),
        ("this.store.save()", MINOR),
        ("users.forEach(async (one) => { await allowed(one) })", MINOR),
        ("await users.map((one) => allowed(one))", MINOR),
        ("void allowed(1); allowed(2).catch(plain); quiet(); this.store.size()", None),
        ("if (plain() && (await allowed(user))) return allowed(user)", None),
        ("const work = allowed(user); if (work) await work", None),
        ("let work; if (!work) work = allowed(user); this.work = allowed(user)", None),
        ("await Promise.all(users.map(async (one) => { await allowed(one) }))", None),
        ("for await (const one of rows()) await (user ? allowed(one) : null)", None),
        ("await (this.mailer?.send() ?? Promise.resolve())", None),
    ],
)
def test_promises(project, body, rating):
    files = {"library.ts": LIBRARY, "service.ts": SCRIPT % body}
    assert rated(project, files) == ([rating] if rating else [])


def test_a_service_that_is_handed_in_without_a_type(project):
    files = {
        "rights.js": "export class Rights { async mayEdit() { await ask() } }",
        "pages.js": """
            export class Pages {
              constructor(rights) { this.rights = rights }
              rename() { if (this.rights.mayEdit(
              )) write() }
            }
        """,
        "main.js": """
            import { Pages } from './pages'
            import { Rights } from './rights'
            new Pages(new Rights())
        """,
    }
    (finding,) = project.findings(RULE, files)
    assert (finding.path, finding.evidence[0].path) == ("pages.js", "rights.js")


@pytest.mark.parametrize(
    ("package", "body", "rating"),
    [
        ("typeorm", "if (!repository.findOneBy({ id })) return", TESTED),
        ("typeorm", "repository.save(row)", MINOR),
        ("typeorm", "await repository.createQueryBuilder().where({ id })", VALUE),
        ("typeorm", "const q = repository.createQueryBuilder(); q.where({ id }); return q", None),
        ("drizzle-orm", "db.delete(pots).where(eq(pots.id, id))", VALUE),
        ("drizzle-orm", "await db.delete(pots).where(eq(pots.id, id))", None),
        ("@prisma/client", "prisma.pot.delete({ where: { id } })", VALUE),
    ],
)
def test_queries(project, package, body, rating):
    files = {
        "package.json": f'{{"dependencies": {{"{package}": "*"}}}}',
        "pots.ts": f"import '{package}'\nexport async function run(id, row) {{ {body} }}",
    }
    assert rated(project, files) == ([rating] if rating else [])


def test_a_page_may_drop_a_promise_and_may_not_test_it(project):
    page = (
        "import { allowed } from './library'\nfunction click() { allowed(); if (allowed()) go() }"
    )
    assert rated(project, {"library.ts": LIBRARY, "page.tsx": page}) == [TESTED]


def test_a_function_that_becomes_async_is_new_at_its_callers(repo):
    caller = "from rights import Rights\ndef edit(rights: Rights):\n    return not rights.may()"
    repo.commit({"rights.py": "class Rights:\n    def may(self): ...", "pages.py": caller})
    check = "check", "--base", "HEAD", "--phase", "patterns", "--format", "json"
    for prefix, paths in (("async ", ["pages.py"]), ("", [])):
        repo.write({"rights.py": f"class Rights:\n    {prefix}def may(self): ..."})
        assert [one["path"] for one in repo.lobbi(*check).json["findings"] if one["new"]] == paths
