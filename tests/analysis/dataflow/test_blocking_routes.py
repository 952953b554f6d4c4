"""In scripts, a blocking call is handed up the call graph to the request that waits for it."""

import pytest

APP = """\
import express from "express";
import * as lib from "./lib.js";
express().get("/", async (req, res) => {{ {} }});
"""
CALLBACK = """
export function run(v) { return fs.readFileSync(v) }
export function apply(f, v) { return f(v) }
export function keep(f, v) { return [f, v] }
"""
OVERRIDE = """
export class Base { go(v) { return this.step(v) } step(v) { return null } }
export class Sub extends Base { step(v) { return fs.readFileSync(v) } }
export class Other { go(v) { return this.step(v) } step(v) { return null } }
"""
CHAIN = "".join(f"export function f{n}(v) {{ return f{n + 1}(v) }}\n" for n in range(9))


@pytest.mark.parametrize(
    ("use", "lib", "blocks"),
    [
        ("lib.apply(lib.run, 'a')", CALLBACK, True),
        ("lib.apply(String, 'a')", CALLBACK, False),
        ("lib.keep(lib.run, 'a')", CALLBACK, False),
        ("new lib.Sub().go('a')", OVERRIDE, True),
        ("new lib.Other().go('a')", OVERRIDE, False),
        ("lib.f0('a')", CHAIN + "function f9(v) { return fs.readFileSync(v) }", True),
        ("lib.f0('a')", CHAIN + "function f9(v) { return fs.promises.readFile(v) }", False),
    ],
    ids=["callback", "other callback", "uncalled", "override", "other class", "ten calls", "async"],
)
def test_the_handler_is_reported(project, use, lib, blocks):
    files = {"app.js": APP.format(use), "lib.js": f'import fs from "fs";\n{lib}'}
    found = project.found("performance", "blocking-in-async", files)
    assert [one.path for one in found] == ["app.js"] * blocks
