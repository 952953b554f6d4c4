import pytest

from lobbi_hooks.analysis.direct_dependencies import DirectDependency
from lobbi_hooks.survey.library_docs.versions import Ecosystem, Locks, best

VERSIONS = ["0.2.0", "0.2.5", "0.3.0", "1.2.0", "1.2.9", "1.10.0", "2.0.0", "3.0.0-rc.1"]


@pytest.mark.parametrize(
    ("ecosystem", "requirement", "expected"),
    [
        ("npm", "", "2.0.0"),
        ("npm", "latest", "2.0.0"),
        ("npm", "^1.2.0", "1.10.0"),
        ("npm", "^0.2.0", "0.2.5"),
        ("npm", "~1.2.0", "1.2.9"),
        ("npm", "1.2.0", "1.2.0"),
        ("npm", "1.2.x", "1.2.9"),
        ("npm", ">=0.2 <1.3 || ^9", "1.2.9"),
        ("npm", "0.2 - 1.2", "1.2.9"),
        ("npm", "^3.0.0-rc.1", "3.0.0-rc.1"),
        ("npm", "^4", ""),
        ("crates.io", "1.2", "1.10.0"),
        ("crates.io", "1.2.*", "1.2.9"),
        ("crates.io", "=1.2.0", "1.2.0"),
        ("RubyGems", "~> 1.2", "1.10.0"),
        ("RubyGems", "~> 1.2.0, != 1.2.9", "1.2.0"),
        ("PyPI", "~=1.2.0", "1.2.9"),
        ("PyPI", "^1.2", "1.10.0"),
    ],
)
def test_the_newest_allowed_version(ecosystem, requirement, expected):
    wanted = DirectDependency("tin", Ecosystem(ecosystem), requirement, "manifest", 1, True, "tin")
    assert best(wanted, "", VERSIONS) == expected


LOCKS = {
    "yarn 1": (
        "yarn.lock",
        '"@a/b@^1.1", "@a/b@^1.2.0":\r\n  version "1.2.9"\r\n"@a/b@^1.9":\r\n  version "1.10.0"',
    ),
    "yarn": ("yarn.lock", '"@a/b@npm:^1.1, @a/b@npm:^1.2.0":\n  version: 1.2.9\n'),
    "old Mac": ("yarn.lock", '# a\r\r"@a/b@^1.2.0":\r  version "1.2.9"\r'),
    "pnpm": (
        "pnpm-lock.yaml",
        "importers:\n  web:\n    dependencies:\n      '@a/b':\n"
        "        specifier: ^1.2.0\n        version: 1.2.9(react@19.0.0)\n",
    ),
    "pipenv": (
        "Pipfile.lock",
        '{"_meta": {"sources": []}, "default": {"a": {"version": "==1.2.9"}}}',
    ),
}


@pytest.mark.parametrize(("file", "text"), LOCKS.values(), ids=LOCKS)
def test_the_locked_version_is_the_one_meant(tmp_path, file, text):
    (tmp_path / file).write_bytes(text.encode())
    ecosystem, name = (Ecosystem.PYPI, "a") if "Pipfile" in file else (Ecosystem.NPM, "@a/b")
    dependency = DirectDependency(name, ecosystem, "^1.2.0", "web/manifest", 1, True, name)
    assert Locks(tmp_path).version_of(dependency) == "1.2.9"


def test_a_broken_lock_file_is_named(project):
    project.write({"package.json": '{"dependencies": {"a": "1"}}', "pnpm-lock.yaml": "a:\n\tb: ["})
    assert "pnpm-lock.yaml cannot be read" in project.lobbi("docs").out
