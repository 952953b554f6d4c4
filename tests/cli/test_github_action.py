"""The gate step of `action.yml`, in clones like GitHub's and against a mock of its API."""

import json
import re
import shutil
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from ci_clones import clone, with_pull_request
from samples import CHECKOUT, CLEAN, OTHER_EVAL

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the action runs in bash")

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]
BOT, MARK = "github-actions[bot]", "<!-- lobbi action k1 -->\n"


class Api(BaseHTTPRequestHandler):
    """The comments of pull request 7. A comment's id is its place, from 1."""

    def do_GET(self):
        url = urlsplit(self.path)
        size, page = (int(parse_qs(url.query)[name][0]) for name in ("per_page", "page"))
        assert url.path == "/repos/o/r/issues/7/comments"
        comments = [
            {"id": number, "user": login and {"login": login}, "body": body}
            for number, (login, body) in enumerate(self.server.comments, 1)
        ]
        self.reply(comments[size * (page - 1) : size * page])

    def do_POST(self):
        assert self.path == "/repos/o/r/issues/7/comments"
        self.store(len(self.server.comments))

    def do_PATCH(self):
        self.store(int(self.path.removeprefix("/repos/o/r/issues/comments/")) - 1)

    def store(self, place):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.command not in self.server.refused:
            self.server.comments[place : place + 1] = [(BOT, body)]
        self.reply({})

    def reply(self, data):
        assert self.headers["Authorization"] == "Bearer the-token"
        self.send_response(403 if self.command in self.server.refused else 200)
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api(registry):
    registry.RequestHandlerClass, registry.comments, registry.refused = Api, [], ()
    return registry


@pytest.fixture
def origin(repo):
    return with_pull_request(repo)


@pytest.fixture
def act(api, tmp_path):
    def run(runner, event, ref="refs/pull/7/merge", **inputs):
        inputs = {name: value["default"] for name, value in ACTION["inputs"].items()} | inputs
        values = {f"inputs.{name}": value for name, value in inputs.items()}
        values |= {"steps.install.outputs.python": sys.executable, "runner.temp": str(tmp_path)}
        values |= {"steps.install.outputs.key": "k1", "github.token": "the-token"}
        (step,) = (step for step in STEPS if step.get("id") == "gate")
        env = {
            name: re.sub(r"\$\{\{ (\S+) }}", lambda found: values[found[1]], text)
            for name, text in step["env"].items()
        }
        files = ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        env |= {name: str(tmp_path / name) for name in files}
        env |= {"GITHUB_API_URL": api.url, "GITHUB_REPOSITORY": "o/r", "GITHUB_REF": ref}
        env |= {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(tmp_path)}
        event = event | {"repository": {"default_branch": "main"}}
        Path(env["GITHUB_EVENT_PATH"]).write_text(json.dumps(event))
        done = runner.run("bash", "-ec", step["run"], env=env)
        assert "the-token" not in done.text
        assert "Traceback" not in done.text, done.text
        return done

    return run


def pull_request(origin, target="main"):
    base, head = ({"sha": origin.git("rev-parse", name)} for name in (target, "topic"))
    return {"pull_request": {"number": 7, "base": base, "head": head}}


def errors(done):
    return re.findall(r"(?m)^::error file=([^,]+)", done.out)


def test_no_value_is_written_into_a_script():
    scripts = [step["run"] for step in STEPS if "run" in step]
    assert scripts
    assert not [script for script in scripts if "${{" in script]


@pytest.mark.parametrize("depth", [1, 0])
@pytest.mark.parametrize(("branch", "target"), [("merged", "main~1"), ("topic", "main")])
def test_a_pull_request_fails_for_what_it_adds(origin, act, api, tmp_path, branch, target, depth):
    runner = clone(origin, branch, depth)
    done = act(runner, pull_request(origin, target))

    assert (done.status, errors(done)) == (1, ["new.py"]), done.text
    ((_, comment),) = api.comments
    assert comment.startswith(MARK)
    assert "Lobbi failed" in comment
    assert "Lobbi failed" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text("utf-8")
    reports = Path((tmp_path / "GITHUB_OUTPUT").read_text().strip().removeprefix("reports="))
    assert {path.suffix for path in reports.iterdir()} == {".html", ".json", ".md", ".sarif"}
    assert (Path(STEPS[2]["with"]["path"].replace("${{ runner.temp }}", str(tmp_path)))).is_dir()
    assert runner.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize(
    ("branch", "event", "failing"),
    [
        ("main", lambda sha: {"before": sha("main~1")}, ["later.py"]),
        ("main", lambda sha: {"before": "0" * 40}, ["later.py", "old.py"]),
        ("main", lambda sha: {"schedule": "0 0 * * *"}, ["later.py", "old.py"]),
        ("topic", lambda sha: {"before": sha("topic~1")}, ["new.py"]),
        ("merged", lambda sha: {"merge_group": {"base_sha": sha("main")}}, ["new.py"]),
    ],
    ids=["push", "first push", "schedule", "second push of a branch", "merge queue"],
)
def test_each_event_has_its_base(origin, act, api, branch, event, failing):
    event = event(lambda name: origin.git("rev-parse", name))
    done = act(clone(origin, branch, 1), event, f"refs/heads/{branch}")
    assert (sorted(errors(done)), api.comments) == (failing, []), done.text


def test_it_edits_its_own_comment_and_no_other(origin, act, api):
    others = [(BOT, "Coverage: 80%")] * 99 + [(None, "A deleted account's")]
    others += [("someone", MARK), (BOT, MARK.replace("k1", "k2")), (BOT, f"> {MARK}")]
    api.comments = [*others, (BOT, f"{MARK}Lobbi failed"), (BOT, "Deployed")]
    done = act(clone(origin, "merged", 1), pull_request(origin), args="--phase ux")

    assert done.status == 0, done.text
    *before, (_, own), after = api.comments
    assert (before, after) == (others, (BOT, "Deployed"))
    assert "Lobbi passed" in own


@pytest.mark.parametrize("refused", ["GET", "POST"])
def test_a_token_that_may_not_comment_fails_nothing(origin, act, api, refused):
    api.refused = (refused,)
    done = act(clone(origin, "merged", 1), pull_request(origin), base="HEAD")
    assert (done.status, api.comments) == (0, [])
    assert "The comment was not written (status 403)" in done.out


@pytest.mark.parametrize(
    ("branch", "inputs", "words"),
    [
        ("main", {}, "does not hold the pull request's commits"),
        ("merged", {"path": "absent"}, "no folder of a git repository"),
        ("merged", {"args": "--phase 'ux"}, "No closing quotation"),
        ("merged", {"args": "--phase securty"}, "did you mean 'security'"),
    ],
)
def test_an_unchecked_change_is_not_left_as_passed(origin, act, api, branch, inputs, words):
    api.comments = [(BOT, f"{MARK}Lobbi passed")]
    done = act(clone(origin, branch, 1), pull_request(origin), **inputs)
    assert (done.status, words in done.text) == (2, True), done.text
    assert ["could not check" in body for _, body in api.comments] == [True]


def test_a_base_that_cannot_be_fetched_names_the_cure(origin, act):
    runner = clone(origin, "merged", 1)
    runner.git("remote", "remove", "origin")
    done = act(runner, pull_request(origin), comment="false")
    assert (done.status, "fetch-depth: 0" in done.out) == (2, True)


def test_the_pull_requests_text_and_files_do_nothing(origin, act, api):
    folder = "an app $(touch ran)"
    origin.git("checkout", "-q", "topic")
    shadows = dict.fromkeys(["json.py", "lobbi_hooks/__init__.py"], "open('ran', 'w')\n")
    origin.commit({f"{folder}/@team\n::stop.py": OTHER_EVAL, f"{folder}/a.py": CLEAN, **shadows})
    runner = clone(origin, "topic", 1)
    done = act(runner, pull_request(origin), path=folder)

    assert (done.status, len(errors(done))) == (1, 1), done.text
    assert not (runner.root / "ran").exists()
    assert not re.search(r"(?m)^\s*::stop", done.text)
    assert "@team" in api.comments[0][1]
    assert "@team" not in re.sub(r"(?s)(`+).*?\1", "", api.comments[0][1])
