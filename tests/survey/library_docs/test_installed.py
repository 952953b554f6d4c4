import json
import re
import sys

import pytest
from packaged import installed
from sandbox import Sandbox

PYTHON = {"requirements.txt": "Tin_Opener<2\n"}
GEMSPEC = """
    Gem::Specification.new do |s|
      s.licenses = ["MIT".freeze]
      s.add_runtime_dependency(%q<lever>.freeze, [">= 2".freeze])
      s.add_development_dependency(%q<oil>.freeze, [">= 0".freeze])
    end
"""


def test_a_python_package(docs, registry):
    code = {
        "app.py": "import os\nfrom tin_opener.lid import lift\n",
        "a_test.py": "import tin_opener",
    }
    run = docs(PYTHON | installed("1.2") | code, "--online")
    assert run.facts == [
        "Version: `1.2`, installed; declared at `requirements.txt:1 <2`.",
        "Requires: `Python >=3.9` and `lever>=2`.",
        "Licence: `MIT`.",
        "Deprecation: no notice in this copy.",
        "Used in 2 files: `app.py:2` and `a_test.py:1`.",
    ]
    (name,) = run.sources
    assert re.fullmatch(r"tin-opener-\d{8}T\d{6}Z\.md", name)
    assert run.summary.count(f"[source: sources/{name}]") == 5
    assert all(words in run.source for words in ("Opens tins", "lever>=2", "MIT", "app.py:2"))
    assert "README" not in run.source
    assert f"(sources/{name})" in (run.folder / "INDEX.md").read_text()
    assert "1 new" in (run.folder / "README.md").read_text()
    assert not registry.asked


@pytest.mark.parametrize(
    ("files", "home", "expected"),
    [
        (
            {
                "web/package.json": '{"dependencies": {"@tin/opener": "^1"}}',
                "web/a.ts": "import lift from '@tin/opener/lid';",
                "node_modules/@tin/opener/package.json": '{"version": "1.2.0", "license": '
                '{"type": "MIT"}, "dependencies": {"lever": "^2"}}',
                "node_modules/@tin/opener/readme.md": b"\xef\xbb\xbfOpens tins\r\n",
            },
            {},
            "`lever ^2` `MIT` `web/a.ts:1`",
        ),
        (
            {
                "Cargo.toml": "[dependencies]\ntin-opener = '1'\n",
                "Cargo.lock": "[[package]]\nname = 'tin-opener'\nversion = '1.2.0'\n"
                "[[package]]\nname = 'tin-opener'\nversion = '2.0.0'\n",
                "src/main.rs": "// tin_opener::old\nuse tin_opener::Lid;",
            },
            {
                "registry/src/index/tin-opener-1.2.0/Cargo.toml": "[package]\nversion = '1.2.0'\n"
                "license = 'MIT'\n[dependencies.lever]\nversion = '2'\n",
                "registry/src/index/tin-opener-1.2.0/README.md": "Opens tins",
            },
            "`lever 2` `MIT` `src/main.rs:2`",
        ),
        (
            {
                "go.mod": "module a\nrequire example.com/Tin v1.2.0\n",
                "a.go": 'package a\nimport (\n\tt "example.com/Tin/lid"\n)\n',
            },
            {
                "example.com/!tin@v1.2.0/go.mod": "// Deprecated: use a ring pull.\n"
                "module example.com/Tin\nrequire example.com/lever v2.0.0\n",
                "example.com/!tin@v1.2.0/README.md": "Opens tins",
            },
            "`example.com/lever v2.0.0` `use a ring pull.` `a.go:3`",
        ),
        (
            {
                "Gemfile": "gem 'tin-opener'\n",
                "Gemfile.lock": "GEM\n  specs:\n    tin-opener (1.2.0-java)\n",
                "a.rb": "require 'tin/opener'",
                "vendor/bundle/ruby/3.3.0/specifications/tin-opener-1.2.0-java.gemspec": GEMSPEC,
                "vendor/bundle/ruby/3.3.0/gems/tin-opener-1.2.0-java/README.md": "Opens tins",
            },
            {},
            "`lever >= 2` `MIT` `a.rb:1`",
        ),
    ],
    ids=["npm", "cargo", "go", "gem"],
)
def test_other_ecosystems(docs, tmp_path, files, home, expected):
    Sandbox(tmp_path / "home").write(home)
    run = docs(files)
    assert "1.2.0`, installed" in run.facts[0]
    assert re.findall("`.+?`", " ".join(run.facts[1:])) == re.findall("`.+?`", expected)
    assert "Opens tins" not in run.source
    assert str(tmp_path) not in run.source


def test_lobbis_environment_counts_only_when_it_is_in_use(docs, monkeypatch):
    files = {"requirements.txt": "msgspec\n"}
    assert "no installed copy; install it, or use" in docs(files).summary
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert not docs().sources
    monkeypatch.delenv("PRE_COMMIT")
    assert "installed" in docs().facts[0]
    assert not docs({"my env/pyvenv.cfg": ""}, "--no-cache").sources


def test_an_environment_made_for_lobbi_counts_only_with_the_project_in_it(
    project, docs, monkeypatch
):
    site = "tools/lib/python3.12/site-packages"
    monkeypatch.setattr(sys, "prefix", str(project.root / "tools"))
    assert not docs(PYTHON | installed("1.2", site) | {"tools/pyvenv.cfg": ""}).sources
    record = json.dumps({"url": project.root.resolve().as_uri()})
    assert docs({f"{site}/shop-1.dist-info/direct_url.json": record}).sources


def test_each_member_has_its_own_environment(docs):
    files = {f"{name}/requirements.txt": "tin-opener\n" for name in "ab"}
    files |= installed("1.0", "a/.venv/Lib/site-packages") | installed("2.0")
    run = docs(files)
    assert [fact[:14] for fact in run.facts[::5]] == ["Version: `1.0`", "Version: `2.0`"]
    assert len(run.sources) == 2


def test_a_packages_words_stay_text_and_its_links_are_not_followed(project, docs, tmp_path):
    manifest = {
        "version": "1<img>",
        "description": "```\n<script>\x1b[2J",
        "license": "x\n# [a](b)",
        "dependencies": {"a": "https://me:pw@h/a"},
    }
    project.write(
        {
            "package.json": json.dumps({"dependencies": {"tin": "1", "../up": "1", "odd": "1"}}),
            "node_modules/tin/package.json": json.dumps(manifest),
            "node_modules/odd/package.json": '{"version": 1, "license": 2, "dependencies": [3]}',
            "up/package.json": '{"version": "1"}',
        }
    )
    (tmp_path / "private").write_text("private words")
    (project.root / "node_modules/tin/LICENSE").symlink_to(tmp_path / "private")
    run = docs()
    assert not re.search("<script>|\x1b|private words", run.source.partition("## Facts")[0])
    assert run.facts[1:3] == ["Requires: `a https://h/a`.", "Licence: `x # [a](b)`."]
    assert "<img>" not in run.summary
    assert run.summary.count("no installed copy") == run.summary.count("cannot be read") == 1
    assert docs().sources == run.sources


@pytest.mark.parametrize("manifest", ["{", "{}"])
def test_a_damaged_copy_is_not_called_absent(docs, manifest):
    files = {
        "package.json": '{"dependencies": {"a": "1"}}',
        "node_modules/a/package.json": manifest,
    }
    assert "an installed copy that cannot be read" in docs(files).summary
