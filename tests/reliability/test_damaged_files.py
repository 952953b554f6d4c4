"""Files that are damaged, or saved in another way, go through the readers and the rules."""

import random
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sandbox import Sandbox
from specimens import SPECIMENS

from lobbi_hooks.analysis.direct_dependencies import OTHER_MANIFESTS
from lobbi_hooks.project import snapshot
from lobbi_hooks.project.git import Repository
from lobbi_hooks.scan import Options, run_on_folder

ODD = [*"\r\f\x85\u2028é²İ\\\"'*([{", "\\ud800", "null", "[]", "{}", "9" * 5000, "..", ""]


def damaged(text, chance):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(pieces))
        pieces[at : at + chance.choice([0, 1, 1, 5])] = [
            chance.choice(chance.choice([ODD, pieces]))
        ]
    return "".join(pieces).encode()


def scanned(project):
    """With `debug`, a reader or a rule that crashes fails the test."""
    done = run_on_folder(project.root, Options(use_cache=False, debug=True))
    done.project.facts(OTHER_MANIFESTS)
    return done.report


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_file_crashes_nothing(project, seed):
    chance = random.Random(seed)
    for n in range(8):
        project.write({f"p{n}/{path}": damaged(text, chance) for path, text in SPECIMENS.items()})
    report = scanned(project)
    assert 0 < len(report.judgement.skipped) < 4 * len(SPECIMENS)
    for one in (one for one in report.findings if one.line):
        assert one.line <= len((project.root / one.path).read_bytes().splitlines())


@pytest.mark.parametrize("name", ["coverage.xml", "lcov.info"])
def test_a_damaged_coverage_report_is_read_or_named(project, name):
    lines = '<class filename="a.py"><lines><line number="1" hits="0"/></lines></class>'
    xml = f"<coverage><packages>{lines}</packages></coverage>"
    text, chance = xml if "xml" in name else "SF:a.py\nDA:1,0\nend_of_record\n", random.Random(0)
    project.write({"lobbi.toml": f"coverage = '{name}'", "a.py": "def pay(a):\n    return a\n"})
    runs = [project.write({name: damaged(text, chance)}).lobbi("--phase=tests") for _ in range(10)]
    assert all(one.status == 0 or one.err.startswith(f"lobbi: {name}, named by") for one in runs)
    assert any(one.status for one in runs)


def test_a_rename_that_lacks_a_name_is_passed_over(project):
    sql = "CREATE TABLE a (b int UNIQUE); ALTER TABLE a RENAME {} TO c;"
    assert scanned(project.write(SPECIMENS | {"a.sql": sql})).judgement.crashes == ()


def test_half_a_character_is_read(project):
    half = '"\\ud800"'
    files = {"package.json": f'{{"name": {half}}}', "Taskfile.yml": f"tasks: {{{half}: pytest}}"}
    files["setup.py"] = f"from setuptools import setup\nsetup(name={half})"
    files["a.py"] = 'def f(db): db.execute("select a from b where \\ud800 = 1")'
    assert scanned(project.write(files | {"a.ts": "f()"})).judgement.skipped == ()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        str.rstrip,
    ],
    ids=["Windows", "old Mac", "no last line end"],
)
def test_the_way_that_a_file_is_saved_changes_nothing(project, saved):
    plain = scanned(project.write(SPECIMENS))
    other = scanned(project.write({path: saved(text).encode() for path, text in SPECIMENS.items()}))
    assert other.findings == plain.findings
    assert other.judgement.skipped == plain.judgement.skipped == ()


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse such names")
@settings(max_examples=10)
@given(st.dictionaries(st.text(' \t\n\r"\\*:-é\udcff', min_size=1, max_size=6), st.binary()))
def test_git_gives_any_name_and_content_as_the_disk_does(tmp_path_factory, files):
    repo = Sandbox(tmp_path_factory.mktemp("names"))
    repo.git("init", "-q")
    git, root = Repository.around(repo.commit(files).root), repo.root
    trees = (
        snapshot.on_disk(root, git),
        snapshot.staged(root, git),
        snapshot.committed(root, git, "HEAD"),
    )
    disk, index, commit = ({path: one.read(path) for path in one.paths} for one in trees)
    assert disk == index == commit
    assert sorted(disk.values()) == sorted(files.values())


def test_half_a_surrogate_pair_in_a_route_crashes_nothing(project):
    urls = r"""
        from django.urls import include, path
        def page(request): ...
        urlpatterns = [path("\ud800/", page, name="\ud800"), path("a/", include("\ud800"))]
    """
    judgement = project.write({"urls.py": urls}).scan(debug=False).judgement
    assert (judgement.crashes, judgement.skipped) == ((), ())


def test_a_half_written_migration_crashes_nothing(project):
    up = 'export const up = (db) => db.schema.createIndex("a").on()'
    assert scanned(project.write({"migrations/1.js": up})).judgement.skipped == ()


def test_a_script_may_hold_a_nul_but_utf_16_is_named(project):
    text = "const gap = 'a\0b'\nel.innerHTML = location.hash + gap\n"
    report = scanned(project.write({"a.ts": text, "b.ts": text.encode("utf-16")}))
    assert [(one.path, one.line) for one in report.findings if one.rule == "xss-sink"] == [
        ("a.ts", 2)
    ]
    assert [one.path for one in report.judgement.skipped] == ["b.ts"]


VIEW = """
    from django.urls import path
    from django.views import View
    class Run(View):
        def get(self, request): return self.run(eval(request.GET["a"]))
        def run({}): return eval(str(rest))
    urlpatterns = [path("a/", Run.as_view())]
"""


@pytest.mark.parametrize("parameters", ["*rest", "**rest", "*, rest", "self, rest=f''"])
def test_a_method_may_have_any_parameters(project, parameters):
    text = (
        VIEW.format(parameters) + f"    class Other(View):\n        def post({parameters}): ...\n"
    )
    text += "    urlpatterns += [path('b/', Other.as_view())]"
    found = scanned(project.write({"urls.py": text})).findings
    assert ("code-injection", 4) in [(one.rule, one.line) for one in found]


def test_a_crash_among_the_routes_does_not_cost_the_report(project, monkeypatch):
    monkeypatch.setattr("lobbi_hooks.analysis.entrypoints.service.js_entry_points", None)
    report = project.write({"urls.py": VIEW.format("self, rest")}).lobbi("--format=json").json
    assert "missing-auth" in [one["rule"] for one in report["crashes"]]
    assert report["suggestions"][0]["rule"] == "code-injection"
