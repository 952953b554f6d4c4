"""`untested-critical` and `low-test-ratio`, for JavaScript."""

import pytest

ORDERS, SESSION, STORE = "src/orders.ts", "src/session.ts", "src/store.ts"
SERVICE = {
    "src/app.ts": """
        import express from "express";
        import orders from "./orders";
        export const app = express();
        app.use("/api/orders", orders);
    """,
    ORDERS: """
        import { Router } from "express";
        const router = Router();
        router.get("/:id", (req, res) => {
          res.json({});
        });
        router.post("/:id/refund", function refund(req, res) {
          res.json({});
        });
        export default router;
    """,
    SESSION: 'import jwt from "jsonwebtoken";\nexport const readToken = (t) => jwt.verify(t);',
    STORE: 'import { Pool } from "pg";\nexport const all = () => new Pool().query();',
    "src/index.ts": 'export { readToken } from "./session";',
    "src/auth/Form.tsx": "export const Form = () => <form />;",
    "src/ids.ts": 'import { ObjectId } from "mongodb";\nexport const id = () => new ObjectId();',
    "src/kinds.ts": 'import { Kind } from "@prisma/client";\nexport const first = () => Kind.A;',
}


def untested(project, files):
    return {one.path: one for one in project.found("tests", "untested-critical", SERVICE | files)}


@pytest.mark.parametrize(
    ("text", "reached"),
    [
        ('import { app } from "../src/app";', set()),
        ('import type { all } from "../src/store";', set()),
        ('import { readToken } from "../src"; readToken();', {SESSION}),
        ('it("a", () => import("../src/store"));', {STORE}),
        ('describe("readToken", () => {});', {SESSION}),
        ("request(app).post(`/api/orders/${id}/refund`);", {ORDERS}),
        ('fetch(base + "/api/orders/" + id);', {ORDERS}),
        ('page.request.get("http://localhost:3000/api/orders/7?full=1");', {ORDERS}),
        ('request(app).get("/api/users/7");', set()),
        ('cy.intercept("GET", "/api/orders/7", {});', set()),
    ],
)
def test_ways_of_reaching(project, text, reached):
    assert set(untested(project, {"test/a.test.ts": text})) == {ORDERS, SESSION, STORE} - reached


def test_the_remedy_names_the_routes_and_a_new_file(project):
    remedy = untested(project, {"test/a.spec.ts": ""})[ORDERS].remedy
    assert remedy.action == "Test GET /api/orders/{} and refund() in src/orders.ts"
    assert remedy.place.path == "test/orders.spec.ts"


def test_coverage_decides(project):
    report = f"SF:/ci/{ORDERS}\nDA:3,1\nDA:4,2\nDA:6,1\nDA:7,0\nend_of_record\n"
    found = untested(project, {"lcov.info": report, "lobbi.toml": 'coverage = "lcov.info"'})[ORDERS]
    assert (found.line, found.confidence) == (6, 0.95)
    assert "no test runs refund() in" in found.message


def test_a_script_may_test_a_python_route(project):
    api = "from flask import Flask\napp = Flask(__name__)\n@app.get('/tides')\ndef tides(): ..."
    assert untested(project, {"api.py": api})["api.py"].remedy.place.path == "tests/test_api.py"
    assert "api.py" not in untested(project, {"e2e/a.spec.ts": 'request.get("/tides");'})


def test_both_languages_make_one_ratio(project):
    files = {
        "tides.py": "def high():\n    return 6",
        "vite.config.ts": "export default {};",
        "src/a.test.ts": 'it("a", () => expect(1).toBe(1));',
        "src/b.test.ts": 'it.skip("b", () => expect(1).toBe(1)); it("c", () => {});',
        "src/a.stories.tsx": "export default {};",
    }
    (found,) = project.found("tests", "low-test-ratio", SERVICE | files)
    assert found.message.startswith("1 test file for 9 source files")
