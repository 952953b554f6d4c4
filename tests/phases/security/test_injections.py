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
        ("eval(x)", "code-injection", "CWE-95", 9, "literal_eval"),
        ("import pickle; pickle.loads(x)", "code-injection", "CWE-502", 9, "json.loads"),
        ("import jinja2; jinja2.Template(x)", "code-injection", "CWE-1336", 9, "fixed template"),
        ("requests.get(x)", "ssrf", "CWE-918", 8, "hostname"),
        ("redirect(x)", "open-redirect", "CWE-601", 7, "url_has_allowed_host_and_scheme"),
        ("import os; os.system(x)", "unvalidated-input", "CWE-78", 9, "subprocess.run"),
        ("open(x)", "unvalidated-input", "CWE-22", 8, "is_relative_to"),
    ],
)
def test_a_finding_has_its_own_weakness_impact_and_cure(
    project, code, rule, weakness, impact, cure
):
    (found,) = findings(project, code)
    assert (found.rule, found.impact, found.severity) == (rule, impact, "high")
    assert set(found.standards) == {"CWE-20", weakness}
    assert cure in found.remedy.sketch


@pytest.mark.parametrize(
    ("code", "lib", "confidence"),
    [
        ("if Site.objects.filter(url=x).exists(): redirect(x)", "", 0.5),
        ("if not Site.objects.filter(url=x).exists(): redirect(x)", "", 0.9),
        ("if Site.objects.filter(name='a').exists(): redirect(x)", "", 0.9),
        ("if is_url(x): requests.get(x)", "def is_url(v): return bool(parse(v).netloc)", 0.5),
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
