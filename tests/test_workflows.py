"""The example workflows are valid, and their Lobbi commands do the job in a clone like CI's."""

import json
import re
import shutil
import sys
from http.server import BaseHTTPRequestHandler

import pytest
import yaml
from ci_clones import clone, with_pull_request
from samples import CHECKOUT

GITHUB, GITLAB = (CHECKOUT / f"examples/ci/{name}.yml" for name in ("github", "gitlab"))
needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="the examples run in bash")


@pytest.mark.parametrize(
    ("schema", "files"),
    [
        ("github-workflows", [GITHUB, *(CHECKOUT / ".github/workflows").iterdir()]),
        ("github-actions", [CHECKOUT / "action.yml"]),
        ("gitlab-ci", [GITLAB]),
    ],
)
def test_workflows_fit_their_schemas(project, schema, files):
    flag = f"--builtin-schema=vendor.{schema}"
    done = project.run(sys.executable, "-m", "check_jsonschema", flag, *files)
    assert done.status == 0, done.text


@pytest.fixture
def origin(repo):
    return with_pull_request(repo)


@needs_bash
@pytest.mark.parametrize(("event", "branch"), [("pull_request", "merged"), ("push", "main")])
def test_the_github_example(origin, tmp_path, event, branch):
    steps = yaml.safe_load(GITHUB.read_text())["jobs"]["lobbi"]["steps"]
    (command,) = (one["run"] for one in steps if one.get("if", "").endswith(f"'{event}'"))
    runner = clone(origin, branch, steps[0]["with"]["fetch-depth"])
    summary = tmp_path / "summary"
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    done = runner.run("bash", "-ec", command, env=variables)

    assert (done.status, done.err) == (int(event == "pull_request"), "")
    assert "## Lobbi" in summary.read_text("utf-8")
    page, sarif, comment = steps[-3:]
    assert "old.py" in runner.read(page["with"]["path"])
    assert "old.py" in runner.read(sarif["with"]["sarif_file"])
    if event == "pull_request":
        errors = [line for line in done.out.split("\n") if line.startswith("::error")]
        assert [line.split(",")[0] for line in errors] == ["::error file=new.py"]
        assert "Lobbi failed" in runner.read(re.search(r"cat (\S+);", comment["run"])[1])


BOT, OWN = "github-actions[bot]", "<!-- lobbi -->\nold\n<!-- lobbi job: Lobbi / lobbi -->"
OTHERS = [(BOT, "Coverage: 80%"), ("ann", OWN), (BOT, OWN.replace("/ lobbi", "/ api"))]


@needs_bash
@pytest.mark.skipif(not shutil.which("gh"), reason="the step runs GitHub's own client")
@pytest.mark.parametrize(
    ("second_page", "written"),
    [
        ([(BOT, OWN), (BOT, "Deployed")], ("PATCH", "/repos/o/r/issues/comments/3")),
        ([(BOT, "Deployed")], ("POST", "/repos/o/r/issues/7/comments")),
        (None, None),
    ],
    ids=["again", "first", "unlisted"],
)
def test_the_github_example_edits_only_its_own_comment(project, registry, second_page, written):
    comments = [
        {"id": number, "user": {"login": login}, "body": body}
        for number, (login, body) in enumerate(OTHERS + (second_page or []))
    ]
    writes = {}

    class Api(BaseHTTPRequestHandler):
        def do_GET(self):
            is_first = "&page=2" not in self.path
            self.send_response(200 if is_first or second_page else 500)
            if is_first:
                self.send_header("Link", f'<{registry.url}{self.path}&page=2>; rel="next"')
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(comments[:3] if is_first else comments[3:]).encode())

        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            writes[self.command, self.path] = sent["body"]
            self.send_response(204)
            self.end_headers()

        def do_PATCH(self):
            self.do_POST()

    registry.RequestHandlerClass = Api
    project.write({"lobbi-reports/lobbi.md": "<!-- lobbi -->\nnew"})
    step = yaml.safe_load(GITHUB.read_text())["jobs"]["lobbi"]["steps"][-1]
    variables = {"GITHUB_API_URL": registry.url, "GITHUB_REPOSITORY": "o/r", "NUMBER": "7"}
    variables |= {"GITHUB_WORKFLOW": "Lobbi", "GITHUB_JOB": "lobbi", "GH_TOKEN": "t"}
    variables |= {"GH_CONFIG_DIR": str(project.root), "GH_NO_UPDATE_NOTIFIER": "1"}
    variables |= {"DO_NOT_TRACK": "1", "GH_TELEMETRY": "false"}
    done = project.run("bash", "-ec", step["run"], env=variables)

    assert (done.status == 0) == bool(written), done.text
    assert writes == ({written: OWN.replace("old", "new") + "\n"} if written else {})


@needs_bash
@pytest.mark.parametrize(
    ("job", "branch"), [("lobbi-gate", "topic"), ("lobbi-gate", "merged"), ("lobbi-report", "main")]
)
def test_the_gitlab_example(origin, job, branch):
    jobs = yaml.safe_load(GITLAB.read_text())
    shared = jobs[jobs[job]["extends"]]
    runner = clone(origin, branch, shared["variables"]["GIT_DEPTH"])
    variables = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin.git("merge-base", "main", "topic"),
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": origin.git("rev-parse", "main")
        * (branch == "merged"),
    }
    done = runner.run("bash", "-ec", "\n".join(jobs[job]["script"]), env=variables)

    assert (done.status, done.err) == (int(job == "lobbi-gate"), "")
    issues = json.loads(runner.read(shared["artifacts"]["reports"]["codequality"]))
    assert "old.py" in {one["location"]["path"] for one in issues}
    assert "old.py" in runner.read(shared["artifacts"]["paths"][0])
    if job == "lobbi-gate":
        assert "new.py:2" in done.out
        assert runner.read(jobs[job]["artifacts"]["reports"]["junit"]).count("<failure") == 1
