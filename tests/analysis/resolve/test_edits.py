"""An edit of one definition costs only the flows and entry points that depend on it."""

import random
import subprocess
import sys
from functools import partial

import pytest

from lobbi_hooks.analysis.entrypoints import service
from lobbi_hooks.analysis.resolve.javascript import JsProgram
from lobbi_hooks.analysis.resolve.python import PythonProgram
from tests.support.counting import built_by_scan

HEAD = """import os
from django.contrib.auth.mixins import LoginRequiredMixin
from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils.safestring import mark_safe
from django.views import View
from rest_framework.decorators import action
from rest_framework.permissions import AllowAny, IsAdminUser
from rest_framework.viewsets import ModelViewSet
import base, notes
"""
REFUSES = "if not request.user.is_staff: raise PermissionDenied"
# Each file is a row of places, and each place has one of these texts: at first, the first.
PYTHON = {
    "base.py": [
        ["", "\n\n", "def idle(): return 1", "class Idle(View):\n def get(self, request): pass"],
        ["PREFIX = 'ls '", "PREFIX = 5", ""],
        ["def tidy(text): return text", "def tidy(text): return int(text)"],
        [f"class Base({bases}):" for bases in ("View", "LoginRequiredMixin, View")],
        [" title = 'a'", " title = 'b'"],
        ["", f" def dispatch(self, request):\n  {REFUSES}"],
        [" def load(self, request): self.kept = 'x'", " def load(self, request): pass"],
        ["", " def more(self, request): self.kept = request.GET['k']"],
        [" def check(self, request): pass", f" def check(self, request):\n  {REFUSES}", ""],
        [" def run(self, text): os.system(PREFIX + tidy(text))", " def run(self, text): pass"],
        ["", " @property\n def size(self): pass\n @size.setter\n def size(self, v): open(v)"],
        ["class Rows(ModelViewSet):\n queryset = notes.Note.objects.all()"],
        ["", " permission_classes = [AllowAny]", " permission_classes = [IsAdminUser]"],
        ["", " def mark(self, request): pass", " @action(True)\n def mark(self, request): pass"],
    ],
    "notes.py": [
        ["class Note(models.Model):", "class Note:"],
        [" body = models.TextField()", " body = models.IntegerField()", " pass"],
        ["", " rank = models.IntegerField()"],
        [f"def show(note): return mark_safe({gap}f'<b>{{note.body}}')" for gap in ("", " ", "\n")],
    ],
    "views.py": [
        ["", "\n", "def idle(): return 1"],
        ["class Page(base.Base):", "class Page(View):"],
        [" def get(self, request):\n  self.check(request)", " def get(self, request):"],
        ["  self.run(request.GET['a'])", "  open(self.kept)", "\n  pass"],
        ["", " def post(self, request): notes.Note.objects.create(body=request.POST['b'])"],
        ["", " def run(self, text): eval(text)"],
        ["class Notes(base.Rows): pass"],
    ],
    "heirs.py": [
        ["class Heir:", "class Heir(base.Base):"],
        [" pass", " def tidy(self): pass", f" def check(self, request):\n  {REFUSES}"],
        ["", " def run(self, text): open(text)"],
    ],
}
JS_HEAD = """import express from 'express'
import fs from 'fs'
import { exec } from 'child_process'
import * as base from './base'
"""
TURNS_AWAY = "if (!req.user) return res.status(401).end()"
JAVASCRIPT = {
    "base.ts": [
        ["", "\n\n", "export function idle(rows) { return rows.map((row) => row) }"],
        ["let last = ''", "let last = 5"],
        [f"export const keep = (text) => {{ {body} }}" for body in ("", "last = text", "open()")],
        ["export const replay = () => exec(last)"],
        [f"export function tidy(text) {{ return {one} }}" for one in ("text", "Number(text)")],
        [f"export function check(req, res, next) {{ {one}\nnext() }}" for one in ("", TURNS_AWAY)],
        ["export class Store {"],
        ["load(text) {}", "load(text) { this.kept = text }", ""],
        ["", "size() { return 1 }", "peek() { fs.readFileSync(this.kept) }"],
        ["run(text) { this.step(tidy(text)) }", "run(text) { this.step(this.kept) }"],
        ["step(text) { exec(text) } }", "step(text) {} }"],
        ["", "export const late = (text) => eval(text)"],
    ],
    "routes.ts": [
        ["const app = express(), store = new base.Store()"],
        ["", "\n", "function idle(req) { return req }"],
        [
            f"function show(req, res) {{ {body} }}"
            for body in ("store.run(req.query.a)", "store.load(req.query.b)", TURNS_AWAY)
        ],
        ["app.get('/a', base.check, show)", "app.get('/a', show)"],
        [
            f"app.post('/b', (one, two) => {{ base.{name}(one.body.c) }})"
            for name in ("keep", "late", "tidy")
        ],
    ],
    "heirs.ts": [
        ["export class Heir extends base.Store {", "export class Heir {"],
        ["}", "step(text) { fs.unlinkSync(text) } }", "other() {} }"],
    ],
}


def write(project, files, chosen):
    for path, places in files.items():
        texts = (texts[chosen.get((path, at), 0)] for at, texts in enumerate(places))
        head = HEAD if files is PYTHON else JS_HEAD
        (project.root / path).write_text(head + "\n".join(filter(None, texts)) + "\n")


@pytest.fixture
def outcome(project, monkeypatch):
    """Scans, and gives the findings and the last entry points that were linked."""
    linked = {}

    def noting(name):
        link = getattr(service, name)
        return lambda built: linked.update({name: link(built)}) or linked[name]

    for name in ("python_entry_points", "js_entry_points"):
        monkeypatch.setattr(service, name, noting(name))
    return lambda **options: (project.scan("security", jobs=1, **options).findings, dict(linked))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("files", [PYTHON, JAVASCRIPT], ids=["python", "javascript"])
def test_warm_equals_cold_after_random_edits_of_definitions(project, outcome, files, seed):
    chance, chosen, seen = random.Random(seed), {}, set()
    choices = [
        (path, at, len(texts))
        for path, places in files.items()
        for at, texts in enumerate(places)
        if len(texts) > 1
    ]
    for _ in range(30):
        write(project, files, chosen)
        cold = outcome(use_cache=False)
        assert outcome() == cold
        seen.add(repr(cold))
        path, at, count = chance.choice(choices)
        chosen[path, at] = (chosen.get((path, at), 0) + chance.randrange(1, count)) % count
    assert len(seen) > 6


@pytest.mark.parametrize(
    ("path", "at", "text", "again"),
    [
        ("views.py", 0, 2, []),
        ("base.py", 4, 1, []),
        ("notes.py", 2, 1, []),
        ("heirs.py", 1, 1, []),
        ("base.py", 5, 1, ["base.py", "base.py", "views.py"]),
    ],
    ids=["function", "attribute", "field", "method of a stranger", "guard of a base"],
)
def test_an_edit_costs_only_what_it_bears_on(project, monkeypatch, path, at, text, again):
    calm = {("views.py", 3): 2}
    write(project, PYTHON, calm)
    project.scan("security")
    write(project, PYTHON, calm | {(path, at): text})
    (program,) = built_by_scan(project, monkeypatch, PythonProgram, "security")
    assert sorted(program.store.computed) == again


@pytest.mark.parametrize(
    ("at", "text", "again"),
    [(0, 2, []), (2, 2, []), (8, 1, []), (4, 1, ["routes.ts"])],
    ids=["function", "body", "method", "callee"],
)
def test_an_edit_of_a_script_costs_only_what_it_bears_on(project, monkeypatch, at, text, again):
    calm = {("routes.ts", 2): 2, ("routes.ts", 4): 2}
    write(project, JAVASCRIPT, calm)
    project.scan("security")
    write(project, JAVASCRIPT, calm | {("base.ts", at): text})
    (program,) = built_by_scan(project, monkeypatch, JsProgram, "security")
    assert [path for path in program.store.computed if path != "base.ts"] == again


def test_a_scan_that_solves_nothing_imports_no_solver(project):
    write(project, PYTHON, {})
    scan = (
        "import sys, pathlib\nfrom lobbi_hooks import api, scan\n"
        "scan.run_on_folder(pathlib.Path(), api.Options(jobs=1))\n"
        "print('lobbi_hooks.analysis.dataflow.solver' in sys.modules)"
    )
    run = partial(subprocess.check_output, [sys.executable, "-c", scan], cwd=project.root)
    assert run().strip() == b"True"
    write(project, PYTHON, {("views.py", 0): 2})
    assert run().strip() == b"False"
