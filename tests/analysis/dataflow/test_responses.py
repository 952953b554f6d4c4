"""Whether a response is HTML, by the type that the code gives it."""

from marked import assert_as_marked


def test_in_python(project):
    code = """
        import json
        from django.http import HttpResponse
        from flask import Flask, Response, request
        from flask.views import MethodView
        app = Flask(__name__)

        def given():
            a = request.args["a"]
            Response(a, 200, {"X-Kind": "text/plain"})  # fails
            Response(a, 200, [{"Content-Disposition": "attachment"}])
            Response(a, reason="text/plain")  # fails
            Response("text/plain" + a)  # fails
            Response(a, headers={**{"Content-Type": "text/plain"}})
            Response(a, mimetype="image/svg+xml")  # fails
            HttpResponse(json.dumps(a))  # annotates
            Response(request.files["a"])
            Response(f"<p>{request.files['a']}")
            Response(request.get_data())  # fails
            Response(request.json["a"])  # annotates
            Response(f"<p>{request.json}")  # fails

        def later(flag):
            a = request.args["a"]
            one = Response(a)
            one.headers.update({"Content-Type": "text/csv"})
            two = Response(a)  # fails
            two.headers.update({"Cache-Control": "private"})
            three = Response(a)  # fails
            three.log({"Content-Type": "text/csv"})
            four = Response(a)  # fails
            four.headers.add("Accept", "text/csv")
            five = Response(a, mimetype="text/html")  # fails
            five.headers["Content-Disposition"] = "inline"
            six = Response(a)
            if flag: six.mimetype = "text/csv"

        @app.route("/")
        def returned():
            a = request.args["a"]
            if a > "a": return a, {"Content-Type": "text/html"}  # fails
            if a > "b": return "x", a
            if a.isdigit(): return a
            return (  # fails
                a, 200)
        class Page(MethodView):
            def post(self): return request.args["a"]  # fails
            def helper(self): return request.args["a"]
        class Other(vendor.View):
            def post(self): return request.args["a"]
    """
    assert_as_marked(project, {"app.py": code})


def test_in_scripts(project):
    code = """
        const app = require("express")();
        app.get("/", (req, res) => res.set({ "Content-Type": "text/csv" }).send(req.query.a));
        app.get("/", (req, res) => { res.attachment(); res.send(req.query.a) });
        app.get("/", (req, res) => { res.setHeader("Content-Type", csv); res.send(req.query.a) });
        app.get("/", (req, res) => {
          res.setHeader("Content-Type", "text/html");
          res.end(req.query.a); // fails
        });
        app.get("/", (req, res) => {
          res.send(req.headers);
          res.send(req.cookies);
          res.send(req.headers.a); // annotates
          res.send(req.body.a); // annotates
          res.send(`${req.body.a}!`); // annotates
          res.send(`<p>${req.body.a}`); // fails
        });
        app.get("/", (req, res, other) => {
          other.type("text");
          res.cookie("a", { type: "text/csv" });
          res.send(req.query.a); // fails
        });
        app.get("/", (req, res) => {
          if (req.query.csv) res.type("text");
          else res.send(req.query.a); // fails
        });
        app.get("/", (req, res) => {
          res.type("text");
          if (req.query.b) load().then(() => res.send(req.query.a));
        });
        function page(req) {
          const a = req.query.a, headers = { "content-type": "text/html" };
          new Response(a, { headers }); // fails
          new Response(a, { headers: new Headers(headers) }); // fails
          new Response(a, { headers: new Other(headers) });
        }
    """
    assert_as_marked(project, {"app.js": code})
