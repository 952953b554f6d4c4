import pytest

EVERY_ONE = {"lobbi.toml": "[rules.debug-output]\nlimit = 0"}
LOG = "console.log('Saved the row');"


def paths(project, files):
    return [one.path for one in project.findings("debug-output", EVERY_ONE | files)]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("src/a.js", LOG),
        ("src/a.js", "const { log } = window.console; log(1);"),
        ("src/a.js", f"export function logIn() {{ {LOG} }}"),
        ("src/AuditLog.jsx", f"export function AuditLog() {{ {LOG} }}"),
        ("hooks/useRows.ts", LOG),
        ("static/scripts/a.js", LOG),
        ("src/scripts/menu.js", f"document.onclick = () => {{ {LOG} }};"),
        ("server.js", f"require('express')().listen(process.argv[2]); {LOG}"),
    ],
)
def test_is_stray(project, path, source):
    assert paths(project, {path: source}) == [path]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("src/a.js", "function f(console) { console.log(1); }"),
        ("src/a.js", f"#!/usr/bin/env node\n{LOG}"),
        ("src/a.js", f"import {{ program }} from 'commander'; {LOG}"),
        ("src/a.js", f"const [name] = process.argv.slice(2); {LOG}"),
        ("extra/a.js", f"import fs from 'node:fs'; {LOG}"),
        ("scripts/a.js", LOG),
        ("vite.config.ts", LOG),
        ("prisma/seed.ts", LOG),
        ("src/logger.ts", f"export const info = () => {{ {LOG} }};"),
        ("src/a.js", f"function printTable() {{ {LOG} }}"),
        ("src/a.js", f"if (options.verbose) {LOG}"),
        ("src/a.js", f"DEBUG && {LOG}"),
        ("src/a.js", f"app.listen(80, () => {{ {LOG} }});"),
        ("src/a.js", f"{LOG} // eslint-disable-line no-console"),
    ],
)
def test_is_deliberate(project, path, source):
    assert not paths(project, {path: source})


@pytest.mark.parametrize(
    ("manifest", "stray"),
    [
        ('{"bin": {"shop": "dist/main.js"}}', []),
        ('{"scripts": {"export": "tsc && node --no-warnings src/main.ts"}}', []),
        ('{"scripts": {"start": "node src/main.ts"}}', ["src/main.ts", "src/save.ts"]),
    ],
)
def test_a_packages_commands_and_what_only_they_use(project, manifest, stray):
    files = {"src/main.ts": f"import './save'; {LOG}", "src/save.ts": LOG}
    assert paths(project, files | {"package.json": manifest}) == stray


def test_one_debugger_is_enough_even_where_logs_are_allowed(project):
    source = f"/* eslint-disable no-console */\n{LOG}\ndebugger;"
    assert project.flagged("debug-output", {"scripts/a.js": source}) == ["debugger;"]


def test_both_languages_count_together_and_a_file_has_one_cure(project):
    files = {"src/a.js": LOG * 3, "app/a.py": "def f(a):\n" + "    print(a)\n" * 3}
    findings = project.findings("debug-output", files)
    assert (len(findings), len({one.remedy.action for one in findings})) == (6, 2)
