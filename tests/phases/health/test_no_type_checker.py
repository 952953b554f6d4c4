import pytest


@pytest.mark.parametrize(
    ("files", "findings"),
    [
        ({"pyproject.toml": "[tool.ty.rules]"}, 0),
        ({"pyrefly.toml": ""}, 0),
        ({"setup.cfg": "[mypy-shop.*]\nstrict = true"}, 0),
        ({"Jenkinsfile": "steps { sh 'basedpyright' }"}, 0),
        ({".ci/run": "#!/bin/sh\nuv run mypy"}, 0),
        ({"py.typed": "", "Makefile": "clean:\n\tfind . -name .mypy_cache -delete"}, 1),
    ],
)
def test_what_counts_as_a_type_checker(project, files, findings):
    assert len(project.findings("no-type-checker", {"shop.py": "TAX = 2"} | files)) == findings
