"""Each row of the gate's table, and each sentence under it."""

import json

import pytest
from samples import BROKEN, CLEAN, CRASHING_PLUGIN, EVAL, NESTED, OTHER_EVAL, SECRET, filler

BASELINE = ".lobbi-baseline.json"


def check(project, *arguments, phase="security"):
    return project.lobbi("check", "--phase", phase, *arguments)


def change(repo, files, *arguments, phase="security"):
    repo.write(files).git("add", "-A")
    return check(repo, "--staged", *arguments, phase=phase)


class TestWithNoPast:
    def test_with_no_threshold_it_fails_as_a_linter_would_and_offers_init(self, project):
        done = check(project.write({"a.py": EVAL}))
        assert done.status == 1
        assert "a.py:2: B307" in done.out
        assert "lobbi init" in done.out

    @pytest.mark.parametrize(("least", "status"), [(50, 0), (99, 1)])
    def test_with_a_threshold_only_that_decides(self, project, least, status):
        done = check(project.write({"a.py": EVAL, "lobbi.toml": f"fail_under = {least}"}))
        assert done.status == status
        assert "nothing was checked for being new" in done.out

    def test_a_threshold_with_nothing_to_score_says_so(self, project):
        done = check(project.write({"notes.txt": "none"}), "--fail-under", "90")
        assert done.status == 0
        assert "--fail-under was not checked" in done.out

    def test_warn_under_only_annotates(self, project):
        done = check(
            project.write({"a.py": NESTED, "lobbi.toml": "warn_under = 99"}), phase="patterns"
        )
        assert done.status == 0
        assert "under warn_under 99" in done.out

    @pytest.mark.parametrize(
        ("settings", "status"),
        [
            ('fail_on = "high"', 1),
            ('fail_on = "critical"', 0),
            ('fail_on = "never"', 0),
            ("min_confidence = 0.9", 1),
            ("min_confidence = 0.95", 0),
        ],
    )
    def test_what_does_not_fail_is_annotated(self, project, settings, status):
        done = check(project.write({"a.py": EVAL, "lobbi.toml": settings}))
        assert done.status == status
        assert "a.py:2: B307" in done.out

    def test_findings_on_the_whole_project_act_only_through_the_score(self, project):
        done = check(project.write({"a.py": CLEAN}), "--format=json", phase="health")
        assert "high" in {finding["severity"] for finding in done.json["findings"]}
        assert done.status == 0
        assert check(project, "--fail-under=90", phase="health").status == 1

    @pytest.mark.parametrize(
        ("general", "own", "alone", "together"), [(99, 50, 0, 1), (50, 99, 1, 1), (50, 50, 0, 0)]
    )
    def test_a_phase_run_alone_uses_its_own_threshold(self, project, general, own, alone, together):
        settings = f"fail_under = {general}\n[phases.security]\nfail_under = {own}"
        project.write({"a.py": EVAL, "lobbi.toml": settings})
        assert check(project).status == alone
        assert check(project, "--phase=patterns").status == together

    def test_a_phase_with_nothing_to_look_at_meets_any_threshold(self, project):
        assert check(project, "--fail-under=100").status == 0


class TestWithABase:
    def test_only_new_findings_fail(self, repo):
        repo.commit({"a.py": EVAL})
        assert change(repo, {"a.py": CLEAN + EVAL}).status == 0
        done = change(repo, {"b.py": OTHER_EVAL})
        assert done.status == 1
        assert "b.py:2" in done.out
        assert "a.py" not in done.out

    def test_a_threshold_fails_only_a_change_that_adds_weight(self, repo):
        repo.commit({"a.py": NESTED, "lobbi.toml": "fail_under = 99"})
        harmless = change(repo, {"b.py": CLEAN}, phase="patterns")
        assert harmless.status == 0
        assert "under fail_under 99" in harmless.out
        assert change(repo, {"b.py": NESTED.replace("late", "due")}, phase="patterns").status == 1

    def test_fail_under_on_the_command_line_is_absolute(self, repo):
        assert change(repo.commit({"a.py": EVAL}), {"b.py": CLEAN}, "--fail-under=99").status == 1

    def test_a_deletion_gets_in_though_it_lowers_the_score(self, repo):
        settings = "fail_under = 90\nmax_drop = 1"
        repo.commit({"a.py": EVAL, "big.py": filler(6000), "lobbi.toml": settings})
        done = change(repo, {"big.py": ""})
        assert done.status == 0
        assert "under fail_under 90" in done.out
        assert "over max_drop 1" in done.out

    def test_doubtful_findings_add_no_weight(self, repo):
        repo.commit({"a.py": CLEAN, "lobbi.toml": "fail_under = 99\nmin_confidence = 0.95"})
        assert change(repo, {"a.py": EVAL}).status == 0

    @pytest.mark.parametrize(("most", "status"), [(2, 1), (20, 0)])
    def test_max_drop_sees_through_the_cap(self, repo, most, status):
        repo.commit({"a.py": SECRET, "lobbi.toml": f'fail_on = "never"\nmax_drop = {most}'})
        done = change(repo, {"b.py": EVAL}, "--format=json")
        assert (done.status, done.json["scores"]["overall"]) == (status, 59)

    def test_the_base_is_judged_under_todays_settings(self, repo):
        repo.commit({"a.py": EVAL, "lobbi.toml": 'exclude = ["a.py"]\nunknown = 1'})
        assert change(repo, {"lobbi.toml": "max_drop = 0"}).status == 0

    def test_removing_a_suppression_makes_a_new_finding(self, repo):
        repo.commit({"a.py": EVAL.rstrip() + "  # nosec\n"})
        assert change(repo, {"a.py": EVAL}).status == 1


class TestWithABaseline:
    @pytest.fixture(autouse=True)
    def _accepted(self, project):
        project.write({"a.py": EVAL}).lobbi("baseline", "--phase=security")

    def test_only_new_findings_fail(self, project):
        assert check(project).status == 0
        assert check(project.write({"b.py": OTHER_EVAL})).status == 1

    def test_it_never_enters_the_score(self, project):
        assert check(project, "--format=json").json["scores"]["overall"] == 87.4
        assert check(project.write({"lobbi.toml": "fail_under = 90"})).status == 1

    def test_max_drop_is_the_points_lost_to_new_findings(self, project):
        assert check(project.write({"lobbi.toml": 'fail_on = "never"\nmax_drop = 2'})).status == 0
        assert "dropped 6.6 points" in check(project.write({"b.py": OTHER_EVAL})).out

    def test_a_rule_that_it_does_not_know_only_annotates_until_it_is_written_again(self, project):
        stored = json.loads(project.read(BASELINE))
        stored["rules"].remove("B307")
        settings = "fail_under = 95\nmax_drop = 1"
        project.write({BASELINE: json.dumps(stored | {"findings": []}), "lobbi.toml": settings})
        done = check(project)
        assert done.status == 0
        assert "a.py:2: B307" in done.out
        assert "`lobbi baseline`" in done.out
        project.write({"lobbi.toml": ""}).lobbi("baseline")
        assert check(project.write({"b.py": OTHER_EVAL})).status == 1


class TestSkippedFiles:
    def test_the_rest_is_reported_and_the_score_says_what_it_leaves_out(self, project):
        done = project.write({"a.py": EVAL, "b.py": BROKEN}).lobbi("report", "--phase=security")
        assert done.status == 0
        assert "a.py:2" in done.out
        assert "skipped: b.py: syntax error on line 1" in done.out
        assert "leaves out 1 skipped source file" in done.out

    def test_breaking_a_file_does_not_help(self, repo):
        done = change(repo.commit({"a.py": EVAL}), {"a.py": EVAL + BROKEN})
        assert done.status == 1
        assert "a.py could not be analysed" in done.out

    def test_it_fails_where_only_a_threshold_is_set(self, project):
        assert check(project.write({"a.py": BROKEN}), "--fail-under=0").status == 1

    def test_the_failure_gives_a_line_that_leaves_out_just_those_files(self, project):
        files = dict.fromkeys(["old/a.py", "bad.py", "cases/[id] é.py"], BROKEN)
        done = check(project.write(files | {"lobbi.toml": 'exclude = ["old/"]'}))
        (line,) = (part.rpartition(": ")[2] for part in done.out.split("\n") if "exclude =" in part)
        assert (done.status, check(project.write({"lobbi.toml": line})).status) == (1, 0)
        assert check(project.write({"app/bad.py": BROKEN})).status == 1

    def test_many_are_accepted_at_once(self, project):
        done = check(project.write({f"cases/{number}.py": BROKEN for number in range(11)}))
        assert "`lobbi baseline` accepts them" in done.out
        project.lobbi("baseline")
        assert check(project).status == 0

    @pytest.mark.parametrize("folder", ["{{ cookiecutter.slug }}", "{% if cli %}cli{% endif %}"])
    def test_a_project_template_is_only_listed(self, project, folder):
        done = check(project.write({f"{folder}/a.py": "import {{ slug }}\n"}), "--all")
        assert (done.status, f"skipped: {folder}/a.py" in done.out) == (0, True)
        assert check(project.write({f"{folder}/b.py": EVAL})).status == 1

    def test_an_excluded_one_passes(self, project):
        assert (
            check(project.write({"a.py": BROKEN, "lobbi.toml": 'exclude = ["a.py"]'})).status == 0
        )

    def test_one_skipped_in_the_base_may_be_edited_or_renamed_but_not_copied(self, repo):
        repo.commit({"a.py": BROKEN}).git("mv", "a.py", "b.py")
        assert change(repo, {}).status == 0
        assert change(repo.commit(), {"b.py": BROKEN + CLEAN}).status == 0
        assert change(repo, {"c.py": BROKEN}).status == 1

    def test_one_skipped_in_the_baseline_passes(self, project):
        project.write({"a.py": BROKEN}).lobbi("baseline")
        done = check(project, "--all")
        assert done.status == 0
        assert "skipped: a.py" in done.out

    def test_repairing_one_is_not_blamed_for_the_score(self, repo):
        repo.commit({"a.py": NESTED + BROKEN, "lobbi.toml": "fail_under = 99"})
        assert change(repo, {"a.py": NESTED}, phase="patterns").status == 0


@pytest.mark.parametrize("trigger", [{"b.py": "explode = 'private'\n"}, {"explode.txt": ""}])
class TestACrashingRule:
    @pytest.fixture(autouse=True)
    def _installed(self, plugin):
        plugin(CRASHING_PLUGIN)

    def test_is_named_while_the_others_report_cold_or_warm(self, project, trigger):
        project.write({"a.py": EVAL} | trigger)
        for done in (check(project), check(project)):
            assert done.status == 2
            assert "fragile crashed" in done.out
            assert "a.py:2: B307" in done.out
            assert "Traceback" not in done.text
            assert "private" not in done.text

    def test_only_warns_if_it_crashes_on_the_base_too(self, repo, trigger):
        assert change(repo.commit(), trigger).status == 2
        done = change(repo.commit(), {"c.py": CLEAN})
        assert done.status == 0
        assert "fragile crashed" in done.out

    def test_shows_its_traceback_on_request(self, project, trigger):
        assert "trial_plugin.py" in check(project.write(trigger), "--debug").err

    def test_keeps_a_baseline_from_being_written(self, project, trigger):
        assert project.write(trigger).lobbi("baseline").status == 2
        assert not (project.root / BASELINE).exists()
