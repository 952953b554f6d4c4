"""Variables, containers and control flow, within one function and those that it defines."""

import pytest
from marked import assert_as_marked

from lobbi_hooks.analysis.dataflow import evaluator

HEAD = "\n        import json\n        from flask import request"


def test_containers(project):
    code = """
        def written():
            a = request.args["a"]
            open([a, "x"][0])  # fails
            open([a, "x"][1])
            open(["x", a][-1])  # fails
            open(["x", a][1:][0])  # fails
            open(a[1:])  # fails
            open(f"x{a}"[0])  # fails
            open(json.loads({"k": a})["j"])
            open([*["x"], a][1])  # fails
            open((["x"] + [a])[1])  # fails
            open(["x"] + [a])
            open("%s" % [a])  # fails
            open("%s.%d" % ("x", a))
            open("%d.%s" % (1, a))  # fails
            open("%d" % a)
            open("%(a)s" % {"a": a, "b": 1})  # fails
            open("x" + a)  # fails
            open(ROOT / a)  # fails
            open(({"k": "x"} | {"j": a})["j"])  # fails
            open(({"k": "x"} | {"j": a})["k"])
            open({"k": a}[key])  # fails
            open({"k": "x"}[a])
            open({key: a}["k"])  # fails
            open({a: "x"}["k"])
            open({"k": a}[0])
            open([a]["k"])
            open({"k": {"j": a}}["k"]["j"])  # fails
            open({"k": {"j": a}}["j"]["k"])
            for key in {a: "x"}: open(key)  # fails
            for key in {"k": a}: open(key)
            for key in {a: "x"}.keys(): open(key)  # fails
            for key in {"k": a}.keys(): open(key)
            for value in {a: "x"}.values(): open(value)
            for value in {"k": a}.values(): open(value)  # fails
            for key, value in {a: "x"}.items():
                open(key)  # fails
                open(value)
            open({k: v for k, v in [(a, "x")]}["k"])
            open({k: v for k, v in [("x", a)]}["k"])  # fails
            first, *rest = "x", a
            open(first)
            open(rest[-1])  # fails
            open(*["x", a])
            open(*[a, "x"])  # fails
            with manager as entered, a as same:
                open(entered)
                open(same)  # fails

        def stored():
            a = request.args["a"]
            box = {"k": a, "inner": {}}
            box["k"] = "x"
            box["other"] = a
            open(box["k"])
            box["inner"] = {}
            box["inner"]["k"] = a
            open(box["inner"]["k"])  # fails
            open(box["inner"]["j"])
            box["z"] = "x"
            box["a"] = "x"
            box["z"] = a
            open(box["a"])
            box[key] = a
            open(box["a"])  # fails
            lists = {"k": [], "j": []}
            lists["k"].append(a)
            open(lists["k"][0])  # fails
            open(lists["j"][0])
            made = dict()
            fill(value=a, to=made)
            open(made["k"])  # fails
            kept = []
            if a.isdigit(): kept.append(a)
            open(kept[0])
            other = {}
            fill(made, other)
            open(other["k"])
            typed: Settings = {}
            second(a, typed)
            open(typed["k"])  # fails
            merged = {}
            merged.update(k=a)
            open(merged["k"])  # fails
            open(merged["j"])

        def fill(to, value): to["k"] = value
        def replace(to, value):
            to = {}
            to["k"] = value
        def passing_on(to, value): fill(to, value)
        def second(value, to): to["k"] = value

        def through_helpers():
            a, one, two, three = request.args["a"], {}, {}, {}
            one = {}
            replace(one, a)
            open(one["k"])
            two = {}
            passing_on(two, a)
            open(two["k"])  # fails
            three = {}
            second(a, three)
            open(three["k"])  # fails

        def each(values):
            yield "x"
            yield from values
        def boxed(value): yield [value]

        def generated():
            for one in each([request.args["a"]]): open(one)  # fails
            for one in each(["x"]): open(one)
            for one in boxed(request.args["a"]): open(one[0])  # fails
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_control_flow(project):
    code = """
        def branches(flag):
            a = b = c = request.args["a"]
            if flag: a = b = "x"
            else: a = "y"
            open(a)
            open(b)  # fails
            if c not in ("x", "y"): c = "x"
            open(c)

        def leaving(flag):
            a = "x"
            if flag:
                a = request.args["a"]
                return
            open(a)
            if flag:
                a = request.args["a"]
                raise ValueError
            open(a)

        def after_return():
            return "x"
            return request.args["a"]

        def loops(items):
            open(after_return())
            a = request.args["a"]
            for _ in items: a = "x"
            open(a)  # fails
            while True:
                a = "x"
                if items: break
            open(a)
            b = c = "x"
            for item in items:
                open(b)
                open(c)  # fails
                if item:
                    b = request.args["b"]
                    break
                if other:
                    c = request.args["c"]
                    continue
                c = "x"
            open(b)  # fails

        def nested(items):
            a = "x"
            for item in items:
                for _ in item:
                    a = request.args["a"]
                    break
                open(a)  # fails
                a = "x"
            open(a)

        def conditions(items):
            a = request.args["a"]
            while a.isdigit(): open(a)
            for _ in items:
                if not a.isdigit(): return
            open(a)  # fails

        def comprehensions():
            a, sent = "x", request.args["a"]
            [a for a in [sent]]
            open(a)
            [sent for sent in ["x"]]
            open(sent)  # fails
            open([one for one in [sent] if one.isdigit()][0])
            open(sent)  # fails

        def handlers():
            a = request.args["a"]
            try: a = "x"; work()
            except OSError: open(a)  # fails
            b = request.args["b"]
            try: b = int(b)
            except ValueError: b = 0
            open(b)

        def closures():
            a = b = request.args["a"]
            a = c = "x"
            def inner():
                open(a)
                open(b)  # fails
                open(c)  # fails
                def innermost():
                    open(a)
                    open(b)  # fails
            c = request.args["c"]
            c = "x"
            if b.isdigit():
                def guarded(): open(b)

        def shared(flag):
            a = b = c = "x"
            def inner():
                nonlocal a, c
                a = b = request.args["a"]
                c = "y"
            def reader():
                nonlocal a
                if flag: a = "x"
                open(a)  # fails
                a = "x"
                open(a)
            inner()
            open(a)  # fails
            open(b)
            open(c)
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_what_is_long_deep_or_circular_is_followed(project):
    lines = [
        "a = request.args['a']",
        *["a = a.strip()"] * 300,
        "open(a)  # fails",
        "text = 'SELECT * FROM book WHERE '",
        "while more(): text = text + a",
        "runner.execute(text)  # fails",
        "while more(): runner = runner.next(); one, two = two, one",
        "runner.execute(one + a)",
        "many = [",
        *(f"vendor.f{n}()," for n in range(60)),
        "a]",
        "open(many[key])  # fails",
        *["other = other.next()"] * 300,
        "other.execute(a)",
    ]
    code = "from flask import request\ndef view(runner, one, two, other):\n "
    assert_as_marked(project, {"app.py": code + "\n ".join(lines)})


def test_scripts(project):
    code = """
        import express from "express";
        import { rm } from "fs";
        let last = "x";
        const names = [];
        function remove() { rm(last); } // fails
        function removeFirst() { rm(names[0]); } // fails
        function byNumber({ id }: { id: number }) { rm(`a/${id}`); } // annotates
        function byText({ key }: { key: string }) { rm(`a/${key}`); } // fails
        express().get("/", (req, res) => {
          const a = req.query.a;
          last = a;
          names.push(a);
          byNumber(req.body);
          byText(req.body);
          rm((a, "x"));
          rm(("x", a)); // fails
          rm(a ?? "x"); // fails
          rm(a === "x");
          const box = {};
          Object.assign(box, { k: a });
          rm(box.k); // fails
          rm(box.j);
          const map = new Map();
          map.set("k", a);
          rm(map.get("k")); // fails
          rm(new Map().get(a));
          rm([a].reduce((sum, one) => one, "")); // fails
          rm([a].reduce((sum, one) => sum, ""));
          rm("x".replace(/x/, a)); // fails
          rm("x".replace(/x/, () => a)); // fails
          rm("x".replace(/x/, () => "y"));
          rm([a].find((one) => one)); // fails
        });
    """
    assert_as_marked(project, {"app.ts": code})


def test_text_is_known_as_sql_by_how_it_starts(project):
    code = """
        QUERY = "SELECT * FROM book WHERE name = "
        def view(runner, flag):
            a = request.args["a"]
            runner.execute(QUERY + a)  # fails
            runner.execute(a + QUERY)
            runner.execute("Hello " + a)
            runner.execute("SELECT * FROM {}".format(a).strip())  # fails
            runner.execute(("Hello" if flag else QUERY) + a)  # fails
            runner.execute(f"SELECT * FROM {a}")  # fails
            runner.execute("SELECT * FROM %s" % a)  # fails
            runner.execute(QUERY, a)
            runner.execute(QUERY + request.form)  # fails
            runner.execute(QUERY + request.files["a"])
            runner.execute(QUERY + request.files["a"].content_length)
            runner.execute(QUERY + request.files["a"].filename)  # fails
            open(request.form)

        class Row:
            def load(self, other):
                setattr(self, request.args["a"], 1)
                setattr(other, request.args["a"], 1)  # fails
    """
    assert_as_marked(project, {"app.py": HEAD + code})


def test_an_export_shows_what_its_variable_ever_holds(project):
    state = """
        export let last = "x";
        export let fixed = "x";
        let late = "x";
        export { late };
        late = location.hash;
        export function keep() { last = location.hash; }
    """
    code = """
        import { fixed, last, late } from "./state.js";
        document.write(fixed);
        document.write(last); // fails
        document.write(late); // fails
    """
    assert_as_marked(project, {"state.js": state, "app.js": code})


def test_the_evidence_names_a_copy_but_not_an_append(project):
    code = """
        require("express")().get("/", (req) => {
          const box = {}, names = [];
          names.push(req.query.a);
          Object.assign(box,
            { names });
          require("fs").rm(box.names[0]);
        });
    """
    (finding,) = project.found("security", "unvalidated-input", {"app.js": code})
    steps = [(one.path, one.line, one.end_line, one.note) for one in finding.evidence]
    assert steps[1:] == [("app.js", 4, 5, "It is copied here.")]


@pytest.mark.parametrize(("budget", "confidence"), [(300, 0.5), (3000, 0.9)])
def test_a_search_that_is_cut_short_says_so_and_annotates(project, monkeypatch, budget, confidence):
    monkeypatch.setattr(evaluator, "_BUDGET", budget)
    code = "from flask import request\ndef view(v): open(request.args['a'] + v)\n"
    callers = "".join(f"def caller{n}(): view('x'.strip())\n" for n in range(100))
    report = project.write({"app.py": code + callers}).scan("security", use_cache=False)
    found = [one.confidence for one in report.findings if one.rule == "unvalidated-input"]
    assert found == [confidence]
    note = "data flow was not followed to its end from app.py"
    assert (note in report.notes) == (confidence == 0.5)
