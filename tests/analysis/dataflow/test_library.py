"""What the selectors and shapes of a model's rows mean, tried on rows of a user's own."""

import pytest
from marked import assert_as_marked

SETTINGS = {"lobbi.toml": 'models = ["acme.toml"]'}


def with_rows(code, **rows):
    calls = "".join(f'[[call]]\nmatch = "acme.{name}"\n{row}\n' for name, row in rows.items())
    head = "\n        import acme\n        from flask import request"
    return SETTINGS | {"acme.toml": f'language = "python"\n{calls}', "app.py": head + code}


@pytest.mark.parametrize(
    ("shape", "code"),
    [
        ("same", "make([a, 'x'])[0] | make([a, 'x'])[1]"),
        ("flat", "make({'k': [a]}) | make({'k': ['x']})"),
        ("text", "make([a]) | make(['x'])"),
        ("item", "make([[a, 'x']])[0] | make([[a, 'x']])[1]"),
        ("list", "make([a, 'x'])[3][0] | make([a, 'x'])[3][1]"),
        ("keys", "make({a: 'x'})[3] | make({'k': a})[3]"),
        ("values", "make({'k': a})[3] | make({a: 'x'})[3]"),
        ("entries", "make({a: 'x'})[3][0] | make({a: 'x'})[3][1]"),
        ("entries", "make({'k': a})[3][1] | make({'k': a})[3][0]"),
        ("numbered", "make([a])[3][1] | make([a])[3][0]"),
        ("zipped", "make(['x'], [a])[3][1] | make(['x'], [a])[3][0]"),
    ],
)
def test_shapes(project, shape, code):
    held, clean = code.split(" | ")
    view = f"""
        def view():
            a = request.args["a"]
            open(acme.{held})  # fails
            open(acme.{clean})
    """
    row = f'passes = [{{ of = "args", shape = "{shape}" }}]'
    assert_as_marked(project, with_rows(view, make=row))


def test_selectors(project):
    code = """
        def view():
            a = request.args["a"]
            acme.named(name=a)  # fails
            acme.named(a, other=a)
            acme.named(args=a)  # fails
            acme.second("x", a)  # fails
            acme.second(a, "x", a)
            acme.second(*["x", a])  # fails
            acme.second(*[a, "x"])
            acme.inner({"to": {"file": a}})  # fails
            acme.inner({"to": {"mode": a}, "file": a})
            acme.each({"k": a})  # fails
            acme.each([a])  # fails
            acme.each({a: "x"})
            acme.both({"k": a})  # fails
            acme.both({request.args["key"]: a})
            acme.first([a, "x"])  # fails
            acme.first(["x", a])
            acme.keywords(k=a)  # fails
            acme.keywords(a, **{"k": a})
            acme.formatted(f"x{a}")  # fails
            acme.formatted(a)
            acme.leading(f"{a}x")  # fails
            acme.leading(f"x{a}")
            acme.filtered(a)  # fails
            acme.filtered(a, only=["name"])  # annotates
    """
    sinks = {
        "named": 'at = ["name", "args="]',
        "second": 'at = "arg1"',
        "inner": 'at = "arg0.to.file"',
        "each": 'at = "arg0.*"',
        "both": 'at = ["arg0", "arg0.*"]',
        "first": 'at = "arg0.$first"',
        "keywords": 'at = "kwargs.k"',
        "formatted": "formatted = true",
        "leading": "leading = true",
        "filtered": 'filtered_by = "only"',
    }
    rows = {name: f'sink = {{ kind = "command", {its} }}' for name, its in sinks.items()}
    assert_as_marked(project, with_rows(code, **rows))


def test_conditions(project):
    code = """
        from settings import MODE
        def view(flag):
            a = request.args["a"]
            acme.raw(a, mode="raw")  # fails
            acme.raw(a, mode=MODE)  # fails
            acme.raw(a, mode="raw" if flag else "other")  # fails
            acme.raw(a, mode="raw".strip())  # fails
            acme.raw(a, mode="raw".upper())
            acme.raw(a, mode="other")
            acme.raw(a)
            acme.given(a, None)  # fails
            acme.given(a)
            acme.computed(a, flag)  # fails
            acme.computed(a, f"x{flag}")  # fails
            acme.computed(a, "x")
            acme.computed(a, MODE)
            acme.computed(a, "x" if flag else "y")
            acme.computed(a, [flag])
            acme.listed(a, [flag])
            acme.listed(a, flag)  # fails
            acme.nested(a, {"on": True, "off": False})  # fails
            acme.nested(a, {"on": False, "off": True})
            acme.nested(a, flag)
        class Page:
            def show(self, other):
                acme.computed(request.args["a"], self)  # fails
    """
    conditions = {
        "raw": 'when = { mode = "=raw" }',
        "given": 'when = { arg1 = "any" }',
        "computed": 'when = { arg1 = "computed" }',
        "listed": 'unless = { arg1 = "list" }',
        "nested": 'when = { "arg1.on" = "true" }',
    }
    rows = {name: f'sink = {{ kind = "command" }}\n{its}' for name, its in conditions.items()}
    assert_as_marked(project, with_rows(code, **rows) | {"settings.py": "MODE = 'raw'"})


def test_results_stores_and_callbacks(project):
    code = """
        def view():
            a = request.args["a"]
            open(acme.receive())  # fails
            open(acme.wrapped().body)  # fails
            open(acme.wrapped().other)
            open(acme.quote(a))  # fails
            open(acme.quote(text=a)["text"])  # fails
            open(acme.base(a))
            open(acme.perhaps(a))  # annotates
            open(acme.call(lambda: a))  # fails
            open(acme.call(lambda: "x"))
            acme.visit(a, lambda at, one: open(one))  # fails
            acme.visit(a, lambda at, one: open(at))
            items, entries, other = [], {}, []
            acme.put(items, a)
            open(items[0])  # fails
            open(items["k"])
            acme.file(entries, a)
            open(entries["k"])  # fails
            acme.put([], other, a)
            open(other[0])
            if acme.is_fine(a): open(a)
            else: open(a)  # fails
            if acme.is_bad(a): open(a)  # fails
            else: open(a)
            if a != "x": acme.stop()
            open(a)
        def later():
            a = request.args["a"]
            acme.is_fine(a)
            open(a)  # fails
            same = acme.insist(a)
            open(a)
    """
    rows = {
        "receive": 'source = "request"',
        "wrapped": 'source = "request"\npasses = [{ of = "result", under = "body" }]',
        "quote": 'sanitizes = ["sql"]',
        "base": 'sanitizes = ["path"]',
        "perhaps": 'passes = [{ of = "arg0" }]\ndoubts = true',
        "call": 'passes = [{ of = "arg0()" }]',
        "visit": 'callback = { at = "arg1", parameter = 1, given = { of = "arg0" } }',
        "put": 'stores = { of = "arg1", into = "arg0", shape = "list" }',
        "file": 'stores = { of = "arg1", into = "arg0", shape = "entry" }',
        "is_fine": 'check = { at = "arg0", kinds = ["path"], when = "true" }',
        "is_bad": 'check = { at = "arg0", kinds = ["path"], when = "false" }',
        "insist": 'check = { at = "arg0", kinds = ["path"], when = "called" }',
        "stop": "raises = true",
    }
    assert_as_marked(project, with_rows(code, **rows))
