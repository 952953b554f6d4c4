"""The rules on tools and tasks, for JavaScript."""

import json

import pytest

CODE = {"src/cart.js": "export const total = 1;"}
DJANGO = {"manage.py": "import django", "shop/views.py": "A = 1"}


def package(**keys):
    return json.dumps(keys, indent=2)


def scripts(**commands):
    return {"package.json": package(scripts=commands)}


def gaps(project, files):
    """Of the JavaScript code: the rules that fire and, for scripts, the kinds."""
    findings = project.write(files).scan("health", use_cache=False).findings
    return {
        one.message.split()[3] if one.rule == "missing-script" else one.rule
        for one in findings
        if "JavaScript" in one.message or "package.json" in one.message
    }


@pytest.mark.parametrize(
    ("files", "closed"),
    [
        ({".eslintrc.yml": "root: true"}, "no-linter"),
        ({"eslint.config.ts": "export default [];"}, "no-linter"),
        ({".config/dprint.json": "{}"}, "no-formatter"),
        ({"biome.json": '{"formatter": {"enabled": false}}'}, "no-linter"),
        ({"biome.jsonc": '{"linter": {"enabled": false,}} // off'}, "no-formatter"),
        ({"jsconfig.json": '{"compilerOptions": {"checkJs": true}}'}, "no-type-checker"),
        ({"jsconfig.json": "{}", ".editorconfig": "root = true"}, ""),
        ({"deno.json": "{}"}, "no-linter no-formatter no-type-checker test lint"),
        (scripts(qa="npx standard"), "no-linter no-formatter lint"),
        (scripts(qa="deploy --tier standard"), ""),
        (scripts(qa="node --test"), "test"),
        (scripts(test='echo "none; yet" && exit 0', lint=""), ""),
        (scripts(**{"test:unit": "./run", "build:lint": "./run"}), "test"),
        ({"project.json": '{"targets": {"test": {}}}'}, "test"),
        ({"Makefile": "test:\n\tpytest\nlint:\n\tnpm install eslint"}, ""),
        ({".pre-commit-config.yaml": "repos: [{hooks: [{id: prettier}]}]"}, "no-formatter"),
        (
            scripts(qa="biome check") | {"biome.json": '{"formatter": {"enabled": false}}'},
            "no-linter lint",
        ),
    ],
)
def test_what_closes_a_gap(project, files, closed):
    every = {"no-linter", "no-formatter", "no-type-checker", "test", "lint"}
    assert every - gaps(project, CODE | {"package.json": "{}"} | files) == set(closed.split())


@pytest.mark.parametrize(
    ("keys", "path", "needed"),
    [
        ({"dependencies": {"express": "5"}}, "app.js", {"run"}),
        ({"dependencies": {"express": "5"}}, "server.js", set()),
        ({"dependencies": {"express": "5"}, "exports": "./a.js"}, "a.ts", {"build"}),
    ],
)
def test_only_applications_are_run_and_only_compiled_code_is_built(project, keys, path, needed):
    files = {"package.json": package(**keys), path: "require('express');"}
    assert gaps(project, files) & {"run", "build"} == needed


@pytest.mark.parametrize(("lines", "expected"), [(40, set()), (600, {"no-linter", "no-formatter"})])
def test_static_scripts_need_tools_only_once_they_are_many(project, lines, expected):
    assert gaps(project, DJANGO | {"shop/static/menu.js": "open();\n" * lines}) == expected


def test_a_stray_python_file_needs_no_tools(project):
    files = {"package.json": "{}", "app.js": "open();\n" * 50, "ping.py": "A = 1"}
    (found,) = project.found("health", "no-linter", files)
    assert "JavaScript" in found.message


def test_members_inherit_from_the_root_and_the_remedy_fits_them(project):
    files = {"package.json": "{}", "pnpm-workspace.yaml": "packages: [a, b]", "a/.eslintrc": "{}"}
    for name in "ab":
        files |= {f"{name}/package.json": "{}", f"{name}/index.ts": "export const a = 1;"}
    (found,) = project.found("health", "no-linter", files)
    assert "in b/." in found.message
    assert found.remedy.place.path == "b/eslint.config.mjs"
    assert "pnpm add -D eslint typescript-eslint" in found.remedy.first_step
    assert project.found("health", "no-linter", {"biome.json": "{}"}) == []


def test_each_language_has_its_own_finding_and_remedy(project):
    files = DJANGO | CODE | {"package.json": "{}", "pyproject.toml": "[project]", "uv.lock": ""}
    found = project.found("health", "no-formatter", files)
    assert len({one.id for one in found}) == 2
    assert {one.remedy.place.path: one.remedy.first_step for one in found} == {
        "pyproject.toml": "Run `uv add --dev ruff` and `uv run ruff format`.",
        ".prettierrc.json": "Run `npm install -D prettier` and `npx prettier --write .`.",
    }


@pytest.mark.parametrize("text", ["{", '{"scripts": {"a": 1,}}'])
def test_a_broken_package_is_skipped_and_not_judged(project, text):
    report = project.write(CODE | {"package.json": text}).scan("health")
    assert [one.path for one in report.judgement.skipped] == ["package.json"]
    assert {one.rule for one in report.findings} == {"no-ci"}
