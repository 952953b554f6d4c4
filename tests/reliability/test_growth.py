"""Where many ways lead to one value, a scan's work grows with the code and not with the ways."""

import cProfile

import pytest

PACKAGE = '{"dependencies": {"express": "4", "mongoose": "8", "drizzle-orm": "1"}}'
FLASK = "import flask, requests\napp = flask.Flask('a')\n@app.route('/')\n"


def handler(body):
    return f"""import mongoose from "mongoose"; import express from "express"
const Boat = mongoose.model("Boat", new mongoose.Schema({{ name: String }}))
express().get("/", async (req, res) => {{ {body} }})"""


def layers(template, count, width):
    """Each of the variables `a1`, `a2`... names the one before it `width` times."""
    return "".join(template.format(n + 1, f"a{n}, " * width) for n in range(count))


def tables(count):
    table = 'export const t{0} = pgTable("t{0}", {{ a: text("a").notNull(), b: text("b") }})\n'
    return 'import { pgTable, text } from "drizzle-orm/pg-core"\n' + "".join(
        map(table.format, range(count))
    )


SHAPES = {
    "filled in loops.py": lambda n: (
        "def f():\n a = []\n" + " for x in a:\n  if x not in a: a.append(x)\n" * n
    ),
    "handed to itself.py": lambda n: (
        "def f(a):\n for x in a: print(sorted(a)[0])\n" + " f(a)\n" * 2 * n
    ),
    "filtered again.js": lambda n: (
        "function f(b) { let a = b.c;"
        + "a = a.filter(g);" * 2 * n
        + "for (const x of a) h(a.includes(x)) }"
    ),
    "query handed on.js": lambda n: handler(
        "const a0 = Boat.find({});" + layers("const a{} = [{}];", 5, n)
    ),
    "rows handed on.js": lambda n: handler(
        "const a0 = await Boat.find({});" + layers("const a{} = [{}];", 5, n) + "res.json(a5)"
    ),
    "shared filters.js": lambda n: handler(
        "const a0 = { name: 1 };"
        + layers("const a{} = {{ $or: [{}] }};", 5, n)
        + "await Boat.find(a5)"
    ),
    "spread columns.js": lambda n: handler(f"var a = {{ {'...a, ' * n} }}; new mongoose.Schema(a)"),
    "constants.py": lambda n: (
        f"{FLASK}def f():\n a0 = 1\n"
        + layers(" a{} = ({})\n", 5, n)
        + " requests.get(a5); open(a5).read()\n"
    ),
    "constant response.py": lambda n: (
        "a0 = 1\n" + layers("a{} = [{}]\n", 5, n) + f"{FLASK}def f(): return flask.jsonify(a5)\n"
    ),
    "tables.ts": lambda n: tables(20 * n),
}


def calls_to_scan(project, files):
    project.write({"package.json": PACKAGE} | files)
    with cProfile.Profile() as profile:
        report = project.scan("performance", level=3, jobs=1, use_cache=False)
    assert report.judgement.skipped == ()
    return sum(one.callcount for one in profile.getstats())


@pytest.mark.parametrize("name", SHAPES)
def test_twice_the_code_is_about_twice_the_work(project, name):
    # The first scan loads the rules and the models.
    _, half, whole = (calls_to_scan(project, {name: SHAPES[name](n)}) for n in (1, 4, 8))
    assert whole < 3 * half
