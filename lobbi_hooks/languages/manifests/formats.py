"""Which kind of manifest a path names."""

import re
from enum import Enum, auto
from functools import cache


class Format(Enum):
    REQUIREMENTS = auto()
    TOML = auto()
    INI = auto()
    PYTHON = auto()
    MAKE = auto()
    PIPELINE = auto()
    TASKFILE = auto()
    PACKAGE_JSON = auto()
    DOCKERFILE = auto()
    SCRIPT = auto()
    NOTEBOOK = auto()
    SETTINGS = auto()
    BIOME = auto()
    DENO = auto()
    TARGETS = auto()


_CI_YAML = r"""
    \.(github|gitea|forgejo)/workflows/[^/]+ | [^/]*\.gitlab-ci | \.gitlab/ci/.+
    | \.(circleci|buildkite|woodpecker|semaphore|tekton|builds|azure-pipelines|azuredevops
        |zuul\.d|harness|ci)/.+
    | \.?(travis|drone|woodpecker|cirrus|appveyor|zuul|buildkite|bitrise|codefresh|screwdriver)
    | \.?(azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec)[^/]* | \.build | zuul\.d/.+
"""
_CI_OTHER = (
    r"Jenkinsfile[^/]* | [^/]+\.jenkinsfile | \.teamcity/.+\.kts | \.ci/[\w-]+(\.sh|\.py)?"
    r"| \.drone\.(jsonnet|star)"
)
_CI = rf"(?x)(^|/)(({_CI_YAML})\.ya?ml|{_CI_OTHER})$"

# Each is matched against the end of a path, from the start of a name; the first that fits decides.
_PATTERNS: dict[Format | None, str] = {
    None: r"""[^/]*[.-]lock\.\w+ | (environment|conda|meta|dependabot|openapi|swagger)[^/]*\.ya?ml
        | (ISSUE_TEMPLATE|locales?|translations|fixtures|static|node_modules|[^/]*\{\{[^/]*)/.+""",
    Format.REQUIREMENTS: r"""([^/]*(requirements|requires|reqs)[^/]*(/[^/]+){0,2}
        | (deps|dependencies)(/[^/]+)? | base|common|prod|production)\.(txt|in|pip)""",
    Format.TOML: r"""(pyproject|\.?ruff|hatch|tox|pixi|\.?mise|poe_tasks|prek|\.?lefthook)\.toml
        | Pipfile""",
    Format.INI: r"setup\.cfg | tox\.ini",
    Format.PYTHON: r"(setup|noxfile|dodo|fabfile|duties|toxfile)\.py",
    Format.MAKE: r"(GNUm|M|m)akefile(\.\w+)? | \.?[Jj]ustfile | [^/]+\.(mk|just)",
    Format.TASKFILE: r"[Tt]askfile(\.\w+)?\.ya?ml",
    Format.PIPELINE: rf"""({_CI_YAML} | \.pre-commit-config | \.?lefthook | \.github/actions/.+
        )\.ya?ml""",
    Format.PACKAGE_JSON: r"package\.json",
    Format.BIOME: r"\.?biome\.jsonc?",
    Format.DENO: r"deno\.jsonc?",
    Format.TARGETS: r"(angular|nx|project)\.json",
    Format.DOCKERFILE: r"(Docker|Container)file([._-][\w.-]+)? | [^/]+\.[Dd]ockerfile",
    Format.SCRIPT: rf"""[^/]+\.(?i:sh|bash|zsh|bat|cmd|ps1) | Procfile(\.\w+)? | {_CI_OTHER}
        | (bin|scripts?|tools|ci|\.husky|\.?githooks|\.hooks)/[\w-]+ | \.lintstagedrc(\.\w+)?
        | lint-staged\.config\.[cm]?js
        | ([Gg]ulp|[Gg]runt)file\.[cm]?js | Earthfile | Rakefile""",
    Format.NOTEBOOK: r"[^/]+\.(?i:ipynb|pyx|pxd|wsgi|tac)",
    Format.SETTINGS: r"""[^/]+\.(?i:ini|cfg|conf|toml|ya?ml|service) | \.(flask)?env(\.\w+)?
        | \.flake8 | \.?pylintrc | \.coveragerc | (zappa_settings|app|vercel)\.json""",
}
_ENDINGS = [(kind, rf"(?x)(^|/)({ending})$") for kind, ending in _PATTERNS.items()]
# Most of a project's files; one look spares them all the patterns.
_COMMON = (".js", ".ts", ".tsx", ".html", ".css", ".png", ".svg", ".po", ".mo", ".md", ".rst")
_CODE_NAMES = (
    "file.js",
    "setup.py",
    "file.py",
    "dodo.py",
    "duties.py",
    "stagedrc.js",
    "staged.config.js",
)


@cache
def format_of(path: str) -> Format | None:
    if path.endswith((*_COMMON, ".py")) and not path.endswith(_CODE_NAMES):
        return None
    return next((kind for kind, pattern in _ENDINGS if re.search(pattern, path)), None)


def is_ci(path: str) -> bool:
    """Whether a CI service reads this file."""
    return not path.endswith(_COMMON) and re.search(_CI, path) is not None
