"""The families of packages that Lobbi knows, and what their tools are for."""

from enum import StrEnum


class Ecosystem(StrEnum):
    PYPI = "PyPI"
    NPM = "npm"
    CRATES = "crates.io"
    GO = "Go"
    RUBYGEMS = "RubyGems"


class Purpose(StrEnum):
    """What a development tool or a task is for."""

    TEST = "test"
    LINT = "lint"
    BUILD = "build"
    DEV = "dev"
    FORMAT = "format"
    TYPES = "types"
    HOOKS = "hooks"
