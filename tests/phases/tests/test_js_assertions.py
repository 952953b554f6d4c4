import pytest

HELPERS = {
    "test/kit.ts": """
        export const same = (a, b) => inner(a, b);
        function inner(a, b) { expect(a).toBe(b); }
        export function build() { return build(); }
        export class Form { submitted() { expect(this.done).toBe(true); } }
    """,
    "src/cart.ts": "export function total(a) { if (!a) throw new Error(); }",
}
IMPORTS = 'import { same, build } from "./kit"; import { total } from "../src/cart";\n'


def idle(project, text):
    return project.found(
        "tests", "test-without-assertion", HELPERS | {"test/a.test.ts": IMPORTS + text}
    )


@pytest.mark.parametrize(
    "text",
    [
        'it("a", () => { total(1); build(); });',
        'it("a", () => {});',
        'it("a", () => { expect(total(1) === 1); });',
        'import { expect } from "vitest"; it("a", () => { expect(total(1)).not.toBeNull; });',
        'import * as v from "vitest"; v.it.each([[]])("a", (row) => total(row.at(0)));',
        'test.concurrent.each([1])("a %i", async (n) => total(n));',
        'test.each`n\n${1}`("a", ({ n }) => total(n));',
        'it("a", function (done) { total(1); done(); });',
        'it("a", async () => { User.findById(1); await new Promise((r) => setTimeout(r)); });',
        'import check from "ava"; check("a", (t) => { t.log(total(1)); });',
        'import { test as spec } from "node:test"; spec("a", { timeout: 5 }, () => total(1));',
        'it("a", () => { cy.visit("/"); });',
        'test("a", async ({ page }) => { await page.getByRole("link").click(); });',
        'function run() { total(1); } it("a", run);',
        'describe("b", () => { afterEach(() => expect(1).toBe(1)); }); it("a", () => total(1));',
    ],
)
def test_a_test_that_checks_nothing(project, text):
    assert len(idle(project, text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        'it("a", () => same(total(1), 1));',
        'it("a", async ({ form }) => form.submitted());',
        'it("a", () => { total(1).should.equal(1); });',
        'test("a", (t) => { t.is(total(1), 1); });',
        'import tap from "tap"; tap.test("a", (inner) => { inner.same(total(1), 1); });',
        'const tap = require("tap"); tap.test("a", (inner) => { tap.ok(1); inner.end(); });',
        'it("a", (done) => { load((error) => done(error)); });',
        'it("a", (done) => { request(app).get("/").end(done); });',
        'it("a", () => { if (total(1)) throw new Error(); });',
        'it("a", async () => { await screen.findByText("Paid"); });',
        'it("a", () => { cy.contains("Paid"); });',
        'it("a", () => { expectTypeOf(total).toBeFunction(); });',
        'it("a", () => {\n// @ts-expect-error\ntotal();\n});',
        'it.each(cases)("a", (run) => { run(total(1)); });',
        'import { go } from "./missing"; it("a", () => go());',
        'afterEach(() => assert.ok(clean)); it("a", () => total(1));',
        'it.skip("a", () => {}); it.todo("b"); it("c"); xit("d", () => {});',
        'describe.skip("b", () => { it("a", () => {}); }); test("c", { todo: true }, () => {});',
        'it("a", function () { this.skip(); }); test.describe("b", () => {}); /a/.test("a", b);',
        '// eslint-disable-next-line jest/expect-expect\nit("a", () => total(1));',
    ],
)
def test_one_that_may_fail_or_does_not_run(project, text):
    assert idle(project, text) == []


def test_the_tests_of_one_file_share_a_remedy(project):
    first, second = idle(project, 'it("adds up", () => total(1));\nit(title, () => total(2));')
    assert first.message.startswith('"adds up" checks nothing')
    assert first.remedy == second.remedy


@pytest.mark.parametrize(
    "text",
    [
        'it("a", () => { expect(total(1)).to.be.true; });',
        'function expect(ok) { if (!ok) throw new Error(); } it("a", () => { expect(total(1)); });',
    ],
)
def test_an_expect_that_needs_no_called_matcher(project, text):
    assert idle(project, text) == []
