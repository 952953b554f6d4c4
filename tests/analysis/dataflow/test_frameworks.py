"""The ways, besides a call, in which frameworks take a request's data and make a response."""

from marked import assert_as_marked

RULES = ("unvalidated-input", "xss-sink", "open-redirect", "ssrf", "code-injection")


def test_flask(project):
    code = """
        import io, os, xml.sax
        from xml.sax.handler import feature_external_ges
        from flask import Flask, Response, make_response, redirect, request
        from flask_restful import reqparse
        app = Flask(__name__)

        @app.route("/")
        def page():
            q = request.args["q"]
            match request.method:
                case 1: return [q]
                case 2: return [q, "more"], 200
                case 3: return q.split(",")
                case 4: return q, 400  # fails
                case 5: return f"<p>No {request.path}"  # annotates
                case 6: return redirect(request.path)
                case 7: return "", 302, {"Location": q}  # fails
                case 8: return Response(headers={"Location": q})  # fails
                case 9: return Response(headers={"Location": f"/notes/{q}"})
            response = make_response("", 302)
            response.headers["Location"] = q  # fails
            response.headers["Link"] = q
            row = {}
            row["location"] = q
            row["Location"] = q

        def mount(blueprint):
            @blueprint.route("/tags/<name>")
            def tag(name):
                return f"No tag {name}", 404  # fails

        def files():
            open(request.args["name"].replace("../", ""))  # annotates
            open(request.args["name"].replace("%20", " "))  # fails
            open(request.args["name"].replace(os.sep, "_"))
            open(request.args["name"].replace("/", "_"))
            open(reqparse.RequestParser().parse_args()["name"])  # annotates

        def parse():
            plain, expanding = xml.sax.make_parser(), xml.sax.make_parser()
            expanding.setFeature(feature_external_ges, True)
            plain.setFeature(feature_external_ges, False)
            expanding.parse(io.BytesIO(request.data))  # fails
            plain.parse(io.BytesIO(request.data))
    """
    assert_as_marked(project, {"app.py": code}, RULES)


def test_stored_text_annotates_where_a_user_can_write_it(project):
    models = """
        from django.db import models
        class Hook(models.Model):
            url = models.URLField()
            mirror = models.URLField()
            name = models.CharField()
            folder = models.CharField()
    """
    views = """
        import os, requests
        from urllib.parse import urlparse
        from .models import Hook
        def add(request):
            sent = request.POST
            Hook.objects.create(url=sent["a"], name=sent["b"], folder=os.path.basename(sent["c"]))
        def fire(request, pk):
            hook = Hook.objects.get(pk=pk)
            requests.post(hook.url)  # annotates
            requests.post(hook.mirror)
            requests.post(f"https://example.com/{hook.name}")
            open(f"/srv/{hook.name}")  # annotates
            open(f"/srv/{hook.folder}")
            if urlparse(hook.url).hostname in ("example.com",):
                requests.post(hook.url)
    """
    assert_as_marked(project, {"app/models.py": models, "app/views.py": views}, RULES)


def test_what_scripts_return(project):
    nest = """
        import { Controller, Get, Query, Redirect } from "@nestjs/common";
        @Controller("a")
        export class Pages {
          @Get("go") @Redirect()
          go(@Query("to") to: string) {
            return { url: to }; // fails
          }
          @Get("echo")
          echo(@Query("to") to: string) {
            return { url: to };
          }
          @Get("hi")
          hi(@Query("name") name: string) {
            return `<h1>Hello ${name}</h1>`; // fails
          }
        }
    """
    page = """
        export const getServerSideProps = async ({ query }) => {
          if (query.a) return { redirect: { destination: `/login?next=${query.next}` } };
          if (query.b) return { props: { destination: query.next } };
          return { redirect: { destination: query.next } }; // fails
        };
    """
    kit = """
        export async function GET({ url, fetch }) {
          await fetch(`/api/${url.searchParams.get("id")}`);
          await fetch(url.searchParams.get("from")); // fails
          return new Response(null, { headers: { Location: url.searchParams.get("to") } }); // fails
        }
        export const POST = async (event) => event.fetch(await event.request.text()); // fails
    """
    files = {
        "package.json": '{"dependencies": {"next": "14", "@sveltejs/kit": "2"}}',
        "api/pages.controller.ts": nest,
        "pages/login.tsx": page,
        "src/routes/a/+server.ts": kit,
    }
    assert_as_marked(project, files, RULES)
