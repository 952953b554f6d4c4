import os
import time

import pytest
from sandbox import Sandbox

from lobbi_hooks.phases.tests.untested_change import RULE

OLD = "def net(price):\n    return price\n"
NEW = OLD + "\n\ndef gross(price):\n    tax = price / 5\n    # rounded\n    return price + tax\n"
HITS = {1: 1, 2: 1, 5: 1, 6: 0, 8: 0}


def lcov(path, hits=HITS):
    return f"SF:{path}\n" + "".join(f"DA:{n},{h}\n" for n, h in hits.items()) + "end_of_record\n"


def cobertura(path, hits=HITS):
    lines = "".join(f'<line number="{n}" hits="{h}"/>' for n, h in hits.items())
    measured = f'<class filename="{path}"><lines>{lines}</lines></class>'
    package = f"<package><classes>{measured}</classes></package>"
    return f"<coverage><packages>{package}</packages></coverage>"


def changed(repo, settings="", path="prices.py", form=lcov, home=""):
    config = {f"{home}lobbi.toml": f'coverage = "cov"\n{settings}', ".gitignore": "cov"}
    repo.commit(config | {home + path: OLD})
    return repo.write({home + path: NEW}).write({f"{home}cov": form(path)})


def check(repo, *flags):
    return repo.lobbi(
        "check", "--phase=tests", "--format=json", "--debug", *flags or ["--base=HEAD"]
    )


def missed(report):
    found = (one for one in report["findings"] if one["rule"] == RULE.id)
    return [(one["path"], one["line"], one["end_line"]) for one in found]


@pytest.mark.parametrize("form", [lcov, cobertura])
@pytest.mark.parametrize("path", ["prices.py", "my shop/prix é.py"])
def test_gives_the_share_and_annotates_the_rest(repo, form, path):
    done = check(changed(repo, path=path, form=form))
    assert done.json["diff_coverage"] == {"covered": 1, "lines": 3, "percent": 33.3}
    assert missed(done.json) == [(path, 6, 8)]
    assert done.status == 0


def test_is_outside_the_score_and_needs_a_base(repo):
    with_base, alone = check(changed(repo)).json, check(repo, "--jobs=1").json
    assert with_base["scores"] == alone["scores"]
    assert (missed(alone), alone["diff_coverage"]) == ([], None)


@pytest.mark.parametrize(("least", "status"), [(33.3, 0), (33.4, 1)])
def test_only_the_setting_fails_the_gate(repo, least, status):
    done = check(changed(repo, f'diff_coverage = {least}\nfail_on = "low"'))
    assert done.status == status
    reason = "tests ran 1 of 3 changed lines (33.3%), under diff_coverage 33.4"
    assert done.json["gate"]["reasons"] == [reason] * status


def test_staged_and_committed_changes_in_a_subfolder(repo):
    changed(repo, home="api/").git("add", "-A")
    assert missed(check(repo, "api", "--staged").json) == [("prices.py", 6, 8)]
    assert missed(check(repo.commit(), "api", "--base=HEAD~").json) == [("prices.py", 6, 8)]


def test_a_renamed_file_is_not_changed_and_one_not_yet_added_is(repo):
    changed(repo).commit().git("mv", "prices.py", "costs.py")
    repo.write({"new.py": OLD}).write({"cov": lcov("costs.py") + lcov("new.py", {1: 1, 2: 0})})
    assert missed(check(repo).json) == [("new.py", 2, 2)]


def test_a_changed_file_that_coverage_leaves_out_is_named(repo):
    changed(repo).write({"new.py": OLD}).write({"cov": lcov("prices.py")})
    assert "coverage does not name new.py" in check(repo).json["notes"][0]


@pytest.mark.parametrize("how", ["by time", "by lines"])
def test_older_coverage_is_said_to_be_so(repo, how):
    changed(repo, "diff_coverage = 90")
    if how == "by time":
        os.utime(repo.root / "cov", (1e9, 1e9))
    else:
        repo.write({"cov": lcov("prices.py", HITS | {40: 1})})
    done = check(repo)
    assert (done.status, missed(done.json), done.json["diff_coverage"]) == (0, [], None)
    assert "cov is older than the change to prices.py" in done.json["notes"][0]


def test_a_later_checkout_does_not_make_coverage_old(repo):
    changed(repo).commit()
    for name, seconds in (("cov", 100), ("prices.py", 200)):
        os.utime(repo.root / name, (time.time() + seconds,) * 2)
    assert missed(check(repo, "--base=HEAD~").json) == [("prices.py", 6, 8)]


def test_a_threshold_without_coverage_is_not_passed_in_silence(repo):
    repo.commit({"lobbi.toml": "diff_coverage = 80", "prices.py": OLD}).write({"prices.py": NEW})
    assert "changed lines were not checked" in check(repo).json["notes"][0]


@pytest.mark.parametrize(("example", "status"), [("bad", 1), ("good", 0)])
def test_the_examples_under_pytest_cov(pytester, example, status):
    repo = Sandbox(pytester.path)
    repo.git("init", "-q")
    repo.commit({"lobbi.toml": "diff_coverage = 100"}).write(getattr(RULE.example, example))
    flags = ("--lobbi-tests", "--lobbi-base=HEAD", "--cov=.", "--cov-report=", "-pno:django")
    result = pytester.runpytest_subprocess(*flags)
    assert result.ret == status
    assert ("prices.py:3: untested-change" in str(result.stdout)) == bool(status)
