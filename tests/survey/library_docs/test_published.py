import gzip
import json

import pytest
from loopback_registry import serving
from packaged import metadata, tarred, zipped

PYTHON = {"requirements.txt": "tin-opener<2\n"}
WHEEL = "tin_opener-1.2-py3-none-any.whl"
GEM = "--- !ruby/object:Gem::Specification\nversion: !ruby/object:Gem::Version\n  version: 1.2.0\n"


def simple_page(**marks):
    files = [
        {"filename": f"tin_opener-{number}.tar.gz", "url": "no"}
        for number in ("1.1", "1.3b1", "2.0")
    ]
    files += [{"filename": "tin_opener-1.4.tar.gz", "url": "no", "yanked": "broken"}]
    files += [{"filename": WHEEL, "url": f"../../files/{WHEEL}#sha256=00", **marks}]
    return {"/PYPI/tin-opener/": json.dumps({"files": files})}


def packument(latest, **manifest):
    versions = {"1.2.0": {"license": "MIT", **manifest}, latest: {"license": "MIT", **manifest}}
    readme = "Opens tins" if latest == "1.2.0" else "Of another version"
    return json.dumps({"dist-tags": {"latest": latest}, "versions": versions, "readme": readme})


CASES = {
    "metadata file": (
        PYTHON,
        simple_page(**{"core-metadata": True}) | {f"/files/{WHEEL}.metadata": metadata("1.2")},
    ),
    "wheel": (
        PYTHON,
        simple_page() | {f"/files/{WHEEL}": zipped({"t-1.2.dist-info/METADATA": metadata("1.2")})},
    ),
    "locked source archive on an HTML page": (
        PYTHON | {"uv.lock": "[[package]]\nname = 'tin-opener'\nversion = '1.2'\n"},
        {
            "/PYPI/tin-opener/": '<a href="/t-1.2.tar.gz">t</a><a href="/t-1.9.tar.gz">t</a>',
            "/t-1.2.tar.gz": tarred({"t-1.2/PKG-INFO": metadata("1.2")}),
        },
    ),
    "npm's latest": (
        {"package.json": '{"dependencies": {"@tin/opener": "^1.0.0"}}'},
        {"/NPM/@tin%2Fopener": packument("1.2.0")},
    ),
    "npm's older": (
        {"package.json": '{"dependencies": {"tin": "~1.2"}}'},
        {
            "/NPM/tin": packument("1.3.0", dist={"tarball": "/tin.tgz"}),
        },
    ),
    "crate": (
        {"Cargo.toml": "[dependencies]\ntin = '1'\n"},
        {
            "/CRATES/3/t/tin": '{"vers": "1.2.0"}\n{"vers": "1.3.0", "yanked": true}\n',
            "/CRATES/config.json": '{"dl": "/crates"}',
            "/crates/tin/1.2.0/download": tarred(
                {
                    "tin-1.2.0/Cargo.toml": "package.license = 'MIT'",
                    "tin-1.2.0/README": "Opens tins",
                }
            ),
        },
    ),
    "go": (
        {"go.mod": "module a\nrequire example.com/Tin v1.2.0\n"},
        {
            "/GO/example.com/!tin/@v/v1.2.0.zip": zipped(
                {
                    "example.com/Tin@v1.2.0/README": "Opens tins",
                    "example.com/Tin@v1.2.0/LICENSE": "MIT",
                }
            )
        },
    ),
    "gem": (
        {"Gemfile": "gem 'tin', '~> 1.0'\n"},
        {
            "/RUBYGEMS/info/tin": "---\n1.2.0 lever:>= 2|checksum:00\n1.2.0-java |\n2.0.0 |\n",
            "/RUBYGEMS/gems/tin-1.2.0.gem": tarred(
                {
                    "metadata.gz": gzip.compress(f"{GEM}licenses:\n- MIT\n".encode()),
                    "data.tar.gz": tarred({"README.md": "Opens tins"}),
                },
                "w",
            ),
        },
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_version_that_the_project_means_is_fetched(docs, registry, case):
    files, replies = CASES[case]
    registry.replies |= replies
    assert not docs(files).sources
    assert not registry.asked
    run = docs({}, "--online")
    assert "1.2" in run.facts[0].partition("in the registry")[0]
    assert "MIT" in run.facts[2]
    assert "README" not in run.source
    assert registry.asked.keys() == replies.keys()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("reply", [(429, {}), b"PK\xff", '{"files": 1, "versions": [], "dl": 2}'])
def test_a_failure_gives_a_reason_and_no_copy(docs, registry, case, reply):
    files, replies = CASES[case]
    registry.replies |= replies | {list(replies)[-1]: reply}
    run = docs(files, "--online")
    assert not run.sources
    assert "no installed copy; the" in run.summary


def test_deprecation_and_withdrawal_are_told(docs, registry):
    registry.replies |= simple_page(yanked=True, **{"core-metadata": {"sha256": "00"}})
    registry.replies[f"/files/{WHEEL}.metadata"] = metadata("1.2")
    registry.replies["/NPM/tin-opener"] = packument("1.2.0", deprecated="Use a ring pull")
    files = {
        "requirements.txt": "tin-opener==1.2",
        "package.json": '{"dependencies": {"tin-opener": "*"}}',
    }
    run = docs(files, "--online")
    assert run.facts[3::5] == [
        "Deprecation: `this version is withdrawn (yanked)`.",
        "Deprecation: `Use a ring pull`.",
    ]
    assert len(run.sources) == 2


def test_what_comes_from_elsewhere_is_not_looked_up(docs, registry):
    listed = {"mine": "file:../mine", "fork": "github:a/b", "../../up": "1"}
    assert not docs({"package.json": json.dumps({"dependencies": listed})}, "--online").sources
    assert not registry.asked


@pytest.mark.parametrize("is_own_host", [True, False])
def test_credentials_stay_with_the_index(docs, registry, is_own_host):
    with pytest.MonkeyPatch.context() as patch, serving(patch) as other:
        holder = registry if is_own_host else other
        patch.setenv("LOBBI_PYPI_URL", registry.url.replace("//", "//me:word@"))
        listed = [{"filename": "tin-1.2.tar.gz", "url": f"{holder.url}/t.tgz"}]
        registry.replies["/tin/"] = json.dumps({"files": listed})
        holder.replies["/t.tgz"] = tarred({"t-1.2/PKG-INFO": metadata("1.2")})
        run = docs({"requirements.txt": "tin"}, "--online")
    assert ("Authorization" in holder.asked["/t.tgz"]) is is_own_host
    assert "word" not in run.source + run.summary
