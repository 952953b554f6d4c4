"""What a guard proves, each time beside a look-alike that proves nothing."""

from marked import assert_as_marked


def test_comparisons_in_python(project):
    code = """
        import os
        from pathlib import Path
        from flask import request
        NAMES, ROOT = ("a", "b"), Path("/srv")

        def view(other):
            a, b = request.args["a"], request.args["b"]
            if a == "x": open(a)
            if "x" == a: open(a)
            if a == "x": open(b)  # fails
            if a != "x": open(a)  # fails
            else: open(a)
            if a == b: open(a)  # fails
            if a == other: open(a)  # fails
            if a == ROOT: open(a)
            if a > "x": open(a)  # fails
            else: open(a)  # fails
            if a >= "x": open(a)  # fails
            else: open(a)  # fails
            if a < "x": open(a)  # fails
            else: open(a)  # fails
            if a <= "x": open(a)  # fails
            if a in NAMES: open(a)
            else: open(a)  # fails
            if a not in NAMES: open(a)  # fails
            else: open(a)
            if a in b: open(a)  # fails
            if a in (a, "x"): open(a)  # fails
            if a in [int(b)]: open(a)
            if a in [os.path.basename(b)]: open(a)
            if a in other: open(a)
            if not a: open(a)
            else: open(a)  # fails
            if ".." not in a: open(a)
            else: open(a)  # fails
            if ".." not in a: os.system(a)  # fails
            if "x" not in a: open(a)  # fails
            if a.isdigit() == False: open(a)  # fails
            else: open(a)
            if a.isdigit() != False: open(a)
            else: open(a)  # fails
            if a.isdigit() < False: open(a)  # fails
            if a.isdigit() > False: pass
            else: open(a)  # fails
            if a.isdigit() and b: open(a)
            else: open(a)  # fails
            if a.isdigit() or b: open(a)  # fails
            if a.isdigit() or a in NAMES: open(a)
            if not a.isdigit() or b: open(a)  # fails
            else: open(a)
            a.isdigit() and open(a)
            a.isdigit() or open(a)  # fails
            open(a.isdigit() and a or "x")
            open(a and "x")
            open(a or "x")  # fails
            open(a if a in NAMES else "x")
            open("x" if a in NAMES else a)  # fails
            if False: open(a)
            if True: open(a)  # fails
            match a:
                case "x" | "y": open(a)
                case _: open(a)  # fails

        def paths():
            path = Path(request.args["a"]).resolve()
            if ROOT in path.parents: open(path)
            else: open(path)  # fails
            if ROOT in path.parts: open(path)  # fails
            if ROOT in path.suffixes: open(path)  # fails
            if path.parent == ROOT: open(path)
            if path.name == ROOT: open(path)  # fails
            if path.suffix == ROOT: open(path)  # fails
            assert path in NAMES
            open(path)

        class Page:
            def show(self):
                a = request.args["a"]
                if a == self.name: open(a)
    """
    assert_as_marked(project, {"app.py": code})


def test_comparisons_in_scripts(project):
    code = """
        import express from "express";
        import { rm } from "fs";
        const NAMES = ["a", "b"];
        express().get("/", (req, res, expected) => {
          const { a, b } = req.query;
          if (NAMES.indexOf(a) !== -1) rm(a);
          else rm(a); // fails
          if (NAMES.indexOf(a) === -1) rm(a); // fails
          else rm(a);
          if (NAMES.indexOf(a) > -1) rm(a);
          if (NAMES.indexOf(a, 1) >= 0) rm(a);
          if (NAMES.indexOf(a) < 0) rm(a); // fails
          else rm(a);
          if (NAMES.search(a) > 0) rm(a); // fails
          if (b.indexOf(a) >= 0) rm(a); // fails
          if (a.indexOf("..") === -1) rm(a);
          if (a.indexOf() === -1) rm(a); // fails
          if (a === expected) rm(a);
          if (["a"].some((one) => one === a)) rm(a);
          if (["a"].some((one) => one !== a)) rm(a); // fails
          if ([a].every((one) => /^\\w+$/.test(one))) rm(a);
          else rm(a); // fails
          switch (a) {
            case "x": rm(a); break;
            default: rm(a); // fails
          }
        });
    """
    assert_as_marked(project, {"app.js": code})


def test_functions_that_check(project):
    code = """
        import vendor
        from flask import abort, request

        def refuse(): abort(400)
        def note(): pass
        def is_known(v):
            if v == "x": return True
            return False
        def is_half_known(v):
            if v == "x": return True
            return len(v) > 3
        def has_known_name(record): return record["name"] in ("a", "b")
        def is_second_known(first, second): return second in ("a", "b")
        class Base:
            def check(self, v): raise NotImplementedError
            def knows(self, v): return v in ("a", "b")
        def fail(): raise ValueError

        def view(base: Base):
            a, b, body = request.args["a"], request.args["b"], request.json
            if is_known(a): open(a)
            else: open(a)  # fails
            if is_half_known(a): open(a)  # fails
            if has_known_name(body):
                open(body["name"])
                open(body["other"])  # fails
            if has_known_name({"name": a, "other": b}):
                open(a)
                open(b)  # fails
            if is_second_known(a, second=b):
                open(a)  # fails
                open(b)
            if base.knows(a): open(a)
            if b != "x": fail()
            open(b)
            base.check(a)
            open(a)  # fails
            if a != "x": note()
            open(a)  # fails
            if a != "x": refuse()
            open(a)

        def unread():
            a, b = request.args["a"], request.args["b"]
            vendor.log(a)
            vendor.check_access(request)
            open(a)  # fails
            vendor.validate(a)
            open(a)  # annotates
            open(b)  # fails

        def of_the_sender(context):
            vendor.check_access(context.POST["a"])
            open(context.POST["a"])  # annotates

        def unrelated():
            a = request.args["a"]
            vendor.validate(other)
            Pattern.match(other, a)
            open(a)  # fails
            if is_known(a.strip()): open(a)
            if vendor.is_empty(a): open(a)  # fails
            if vendor.is_safe(a.strip()): open(a)  # annotates

        def handled():
            a = request.args["a"]
            try:
                int(a)
                open(a)
            except ValueError:
                open(a)  # fails
            open(a)  # fails

    """
    assert_as_marked(project, {"app.py": code})


def test_checks_of_a_mappings_keys(project):
    code = """
        from flask import abort, request
        ALLOWED = {"a", "b"}
        def require(key):
            if key not in ALLOWED: abort(400)

        def each(users):
            body = request.json
            for key in body:
                if key not in ALLOWED: abort(400)
            users.insert_one(body)
            open(body["a"])  # fails

        def skipping(users):
            body = request.json
            for key in body:
                if key not in ALLOWED: continue
            users.insert_one(body)  # fails

        def by_helper(users):
            body = request.json
            for key in body: require(key)
            users.insert_one(body)
            open(body["a"])  # fails

        def as_sets(users):
            body = request.json
            if set(body) <= ALLOWED: users.insert_one(body)
            else: users.insert_one(body)  # fails
            if set(body) - ALLOWED: users.insert_one(body)  # fails
            else: users.insert_one(body)
            if not set(body) - ALLOWED: open(body["a"])  # fails
            if set(body).issubset(ALLOWED): users.insert_one(body)
            if set(body).issubset(request.args): users.insert_one(body)  # fails
            if all(key in ALLOWED for key in body): users.insert_one(body)
            if any(key not in ALLOWED for key in body): users.insert_one(body)  # fails
            else: users.insert_one(body)

        def deleting(users):
            body = request.json
            for key in list(body):
                if key not in ALLOWED: del body[key]
            users.insert_one(body)

        def popping(users):
            body = request.json
            for key in list(body):
                if key not in ALLOWED: body.pop(key)
            users.insert_one(body)
            open(body["a"])  # fails

        def copying(users, row):
            body, copy, picked = request.json, {}, {}
            for key, value in body.items():
                copy[key] = value
                setattr(row, key, value)  # fails
                if key in ALLOWED:
                    picked[key] = value
                    setattr(row, key, value)
            users.insert_one(copy)  # fails
            users.insert_one(picked)
            users.update_one({}, picked)
            users.update_one({}, {"$set": picked})
            users.update_one({}, {"$set": copy})  # fails
            users.insert_one({key: value for key, value in body.items()})  # fails
            users.insert_one({key: body[key] for key in ALLOWED})
            users.insert_one({body["kind"]: 1})
            users.insert_one(body["user"])  # fails
            users.insert_one(body["user_id"])
            users.insert_one(body["user"]["email"])
            users.insert_one(body["name"]["parts"])  # fails
            users.insert_one(f"{body}")
            users.insert_many([body])  # fails
            users.insert_many([row["name"] for row in body])
    """
    assert_as_marked(project, {"app.py": code})


def test_middleware(project):
    code = """
        import express from "express";
        import { rm } from "fs";
        import { validateBody, validateToken, logger } from "vendor";
        const app = express();
        function guard(req, res, done) { Shape.parse(req.body); done(); }
        function koaGuard(ctx, next) { Shape.parse(ctx.request.body); next(); }
        function ofHeaders(req, res, next) { Shape.parse(req.headers); next(); }
        function ofOther(req, res, next) { Shape.parse(config.body); next(); }
        function ofItems(req, res, next) { list.forEach((one) => Shape.parse(one.body)); next(); }
        function noMiddleware(req, res) { Shape.parse(req.body); }
        function validateNothing(req, res, next) { next(); }
        app.use("/other", guard);
        app.all(guard);
        app.post("/", guard, (req) => db.pet.create({ data: req.body }));
        app.post("/", guard, (req) => rm(req.body.name)); // annotates
        app.post("/", guard, (req) => document.write(req.body.name)); // fails
        app.post("/", koaGuard, (req) => db.pet.create({ data: req.body }));
        app.post("/", ofHeaders, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", ofOther, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", ofItems, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", noMiddleware, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", validateNothing, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", validateBody, (req) => db.pet.create({ data: req.body })); // annotates
        app.post("/", vendor.validate(1), (req) => db.pet.create({ data: req.body })); // annotates
        app.post("/", validateToken, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", logger, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", { tags: 1, auth: 1 }, (req) => db.pet.create({ data: req.body })); // fails
        app.post("/", guard, logger((req) => db.pet.create({ data: req.body })));
        app.use(guard, "other");
        app.post("/", (req) => db.pet.create({ data: req.body }));
    """
    assert_as_marked(project, {"app.js": code})


def test_which_part_of_a_request_is_a_mapping(project):
    code = """
        import express from "express";
        import mongoose from "mongoose";
        const pets = mongoose.model("Pet", {});
        const add = (options) => prisma.pet.create(options); // fails
        const addById = (options) => prisma.pet.create(options);
        express().post("/", (req, res) => {
          add({ data: req.body });
          addById(req.body.pet.ownerId);
          pets.create(req.query); // fails
          pets.create(req.query.pet);
          pets.create(req.params);
          pets.create(JSON.parse(req.params.id)); // fails
          pets.create(JSON.parse(req.body.id)); // fails
          pets.create(req.body.pet.split(",")[0]);
          pets.create(req.body.pets[0]); // fails
          pets.create(req.body.ids[0]);
          pets.create([[req.body]]); // fails
          pets.create({ inner: req.body });
          pets.find(req.body); // fails
          pets.find(req.body.filter); // fails
          pets.find(req.body.filter.owner);
          pets.find(req.body.owner.filter); // fails
          pets.find(req.body.filterName);
          pets.find(req.params);
          pets.find(location.hash);
          const picked = {};
          for (const key of ["name"]) picked[key] = req.body[key];
          pets.updateOne({}, picked);
          knex("pets").where(req.query.name);
          knex("pets").where(`name = ${req.query.name}`); // fails
        });
    """
    assert_as_marked(project, {"app.js": code})


def test_a_check_of_the_request_itself_says_nothing_of_its_data(project):
    code = """
        import vendor
        from django.http import HttpRequest
        class Page:
            def get(self):
                vendor.check_access(self.request)
                open(self.request.body)  # fails
        def typed(sent: HttpRequest, other: vendor.Other):
            vendor.check_access(sent)
            open(sent.body)  # fails
            open(other.body)
    """
    assert_as_marked(project, {"views.py": code})


def test_a_validator_counts_only_for_a_handler_that_it_stands_before(project):
    code = """
        import express from "express";
        function guard(req, res, next) { Shape.parse(req.body); next(); }
        function add(req, res) { db.pet.create({ data: req.body }); } // fails
        express().post("/", add);
        express().post("/other", guard, vendor.add);
    """
    assert_as_marked(project, {"app.js": code})


def test_a_function_that_demands_its_argument(project):
    code = """
        from flask import request
        def demand(holds, other=None):
            if not holds: raise ValueError
            if other: return
        def insist(holds):
            if holds: return
            raise ValueError
        def forbid(holds):
            if holds: raise ValueError
        def of_second(holds, other):
            if not other: raise ValueError
        def sometimes(holds, other):
            if other: return
            if not holds: raise ValueError

        def view():
            a = request.args["a"]
            forbid(a == "x")
            of_second(a == "x", True)
            sometimes(a == "x", True)
            demand(len(a) > 1, a == "x")
            open(a)  # fails
            demand(a == "x")
            open(a)
            b = request.args["b"]
            insist(b.isdigit())
            open(b)

        def constants():
            a = request.args["a"]
            mode = 1
            if mode == 1: open(a)  # fails
            else: open(a)
            if mode != 2: open(a)  # fails
            else: open(a)
    """
    assert_as_marked(project, {"app.py": code})
