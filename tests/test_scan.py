"""Promises of the whole pipeline: one score through every door, warm or cold, padded or not."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import BROKEN, CLEAN, EVAL, NESTED, OTHER_EVAL, SECRET, filler, prints
from sandbox import Sandbox

from lobbi_hooks.plugins import Registry

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["requests"]\n',
    "shop/__init__.py": "",
    "shop/orders.py": "import shop.rules\n" + NESTED + prints(7),
    "shop/rules.py": "import shop.orders\n" + EVAL,
    "tests/test_shop.py": "def test_nothing():\n    pass\n",
}
PATHS = st.sampled_from([*SHOP, "shop/auth.py", "tests/test_more.py", "vendor/lib.py"]).filter(
    lambda path: path.endswith(".py")
)
TEXTS = st.sampled_from([CLEAN, EVAL, OTHER_EVAL, SECRET, BROKEN, *list(SHOP.values())[1:]])
STEPS = st.one_of(
    st.tuples(st.just("write"), PATHS, TEXTS),
    st.tuples(st.just("rename"), PATHS, PATHS),
    st.tuples(st.just("delete"), PATHS, st.none()),
)


def test_the_three_doors_give_the_same_scores(repo, tmp_path):
    repo.write(SHOP).git("add", "-A")
    checked = repo.lobbi("check", "--format=json").json["scores"]
    assert repo.run("pytest", "--lobbi", "--lobbi-json", tmp_path / "report.json").status == 0
    assert json.loads((tmp_path / "report.json").read_text())["scores"] == checked
    assert repo.lobbi("hook", "--format=json").json["scores"] == checked
    assert 0 < checked["overall"] < 100
    for name, value in checked["phases"].items():
        assert repo.lobbi("hook", name, "--format=json").json["scores"]["phases"] == {name: value}


def test_neither_git_nor_line_endings_nor_hash_seeds_enter_the_report(repo, tmp_path):
    windows = {p: b"\xef\xbb\xbf" + t.replace("\n", "\r\n").encode() for p, t in SHOP.items()}
    copy = Sandbox(tmp_path / "copy").write(windows)
    command = "lobbi", "--format=json"
    ours = repo.commit(SHOP).run(*command, env={"PYTHONHASHSEED": "1"})
    assert copy.run(*command, env={"PYTHONHASHSEED": "2"}).json == ours.json


def test_phases_weigh_what_they_declare_unless_configured(project):
    weights = {name: phase.weight for name, phase in Registry().phases.items()}
    assert weights == dict(health=10, patterns=15, tests=15, security=25, ux=10, performance=25)  # noqa: C408
    project.write(SHOP | {"lobbi.toml": "[phases.patterns]\nweight = 0"})
    scores = project.scan("patterns", "security").scores
    assert scores.overall.value == scores.phases["security"].value != scores.of("patterns").value


@settings(max_examples=12)
@given(steps=st.lists(STEPS, min_size=2, max_size=4))
def test_a_warm_run_equals_a_cold_one(tmp_path_factory, steps):
    project = Sandbox(tmp_path_factory.mktemp("warm")).write(SHOP)
    project.scan()
    for action, path, detail in steps:
        file = project.root / path
        if action == "write":
            project.write({path: detail})
        elif file.exists():
            data = file.read_bytes()
            file.unlink()
            project.write({detail: data} if action == "rename" else {})
        assert project.scan() == project.scan(use_cache=False)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A project large enough for its size to divide its burden, and its scores."""
    project = Sandbox(tmp_path_factory.mktemp("large"))
    project.write(SHOP | {f"shop/part{n}.py": filler(250) for n in range(10)})
    return project, project.scan().scores


@settings(max_examples=12)
@given(
    padding=st.sampled_from(["\n", "   \n", "# a remark\n", '"""Words."""\n']),
    times=st.integers(1, 3000),
    paths=st.sets(
        st.sampled_from(["shop/rules.py", "shop/new.py", "tests/test_new.py"]), min_size=1
    ),
)
def test_padding_raises_no_score(large, padding, times, paths):
    project, before = large
    project.write({path: (SHOP.get(path, "") + padding * times).encode() for path in paths})
    after = project.scan().scores
    for path in paths:
        (project.root / path).unlink()
    project.write(SHOP)
    for name in (None, *before.phases):
        assert after.of(name) == before.of(name) or after.of(name).value <= before.of(name).value


@pytest.mark.parametrize("path", ["tests/test_big.py", "vendor/big.py", "legacy/big.py"])
def test_code_that_a_phase_does_not_look_at_does_not_dilute_it(project, path):
    project.write({"a.py": EVAL, path: filler(5000), "lobbi.toml": 'exclude = ["legacy"]'})
    assert project.scan("security").scores.overall.value == 87.4
