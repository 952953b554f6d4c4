import os
import threading

import pytest

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.project.registries import Latest, latest_versions, web
from lobbi_hooks.project.registries.indexes import Indexes

each_registry = pytest.mark.parametrize("ecosystem", Ecosystem)


@pytest.fixture
def latest(project, registry):
    def ask(ecosystem, name="widget"):
        wanted = ecosystem, name, "manifest"
        return latest_versions([wanted], Indexes(project.root))[wanted]

    return ask


@each_registry
def test_pre_releases_and_withdrawn_releases_are_not_the_latest(registry, latest, ecosystem):
    registry.publish(ecosystem, "widget", ["1.2.0", "1.10.0", "1.12.0-rc1"], ["1.11.0"])
    assert latest(ecosystem).version.removeprefix("v") == "1.10.0"


@each_registry
def test_a_package_with_only_pre_releases_is_unknown(registry, latest, ecosystem):
    registry.publish(ecosystem, "widget", ["1.0.0-rc1"])
    assert latest(ecosystem) == Latest(None, "it has only pre-releases or withdrawn releases")


@each_registry
@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ((404, {}), "does not have it"),
        ((410, {}), "does not have it"),
        ((429, {"Retry-After": 300}), "limiting requests"),
        ((503, {}), "status 503"),
        ((200, {"Content-Length": 50}), "cut short"),
        (lambda handler: handler.server.closing.wait() and "", "took too long"),
        ("x" * 2000, "too large"),
        ('{"files": 3, "vers": []}', ""),
    ],
    ids=["missing", "gone", "limited", "down", "cut", "slow", "large", "odd"],
)
def test_a_failed_look_up_is_unknown(registry, latest, monkeypatch, ecosystem, reply, why):
    monkeypatch.setattr(web, "SECONDS_EACH", 0.1 if callable(reply) else 10)
    monkeypatch.setattr(web, "MAX_BYTES", 1000)
    monkeypatch.setattr(web._RETRY, "backoff_factor", 0)
    registry.replies[registry.publish(ecosystem, "widget", ["1.0.0"])] = reply
    found = latest(ecosystem)
    assert found.version is None
    assert why in found.why_unknown


def test_look_ups_overlap(project, registry):
    both = threading.Barrier(2, timeout=5)
    for name in ("a", "b"):
        registry.replies[f"/RUBYGEMS/info/{name}"] = lambda _: (both.wait(), "---\n1.0-java |")[1]
    wanted = [(Ecosystem.RUBYGEMS, name, "Gemfile") for name in "ab"]
    assert set(latest_versions(wanted, Indexes(project.root)).values()) == {Latest("1.0")}


def test_the_html_form_of_the_simple_api(registry, latest):
    registry.replies["/PYPI/widget/"] = (
        '<a href="../f/widget-2.0-py3-none-any.whl#sha256=0">a</a><a href="widget-1.egg">b</a>'
        '<a data-yanked href="/widget-3.0.tar.gz">c</a>'
    )
    assert latest(Ecosystem.PYPI).version == "2.0"


def test_a_link_is_percent_encoded(registry, latest):
    registry.replies["/PYPI/widget/"] = '<a href="widget-2.1%2Bcpu-py3-none-any.whl">a</a>'
    assert latest(Ecosystem.PYPI).version == "2.1"


@pytest.mark.parametrize(
    ("entry", "sent"),
    [("machine 127.0.0.1", "Basic bWU6cEBzcw=="), ("machine other", None), ("default", None)],
)
def test_netrc_gives_a_named_host_its_login(project, registry, latest, monkeypatch, entry, sent):
    project.write({"netrc": f"{entry} login me password p@ss\n"})
    monkeypatch.setenv("NETRC", str(project.root / "netrc"))
    path = registry.publish(Ecosystem.PYPI, "widget", ["1.0"])
    assert latest(Ecosystem.PYPI).version == "1.0"
    assert registry.asked[path]["Authorization"] == sent


def test_go_majors_are_modules_of_their_own(registry, latest, monkeypatch):
    for suffix, version in (("", "1.4.0"), ("/v2", "2.1.0"), ("/v3", "3.0.0-beta1")):
        registry.publish(Ecosystem.GO, f"example.com/!acme/kit{suffix}", [version])
    registry.publish(Ecosystem.GO, "example.com/old", ["0.30.0", "11.0.0+incompatible"])
    assert latest(Ecosystem.GO, "example.com/Acme/kit").version == "v2.1.0"
    assert latest(Ecosystem.GO, "example.com/old").version == "v0.30.0"
    registry.asked.clear()
    monkeypatch.setenv("GOPRIVATE", "*.com/Acme")
    assert latest(Ecosystem.GO, "example.com/Acme/kit").version is None
    assert not registry.asked


@pytest.mark.parametrize(
    ("ecosystem", "place", "setting"),
    [
        (Ecosystem.PYPI, "PIP_INDEX_URL", "URL"),
        (Ecosystem.PYPI, "UV_DEFAULT_INDEX", "ours=URL"),
        (Ecosystem.PYPI, "uv.toml", '[[index]]\nurl = "URL"\ndefault = true'),
        (Ecosystem.PYPI, "pyproject.toml", '[tool.uv]\nindex-url = "URL"'),
        (Ecosystem.PYPI, "home/.config/pip/pip.conf", "[global]\nindex-url = URL"),
        (Ecosystem.NPM, "npm_config_registry", "URL"),
        (Ecosystem.NPM, ".npmrc", "registry = URL/"),
        (Ecosystem.NPM, "home/.npmrc", "registry=URL"),
        (Ecosystem.GO, "GOPROXY", "URL,direct"),
    ],
)
def test_the_users_index_is_chosen(project, monkeypatch, ecosystem, place, setting):
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_", "NPM_", "GO", "XDG_", "APPDATA", "VIRTUAL")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.root / "home"))
    value = setting.replace("URL", "http://me:hunter2@127.0.0.1:9/token/simple")
    if "." in place:
        project.write({place: value})
    else:
        monkeypatch.setenv(place, value)
    assert repr(Indexes(project.root).of(ecosystem, "widget", "manifest")[-1]) == "127.0.0.1:9"


def test_credentials_are_sent_to_their_own_host_only(registry, latest, monkeypatch):
    from loopback_registry import serving

    with serving(monkeypatch) as other:
        monkeypatch.setenv("LOBBI_PYPI_URL", registry.url.replace("//", "//me:p%40ss@"))
        registry.replies["/widget/"] = (302, {"Location": f"{other.url}/moved"})
        assert "p@ss" not in repr(latest(Ecosystem.PYPI))
    assert registry.asked["/widget/"]["Authorization"] == "Basic bWU6cEBzcw=="
    assert "Authorization" not in other.asked["/moved"]


def test_a_scope_has_its_registry_and_token(project, registry, latest, monkeypatch):
    place = f"{registry.url}/NPM/"
    project.write({"rc": f"@acme:registry={place}\n{place[5:]}:_authToken=${{TOKEN}}"})
    monkeypatch.delenv("LOBBI_NPM_URL")
    monkeypatch.setenv("npm_config_registry", registry.url)
    monkeypatch.setenv("npm_config_userconfig", str(project.root / "rc"))
    monkeypatch.delenv("NPM_CONFIG_USERCONFIG", raising=False)
    monkeypatch.setenv("TOKEN", "t")
    path = registry.publish(Ecosystem.NPM, "@acme/ui", ["4.0.0"])
    assert latest(Ecosystem.NPM, "@acme/ui").version == "4.0.0"
    assert registry.asked[path]["Authorization"] == "Bearer t"
