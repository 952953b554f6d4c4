"""What the rules on traced data say, beyond the sinks that the models' examples show."""

import json

import pytest

VIEW = """\
import requests
from django.shortcuts import redirect
from lib import *
def view(request):
    x = request.GET["x"]
    {}
"""
PAGE = "import fs from 'fs'\nexport {} function {}({{ params, searchParams }}) {{ {} }}"


def findings(project, code, lib=""):
    project.write({"views.py": VIEW.format(code), "lib.py": lib})
    return [one for one in project.scan("security").findings if not one.rule.startswith("B")]


@pytest.mark.parametrize(
    ("code", "rule", "weakness", "impact", "cure"),
    [
        ("eval(x)", "code-injection", "CWE-95", 9, "as a number"),
        ("import pickle; pickle.loads(x)", "code-injection", "CWE-502", 9, "JSON"),
        ("import jinja2; jinja2.Template(x)", "code-injection", "CWE-1336", 9, "fixed template"),
        ("requests.get(x)", "ssrf", "CWE-918", 8, "Refuse a host"),
        ("redirect(x)", "open-redirect", "CWE-601", 7, "url_has_allowed_host_and_scheme"),
        ("import os; os.system(x)", "unvalidated-input", "CWE-78", 9, "argument of its own"),
        ("open(x)", "unvalidated-input", "CWE-22", 8, "inside the folder"),
    ],
)
def test_a_finding_has_its_own_weakness_impact_and_cure(
    project, code, rule, weakness, impact, cure
):
    (found,) = findings(project, code)
    assert (found.rule, found.impact) == (rule, impact)
    assert found.severity == ("critical" if impact == 9 else "high")
    assert set(found.standards) == {"CWE-20", weakness}
    assert cure in found.remedy.first_step


@pytest.mark.parametrize(
    ("code", "lib", "confidence"),
    [
        ("if Site.objects.filter(url=x).exists(): redirect(x)", "", 0.5),
        ("if not Site.objects.filter(url=x).exists(): redirect(x)", "", 0.9),
        ("if Site.objects.filter(name='a').exists(): redirect(x)", "", 0.9),
        ("if is_url(x): requests.get(x)", "def is_url(v): return bool(parse(v).netloc)", 0.5),
        ("if is_url(x): open(x)", "def is_url(v): return bool(parse(v).netloc)", 0.9),
        ("import urllib.parse as p\n    if p.urlparse(x).hostname == 'a': open(x)", "", 0.9),
        ("if at_home(request): redirect(x)", "def at_home(r): return r.host == 'a'", 0.9),
    ],
)
def test_behind_what_may_be_a_check_a_finding_annotates(project, code, lib, confidence):
    assert [one.confidence for one in findings(project, code, lib)] == [confidence]


@pytest.mark.parametrize(
    ("method", "confidence"),
    [
        ("def clean_url(self): pass", 0.5),
        ("def clean(self): check(self.data['url'])", 0.5),
        ("def clean(self): [check(v) for k, v in self.data.items()]", 0.5),
        ("def clean(self): check(self.data['name'])", 0.9),
        ("def show(self): return self.data['url']", 0.9),
    ],
)
def test_a_field_with_a_validator_of_its_own_annotates(project, method, confidence):
    lib = f"from django import forms\nclass Feed(forms.Form):\n url = forms.URLField()\n {method}"
    found = findings(project, "requests.get(Feed(request.POST).cleaned_data['url'])", lib)
    assert [one.confidence for one in found] == [confidence]


@pytest.mark.parametrize(
    ("export", "name", "value", "count"),
    [
        ("default", "Page", "searchParams.file", 1),
        ("default", "Page", "params.slug", 0),
        ("", "getStaticProps", "params.slug", 0),
    ],
)
def test_a_page_of_next(project, export, name, value, count):
    code = PAGE.format(export, name, f"fs.readFileSync({value})")
    project.write({"app/[slug]/page.tsx": code})
    assert len(project.scan("security").findings) == count


def test_the_trace_starts_where_a_helper_reads_the_request(project):
    lib = "def body_of(given):\n    return given.get_json()"
    code = "from flask import request as sent; eval(body_of(sent))"
    (found,) = findings(project, code, lib)
    assert (found.evidence[0].path, found.evidence[0].line) == ("lib.py", 2)


def test_sarif_has_the_trace_as_a_code_flow(project):
    findings(project, "run(x)", "def run(v):\n    eval(v)")
    (result,) = json.loads(project.lobbi("--format=sarif", "--phase=security").out)["runs"][0][
        "results"
    ]
    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    places = [one["location"]["physicalLocation"] for one in steps]
    lines = [(one["artifactLocation"]["uri"], one["region"]["startLine"]) for one in places]
    assert lines == [("views.py", 5), ("views.py", 6), ("lib.py", 2)]


ADMIN = """\
import requests
from flask import Flask, abort, request
from flask_login import current_user, login_required
app = Flask(__name__)
def admin_required(view):
    def checked():
        if not current_user.is_admin:
            abort(403)
        return view()
    return checked
@app.post("/hooks/test")
@{guard}
def try_hook():
    {code}
"""


@pytest.mark.parametrize(
    ("guard", "code", "confidence"),
    [
        ("admin_required", "requests.get(request.form['url'])", 0.5),
        ("login_required", "requests.get(request.form['url'])", 0.9),
        ("admin_required", "eval(request.form['url'])", 0.9),
    ],
)
def test_what_only_administrators_choose_annotates_unless_it_is_run(
    project, guard, code, confidence
):
    project.write({"app.py": ADMIN.format(guard=guard, code=code)})
    found = [one for one in project.scan("security").findings if not one.rule.startswith("B")]
    assert [one.confidence for one in found] == [confidence]


@pytest.mark.parametrize(
    ("code", "confidences"),
    [
        ("enforce(KINDS.includes(x)); fs.readFile(x)", []),
        ("assert(x in KINDS); fs.readFile(x)", []),
        ("note(KINDS.includes(x)); fs.readFile(x)", [0.9]),
        ("enforce(!KINDS.includes(x)); fs.readFile(x)", [0.9]),
        ("if (inside(x)) fs.readFile(x)", []),
        ("if (inside(x)) note(x); fs.readFile(x)", [0.9]),
        ("if (inside(x)) eval(x)", [0.9]),
        ("const mode = 'a'; eval(mode === 'a' ? 'fixed' : x)", []),
        ("const mode = 'b'; eval(mode === 'a' ? 'fixed' : x)", [0.9]),
        ("fs.readFile(req.params.fileId)", [0.5]),
        ("fs.readFile(req.params.grid)", [0.9]),
        ("fetch(x, { dispatcher: onlyPublic })", [0.5]),
        ("fetch(x, { method: 'POST' })", [0.9]),
    ],
)
def test_checks_in_a_script(project, code, confidences):
    script = f"""\
import assert from "node:assert";
import fs from "fs";
import path from "path";
function enforce(holds) {{ if (!holds) throw new Error() }}
function note(holds) {{ if (!holds) console.warn(holds) }}
function inside(name) {{ return !path.relative(ROOT, name).startsWith(`..${{path.sep}}`) }}
export function handle(req, res) {{ const x = req.query.x; {code} }}
"""
    project.write({"app.js": script})
    assert [one.confidence for one in project.scan("security").findings] == confidences


@pytest.mark.parametrize(
    ("code", "count"),
    [
        ("n = 86; eval('1' if 7 * 42 - n > 200 else x)", 0),
        ("n = 106; eval('1' if 7 * 42 - n > 200 else x)", 1),
        ("n = 86; n += 20; eval('1' if 7 * 42 - n > 200 else x)", 1),
        ("eval('1' if LIMIT > 200 else x)", 1),
        ("import os\n    if os.path.commonpath([ROOT, x]) == ROOT: open(x)", 0),
    ],
)
def test_a_branch_that_never_runs_holds_no_data(project, code, count):
    assert len(findings(project, code, "LIMIT = 300")) == count


@pytest.mark.parametrize(("part", "confidence"), [("GET['a']", 0.9), ("headers['Origin']", 0.5)])
def test_a_header_in_a_page_annotates(project, part, confidence):
    code = f"from django.http import HttpResponse; HttpResponse('<p>' + request.{part})"
    assert [one.confidence for one in findings(project, code)] == [confidence]


@pytest.mark.parametrize(
    ("template", "confidence"),
    [("<b>{{ note.text|safe }}</b>", 0.9), ("Reminder: {{ note.text|safe }}", 0.5)],
)
def test_stored_text_in_a_template_without_markup_annotates(project, template, confidence):
    lib = "from django.db import models\nclass Note(models.Model):\n text = models.TextField()"
    code = """from lib import Note
    Note.objects.create(text=x)
    from django.shortcuts import render
    return render(request, "note.html", {"note": Note.objects.get()})"""
    project.write({"templates/note.html": template})
    assert [one.confidence for one in findings(project, code, lib)] == [confidence]


@pytest.mark.parametrize(
    "code",
    [
        "var a = a || b; if (a) eval(x)",
        "var a = !a && b; if (a) eval(x)",
        "var a = b + a; eval(a + x)",
        "var a = a; if (a) eval(a + x)",
        "var a = b, b = a; if (a === b) eval(a + x)",
        "var a = a.trim(); if (a.startsWith(a)) eval(a + x)",
        "var a = enforce(a); enforce(a); eval(x)",
        "var a = [a]; var b = { b }; fetch(a[0] + b.b); eval(x)",
    ],
)
def test_a_variable_that_is_made_of_itself(project, code):
    enforce = "function enforce(holds) { if (!holds) throw 1 }"
    handler = f"export function handle(req, res) {{ const x = req.query.x; {code} }}"
    project.write({"app.js": f"{enforce}\n{handler}"})
    assert [one.rule for one in project.scan("security").findings] == ["code-injection"]
