"""`lobbi init` and `lobbi baseline`."""

import json
import tomllib
from types import SimpleNamespace

import pytest
import yaml
from samples import CLEAN, EVAL, KEY, OTHER_EVAL, SECRET
from sandbox import Sandbox

from lobbi_hooks.project import hook_managers, installation

BASELINE, HOOKS = ".lobbi-baseline.json", ".pre-commit-config.yaml"
URL = "https://example.com/lobbi.git"


@pytest.fixture
def quick(monkeypatch):
    """Leaves out the process that installs the hook."""
    monkeypatch.setattr(hook_managers, "install", lambda *_: None)


@pytest.fixture
def installed_from(monkeypatch, quick):
    def record(origin):
        distribution = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
        fake = SimpleNamespace(distribution=lambda _: distribution)
        monkeypatch.setattr(installation, "metadata", fake)

    return record


def init(project, *flags):
    return project.lobbi("init", "--repo", URL, "--rev", "v1", *flags)


def security_threshold(project):
    return tomllib.loads(project.read("lobbi.toml"))["phases"]["security"]["fail_under"]


def accepted(project, rule="B307"):
    stored = json.loads(project.read(BASELINE))["findings"]
    return [finding["path"] for finding in stored if finding["rule"] == rule]


def contents(project):
    return {path.name: path.read_bytes() for path in project.root.iterdir() if path.is_file()}


def test_init_makes_today_pass_and_installs_the_hook(repo):
    assert init(repo.commit({"a.py": EVAL})).status == 0
    report = repo.lobbi("check", "--format=json").json
    assert report["gate"]["passed"]
    assert not any(finding["new"] for finding in report["findings"])
    least = tomllib.loads(repo.read("lobbi.toml"))["fail_under"]
    assert 0 < least <= report["scores"]["overall"] - 5
    assert 0 < security_threshold(repo) < report["scores"]["phases"]["security"] - 5
    assert "pre-commit" in repo.read(".git/hooks/pre-commit")
    assert repo.run("pre-commit", "validate-config", HOOKS).status == 0


def test_init_says_when_pre_commit_declines(repo):
    repo.git("config", "core.hooksPath", "elsewhere")
    done = init(repo)
    assert done.status == 2
    assert "no hook will run: git's core.hooksPath is elsewhere" in done.err


def test_outside_git_the_files_are_written_but_no_hook_will_run(project):
    done = init(project.write({"a.py": EVAL}))
    assert (done.status, accepted(project)) == (2, ["a.py"])
    assert "no git repository" in done.err


def test_a_configuration_that_git_ignores_is_not_said_to_be_shared(repo, quick):
    said = init(repo.write({".gitignore": HOOKS})).out
    assert f"git ignores {HOOKS}" in said
    assert f"Commit lobbi.toml, {BASELINE}." in said


def test_init_names_the_findings_that_cap_the_score_but_not_the_secret(project):
    done = init(project.write({"keys.py": SECRET}))
    assert "capped at 59" in done.out
    assert "keys.py:2: hardcoded-secret" in done.out
    assert KEY not in done.text + project.read(BASELINE)


def test_run_again_it_changes_nothing(repo, quick):
    init(repo.write({"a.py": EVAL}))
    before = contents(repo)
    assert init(repo).status == 0
    assert contents(repo) == before


def test_thresholds_only_rise_and_the_baseline_only_shrinks_unless_reset(project):
    init(project.write({"a.py": EVAL, "b.py": OTHER_EVAL}))
    low = security_threshold(project)
    assert accepted(project) == ["a.py", "b.py"]
    init(project.write({"a.py": CLEAN, "b.py": CLEAN, "moved.py": OTHER_EVAL}))
    assert (high := security_threshold(project)) > low
    assert accepted(project) == ["moved.py"]
    assert "not accepted" in init(project.write({"a.py": EVAL})).out
    assert (security_threshold(project), accepted(project)) == (high, ["moved.py"])
    init(project, "--reset")
    assert (security_threshold(project), accepted(project)) == (low, ["a.py", "moved.py"])


def functions(*numbers):
    body = "def step{0}(rows):\n    total = sum(rows)\n    total += {0}\n    return total\n\n"
    return "".join(map(body.format, numbers))


SMALL = {
    "package.json": '{"dependencies": {"express": "4"}}',
    "server.ts": 'import express from "express";\nimport fs from "fs";\nconst app = express();\n',
    "loose.ts": "export type Loose = [any, any, any, any, any];\n",
    "steps.py": functions(*range(30)),
    "tests/test_steps.py": "import steps\ndef test_step():\n    assert steps.step0([1]) == 1\n",
}
SPLIT = {f"part{part}.py": functions(*range(part, 30, 3)) for part in range(3)}
EXISTS = 'app.get("/", async (req, res) => res.json(fs.existsSync("ready")));\n'
HARMLESS = {
    "split": SPLIT | {"steps.py": "from part0 import step0\n"},
    "any": {"cast.ts": "export const pick = (row: any, key: any) => row[key];\n"},
    "existsSync": {"server.ts": SMALL["server.ts"] + EXISTS},
}


@pytest.mark.parametrize("change", HARMLESS.values(), ids=HARMLESS)
def test_the_thresholds_let_a_few_annotations_in(repo, quick, change):
    init(repo.write(SMALL))
    repo.commit().write(change).git("add", "-A")
    report = repo.lobbi("hook", "--format=json").json
    assert any(finding["new"] for finding in report["findings"])
    assert report["gate"]["passed"]


def test_the_thresholds_stop_a_slide(repo, quick):
    init(repo.write(SMALL))
    sloppy = (
        "def load{0}(rows=[]):\n    try:\n        print(rows)  # TODO\n    except:\n        pass\n"
    )
    repo.commit().write({"load.py": "".join(map(sloppy.format, range(40)))}).git("add", "-A")
    gate = repo.lobbi("hook", "--format=json").json["gate"]
    assert not gate["failing"]
    assert any("under fail_under" in reason for reason in gate["reasons"])


def test_a_large_project_has_a_margin_of_five_points(project):
    files = {f"steps{part}.py": functions(*range(100)) for part in range(45)}
    init(project.write(files))
    assert security_threshold(project) == 95


def test_each_project_of_a_repository_gets_its_own_hook(repo, quick):
    repo.write({"api2/a.py": CLEAN, "api/a.py": CLEAN})
    for folder in ("api2", "api", "api", "."):
        assert init(repo, folder).status == 0
    hooks = [entry["hooks"][0] for entry in yaml.safe_load(repo.read(HOOKS))["repos"]]
    assert [hook.get("args") for hook in hooks] == [["--path", "api2"], ["--path", "api"], None]
    assert (repo.root / "api" / BASELINE).exists()


TOML_SHAPES = {
    "no table": '# top\n[project]\nname = "x"  # kept\n',
    "no final newline": '[project]\nname = "x"  # kept',
    "other tools": "[tool.ruff]\nfix = true  # kept\n\n[project]\nname = 'x'\n\n[tool.mypy]\n",
    "own table": "[tool.lobbi]\nfail_under = 1  # kept\n\n# about ruff\n[tool.ruff]\nfix = true\n",
    "only subtables": "[tool.lobbi.rules.B307]  # kept\nenabled = true\n",
    "scattered": "[tool.lobbi.phases.ux]\nweight = 1\n[project]  # kept\n[tool.lobbi]\nlevel = 2\n",
    "inline": "[tool.lobbi]\nphases = { security = { weight = 5 } }  # kept\n",
    "all inline": "[tool]\nlobbi = { level = 2 }  # kept\n",
    "dotted": "[tool.lobbi]\nphases.security.weight = 5  # kept\nlevel = 2\n",
    "dotted twice": "[tool.lobbi]\nphases.ux.weight = 5  # kept\nphases.tests.weight = 5\n",
    "dotted under tool": "[tool]\nlobbi.level = 2  # kept\nruff.fix = true\n",
    "dotted tool": "tool.ruff.fix = true  # kept\n[project]\nname = 'x'\n",
    "arrays of tables": "[[tool.mypy.overrides]]  # kept\nmodule = 'x'\n",
}


@pytest.mark.parametrize("text", TOML_SHAPES.values(), ids=TOML_SHAPES)
def test_pyproject_keeps_its_settings_and_comments(repo, quick, text):
    assert init(repo.write({"a.py": EVAL, "pyproject.toml": text})).status == 0
    before, edited = tomllib.loads(text), repo.read("pyproject.toml")
    after = tomllib.loads(edited)
    assert after["tool"]["lobbi"]["phases"]["security"]["fail_under"] > 1
    assert after["tool"].pop("lobbi")["fail_under"] > 1
    before.setdefault("tool", {}).pop("lobbi", None)
    assert after == before
    assert all(line[line.index("#") :] in edited for line in text.split("\n") if "#" in line)


OTHER = "repo: meta\n{0}  hooks:\n{0}  - id: identity  # kept\n"
YAML_SHAPES = {
    "empty": "",
    "only a comment": "# kept",
    "no repos": "fail_fast: true  # kept\n",
    "null": "repos:  # kept\nfail_fast: true\n",
    "empty list": "repos: []  # kept\n",
    "indented": "---\nrepos:\n  - " + OTHER.format("  "),
    "not indented": "repos:\n- " + OTHER.format("") + "\n# kept too\nci:\n  skip: [identity]\n",
    "sample config": "repos:\n-   repo: meta\n    hooks:\n    -   id: identity  # kept",
    "flow": "repos: [{repo: meta, hooks: [{id: identity}]}]  # kept\n",
    "block text": "repos:\n- " + OTHER.format("") + "    files: |\n      é\n\nexclude: x\n",
    "alias": "files: &f x\nrepos:\n- " + OTHER.format("") + "    files: *f\nexclude: x\n",
    "document end": "repos:\n- " + OTHER.format("") + "...\n",
}


@pytest.mark.parametrize("text", YAML_SHAPES.values(), ids=YAML_SHAPES)
def test_the_hook_is_added_to_what_is_there(repo, quick, text):
    assert init(repo.write({HOOKS: text.encode()})).status == 0
    before, edited = yaml.safe_load(text) or {}, repo.read(HOOKS)
    ours = {"repo": URL, "rev": "v1", "hooks": [{"id": "lobbi"}]}
    assert yaml.safe_load(edited) == before | {"repos": [*(before.get("repos") or ()), ours]}
    assert edited.count("# kept") == text.count("# kept")


def test_files_saved_on_windows_stay_so(repo, quick):
    texts = {"pyproject.toml": TOML_SHAPES["own table"], HOOKS: YAML_SHAPES["indented"]}
    repo.write({p: t.replace("\n", "\r\n").encode("utf-8-sig") for p, t in texts.items()})
    assert init(repo.write({"a.py": EVAL})).status == 0
    for path, text in texts.items():
        data = contents(repo)[path]
        assert data.startswith(text[:3].encode("utf-8-sig"))
        assert data.count(b"\r\n") == data.count(b"\n") > text.count("\n")


@pytest.mark.parametrize(
    "broken",
    [
        {HOOKS: "repos:\n  - repo: [\n"},
        {HOOKS: "- repo: local\n"},
        {HOOKS: "repos: some\n"},
        {HOOKS: "{fail_fast: true}\n"},
        {HOOKS: "# café\n".encode("latin-1")},
        {"pyproject.toml": "[project\n"},
        {"pyproject.toml": "tool = 1\n"},
        {"pyproject.toml": "# café\n".encode("latin-1")},
        {"lobbi.toml": "fail_undr = 1\n"},
        {BASELINE: "{}"},
    ],
    ids=str,
)
def test_a_broken_file_is_named_and_nothing_is_written(repo, broken):
    before = contents(repo.write({"a.py": EVAL} | broken))
    done = init(repo)
    assert done.status == 2
    assert next(iter(broken)) in done.err
    assert contents(repo) == before


class TestWhereTheHookComesFrom:
    def added(self, repo):
        assert repo.lobbi("init").status == 0
        return yaml.safe_load(repo.read(HOOKS))["repos"][0]

    def test_a_git_url_at_the_installed_commit(self, repo, installed_from):
        installed_from({"url": URL, "vcs_info": {"vcs": "git", "commit_id": "1234567"}})
        assert self.added(repo) == {"repo": URL, "rev": "1234567", "hooks": [{"id": "lobbi"}]}

    def test_a_checkout_at_its_head(self, repo, installed_from, tmp_path):
        checkout = Sandbox(tmp_path / "my checkout")
        checkout.git("init", "-q")
        checkout.commit({".pre-commit-hooks.yaml": "[]"})
        installed_from({"url": checkout.root.as_uri(), "dir_info": {"editable": True}})
        assert "a URL your team shares" in repo.lobbi("init").out
        added = self.added(repo)
        assert (added["repo"], added["rev"]) == (str(checkout.root), checkout.git("rev-parse", "@"))

    @pytest.mark.parametrize("kind", ["archive_info", "dir_info"])
    def test_a_wheel_or_a_plain_folder_through_pip(self, repo, installed_from, tmp_path, kind):
        installed_from({"url": tmp_path.as_uri(), kind: {}})
        (hook,) = self.added(repo)["hooks"]
        assert hook["additional_dependencies"] == [f"lobbi @ {tmp_path.as_uri()}"]
        assert repo.run("pre-commit", "validate-config", HOOKS).status == 0

    def test_with_no_record_it_must_be_named_but_only_once(self, repo, installed_from):
        installed_from(None)
        assert "give --repo and --rev" in repo.lobbi("init").err
        assert "--repo needs --rev" in repo.lobbi("init", "--repo", URL).err
        assert contents(repo) == {}
        init(repo)
        assert self.added(repo)["repo"] == URL


class TestBaseline:
    def test_it_does_not_change_when_lines_move(self, project):
        project.write({"b.py": EVAL, "a.py": OTHER_EVAL}).lobbi("baseline")
        before = project.read(BASELINE)
        project.write({"b.py": CLEAN + EVAL}).lobbi("baseline", "--phase=security")
        assert project.read(BASELINE) == before
        assert accepted(project) == ["a.py", "b.py"]

    def test_two_branches_that_accept_different_findings_merge(self, repo):
        repo.write({"b.py": EVAL, "m.py": EVAL, "z.py": EVAL}).lobbi("baseline")
        repo.commit().git("branch", "side")
        for branch, path in (("side", "c.py"), ("main", "n.py")):
            repo.git("switch", "-q", branch)
            repo.write({path: OTHER_EVAL}).lobbi("baseline", "--phase=security")
            repo.commit()
        repo.git("merge", "-q", "side")
        assert repo.lobbi("check", "--phase=security").status == 0

    def test_writing_it_again_cures_a_broken_one(self, project):
        assert project.write({"a.py": EVAL, BASELINE: "<<<"}).lobbi("baseline").status == 0
        assert accepted(project) == ["a.py"]
