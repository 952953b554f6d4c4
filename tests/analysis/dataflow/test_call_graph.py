"""Which function a call runs, and what it gives to each parameter."""

from marked import assert_as_marked

HEAD = "\n        import os\n        from flask import request"


def test_arguments(project):
    code = """
        def first(a, b=None): return a
        def second(a, b=None, c=None): return b
        def named(*rest, b=None): return b
        def rest(a, *more): return more
        def extra(a=None, **more): return more

        def view():
            sent = request.args["a"]
            open(first("x", sent))
            open(first(b="x", a=sent))  # fails
            open(second(sent))
            open(second("x", *[sent, "x"]))  # fails
            open(second("x", *["x", sent]))
            open(second(*["x"], sent))  # fails
            open(second(*["x", sent], "x"))  # fails
            open(second(sent, *["x"], "x"))
            open(second("x", **{"c": sent}))
            open(named("x", sent))
            open(named(b=sent))  # fails
            open(rest(sent, "x")[0])
            open(rest("x", "x", sent)[0])
            open(rest("x", "x", sent)[1])  # fails
            open(rest("x", *["x", sent])[0])
            open(rest("x", *["x", sent])[1])  # fails
            open(rest(*["x", sent])[0])  # fails
            open(rest("x", "x", *[sent])[1])  # fails
            open(rest("x", *["x"], sent)[1])  # fails
            open(extra(a=sent)["a"])
            open(extra(b=sent)["b"])  # fails
            open(extra(b=sent)["c"])
            open(extra(**{"b": sent})["b"])  # fails
            (lambda v: open(v))(sent)  # fails
            (lambda v: open(v))("x")
            list(map(called_back, [sent]))
            list(map(not_given, ["x"]))
            both(one, other, sent)
            outer(held, sent)
            guarded(checked, sent)
            if sent.isdigit(): keyed(sent, checked_before)
            keyed(sent, then=by_keyword)

        def called_back(v): open(v)  # fails
        def not_given(v): open(v)
        def both(f, g, v): f(v); g("x")
        def one(v): open(v)  # fails
        def other(v): open(v)
        def outer(f, v):
            def inner(f): f(v)
            inner(print)
        def held(v): open(v)
        def guarded(f, v):
            if v.isdigit(): f(v)
        def checked(v): open(v)
        def checked_before(v): open(v)
        def keyed(v, then): then(v)
        def by_keyword(v): open(v)  # fails
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_classes(project):
    code = """
        from dataclasses import dataclass
        from typing import Annotated, Optional

        class Root:
            def pick(self, v): return v
            def stored(self): return self.v
        class Left(Root): pass
        class Right(Root):
            def pick(self, v): return "x"
        class Diamond(Left, Right): pass
        class Child(Root):
            def __init__(self, v): self.v = v
            def pick(self, v): return super().pick(v)
            def stored(self): return super().stored()
            def later(self, v):
                def inner(): return super().pick(v)
                return inner()
        class Tools:
            @classmethod
            def make(cls, v): return cls.same(v)
            @staticmethod
            def same(v, w=None): return v
            def plain(self, v): return v
            def fill(self, to, v): to.append(v)
            def run(self, v): open(v)  # fails
            def idle(self, v): open(v)
        @dataclass
        class Pair:
            left: str
        @dataclass
        class Triple(Pair):
            right: str = "x"
        class Unread:
            def __init__(self, v): self.kept = "x"
        def apply(f, v): f(v)
        def made() -> Root: return vendor.make()

        def view(a: Root | None, b: Optional[Root], c: Annotated[Root, Right], d: list[Root]):
            sent = request.args["a"]
            open(Left().pick(sent))  # fails
            open(Right().pick(sent))
            open(Diamond().pick(sent))
            open(Child("x").pick(sent))  # fails
            open(Child("x").later(sent))  # fails
            open(Child(sent).stored())  # fails
            open(Child("x").stored())
            open(Tools.make(sent))  # fails
            open(Tools().same("x", sent))
            open(Tools.plain(Tools(), sent))  # fails
            open(Tools.plain(sent, "x"))
            filled = []
            Tools().fill(filled, sent)
            open(filled[0])  # fails
            apply(Tools().run, sent)
            apply(Tools().idle, "x")
            open(Triple(sent).left)  # fails
            open(Triple(sent).right)
            open(Triple("x", right=sent).right)  # fails
            open(Unread(sent).kept)
            open(a.pick(sent))  # fails
            open(b.pick(sent))  # fails
            open(c.pick(sent))  # fails
            open(d.pick(sent))
            open(made().pick(sent))  # fails
            typed: Root = vendor.make()
            open(typed.pick(sent))  # fails
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_fields_and_overrides(project):
    code = """
        class Job:
            def __init__(self, a, b): self.a, self.b, self.c = a, b, "x"
            def load(self): self.c = request.args["c"]
            def run(self):
                open(self.a)
                open(self.b)  # fails
                open(self.c)  # fails
            def never_called(self): open(self.a)  # fails
            @classmethod
            def of(cls, v): return cls(v, "x")
        class Base:
            def __init__(self, v):
                open(v)  # fails
        class Heir(Base): pass
        class Grandchild(Heir): pass
        class Steps:
            def go(self, v): self.on(v)
            def on(self, v): self.step(v)
            def step(self, v): open(v)
        class Used(Steps):
            def step(self, v): open(v)  # fails
        class Unused(Steps):
            def step(self, v): open(v)
        class Repository:
            def load_by(self, v): open(v)  # fails
        class Archive:
            def load_by(self, v): open(v)
        @dataclass
        class Upload:
            meta: dict
            def save_copy(self): open(self.meta["name"])  # fails
        def untyped(repository, v): repository.load_by(v)

        def view():
            sent = request.args["a"]
            Job("x", sent).run()
            Job.of(sent)
            Upload({"name": sent}).save_copy()
            Grandchild(sent)
            Used().go(sent)
            Unused().go("x")
            untyped(Repository(), sent)
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_a_method_with_a_common_name_is_found_through_its_class_or_singleton(project):
    files = {f"other{n}.py": "def f(row): row.save(1); row.load(1); row.keep(1)" for n in range(14)}
    files["store.py"] = """
        class Store:
            def save(self, v): open(v)  # fails
            def load(self, v): open(v)  # fails
            def keep(self, v): open(v)
        shared = Store()
    """
    view = "from flask import request\nfrom store import {}\ndef view(): {}(request.args['a'])"
    files["by_class.py"] = view.format("Store", "Store().save")
    files["by_singleton.py"] = view.format("shared", "shared.load")
    files["unrelated.py"] = view.format("other", "other.keep")
    assert_as_marked(project, files)


def test_a_constructor_is_found_through_heirs_in_other_files(project):
    files = {
        "base.py": "class Base:\n def __init__(self, v):\n  open(v)  # fails",
        "heir.py": "from base import Base\nclass Heir(Base): pass",
        "last.py": "from heir import Heir\nclass Last(Heir): pass",
        "app.py": "import flask, last\ndef view(): last.Last(flask.request.args['a'])",
    }
    assert_as_marked(project, files)


def test_the_evidence_names_each_step_once_and_in_order(project):
    code = """
        from flask import request
        def read():
            return request.args[
                "a"]
        class Files:
            def show(self, name):
                open(f"/srv/{name}")
        def view():
            name = read()
            Files().show(
                name)
    """
    (finding,) = project.found("security", "unvalidated-input", {"app.py": code})
    assert [(one.line, one.end_line, one.note) for one in finding.evidence] == [
        (3, 3, "`request.args` comes from the request."),
        (9, 9, "read() returns it."),
        (10, 11, "It is passed to Files.show()."),
        (7, 7, "It is built into text here."),
    ]


def test_what_a_parameter_is_known_to_be(project):
    code = """
        import collections.abc, typing
        from functools import cached_property
        from sqlalchemy.orm import Mapped
        class Files:
            def read_one(self, v): open(v)  # fails
            def read_two(self, v): open(v)  # fails
            def read_three(self, v): open(v)
            def same(self, v): return v
            @cached_property
            def wanted(self): return request.args["a"]
            @classmethod
            def fixed(cls): return cls.plain("x", request.args["a"])
            def plain(first, second): return first
        class Other: pass
        class Holder:
            files: Mapped[Files]
            spare = None
            def __init__(self): self.spare = Files()
            def show(self):
                open(self.files.same(request.args["a"]))  # fails
                open(self.spare.same(request.args["a"]))  # fails
        def anything(files: typing.Any, v): files.read_one(v)
        def nested(box, v): box["files"].read_two(v)
        def declared(files: Other, v): files.read_three(v)
        def run(f: collections.abc.Callable, v): return f(v)
        def same(v): return v
        def either(files: typing.Union[Files, None]):
            open(files.same(request.args["a"]))  # fails

        def view():
            sent = request.args["a"]
            anything(Files(), sent)
            nested({"files": Files()}, sent)
            declared(Files(), sent)
            open(run(same, sent))  # fails
            open([same](sent))
            open({"k": same}["k"](sent))  # fails
            open(Files().wanted)  # fails
            open(Files.fixed())
            open(f"{Files()}".same(sent))
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_what_a_call_stores_in_what_it_is_given(project):
    code = """
        from collections import defaultdict
        class Box:
            def put(self, v): self.v = v
            def give(self, to, v): to["k"] = v
            @staticmethod
            def fill(to, v): to["k"] = v
        class Heir(Box):
            def put(self, v): super().put(v)
        def fill(to, v): to["k"] = v
        def add(to, v): to.append(v)

        def view():
            sent = request.args["a"]
            box = Box()
            heir = Heir()
            heir.put(sent)
            open(heir.v)  # fails
            one = {}
            box.give(one, sent)
            open(one["k"])  # fails
            two = defaultdict(str)
            box.fill(two, sent)
            open(two["k"])  # fails
            box.fill({}, sent)
            open(box.k)
            three = list()
            add(three, sent)
            open(three[0])  # fails
            four = {"inner": {}}
            four["inner"].update(k=sent)
            open(four["inner"]["k"])  # fails
            open(four["k"])
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_a_long_chain_of_calls_is_known_by_its_start_and_end(project):
    code = """
        import sqlite3
        def view():
            link = sqlite3.connect("a")
            while more(): link = link.cursor().connection
            link.cursor().execute(request.args["a"])  # fails
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_the_evidence_of_a_function_without_a_name(project):
    code = """
        const { rm } = require("fs");
        require("express")().get("/", (req) => {
          const { a } = req.query;
          ((name) => rm(name))(
            (() => a +
              "x")());
        });
    """
    (finding,) = project.found("security", "unvalidated-input", {"app.js": code})
    assert [(one.line, one.end_line, one.note) for one in finding.evidence][1:] == [
        (5, 6, "It is built into text here."),
        (5, 6, "A function() returns it."),
        (4, 6, "It is passed to a function()."),
    ]
