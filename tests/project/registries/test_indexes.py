"""`--online` asks for a package only where its own tool would. Both registries are on loopback."""

import json
import os

import pytest
from loopback_registry import serving

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.project.registries import public as public_module
from lobbi_hooks.project.registries.indexes import OVERRIDES

PROJECT = '[project]\nname = "app"\ndependencies = ["acme-kit<2"]\n'
POETRY = '[tool.poetry.dependencies]\nacme-kit = "^1"\n'
SOURCE = '[[tool.poetry.source]]\nname = "ours"\nurl = "<PYPI>"\n'
EXPLICIT = SOURCE + 'priority = "explicit"\n'
PIPFILE = '[[source]]\nname = "ours"\nurl = "<PYPI>"\n'
PIPFILE_PUBLIC = '[[source]]\nname = "pypi"\nurl = "<PUBLIC>"\n'
PIN = "acme-kit<2\n"
PLAIN, SCOPED = (json.dumps({"dependencies": {name: "^1"}}) for name in ("acme-kit", "@acme/kit"))
CRATE = '[package]\nname = "app"\n[dependencies]\nacme-kit = "1"\n'
GEMFILE = 'source "https://rubygems.org"\ngem "acme-kit", "~> 1.0"\n'
GEMSPEC = 'Gem::Specification.new do |s|\n  s.add_dependency "acme-kit", "~> 1.0"\nend\n'


def pyproject(text):
    return {"pyproject.toml": PROJECT + text}


REPLACED = {
    "poetry": {"pyproject.toml": POETRY + SOURCE},
    "poetry, standard list": pyproject(SOURCE),
    "poetry, one of several constraints": {
        "pyproject.toml": POETRY.replace('"^1"', '[{version = "^1", source = "ours"}]') + EXPLICIT
    },
    "subfolder's poetry": {"api/pyproject.toml": POETRY + SOURCE},
    "subfolder's uv": {"api/pyproject.toml": PROJECT + '[tool.uv]\nindex-url = "<PYPI>"'},
    "workspace's uv": {"api/pyproject.toml": PROJECT, "uv.toml": 'index-url = "<PYPI>"'},
    "index-url": {"requirements.txt": "--index-url <PYPI>\n" + PIN},
    "-i, last, with CRLF": {"requirements.txt": "\ufeffacme-kit<2\r\n-i<PYPI> # ours\r\n"},
    "continued": {"requirements.txt": "--pre --index-url=\\\n<PYPI>\n" + PIN},
    "variables as login": {"requirements.txt": "-i http://${ME}:${TOKEN}@<HOST>/PYPI\n" + PIN},
    "included": {"requirements.txt": "-c pins.cfg\n" + PIN, "pins.cfg": "-i <PYPI>"},
    "including": {"requirements.txt": "-i <PYPI>\n-r api/base.txt", "api/base.txt": PIN},
    "editable": {"requirements.txt": "-i <PYPI>\n-e ./api[x]", "api/pyproject.toml": PROJECT},
    "compiled": {"requirements.in": PIN, "requirements.txt": "-i <PYPI>\nacme-kit==1.0"},
    "pipfile": {"Pipfile": PIPFILE + PIPFILE_PUBLIC + '[packages]\nacme-kit = "<2"'},
    "pipfile's index": {
        "Pipfile": PIPFILE_PUBLIC + PIPFILE + '[packages]\nAcme_Kit = {version="<2", index="ours"}'
    },
    "pdm": pyproject('[[tool.pdm.source]]\nname = "pypi"\nurl = "<PYPI>"'),
    "pdm's include": pyproject(
        '[[tool.pdm.source]]\nname = "ours"\nurl = "<PYPI>"\ninclude_packages = ["acme-*"]'
    ),
    "pdm.toml": pyproject("") | {"pdm.toml": '[pypi]\nurl = "<PYPI>"'},
    "rye": pyproject('[[tool.rye.sources]]\nname = "default"\nurl = "<PYPI>"'),
    "pixi": pyproject('[tool.pixi.pypi-options]\nindex-url = "<PYPI>"'),
    "hatch": pyproject('[tool.hatch.envs.default.env-vars]\nPIP_INDEX_URL = "<PYPI>"'),
    "subfolder's npmrc": {"web/package.json": PLAIN, "web/.npmrc": "registry=<NPM> ; ours"},
    "workspace's npmrc": {"web/package.json": SCOPED, ".npmrc": "@acme:registry=<NPM>"},
    "yarn": {"package.json": PLAIN, ".yarnrc.yml": 'npmRegistryServer: "<NPM>"'},
    "yarn's scope": {
        "package.json": SCOPED,
        ".yarnrc.yml": "npmScopes:\n  acme:\n    npmRegistryServer: <NPM>",
    },
    "user's yarn": {"package.json": PLAIN, "~/.yarnrc.yml": "npmRegistryServer: <NPM>"},
    "yarn 1": {"package.json": PLAIN, ".yarnrc": '# ours\nregistry "<NPM>"'},
    "yarn 1's scope": {"package.json": SCOPED, ".yarnrc": '"@acme:registry" "<NPM>"'},
    "pnpm": {"package.json": PLAIN, "pnpm-workspace.yaml": "registries:\n  default: <NPM>"},
    "pnpm by address": {
        "package.json": SCOPED,
        "pnpm-workspace.yaml": 'registries:\n  <NPM>/:\n    scopes: ["@acme"]',
    },
    "bun": {"package.json": SCOPED, "bunfig.toml": '[install.scopes]\nacme = {url = "<NPM>"}'},
    "cargo": {
        "Cargo.toml": CRATE,
        ".cargo/config.toml": '[source.crates-io]\nreplace-with = "ours"\n'
        '[registries.ours]\nindex = "sparse+<CRATES>"',
    },
    "bundler": {"Gemfile": GEMFILE, ".bundle/config": 'BUNDLE_MIRROR__ALL: "<RUBYGEMS>"'},
}
BESIDE = {
    "extra-index-url": {"requirements.txt": "--extra-index-url <PYPI>\n" + PIN},
    "public as extra": {"requirements.txt": "-i <PYPI>\n--extra-index-url <PUBLIC>\n" + PIN},
    "supplemental": {"pyproject.toml": POETRY + SOURCE + 'priority = "supplemental"'},
    "poetry and PyPI": {
        "pyproject.toml": POETRY + '[[tool.poetry.source]]\nname="PyPI"\n' + SOURCE
    },
    "second in pipfile": {"Pipfile": PIPFILE_PUBLIC + PIPFILE + '[packages]\nacme-kit = "<2"'},
    "pdm": pyproject('[[tool.pdm.source]]\nname = "ours"\nurl = "<PYPI>"'),
}
LOCKED = '[[package]]\nname = "acme-kit"\nsource = {registry = "<PYPI>"}'
WITHHELD = {
    "no-index": {"requirements.txt": "--no-index\n" + PIN},
    "find-links": {"requirements.txt": "-f wheels\n" + PIN, "wheels/acme_kit-1.0.tar.gz": ""},
    "find-links page": {"requirements.txt": "--find-links <PYPI>/links\n" + PIN},
    "variable": {"requirements.txt": "--extra-index-url ${OURS}\n" + PIN},
    "remote include": {"requirements.txt": "-r <PYPI>/base.txt\n" + PIN},
    "variable in npmrc": {"package.json": SCOPED, ".npmrc": "@acme:registry=${OURS}"},
    "broken settings": {"package.json": PLAIN, ".yarnrc.yml": "npmRegistryServer: [<NPM>"},
    "poetry's detail": pyproject(
        '[tool.poetry.dependencies]\nacme-kit = {source="ours"}\n' + EXPLICIT
    ),
    "workspace's sources": {
        "api/pyproject.toml": PROJECT,
        "pyproject.toml": '[tool.uv.sources]\nacme-kit = {git = "<PYPI>"}',
    },
    "address beside": pyproject("") | {"requirements.txt": "acme-kit @ git+<PYPI>"},
    "uv.lock": pyproject("") | {"uv.lock": LOCKED},
    "package-lock": {
        "package.json": SCOPED,
        "package-lock.json": '{"packages": {"node_modules/@acme/kit": {"resolved": "<NPM>/k"}}}',
    },
    "yarn.lock": {
        "package.json": SCOPED,
        "yarn.lock": '"@acme/kit@^1":\n  version "1.0.0"\n  resolved "<NPM>/k.tgz"\n',
    },
    "yarn.lock from an old Mac": {
        "package.json": SCOPED,
        "yarn.lock": '"@acme/kit@^1":\r  version "1.0.0"\r  resolved "<NPM>/k.tgz"\r',
    },
    "pnpm-lock": {
        "package.json": SCOPED,
        "pnpm-lock.yaml": "packages:\n  '@acme/kit@1.0.0':\n    resolution: {tarball: <NPM>/k}\n",
    },
    "cargo's patch": {"Cargo.toml": CRATE + '[patch.crates-io]\nacme-kit = {path = "../kit"}'},
    "gemspec": {"app.gemspec": GEMSPEC, "Gemfile": 'source "<RUBYGEMS>"\ngemspec\n'},
    "Gemfile.lock": {
        "Gemfile": GEMFILE,
        "Gemfile.lock": "GEM\n  remote: <RUBYGEMS>\n  specs:\n    acme-kit (1.0)\n",
    },
    "go.work": {
        "go.mod": "module app\nrequire example.com/acme v1.0.0\n",
        "go.work": "replace example.com/acme => ../kit\n",
    },
}


def each(cases):
    return pytest.mark.parametrize("files", cases.values(), ids=cases)


@pytest.fixture
def servers(monkeypatch, tmp_path_factory):
    with serving(monkeypatch) as public, serving(monkeypatch) as private:
        tools = ("PIP", "UV_", "NPM_", "YARN", "PDM", "GO", "XDG_", "CARGO", "BUN", "VIRTUAL")
        for name in [name for name in os.environ if name.upper().startswith(tools)]:
            monkeypatch.delenv(name)
        for ecosystem, variable in OVERRIDES.items():
            monkeypatch.delenv(variable)
            monkeypatch.setitem(public_module.PUBLIC, ecosystem, f"{public.url}/{ecosystem.name}")
        home = tmp_path_factory.mktemp("home")
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, str(home))
        for name in ("PIP_CONFIG_FILE", "UV_CONFIG_FILE", "npm_config_globalconfig"):
            monkeypatch.setenv(name, os.devnull)
        private.replies["/PYPI/links"] = '<a href="f/Acme_Kit-1.0%2Bx.tar.gz">a</a>'
        yield public, private, home


@pytest.fixture
def ask(project, servers):
    public, private, home = servers

    def ask(files, *command):
        marks = {kind.name: f"{private.url}/{kind.name}" for kind in Ecosystem}
        marks |= {"PUBLIC": f"{public.url}/PYPI", "HOST": private.url.partition("//")[2]}
        for path, text in files.items():
            file = home / path[2:] if path.startswith("~/") else project.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
            for mark, value in marks.items():
                file.write_bytes(file.read_bytes().replace(f"<{mark}>".encode(), value.encode()))
        done = project.lobbi(*command or ("report", "--phase=health", "--format=json"), "--online")
        assert done.status == 0, done.text
        return done.out

    return ask


def publish(server):
    for ecosystem in (Ecosystem.PYPI, Ecosystem.NPM, Ecosystem.CRATES, Ecosystem.RUBYGEMS):
        server.publish(ecosystem, "acme-kit", ["1.0.0", "7.0.0"])
    server.publish(Ecosystem.NPM, "@acme/kit", ["1.0.0", "7.0.0"])


@each(REPLACED)
def test_an_index_that_replaces_the_public_one_is_the_only_one_asked(ask, servers, files):
    public, private, _ = servers
    assert "does not have it" in ask(files)
    assert private.asked
    assert not public.asked


@each(BESIDE)
def test_the_public_index_is_asked_only_for_what_the_others_lack(ask, servers, files):
    public, private, _ = servers
    publish(private)
    assert "latest major release, 7.0.0" in ask(files)
    private.replies["/PYPI/acme-kit/"] = (401, {})
    assert "status 401" in ask(files)
    assert not public.asked
    private.replies.clear()
    publish(public)
    assert "latest major release, 7.0.0" in ask(files)


@each(WITHHELD)
def test_a_package_from_elsewhere_is_not_asked_for(ask, servers, files):
    public, private, _ = servers
    ask(files)
    assert not public.asked
    assert not [path for path in private.asked if "acme" in path]


@pytest.mark.parametrize("command", ["survey", "docs"])
def test_each_command_keeps_a_folders_settings_to_that_folder(ask, servers, command):
    public, private, _ = servers
    files = {
        "api/requirements.txt": "-i <PYPI>\n-r more-requirements.txt",
        "api/more-requirements.txt": PIN,
        "tool/pyproject.toml": POETRY.replace("acme-kit", "click") + EXPLICIT,
        "web/package.json": '{"dependencies": {"@acme/kit": "^1", "react": "^1"}}',
        "web/.yarnrc.yml": "npmScopes: {acme: {npmRegistryServer: '<NPM>', npmAuthToken: t}}",
    }
    ask(files, command)
    assert set(public.asked) == {"/PYPI/click/", "/NPM/react"}
    assert set(private.asked) == {"/PYPI/acme-kit/", "/NPM/@acme%2Fkit"}
    assert private.asked["/NPM/@acme%2Fkit"]["Authorization"] == "Bearer t"


def test_a_projects_variables_are_never_sent(ask, servers, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    npmrc = "registry=<NPM>\n//<HOST>/:_authToken=${TOKEN}"
    ask(REPLACED["variables as login"] | {"package.json": PLAIN, ".npmrc": npmrc})
    assert [value["Authorization"] for value in servers[1].asked.values()] == [None, None]


def test_an_override_that_is_public_gets_no_private_name(ask, servers, monkeypatch):
    monkeypatch.setenv("LOBBI_PYPI_URL", f"{servers[0].url}/PYPI")
    ask(REPLACED["poetry"])
    assert not servers[0].asked
