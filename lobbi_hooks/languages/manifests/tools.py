"""The development tools that Lobbi knows: what each is for, and where it is configured."""

from collections.abc import Collection
from enum import StrEnum


class Purpose(StrEnum):
    TEST = "test"
    LINT = "lint"
    BUILD = "build"
    DEV = "dev"
    FORMAT = "format"
    TYPES = "types"
    HOOKS = "hooks"


RUFF_SETTINGS = "ruff settings"
"""Settings that Ruff's linter and its formatter both read."""

_ALL_IN_ONE = "super-linter, megalinter, trunk check, hatch fmt"
# A second word is an argument that the command must be given.
_BY_PURPOSE = {
    Purpose.TEST: """pytest, py.test, unittest, nose2, nosetests, stestr, behave, doctest,
        twisted.trial, manage.py test, django-admin test, django test, setup.py test, hatch test,
        coverage run, rye test, pants test, bazel test""",
    Purpose.LINT: f"""ruff, flake8, pflake8, flakeheaven, pylint, pyflakes, pycodestyle, pep8,
        pylama, prospector, fixit, wemake-python-styleguide, rye lint, pants lint, {_ALL_IN_ONE}""",
    Purpose.FORMAT: f"""ruff format, black, yapf, autopep8, blue, pyink, ufmt, darker, cercis,
        uv format, rye fmt, pants fmt, {_ALL_IN_ONE}""",
    Purpose.TYPES: """mypy, dmypy, basedmypy, pyright, basedpyright, ty, pyrefly, pyre, pytype,
        zuban, zmypy, pyanalyze, pycroscope""",
    Purpose.BUILD: """build-system, pyproject-build, uv build, poetry build, hatch build,
        pdm build, flit build, maturin, pip wheel, cibuildwheel, pyinstaller, nuitka, docker build,
        podman build, buildpack, sam build, pants package, bazel build""",
    Purpose.DEV: """entry-point, uvicorn, gunicorn, hypercorn, daphne, granian, uwsgi, runserver,
        waitress-serve, flask run, fastapi dev, fastapi run, litestar run, streamlit run, sanic,
        quart run, pserve, honcho, compose up, docker-compose up""",
    Purpose.HOOKS: "pre-commit, husky, lefthook, simple-git-hooks, git-hooks, autohooks",
}
_JS_ALL_IN_ONE = """super-linter, megalinter, trunk check, biome check, biome ci, rome check,
    standard, semistandard, ts-standard, xo, gts, ultracite, vp check"""
_JS_BY_PURPOSE = {
    Purpose.TEST: """jest, vitest, mocha, ava, tap, tape, uvu, jasmine, karma, qunit, node test,
        tsx test, bun test, deno test, ng test, playwright test, cypress run, web-test-runner,
        wdio, testcafe, cucumber-js, react-scripts test""",
    Purpose.LINT: f"""eslint, eslint_d, oxlint, jshint, jslint, tslint, quick-lint-js, rslint,
        biome lint, deno lint, next lint, ng lint, expo lint, vue-cli-service lint, vp lint,
        {_JS_ALL_IN_ONE}""",
    Purpose.FORMAT: f"""prettier, prettierd, pretty-quick, dprint, oxfmt, biome format, deno fmt,
        js-beautify, nx format:check, nx format:write, vp fmt, {_JS_ALL_IN_ONE}""",
    Purpose.TYPES: "tsc, tsgo, vue-tsc, svelte-check, astro check, flow, deno check",
    Purpose.BUILD: """tsc, tsup, tsdown, unbuild, rollup, esbuild, webpack, rspack, parcel build,
        vite build, next build, nuxt build, nest build, ng build, astro build, bun build""",
    Purpose.DEV: """nodemon, next dev, next start, nuxt dev, nest start, ng serve, astro dev,
        vite dev, webpack serve, webpack-dev-server, wrangler dev, expo start, node watch""",
}


def _purposes(*tables: dict[Purpose, str]) -> dict[str, frozenset[Purpose]]:
    found: dict[str, frozenset[Purpose]] = {}
    for purpose, names in (entry for table in tables for entry in table.items()):
        for name in map(str.strip, names.split(",")):
            found[name] = found.get(name, frozenset()) | {purpose}
    return found


PYTHON_TOOLS = _purposes(_BY_PURPOSE) | {RUFF_SETTINGS: frozenset({Purpose.LINT})}
"""With those that suit any language."""
JS_TOOLS = _purposes(_JS_BY_PURPOSE)
TOOLS = JS_TOOLS | PYTHON_TOOLS
COMMON_WORDS = frozenset({"standard", "xo", "gts", "flow", "tap", "tape", "ava", "karma"})
"""Tools whose names mean something else unless they start a command."""


def _forms(*stems: str) -> str:
    """A JavaScript tool takes its settings in nearly any notation."""
    endings = "js cjs mjs ts cts mts json jsonc json5 yaml yml toml"
    return " ".join(f"{stem}.{ending}" for stem in stems for ending in endings.split())


_OWN_FILES = {
    "pytest": "pytest.ini .pytest.ini pytest.toml .pytest.toml conftest.py",
    "flake8": ".flake8",
    "pylint": ".pylintrc pylintrc pylintrc.toml .pylintrc.toml",
    "pycodestyle": ".pycodestyle .pep8",
    "pylama": "pylama.ini",
    "prospector": ".prospector.yaml .prospector.yml prospector.yaml prospector.yml",
    "fixit": "fixit.toml .fixit.toml",
    "megalinter": ".mega-linter.yml .mega-linter.yaml",
    "trunk check": "trunk.yaml",
    "yapf": ".style.yapf .yapfignore",
    "mypy": "mypy.ini .mypy.ini",
    "pyright": "pyrightconfig.json",
    "ty": "ty.toml",
    "pyrefly": "pyrefly.toml",
    "pyre": ".pyre_configuration",
    "pytype": "pytype.cfg pytype.toml",
    "runserver": "manage.py",
    "flask run": ".flaskenv",
    "entry-point": "__main__.py Procfile Procfile.dev serverless.yml zappa_settings.json",
    "buildpack": "Procfile app.yaml serverless.yml zappa_settings.json vercel.json render.yaml",
    "gunicorn": "gunicorn.conf.py",
    "uwsgi": "uwsgi.ini",
    "compose up": "compose.yaml compose.yml docker-compose.yaml docker-compose.yml",
    "pre-commit": ".pre-commit-config.yaml .pre-commit-config.yml prek.toml",
    "lefthook": " ".join(
        f"{dot}lefthook.{end}" for dot in ("", ".") for end in ("yml", "yaml", "toml", "json")
    ),
    "husky": ".huskyrc .huskyrc.json .huskyrc.js husky.config.js",
    "simple-git-hooks": " ".join(
        f"{dot}simple-git-hooks.{end}" for dot in ("", ".") for end in ("json", "js", "cjs", "mjs")
    ),
    "git-hooks": ".overcommit.yml hk.pkl",
    "eslint": f".eslintrc {_forms('.eslintrc', 'eslint.config')}",
    "oxlint": _forms(".oxlintrc", "oxlintrc", "oxlint", "oxlint.config"),
    "jshint": ".jshintrc",
    "tslint": "tslint.json tslint.yaml",
    "xo": f".xo-config {_forms('.xo-config', 'xo.config')}",
    "rome check": "rome.json",
    "prettier": f".prettierrc .prettierignore {_forms('.prettierrc', 'prettier.config')}",
    "dprint": _forms("dprint", ".dprint"),
    "oxfmt": _forms(".oxfmtrc", "oxfmt.config"),
    "js-beautify": ".jsbeautifyrc",
    "tsc": "tsconfig.json tsconfig.base.json",
    "flow": ".flowconfig",
}


def _by_file() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for tool, names in _OWN_FILES.items():
        found |= {name: (*found.get(name, ()), tool) for name in names.split()}
    return found


TOOLS_BY_FILE = _by_file()
"""By a file's name, the tools that it configures just by being there."""

TASK_NAMES = {
    Purpose.TEST: {"test", "tests", "unittest", "unittests", "pytest", "testenv"},
    Purpose.LINT: {"lint", "lints", "linter", "linters", "linting"},
    Purpose.BUILD: {"build", "dist", "package", "wheel", "sdist"},
    Purpose.DEV: {"dev", "run", "serve", "server", "start", "up", "runserver", "devserver"},
}


def ruff_tools(keys: Collection[str]) -> list[str]:
    """Which of Ruff's halves a table with these keys sets up."""
    lint = {"lint", "select", "extend-select", "ignore", "per-file-ignores"}.intersection(keys)
    tools = ["ruff"] * bool(lint) + ["ruff format"] * ("format" in keys)
    return [*tools, RUFF_SETTINGS] if not tools or set(keys) - lint - {"format"} else tools
