import pytest


def test_a_group_is_one_finding_with_a_shortest_cycle(project):
    files = {
        "a.py": "import b",
        "b.py": "import c",
        "c.py": "import a\nimport b",
        "d.py": "import a",
    }
    (finding,) = project.findings("import-cycle", files)
    assert [(one.path, one.line) for one in finding.evidence] == [("b.py", 1), ("c.py", 2)]
    assert finding.message.endswith("b.py -> c.py -> b.py, one of the cycles among 3 modules.")


@pytest.mark.parametrize(
    ("back", "found"),
    [
        ("try:\n    import a\nexcept ImportError:\n    pass", 1),
        ("class B:\n    from a import A", 1),
        ("def b():\n    import a", 0),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import a", 0),
        ("if __name__ == '__main__':\n    import a", 0),
    ],
)
def test_only_imports_at_load_count(project, back, found):
    assert len(project.findings("import-cycle", {"a.py": "import b", "b.py": back})) == found


@pytest.mark.parametrize(("taken", "found"), [("errors", 0), ("VERSION", 1)])
def test_a_submodule_is_no_edge_to_its_package(project, taken, found):
    files = {
        "kit/__init__.py": "VERSION = 1\nfrom .client import Client",
        "kit/client.py": f"from . import {taken}",
        "kit/errors.py": "",
    }
    assert len(project.findings("import-cycle", files)) == found


def test_vendored_cycles_are_left_alone(project):
    files = {"vendor/a.py": "from . import b", "vendor/b.py": "from . import a"}
    assert project.findings("import-cycle", files) == []


def test_a_rename_makes_nothing_new_and_another_cycle_does(repo):
    repo.commit({"a.py": "import b\nclass A: ...", "b.py": "import a\nclass B: ..."})
    repo.git("mv", "a.py", "z.py")
    repo.write({"b.py": "import z\nclass B: ...", "c.py": "import d\nC = 1", "d.py": "import c"})
    report = repo.lobbi("check", "--base", "HEAD", "--phase", "patterns", "--format", "json").json
    assert {one["path"]: one["new"] for one in report["findings"]} == {"b.py": False, "c.py": True}
