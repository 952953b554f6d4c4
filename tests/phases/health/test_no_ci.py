import pytest


@pytest.mark.parametrize(
    ("path", "findings"),
    [
        (".github/workflows/tests.yaml", 0),
        (".forgejo/workflows/ci.yml", 0),
        (".travis.yml", 0),
        (".woodpecker/test.yml", 0),
        ("azure-pipelines.yml", 0),
        ("bitbucket-pipelines.yml", 0),
        ("Jenkinsfile", 0),
        (".github/workflows/README.md", 1),
        (".github/FUNDING.yml", 1),
        ("vendor/lib/.travis.yml", 1),
    ],
)
def test_what_counts_as_ci(project, path, findings):
    assert len(project.findings("no-ci", {"shop.py": "TAX = 2", path: "a: b"})) == findings
