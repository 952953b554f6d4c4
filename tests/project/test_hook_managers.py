"""`lobbi init` under each hook manager, with real commits.

Lefthook and prek are the real ones. Those from npm are stood in for by the hooks that they write.
"""

import json
import os
import tomllib

import pytest
import yaml
from samples import CLEAN, EVAL
from sandbox import Sandbox

from lobbi_hooks.project.hook_steps import in_script, in_settings
from lobbi_hooks.project.installation import InstallSource

URL = "https://example.com/lobbi.git"
STEP = "sh .lobbi-hook.sh"
OTHER = "touch .git/other-ran"


def init(repo, *flags):
    return repo.lobbi("init", "--repo", URL, "--rev", "v1", *flags)


def program(repo, path, text):
    (repo.write({path: text}).root / path).chmod(0o755)


@pytest.fixture(autouse=True)
def installer(tmp_path, monkeypatch):
    """A `uv` that only notes its orders, so that the launcher ends at this environment's Lobbi."""
    tools = Sandbox(tmp_path / "tools")
    program(tools, "uv", f'#!/bin/sh\necho "$* index=$GIT_INDEX_FILE" >>"{tools.root}/log"\n')
    monkeypatch.setenv("PATH", str(tools.root), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tools


def committing(repo, files):
    repo.write(files).git("add", "-A")
    return repo.run("git", "commit", "-m", "change")


def assert_gates(repo):
    assert committing(repo, {"fine.py": CLEAN}).status == 0
    assert (repo.root / ".git/other-ran").exists()
    refused = committing(repo, {"bad.py": EVAL})
    assert refused.status == 1
    assert "bad.py" in refused.text


def husky(repo, script):
    repo.write({".husky/pre-commit": script, ".husky/_/.gitignore": "*"})
    program(repo, ".husky/_/pre-commit", "#!/bin/sh\nsh -e .husky/pre-commit\n")
    repo.git("config", "core.hooksPath", ".husky/_")
    return repo


def test_husky_keeps_its_steps_and_lobbi_is_installed_once(repo, installer):
    assert init(husky(repo, f"# kept\n{OTHER}\nexit 0")).status == 0
    assert repo.read(".husky/pre-commit") == f"{STEP} || exit\n# kept\n{OTHER}\nexit 0\n"
    assert not (repo.root / ".pre-commit-config.yaml").exists()
    assert_gates(repo)
    installs = [line for line in installer.read("log").splitlines() if "install" in line]
    assert installs == [f"pip install -q --python . git+{URL}@v1 index="]


def test_a_failed_install_refuses_the_commit_and_says_why(repo, installer):
    init(husky(repo, OTHER))
    program(installer, "uv", "#!/bin/sh\nexit 1\n")
    for _ in range(2):
        done = committing(repo, {"fine.py": CLEAN})
        assert done.status == 1
        assert f"cannot install git+{URL}@v1" in done.err


def test_husky_that_is_not_installed_fails_and_is_left_in_charge(repo):
    done = init(repo.write({".husky/pre-commit": OTHER}))
    assert done.status == 2
    assert "no hook will run: husky is not installed in this clone" in done.err
    assert not (repo.root / ".git/hooks/pre-commit").exists()


def test_a_script_that_git_ignores_for_its_mode_is_named_with_the_cure(repo):
    repo.write({".husky/pre-commit": f"#!/bin/sh\n{OTHER}\n", ".gitignore": "node_modules"})
    program(repo, "node_modules/.bin/husky", "#!/bin/sh\ngit config core.hooksPath .husky\n")
    done = init(repo)
    assert (done.status, "run `chmod +x .husky/pre-commit`" in done.err) == (2, True)
    repo.run("chmod", "+x", ".husky/pre-commit")
    done = init(repo)
    assert (done.status, "Commit .husky/pre-commit, .lobbi-hook.sh," in done.out) == (0, True)
    assert_gates(repo)


@pytest.mark.parametrize(
    ("file", "manifest", "command"),
    [
        (".husky/pre-commit", {"scripts": {"prepare": "husky"}}, "npm run prepare"),
        (".husky/pre-commit", {"scripts": {"postinstall": "husky"}}, "npm run postinstall"),
        (".husky/pre-commit", {"scripts": {"prepare": "tsc"}, "husky": 1}, "npx husky install"),
        ("lefthook.yml", {"devDependencies": {"lefthook": "2"}}, "npx lefthook install"),
        ("lefthook.yml", {}, "lefthook install"),
    ],
)
def test_colleagues_get_a_command_that_the_project_has(repo, file, manifest, command):
    done = init(repo.write({file: "", "package.json": json.dumps(manifest)}))
    assert f"In another clone, `{command}` turns" in done.out


def test_each_project_gets_one_step_and_a_new_revision_moves_the_pin(repo):
    husky(repo, OTHER).write({"my api/a.py": CLEAN})
    for flags in (["my api"], ["."], ["my api"], ["--rev", "v2"]):
        assert init(repo, *flags).status == 0
    steps = [f"{STEP} || exit", f"{STEP} --path 'my api' || exit", OTHER]
    assert repo.read(".husky/pre-commit").splitlines() == steps
    assert f"{URL}@v2" in repo.read(".lobbi-hook.sh")


def test_a_committed_hooks_folder_is_joined(repo):
    program(repo, ".githooks/pre-commit", f"#!/bin/bash\n{OTHER}\n")
    repo.commit().git("config", "core.hooksPath", ".githooks")
    assert init(repo).status == 0
    assert_gates(repo)


LEFTHOOK = {
    "lefthook.yml": f"pre-commit:\n  jobs:\n    # kept\n    - run: {OTHER}\n",
    ".lefthook.toml": f'# kept\n[pre-commit.commands.other]\nrun = "{OTHER}"\n',
}


@pytest.mark.parametrize("file", LEFTHOOK)
def test_lefthook_runs_it_in_a_second_clone(repo, tmp_path, file):
    assert init(repo.write({file: LEFTHOOK[file]})).status == 0
    assert "# kept" in repo.read(file)
    clone = Sandbox(tmp_path / "clone")
    repo.commit().git("clone", ".", clone.root)
    assert clone.run("lefthook", "install").status == 0
    assert_gates(clone)


def test_simple_git_hooks_is_made_to_write_its_hook_again(repo):
    package = {"name": "shop", "simple-git-hooks": {"pre-commit": OTHER}}
    repo.write({"package.json": json.dumps(package, indent="\t"), ".gitignore": "node_modules"})
    assert "run `npx simple-git-hooks`" in init(repo).err
    step = json.loads(repo.read("package.json"))["simple-git-hooks"]["pre-commit"]
    hook = ".git/hooks/pre-commit"
    writer = f"#!/bin/sh\nprintf '#!/bin/sh\\n{step}' >{hook}; chmod +x {hook}\n"
    program(repo, "node_modules/.bin/simple-git-hooks", writer)
    assert init(repo).status == 0
    assert_gates(repo)


def test_a_configuration_that_is_a_program_is_left_to_its_owner(repo):
    text = "module.exports = {}\n"
    done = init(repo.write({".simple-git-hooks.js": text}))
    assert (done.status, repo.read(".simple-git-hooks.js")) == (2, text)
    assert f"add `{STEP}`" in done.err
    assert (repo.root / ".lobbi-hook.sh").exists()


def test_prek_is_not_displaced(repo):
    repo.write({".pre-commit-config.yaml": "repos: []\n"}).run("prek", "install")
    assert "under prek" in init(repo).out
    assert "prek" in repo.read(".git/hooks/pre-commit")


def test_preks_own_file_is_joined(repo):
    text = '# kept\n[[repos]]\nrepo = "builtin"\nhooks = [{ id = "check-json" }]\n'
    assert init(repo.write({"prek.toml": text})).status == 0
    assert repo.read("prek.toml").startswith(text)
    assert tomllib.loads(repo.read("prek.toml"))["repos"][1]["hooks"] == [{"id": "lobbi"}]
    assert repo.run("prek", "validate-config", "prek.toml").status == 0


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# kept",
        "pre-push:\n  commands: {}  # kept\n",
        "pre-commit:  # kept\ncolors: false\n",
        "pre-commit:\n    commands:\n        # kept\n        lint:\n          run: a\n",
        "pre-commit: {commands: {lint: {run: a}}}  # kept\n",
        '{\n\t"pre-commit": {\n\t\t"commands": {}\n\t}\n}',
    ],
)
def test_a_step_is_added_to_any_shape_of_yaml(text):
    edited = in_settings(text, ".yml", ["pre-commit", "commands", "lobbi", "run"], STEP)
    assert edited.count("# kept") == text.count("# kept")
    commands = yaml.safe_load(edited.expandtabs())["pre-commit"]["commands"]
    assert commands["lobbi"] == {"run": STEP}
    assert ("lint" in commands) == ("lint" in text)


def test_the_step_follows_the_line_that_starts_an_older_husky():
    start = '#!/bin/sh\n. "$(dirname "$0")/_/husky.sh"\n'
    assert in_script(f"{start}\nlint", STEP) == f"{start}{STEP} || exit\n\nlint\n"
    with pytest.raises(ValueError, match="shell"):
        in_script("#!/usr/bin/env node\n", STEP)


def test_gits_short_form_of_ssh_is_spelt_out_for_pip():
    source = InstallSource("git@example.com:team/lobbi.git", "v1")
    assert source.requirement == "git+ssh://git@example.com/team/lobbi.git@v1"


def test_a_local_repository_is_spelt_as_every_pip_reads_it(tmp_path):
    assert InstallSource(str(tmp_path), "v1").requirement == f"git+{tmp_path.as_uri()}@v1"


@pytest.mark.parametrize("before", [None, b"dist\r\nbuild"])
def test_prettier_is_kept_off_the_baseline(repo, before):
    husky(repo, OTHER).write({"package.json": '{"devDependencies": {"prettier": "3"}}'})
    repo.write({".prettierignore": before} if before else {})
    for _ in range(2):
        assert ".lobbi-baseline.json, .prettierignore." in init(repo).out
    kept, end = (before + b"\r\n", b"\r\n") if before else (b"", b"\n")
    assert (repo.root / ".prettierignore").read_bytes() == kept + b".lobbi-baseline.json" + end


@pytest.mark.parametrize("indent", ["", "  "])
def test_the_added_hook_indents_its_lists_as_the_file_does(repo, indent):
    text = f"repos:\n{indent}- {{repo: meta, hooks: [{{id: identity}}]}}\n"
    init(repo.write({".pre-commit-config.yaml": text}))
    assert repo.read(".pre-commit-config.yaml").endswith(f"hooks:\n{indent * 2}  - id: lobbi\n")
