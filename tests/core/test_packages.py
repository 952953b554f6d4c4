"""The members of a workspace are scored apart."""

import json

import pytest

EVAL = 'app.get("/", (req, res) => res.send(eval(req.query.x)));\n'
MEMBERS = {
    "apps/api/package.json": '{"name": "api"}',
    "apps/api/server.js": f'import express from "express";\nconst app = express();\n{EVAL}',
    "apps/web/package.json": '{"name": "web"}',
    "apps/web/index.js": "export const a = 1;\n",
    "apps/web/fixture/package.json": "{}",
    "examples/one/package.json": "{}",
}
NPM = MEMBERS | {"package.json": '{"workspaces": ["apps/*"]}'}


def packages(project, files):
    report = project.write(files).lobbi("report", "--format=json", "--debug").json
    return {package["path"]: package["scores"] for package in report["packages"]}


@pytest.mark.parametrize(
    "root",
    [
        {"package.json": '{"workspaces": ["./apps/*/"]}'},
        {"package.json": '{"workspaces": {"packages": ["apps/{api,web}"]}}'},
        {"pnpm-workspace.yaml": "packages:\n  - 'apps/**'  # all\n  - '!**/fixture/**'\n"},
        {"pnpm-workspace.yaml": b"\xef\xbb\xbfpackages:\r\n  - apps/*\r\n"},
        {"lerna.json": '{"packages": ["apps/*"]}'},
    ],
)
def test_each_declared_member_has_its_own_scores(project, root):
    found = packages(project, MEMBERS | root)
    assert {path: value["phases"]["security"] == 100 for path, value in found.items()} == {
        "apps/api": False,
        "apps/web": True,
    }


@pytest.mark.parametrize("root", [{"package.json": "{}"}, {"pnpm-workspace.yaml": "packages: ["}])
def test_without_a_workspace_there_are_none(project, root):
    assert packages(project, MEMBERS | root) == {}


def test_a_uv_workspace_and_its_advice(project):
    files = {f"libs/{name}/pyproject.toml": f'[project]\nname = "{name}"' for name in "ab"}
    files["pyproject.toml"] = '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/b"]'
    assert list(packages(project, files | {"libs/a/a.py": "x = 1"})) == ["libs/a"]
    assert "`uv add --dev ruff`" in project.findings("no-linter")[0].remedy.first_step


@pytest.mark.parametrize(
    ("files", "add", "run"),
    [
        ({}, "npm install -D", "npx"),
        ({"pnpm-workspace.yaml": "packages: [apps/*]"}, "pnpm add -w -D", "pnpm exec"),
        ({"yarn.lock": ""}, "yarn add -W -D", "yarn"),
        ({"yarn.lock": "", ".yarnrc.yml": ""}, "yarn add -D", "yarn"),
        ({"bun.lock": ""}, "bun add -D", "bunx"),
    ],
)
def test_advice_uses_the_package_manager(project, files, add, run):
    remedies = {
        finding.rule: finding.remedy
        for finding in project.write(NPM | files).scan("health").findings
    }
    assert f"`{add} eslint" in remedies["no-linter"].first_step
    assert f"entry: {run} eslint" in remedies["no-pre-commit"].sketch


def test_a_members_threshold_fails_only_a_change_that_adds_to_that_member(repo):
    settings = 'fail_on = "never"\n[packages."apps/web".phases.security]\nfail_under = 90\n'
    server = MEMBERS["apps/api/server.js"]
    repo.commit(NPM | {"lobbi.toml": settings}).write({"apps/api/more.js": server})
    assert repo.lobbi("check", "--base=HEAD").status == 0
    done = repo.write({"apps/web/more.js": server}).lobbi("check", "--base=HEAD")
    assert done.status == 1
    assert "failed: in apps/web, the security score" in done.out
    done = repo.commit().write({"lobbi.toml": 'fail_on = "never"'}).lobbi("check", "--base=HEAD")
    assert "`packages.apps/web.phases.security.fail_under` was 90, and is removed" in done.out


@pytest.mark.parametrize(
    ("settings", "hint"),
    [
        ('[packages."apps/wbe"]', "did you mean 'apps/web'?"),
        ('[packages."apps/web"]\nfail_undr = 1', "did you mean 'fail_under'?"),
        ('[packages."apps/web".phases.securty]', "did you mean 'security'?"),
    ],
)
def test_a_mistake_in_the_settings_is_an_error(project, settings, hint):
    done = project.write(NPM | {"lobbi.toml": settings}).lobbi("check")
    assert (done.status, hint in done.err) == (2, True)


def test_the_reports_have_a_table_and_follow_the_workspace_file(project):
    project.write(MEMBERS | {"pnpm-workspace.yaml": "packages: [apps/*]"})
    for name in ("terminal", "markdown", "html"):
        text = project.lobbi("report", f"--format={name}").out.replace("<wbr>", "")
        table = text.rpartition("Package")[2]
        assert table.index("apps/api") < table.index("apps/web")
    edited = {"pnpm-workspace.yaml": json.dumps({"packages": ["apps/web"]})}
    assert list(packages(project, edited)) == ["apps/web"]
