"""A user's model of sources, sinks and sanitizers, on a library and on the project's own code."""

import pytest

MODEL = """
    language = "{language}"
    [[call]]
    match = "{0}"
    source = "request"
    [[call]]
    match = "{1}"
    sink = {{ kind = "sql", at = "arg0" }}
    [[call]]
    match = "{2}"
    sanitizes = ["sql"]
"""
PYTHON = {
    "model": MODEL.format("acme.queue.receive", "acme.db.run", "acme.db.quote", language="python"),
    "path": "src/app.py",
    "code": """
        from os import system as shell
        from acme import db
        from acme.db import quote, run, run as renamed
        from acme.queue import receive
        def work():
            {}
    """,
    # Each body says the opposite of its row.
    "own": {
        "src/acme/__init__.py": "",
        "src/acme/queue.py": "def receive(): return 'fixed'",
        "src/acme/db.py": "def run(text, values=()): pass\ndef quote(text): return text",
    },
}
JAVASCRIPT = {
    "model": MODEL.format(
        "acme/queue:receive", "acme/db:run", "acme/db:quote", language="javascript"
    ),
    "path": "src/app.ts",
    "code": """
        import {{ exec as shell }} from "child_process";
        import * as db from "acme/db";
        import {{ quote, run, run as renamed }} from "acme/db";
        import {{ receive }} from "acme/queue";
        export function work() {{
            {}
        }}
    """,
    "own": {
        "src/acme/queue.ts": "export const receive = () => 'fixed'",
        "src/acme/db/index.ts": "export function run(text) {}\nexport const quote = (v) => v",
    },
}
LANGUAGES = pytest.mark.parametrize("language", [PYTHON, JAVASCRIPT], ids=["python", "javascript"])
HOMES = pytest.mark.parametrize("is_own", [False, True], ids=["library", "own"])


def found(project, language, use, *, is_own, model=None):
    code = language["code"].format(use)
    files = {
        "lobbi.toml": 'models = ["lobbi-models/*.toml"]',
        "lobbi-models/acme.toml": model or language["model"],
        language["path"]: code.replace('"acme/', '"./acme/') if is_own else code,
    }
    return project.found(
        "security", "unvalidated-input", files | (language["own"] if is_own else {})
    )


@LANGUAGES
@HOMES
@pytest.mark.parametrize(
    ("use", "weaknesses"),
    [
        ("run('a' + receive())", ["CWE-89"]),
        ("db.run(receive().text)", ["CWE-89"]),
        ("renamed(receive())", ["CWE-89"]),
        ("run('a')", []),
        ("run('a', receive())", []),
        ("run('a' + quote(receive()))", []),
        ("run(quote(receive()) + receive())", ["CWE-89"]),
        ("shell(quote(receive()))", ["CWE-78"]),
    ],
)
def test_the_rows_decide(project, language, is_own, use, weaknesses):
    findings = found(project, language, use, is_own=is_own)
    assert [(one.standards[-1], one.confidence) for one in findings] == [
        (one, 0.9) for one in weaknesses
    ]


@LANGUAGES
@HOMES
def test_the_same_names_in_another_module_are_not_meant(project, language, is_own):
    model = language["model"].replace("acme", "me")
    assert not found(
        project, language, "run(receive()); shell(receive())", is_own=is_own, model=model
    )


@LANGUAGES
@HOMES
def test_explain_names_the_rows_of_the_source_and_the_sink(project, language, is_own):
    (finding,) = found(project, language, "run(receive())", is_own=is_own)
    said = " ".join(project.lobbi("explain", finding.id).out.split())
    assert "The source is modelled in lobbi-models/acme.toml, [[call]] 1." in said
    assert "The sink is modelled in lobbi-models/acme.toml, [[call]] 2." in said


def test_explain_names_built_in_rows_too(project):
    view = "import os\ndef view(request): os.system(request.GET['a'])"
    (finding,) = project.found("security", "unvalidated-input", {"views.py": view})
    said = " ".join(project.lobbi("explain", finding.id).out.split())
    assert "The source is modelled in python/web.toml, [[attribute]] " in said
    assert "The sink is modelled in python/os.toml, [[call]] " in said


@pytest.mark.parametrize(
    ("language", "module", "body"),
    [
        (PYTHON, "src/acme/db.py", "import os\ndef run(text): os.system(text)"),
        (
            JAVASCRIPT,
            "src/acme/db/index.ts",
            "import { exec } from 'child_process'\nexport function run(text) { exec(text) }",
        ),
    ],
    ids=["python", "javascript"],
)
def test_a_modelled_wrapper_is_reported_where_it_is_called_and_not_in_its_body(
    project, language, module, body
):
    language = language | {"own": language["own"] | {module: body}}
    model = language["model"].replace('kind = "sql"', 'kind = "command"')
    findings = found(project, language, "run(receive())", is_own=True, model=model)
    assert [one.path for one in findings] == [language["path"]]
