import json

import pytest


def package(*names, **keys):
    return json.dumps({"dependencies": dict.fromkeys(names, "1"), **keys}, indent=2)


def unused(project, names, files, **keys):
    files = {"package.json": package(*names, **keys), "src/main.js": "start();"} | files
    found = project.found("health", "unused-dependency", files)
    return sorted(one.message.split()[0] for one in found)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/a.ts", 'import type { A } from "marble/types";'),
        ("src/a.ts", 'export * from "marble"; '),
        ("src/a.ts", 'let a: import("marble").A;'),
        ("src/a.ts", 'type B = import("marble").A<string>;'),
        ("src/a.ts", 'load<typeof import("marble")>();'),
        ("src/a.ts", 'import a = require("marble");'),
        ("src/a.js", "const a = await import(`marble/locale/${code}.js`);"),
        ("src/a.js", '/** @type {import("marble").A} */ let a;'),
        ("src/a.d.ts", '/// <reference types="marble" />'),
        ("src/a.js", 'app.set("view engine", "marble");'),
        ("src/a.js", 'pino({ transport: { target: "marble" } });'),
        ("src/a.js", 'serve(join(root, "node_modules/marble/dist"));'),
        ("src/a.test.js", 'require("marble");'),
        ("generated/client.js", 'import a from "marble";'),
        ("src/a.vue", '<style>@import "marble/a.css";</style>'),
        ("src/a.scss", '@use "~marble/scss/grid";'),
        ("src/a.css", 'a { src: url("../node_modules/marble/a.woff") }'),
        ("src/a.astro", '---\nimport A from "marble";\n---'),
        ("src/a.mdx", 'import A from "marble"'),
        ("templates/a.html", "<script src=\"{% static 'marble/dist/a.js' %}\"></script>"),
        ("vite.config.js", "export default { plugins: { marble: {} } };"),
        (".mocharc.json", '{"require": ["marble/register"]}'),
        ("Dockerfile", "CMD marble start"),
    ],
)
def test_a_use_counts(project, path, text):
    assert unused(project, ["marble", "slate"], {path: text}) == ["slate"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/a.js", '// import a from "marble";\nconsole.log("marble", { colour: "marble" });'),
        ("src/a.js", 'import a from "./marble"; import b from "other/marble";'),
        ("src/a.js", 'import a from "marble-extra"; import b from "@marble/core";'),
        ("src/a.css", '/* @import "marble"; */ .marble { color: red }'),
        ("README.md", 'import a from "marble"'),
        ("pnpm-workspace.yaml", "catalog: {marble: 1}"),
    ],
)
def test_a_lookalike_does_not(project, path, text):
    assert unused(project, ["marble"], {path: text}, keywords=["marble"]) == ["marble"]


def test_peers_drivers_and_commands_are_used(project):
    names = ["knex", "pg", "react-chartjs-2", "chart.js", "dotenv-cli", "tslib", "geo-a", "slate"]
    files = {"a.js": 'require("knex"); require("react-chartjs-2"); require("geo-" + kind);'}
    assert unused(project, names, files, scripts={"a": "dotenv -- a"}) == ["slate"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "package-lock.json",
            '{"packages": {"node_modules/host": {"peerDependencies": {"marble": "1"}}}}',
        ),
        ("pnpm-lock.yaml", "packages:\n\n  host@1.0.0:\n    peerDependencies:\n      marble: ^1\n"),
        ("yarn.lock", '"host@npm:1":\n  version: 1\n  peerDependencies:\n    marble: ^1\n'),
        ("bun.lock", '{\n  "host": ["host@1", "", { "peerDependencies": { "marble": "1" } }],'),
    ],
)
def test_a_lock_file_names_the_peers(project, path, text):
    files = {path: text, "a.js": 'import "host";'}
    assert unused(project, ["host", "marble", "slate"], files) == ["slate"]


def test_each_member_must_use_its_own(project):
    files = {
        "package.json": package("hoisted", workspaces=["*"], packageManager="yarn@4.1.0"),
        "a/package.json": package("marble"),
        "a/a.js": 'import "hoisted";',
        "b/package.json": package("marble"),
        "b/b.js": 'import "marble";',
    }
    (found,) = project.found("health", "unused-dependency", files)
    assert found.location == "a/package.json:3"
    assert found.remedy.first_step == "Run `yarn remove marble` in a/, then the tests."


def test_an_excluded_file_counts_and_an_unreadable_one_leaves_it_unknown(project):
    files = {"lobbi.toml": 'exclude = ["old/**"]', "old/a.js": 'import "marble";'}
    assert unused(project, ["marble", "slate"], files) == ["slate"]
    assert unused(project, ["slate"], {"src/b.js": b"\0"}) == []


def test_a_build_that_copies_each_dependency_uses_them_all(project):
    copy = "all:\n\tjq -r '.dependencies|keys[]' package.json | xargs -I{} cp -r node_modules/{} ."
    assert unused(project, ["marble", "slate"], {"Makefile": copy}) == []
