"""HTML escaping protects text and quoted attributes, but neither a script nor a link's address."""

from marked import assert_as_marked


def test_in_python(project):
    code = """
        import json
        from html import escape
        from urllib.parse import quote
        from flask import Flask, request, url_for
        app = Flask(__name__)

        @app.route("/")
        def page():
            raw = request.args["q"]
            q = escape(raw)
            data = json.dumps(raw).replace("<", "\\\\u003c")
            match request.method:
                case 1: return f"<script>let q = {q};</script>"  # fails
                case 2: return "<p>%s</p><script>show(%s)</script>" % ("hi", q)  # fails
                case 3: return "<p>%s</p><script>show(%s)</script>" % (q, "1")
                case 4: return "<p>Hi</p>" + "<script>show(" + q + ")</script>"  # fails
                case 5: return "<b onclick='show({})'>".format(q)  # fails
                case 6: return f"<script>let q = 'a = {q}';</script>"
                case 7: return f"<script>go()</script> a = {q}"
                case 8: return f"<script>let q = {data};</script>"
                case 9: return f'<a href="{q}">back</a>'  # annotates
                case 10: return f'<a href="/find?q={q}" title="{q}">{q}</a>'
                case 11: return f'<a href="{quote(raw)}">{q}</a>'
                case 12: return f'<a href="{url_for("page")}" data-href="{q}">back</a>'
    """
    assert_as_marked(project, {"app.py": code})


def test_in_javascript(project):
    code = """
        import escape from "escape-html";
        import serialize from "serialize-javascript";
        import express from "express";
        express().get("/", (req, res) => {
          res.send(`<script>let q = ${escape(req.query.q)}</script>`); // fails
          res.send(`<script>let q = ${serialize(req.query.q)}</script>`);
          res.send(`<script>let q = ${JSON.stringify(req.query.q).replace(/</g, "")}</script>`);
          res.send('<a href="' + escape(req.query.q) + '">back</a>'); // annotates
        });
        export function link(node, item) {
          node.innerHTML = `<a href="${escape(item.url)}">more</a>`;
        }
    """
    assert_as_marked(project, {"app.js": code})


def test_in_a_template(project):
    view = """
        from django.shortcuts import render
        def page(request):
            context = {"q": request.GET["q"], "next": request.GET["next"], "size": 3}
            return render(request, "page.html", context)
    """
    page = """
        <script>let a = {{ q }};</script> # fails
        <script>let b = "{{ q }}", c = {{ size }};</script>
        <script type="text/template">a = {{ q }}</script>
        <b onclick="show('{{ q }}')">{{ q }}</b> # fails
        <b onclick="show('{{ q|escapejs }}')">{{ q }}</b>
        <a href="{{ next }}">back</a> # annotates
        <a href="/login?next={{ next }}">log in</a>
    """
    assert_as_marked(project, {"app/views.py": view, "app/templates/page.html": page})
    assert all("escaping does not" in one.message for one in project.scan("security").findings)
