"""After any edit, a scan with the cache finds what one without it does."""

import random

import pytest

from lobbi_hooks.analysis.resolve.javascript import JsProgram
from lobbi_hooks.analysis.resolve.python import PythonProgram
from tests.support.counting import built_by_scan

RULES = ("unvalidated-input", "xss-sink", "blocking-in-async")
ROWS = (
    'source = "request"',
    'sanitizes = ["command"]',
    'sanitizes = ["html"]',
    'sink = { kind = "path", at = "arg0" }',
)
# For each file, the texts that it may have. A file that starts as None is not there at first.
PYTHON = {
    "views.py": [
        "from store import Store\nfrom text import tidy\n"
        "def view(request): Store().run(tidy(request.GET['a']))",
        "from store import Store\ndef view(request): Store().run('fixed')",
        "from store import Store\nfrom text import is_known\ndef view(request):\n"
        " if is_known(request.GET['a']): Store().run(request.GET['a'])",
    ],
    "store.py": [
        "import os\nclass Store:\n def run(self, v): self.step(v)\n"
        " def step(self, v): os.system(v)",
        "class Store:\n def run(self, v): self.step(v)\n def step(self, v): pass",
        "import os\nfrom text import tidy\nclass Store:\n def run(self, v): os.system(tidy(v))",
    ],
    "text.py": [
        "def tidy(v): return v\ndef is_known(v): return v in ('a', 'b')",
        "import shlex\ndef tidy(v): return shlex.quote(v)\ndef is_known(v): return True",
        "from spare import tidy",
        "from spare import *",
    ],
    "tags.py": [
        "from django.utils.safestring import mark_safe\nfrom text import tidy\n"
        "def badge(user): return mark_safe(tidy(user.name))",
    ],
    "spare.py": [None, "def tidy(v): return v + 'a'", "def tidy(v): return int(v)"],
    "heir.py": [None, "from store import Store\nclass Heir(Store):\n def step(self, v): open(v)"],
    "caller.py": [
        None,
        "from store import Store\ndef more(request): Store().run(request.POST['b'])",
        "from heir import Heir\ndef more(request): Heir().run(request.POST['b'])",
    ],
    "models/own.toml": [
        'language = "python"',
        *(f'language = "python"\n[[call]]\nmatch = "text.tidy"\n{row}' for row in ROWS),
    ],
}
ROUTE = "import express from 'express'\n{}\nexpress().get('/', (req, res) => {{ {} }})"
STORE, TEXT = "import { Store } from './store'\n", "import { tidy, isKnown } from './text'\n"
JAVASCRIPT = {
    "views.ts": [
        ROUTE.format(STORE + TEXT, "new Store().run(tidy(req.query.a))"),
        ROUTE.format(STORE, "new Store().run('fixed')"),
        ROUTE.format(STORE + TEXT, "if (isKnown(req.query.a)) new Store().run(req.query.a)"),
    ],
    "store.ts": [
        "import { exec } from 'child_process'\n"
        "export class Store { run(v) { this.step(v) } step(v) { exec(v) } }",
        "export class Store { run(v) { this.step(v) } step(v) {} }",
        TEXT + "import { exec } from 'child_process'\n"
        "export class Store { run(v) { exec(tidy(v)) } }",
    ],
    "text.ts": [
        "export const tidy = (v) => v, isKnown = (v) => ['a'].includes(v)",
        "export const tidy = (v) => Number(v), isKnown = (v) => true",
        "export { tidy } from './spare'",
        "export * from './spare'",
    ],
    "tags.ts": [TEXT + "document.body.innerHTML = tidy(location.hash)"],
    "spare.ts": [None, "export const tidy = (v) => v + 'a'", "export const tidy = (v) => 1"],
    "heir.ts": [
        None,
        STORE + "import fs from 'fs'\n"
        "export class Heir extends Store { step(v) { fs.readFileSync(v) } }",
    ],
    "caller.ts": [
        None,
        ROUTE.format(STORE, "new Store().run(req.body.b)"),
        ROUTE.format("import { Heir } from './heir'", "new Heir().run(req.body.b)"),
    ],
    "models/own.toml": [
        'language = "javascript"',
        *(f'language = "javascript"\n[[call]]\nmatch = "text:tidy"\n{row}' for row in ROWS),
    ],
}


def start(project, texts):
    first = {path: its[0] for path, its in texts.items() if its[0]}
    project.write({"lobbi.toml": 'models = ["models/*.toml"]'} | first)


def edit(project, texts, chance):
    path = chance.choice(list(texts))
    file, how = project.root / path, chance.random()
    if how < 0.65 or not file.exists() or file.suffix == ".toml":
        project.write({path: chance.choice([one for one in texts[path] if one])})
    elif how < 0.8:
        idle = f"def idle{chance.randrange(2)}(): pass" * (file.suffix == ".py")
        file.write_text(f"{idle}\n{file.read_text()}")
    elif how < 0.9:
        file.unlink()
    else:
        file.replace(file.with_stem(chance.choice(["spare", "text", "moved"])))


@pytest.fixture
def computed(project, monkeypatch):
    """Scans, and gives the files whose sinks the cache could not answer for."""

    def scan(program):
        programs = built_by_scan(project, monkeypatch, program, "security")
        return {query for built in programs for query in built.store.computed}

    return scan


def findings(project, **options):
    report = project.scan("security", "performance", **options)
    return [one for one in report.findings if one.rule in RULES]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("texts", [PYTHON, JAVASCRIPT], ids=["python", "javascript"])
def test_warm_equals_cold_after_random_edits(project, texts, seed):
    chance, outcomes = random.Random(seed), set()
    start(project, texts)
    for _ in range(20):
        cold = findings(project, use_cache=False)
        assert findings(project) == cold
        outcomes.add(tuple((one.id, one.evidence) for one in cold))
        edit(project, texts, chance)
    assert len(outcomes) > 3


@pytest.mark.parametrize(
    ("texts", "program", "suffix"),
    [(PYTHON, PythonProgram, ".py"), (JAVASCRIPT, JsProgram, ".ts")],
    ids=["python", "javascript"],
)
@pytest.mark.parametrize(
    ("stem", "again"),
    [
        ("spare", []),
        ("caller", ["store"]),
        ("views", ["store"]),
        ("text", ["store", "tags", "views"]),  # the view's entry point reads what it calls
    ],
)
def test_an_edit_costs_only_the_sinks_that_depend_on_it(
    project, computed, texts, program, suffix, stem, again
):
    start(project, texts)
    project.scan("security")
    project.write({stem + suffix: texts[stem + suffix][1]})
    assert {one.removesuffix(suffix) for one in computed(program)} - {stem} == set(again)


@pytest.mark.parametrize(
    ("added", "again"),
    [
        ("def idle(): return 1", set()),
        ("def more(request): Store().run(request.GET['b'])", {"store.py"}),
    ],
)
def test_a_function_added_beside_a_caller_costs_only_what_it_may_reach(
    project, computed, added, again
):
    start(project, PYTHON | {"views.py": PYTHON["views.py"][1:]})
    project.scan("security")
    project.write({"views.py": f"{added}\n{PYTHON['views.py'][1]}"})
    assert computed(PythonProgram) - {"views.py"} == again
    assert findings(project) == findings(project, use_cache=False)


MODEL = "from django.db import models\nclass Note(models.Model):\n body = models.TextField()\n"
MARKS = "from django.utils.safestring import mark_safe\n"


@pytest.mark.parametrize(
    ("others", "text", "old", "new"),
    [
        (
            {"templates/a.html": "{{ a|safe }}"},
            "class V(TemplateView):\n template_name = 'a.html'\n"
            " def get_context_data(self):\n  self.request.GET\n  return {'a': VALUE}",
            "'x'",
            "self.request.GET",
        ),
        (
            {"templates/a.html": "{{ a|safe }}"},
            "@register.inclusion_tag('a.html')\ndef tag(request):\n return {'a': VALUE}",
            "'x'",
            "request.GET",
        ),
        (
            {"use.py": "from edited import A\nclass B(A):\n def run(self): open(self.kept)"},
            "class A:\n def load(self, request): self.kept = VALUE",
            "'x'",
            "request.GET['a']",
        ),
        (
            {"use.py": MARKS + "def show(row): mark_safe(f'<b>{row.motto}')"},
            "from django.db import models\nclass A(models.Model):\n motto = models.VALUE()",
            "IntegerField",
            "CharField",
        ),
        (
            {"models.py": MODEL, "templates/a.html": "{{ note.body|safe }}"},
            "VALUE\ndef add(request, note): note.body = request.POST['a']",
            "",
            "\n\n",
        ),
    ],
    ids=["generic view", "inclusion tag", "stored field", "declared field", "moved writer"],
)
def test_an_edit_reaches_the_findings_in_other_files(project, others, text, old, new):
    before = findings(project.write(others | {"edited.py": text.replace("VALUE", old)}))
    after = findings(project.write({"edited.py": text.replace("VALUE", new)}))
    assert before != after == findings(project, use_cache=False)
