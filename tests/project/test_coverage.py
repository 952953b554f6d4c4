import pytest
from linking import linked

from lobbi_hooks.core.config import Config
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.project.coverage import load_coverage

FILES = dict.fromkeys(["src/shop/db.py", "src/blog/db.py", "src/shop/café.py"], "")
LINES = {1: True, 2: False}


def cobertura(name, *sources):
    return (
        f"<coverage><sources>{''.join(f'<source>{path}</source>' for path in sources)}</sources>"
        f'<packages><package><classes><class filename="{name}"><lines><line number="1" hits="3"/>'
        '<line number="2" hits="0"/></lines></class></classes></package></packages></coverage>'
    )


def lcov(name):
    return f"TN:\nSF:{name}\nDA:1,3,checksum\nDA:2,0\nend_of_record\n"


def loaded(project, report):
    found = linked(project, FILES | ({} if report is None else {"out/report": report}))
    found.config = Config(coverage="./out/report")
    return load_coverage(found), found.notes


@pytest.mark.parametrize(
    "report",
    [
        cobertura("src/shop/db.py"),
        cobertura("db.py", "/ci/build/src/shop"),
        cobertura("shop\\db.py", "C:\\build\\src"),
        cobertura("shop/db.py", "/venv/lib/site-packages"),
        cobertura("src/shop/db.py").encode("utf-16"),
        lcov("/ci/build/src/shop/db.py"),
        lcov("../src/shop/db.py"),
        lcov("src/shop/db.py").replace("\n", "\r\n").encode("utf-8-sig"),
        lcov("src/shop/db.py") + "SF:src/shop/db.py\nDA:1,0\nend_of_record\n",
    ],
)
def test_a_reported_path_is_found_in_the_project(project, report):
    assert loaded(project, report) == ({"src/shop/db.py": LINES}, [])


@pytest.mark.parametrize(
    ("rows", "ran"),
    [
        ("FN:5,f FNDA:2,f", True),
        ("FN:5,9,f FNDA:0,f", False),
        ("FN:5,f FNDA:2,f DA:5,0", False),
        ("BRDA:5,0,0,1 BRDA:5,0,1,3", True),
        ("BRDA:5,0,0,1 BRDA:5,0,g(a,b),-", False),
        ("DA:5,0 BRDA:5,0,0,1 BRDA:5,0,1,0", True),
        ("DA:5,1 BRDA:5,0,0,0", True),
    ],
)
def test_lcov_branches_and_functions_count_as_in_diff_cover(project, rows, ran):
    report = "\n".join(["SF:src/shop/db.py", *rows.split(), "end_of_record"])
    assert loaded(project, report)[0] == {"src/shop/db.py": {5: ran}}


def test_names_may_have_accents(project):
    assert loaded(project, lcov("shop/café.py"))[0] == {"src/shop/café.py": LINES}


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (None, "is missing"),
        (lcov("/ci/other/db.py"), "names no file"),
        (cobertura("db.py", "/ci/src/shop", "/ci/src/blog"), "names no file"),
    ],
)
def test_a_report_that_tells_nothing_is_noted(project, report, cause):
    found, (note,) = loaded(project, report)
    assert found == {}
    assert cause in note


@pytest.mark.parametrize(
    "report",
    ["", "{}", "<coverage>", "<testsuites/>", "SF:a.py\nDA:1", "SF:a.py\nDA:x,1", b"SQLite\0"],
)
def test_a_malformed_report_names_the_file_and_the_key(project, report):
    with pytest.raises(LobbiError, match="out/report, named by `coverage`"):
        loaded(project, report)


def test_a_commit_may_repair_a_tracked_report(repo):
    repo.commit(FILES | {"lobbi.toml": "coverage = 'cov.xml'", "cov.xml": "<coverage>"})
    assert repo.lobbi("report", "--phase", "tests").status == 2
    repo.write({"cov.xml": cobertura("src/shop/db.py")}).git("add", "-A")
    assert repo.lobbi("check", "--staged", "--phase", "tests").status == 0
