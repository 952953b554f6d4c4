import pytest
from linking import linked

from lobbi_hooks.analysis.entrypoints.service import entry_points
from lobbi_hooks.analysis.javascript.calls import JsCalls
from lobbi_hooks.analysis.javascript.handlers import JsHandlers
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.resources.repetition import Repetition
from lobbi_hooks.analysis.symbols import Symbol

NEXT = {"package.json": '{"dependencies": {"next": "16"}}'}


def handlers(project, files):
    return linked(project, files).once(JsHandlers).by_symbol.values()


def test_procedures_are_handlers_whatever_their_builder_is_called(project):
    files = {
        "api.ts": """
            import { list } from './list';
            export const api = createTRPCRouter({
              all: t.procedure.query(list),
              add: authed.input(schema).mutation(async (options) => {}),
              drop: withRight('drop').mutation(async () => {}),
            });
            export const mine = authed.query(({ ctx }) => ctx.user);
            pool.query(sql, () => {});
            builder.query((rows) => rows);
        """,
        "list.ts": "export function list() {}",
    }
    assert {(one.framework, one.title, one.method) for one in handlers(project, files)} == {
        ("trpc", "list()", "get"),
        ("trpc", "add()", "post"),
        ("trpc", "drop()", "post"),
        ("trpc", "mine()", "get"),
    }


RESOLVERS = {
    "map.js": """
        import { Shelf } from './shelf';
        import * as Mutation from './changes';
        import extra from './extra';
        const author = (book) => find(book);
        export default {
          Query: { books: guarded(async () => []), ...extra },
          Mutation,
          Subscription: { added: { subscribe() {} } },
          Book: { author, __resolveType() {} },
          Shelf,
          Day: { serialize() {} },
        };
    """,
    "shelf.js": "export const Shelf = { size(shelf) {} }",
    "changes.js": "export function lend() {}",
    "extra.js": "export default { count() {} }",
    "typed.ts": "export const Loan: LoanResolvers = { due: (loan) => 1 }",
    "client.js": "new InMemoryCache({ typePolicies: { Query: { merge() {} } } })",
    "plain.js": """
        new GraphQLObjectType({ name: 'Card', fields: { owner: { type: User, resolve() {} } } });
        new GraphQLObjectType({ name: 'RootQuery', fields: { card: { type, resolve() {} } } });
    """,
    "nest.ts": """
        import { Query, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
        @Resolver(() => Cat) class Cats {
          @Query(() => [Cat]) all() {}
          @Mutation() feed() {}
          @ResolveField() owner() {}
          helper() {}
        }
        @Resolver('Query') class Roots { @ResolveField() version() {} }
    """,
    "dogs.ts": """
        import { FieldResolver as Field } from 'type-graphql';
        class Dogs { @Field() walks() {} }
    """,
}


def test_a_resolver_runs_per_item_unless_its_parent_is_a_root(project):
    found = {(one.title, one.per_item) for one in handlers(project, RESOLVERS)}
    roots = "books default.count lend default.Subscription.added.subscribe fields.card.resolve"
    roots += " Cats.all Cats.feed Roots.version"
    fields = "author Shelf.size Loan.due fields.owner.resolve Cats.owner Dogs.walks"
    assert found == {(f"{one}()", one in fields.split()) for one in f"{roots} {fields}".split()}


def test_only_the_resolvers_of_roots_are_entry_points(project):
    found = linked(project, {"nest.ts": RESOLVERS["nest.ts"]}).once(entry_points)
    assert {(one.name, *one.methods) for one in found} == {
        ("all", "get"),
        ("feed", "post"),
        ("version", "get"),
    }


CONTROLLER = """
    import { Controller, Get } from '@nestjs/common';
    @Controller('cats') export class Cats { @Get(':id') one() {} }
"""


@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("app.setGlobalPrefix('api')", "/api/cats/{}"),
        ("const prefix = '/api/v2/'; app.setGlobalPrefix(prefix)", "/api/v2/cats/{}"),
        ("app.setGlobalPrefix('api', { exclude: [{ path: 'cats/:id' }] })", "/cats/{}"),
        ("app.setGlobalPrefix('api', { exclude: ['health'] })", "/api/cats/{}"),
        ("app.setGlobalPrefix(config.prefix)", "{}/cats/{}"),
    ],
)
def test_the_global_prefix_of_nest_holds_in_its_own_application(project, setting, url):
    files = {"a/src/main.ts": setting, "a/src/cats/c.ts": CONTROLLER, "b/src/c.ts": CONTROLLER}
    both = linked(project, files)
    assert [one.urls for one in both.once(JsHandlers).by_symbol.values()] == [(url,), ("/cats/{}",)]
    assert [one.route for one in both.once(entry_points)] == [url.removeprefix("{}"), "/cats/{}"]


def test_a_handler_that_is_passed_on_has_the_url_of_each_file(project):
    files = {
        "app/a/route.ts": "export * from '../../lib'",
        "app/b/route.ts": "export { GET } from '../../lib/show'",
        "lib/index.ts": "export * from './show'",
        "lib/show.ts": "function show() {}\nexport const GET = withUser(show)",
    }
    assert [(one.title, one.urls) for one in handlers(project, files)] == [("show()", ("/a", "/b"))]


def test_the_proxy_of_next_stands_beside_its_manifest(project):
    code = "export function proxy(request) {}"
    files = {"web/package.json": NEXT["package.json"], "web/proxy.ts": code, "web/x/proxy.ts": code}
    assert [one.symbol.path for one in handlers(project, files)] == ["web/proxy.ts"]


@pytest.mark.parametrize(
    ("route", "is_built"),
    [
        ("export const dynamic = 'force-static'; export function GET(_) { read() }", True),
        ("export const revalidate = 60; export function GET() { read() }", True),
        ("export const revalidate = 60; export function GET(request) { read() }", False),
        ("export const revalidate = 0; export function GET() { read() }", False),
        ("export const dynamic = 'force-static'; export function POST() { read() }", False),
        ("export function generateStaticParams() { read() }", True),
        ("export function generateStaticParams() { read() }\nfunction job() { read() }", False),
    ],
)
def test_what_only_the_build_runs_serves_no_request(project, route, is_built):
    files = NEXT | {"app/x/route.ts": f"{route}\nfunction read() {{}}"}
    calls = linked(project, files).once(JsCalls)
    assert calls.is_command(Symbol("app/x/route.ts", "read")) == is_built


@pytest.mark.parametrize(
    ("module", "is_repeated"),
    [
        ("export async function rates() { 'use cache' }", False),
        ("export async function rates() { 'use cache: remote' }", False),
        ("'use cache'\nexport async function rates() {}", False),
        ("export async function rates() { log('use cache') }", True),
    ],
)
def test_use_cache_keeps_a_result_between_requests(project, module, is_repeated):
    route = "import { rates } from '../rates'\nexport const GET = () => rates()"
    repetition = linked(project, {"app/route.ts": route, "rates.ts": module}).once(Repetition)
    assert bool(repetition.entry_to(Symbol("rates.ts", "rates"))) == is_repeated


@pytest.mark.parametrize(
    ("code", "at_load"),
    [
        ("class A { @ManyToOne(() => B) b: B }", False),
        ("class A { @HasMany((type) => B) b: B[]; make() { return new B() } }", False),
        ("const a = table({ b: integer().references(() => B.id) })", False),
        ("class A extends B { @ManyToOne(() => B) b: B }", True),
        ("class A { @Column() name: string; make() { return new B() } }", True),
    ],
)
def test_the_other_side_of_a_relation_is_not_needed_at_load(project, code, at_load):
    files = {"a.ts": f"import {{ B }} from './b'\n{code}", "b.ts": "export class B {}"}
    assert [one.at_load for one in linked(project, files).once(JsModules).edges()["a.ts"]] == [
        at_load
    ]
