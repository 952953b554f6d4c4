"""A change that loosens the gate is told so."""

import json

import pytest

from lobbi_hooks import scan

CLEAN = {"app.py": "x = 1\n", "lobbi.toml": ""}
EVAL = 'def view(request):\n    return eval(request.GET["x"])\n'
TESTS = "def test_a():\n    assert a()\n\ndef test_b():\n    assert b()\n"
SPECS = (
    'it("adds", () => { expect(a()).toBe(1) })\nit("subtracts", () => { expect(b()).toBe(1) })\n'
)


def loosened(repo, before, after, *flags):
    repo.commit(CLEAN | before).write(after).git("add", "-A")
    done = repo.lobbi("check", "--staged", "--format", "json", "--debug", *flags)
    return done.json["gate"]["loosened"]


def told(entries):
    return [(entry["message"], [hidden["rule"] for hidden in entry["hides"]]) for entry in entries]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('exclude = ["old/"]', "`exclude` gains `old/`, which takes in 1 file"),
        ('fail_on = "never"', "`fail_on` goes from high to never"),
        ("min_confidence = 1.0", "`min_confidence` goes from 0.7 to 1"),
        ("phases.security.enabled = false", "`phases.security` is turned off"),
        ("rules.code-injection.enabled = false", "`rules.code-injection` is turned off"),
        (
            'rules.code-injection.severity = "low"',
            "`rules.code-injection.severity` goes from critical to low",
        ),
        (
            'rules.code-injection.exclude = ["*.py"]',
            "`rules.code-injection.exclude` gains `*.py`, which takes in 2 files",
        ),
    ],
)
def test_a_setting_is_named_with_what_it_hides(repo, settings, message):
    found = loosened(repo, {}, {"lobbi.toml": settings, "old/views.py": EVAL}, "--phase=security")
    assert told(found) == [(message, ["code-injection"])]
    assert found[0]["hides"][0]["new"]


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("fail_under = 20", "fail_under = 10", "`fail_under` goes from 20 to 10"),
        ("max_drop = 2", "", "`max_drop` was 2, and is removed"),
        ("diff_coverage = 80", "diff_coverage = 50", "`diff_coverage` goes from 80 to 50"),
        ("", "level = 1", "`level` goes from 3 to 1"),
        ("", "phases.ux.weight = 0", "`phases.ux.weight` goes from 10 to 0"),
        ("phases.ux.fail_under = 5", "", "`phases.ux.fail_under` was 5, and is removed"),
        ("", "rules.large-file.limit = 900", "`rules.large-file.limit` goes from 300 to 900"),
        ('exclude = ["*.py", "!app.py"]', 'exclude = ["*.py"]', "`exclude` now takes in app.py"),
    ],
)
def test_a_lower_bar_is_named_and_a_higher_one_is_not(repo, before, after, message):
    assert told(loosened(repo, {"lobbi.toml": before}, {"lobbi.toml": after})) == [(message, [])]
    assert loosened(repo, {"lobbi.toml": after}, {"lobbi.toml": before}) == []


def test_a_limit_that_is_a_least_value_loosens_as_it_falls(repo):
    found = loosened(repo, {}, {"lobbi.toml": "rules.low-test-ratio.limit = 0"})
    assert told(found) == [("`rules.low-test-ratio.limit` goes from 0.3 to 0", ["low-test-ratio"])]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            {"lobbi.toml": 'exclude = ["old/"]', "old/a.py": EVAL},
            {"lobbi.toml": 'exclude = ["old/**"]'},
        ),
        ({"lobbi.toml": "fail_under = ["}, {"lobbi.toml": ""}),
        ({"a.py": EVAL[:-1] + "  # nosec\n"}, {"a.py": "\n\n" + EVAL[:-1] + "  # nosec\n"}),
        (
            {"a.py": "# lobbi: ignore-file[code-injection]\n"},
            {"a.py": "# lobbi: ignore-file[code-injection]\n" + EVAL},
        ),
        ({"test_a.py": TESTS}, {"test_a.py": TESTS.replace("test_a", "test_c")}),
        ({"test_a.py": TESTS}, {"test_a.py": "", "tests/test_b.py": TESTS}),
    ],
    ids=["respelt", "repaired", "moved comment", "old blanket", "renamed test", "moved tests"],
)
def test_what_loosens_nothing_is_not_named(repo, before, after):
    assert loosened(repo, before, after) == []


def test_settings_that_move_to_another_file_are_the_same(repo):
    repo.commit({"pyproject.toml": '[tool.lobbi]\nexclude = ["old/"]\nfail_under = 1', "a.py": ""})
    repo.write({"pyproject.toml": "", "lobbi.toml": 'exclude = ["old/"]\nfail_under = 1'})
    assert repo.lobbi("check", "--base=HEAD", "--format=json").json["gate"]["loosened"] == []


@pytest.mark.parametrize("comment", ["# nosec", "# lobbi: ignore[code-injection] trusted"])
def test_a_new_suppression(repo, comment):
    found = loosened(repo, {"a.py": EVAL}, {"a.py": f"{EVAL[:-1]}  {comment}\n"})
    assert told(found) == [("a comment in a.py now suppresses code-injection", ["code-injection"])]
    assert not found[0]["hides"][0]["new"]


def test_a_longer_baseline(repo):
    repo.commit(CLEAN).lobbi("baseline", "--phase=security")
    repo.commit().write({"a.py": EVAL}).lobbi("baseline", "--phase=security")
    done = repo.lobbi("check", "--base=HEAD", "--phase=security", "--format=json")
    assert done.status == 0
    assert told(done.json["gate"]["loosened"]) == [
        ("the baseline grows from 0 to 1 finding", ["code-injection"])
    ]


@pytest.mark.parametrize("settings", ["", 'exclude = ["old/"]\nrules.large-file.limit = 900\n'])
def test_the_commit_that_adopts_lobbi_loosens_nothing(repo, settings):
    repo.commit({"a.py": EVAL, "old/b.py": EVAL}).write({"lobbi.toml": settings})
    assert repo.lobbi("init", "--repo=https://example.com/lobbi", "--rev=v1").status == 0
    repo.git("add", "-A")
    done = repo.lobbi("hook")
    assert (done.status, "loosens" in done.out) == (0, False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "the baseline accepts what this change brings"),
        ('exclude = ["b.py"]', "`exclude` gains `b.py`, which takes in 1 file"),
    ],
)
def test_adoption_is_no_cover_for_a_new_fault(repo, settings, message):
    repo.commit({"a.py": "x = 1"}).write({"b.py": EVAL, "lobbi.toml": settings})
    repo.lobbi("baseline", "--phase=security")
    done = repo.lobbi("check", "--base=HEAD", "--phase=security", "--format=json")
    assert told(done.json["gate"]["loosened"]) == [(message, ["code-injection"])]


@pytest.mark.parametrize(
    ("path", "before", "after", "name"),
    [
        ("test_a.py", TESTS, TESTS.partition("\n\n")[0], "test_b"),
        ("test_a.py", TESTS, "import pytest\n@pytest.mark.skip\n" + TESTS, "test_a"),
        ("a.test.ts", SPECS, SPECS.replace('it("adds', 'it.skip("adds'), "adds"),
        ("a.test.ts", SPECS, "// " + SPECS, "adds"),
    ],
)
def test_a_test_that_runs_no_more(repo, path, before, after, name):
    found = loosened(repo, {path: before}, {path: after})
    assert told(found) == [(f"{path} loses 1 test: `{name}`", [])]


def test_a_deleted_file_of_tests(repo):
    repo.commit(CLEAN | {"test_a.py": TESTS}).git("rm", "-q", "test_a.py")
    assert "test_a.py loses 2 tests: `test_a` and `test_b`" in repo.lobbi("hook").out


def test_a_merge_is_not_blamed_for_what_a_parent_did(repo):
    repo.commit(CLEAN | {"test_a.py": TESTS}).git("checkout", "-qb", "side")
    repo.commit({"lobbi.toml": 'exclude = ["old/"]', "test_a.py": ""}).git("checkout", "-q", "main")
    repo.commit({"b.py": "y = 1"}).git("merge", "--no-commit", "side")
    assert "loosens" not in repo.lobbi("hook").out


def test_every_format_tells_it(repo):
    repo.commit({"app.py": "x = 1", "pyproject.toml": "[tool.lobbi]\n"})
    repo.write({"pyproject.toml": '[tool.lobbi]\n\nexclude = ["old/"]', "old/views.py": EVAL})
    names = ("terminal", "markdown", "github", "gitlab", "junit", "html", "sarif")
    texts = {name: repo.lobbi("check", "--base=HEAD", f"--format={name}").out for name in names}
    for text in texts.values():
        assert "loosens the gate" in text
        assert "old/views.py:2" in text
    assert "Lobbi passed" in texts["terminal"]
    assert "::warning file=pyproject.toml,line=3," in texts["github"]
    assert json.loads(texts["gitlab"])[-1]["location"]["lines"] == {"begin": 3}


def test_an_ordinary_commit_is_judged_once(repo, monkeypatch):
    calls, judge = [], scan._judged_under
    monkeypatch.setattr(scan, "_judged_under", lambda *given: calls.append(1) or judge(*given))
    assert loosened(repo, {}, {"app.py": "x = 2", "lobbi.toml": "fail_under = 1"}) == []
    assert calls == [1]
