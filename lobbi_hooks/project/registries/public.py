"""The public registries, which must not learn the name of a private package."""

from lobbi_hooks.core.ecosystems import Ecosystem
from lobbi_hooks.project.registries.web import Index

PUBLIC = {
    Ecosystem.PYPI: "https://pypi.org/simple",
    Ecosystem.NPM: "https://registry.npmjs.org",
    Ecosystem.CRATES: "https://index.crates.io",
    Ecosystem.GO: "https://proxy.golang.org",
    Ecosystem.RUBYGEMS: "https://rubygems.org",
}
_ALIASES = ("pypi.python.org", "www.pypi.org", "registry.yarnpkg.com", "registry.npmjs.com")


def is_public(index: Index) -> bool:
    hosts = (*(repr(Index(value)) for value in PUBLIC.values()), *_ALIASES)
    return repr(index).lower().removesuffix(":443") in hosts
