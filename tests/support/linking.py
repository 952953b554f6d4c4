"""A `Project` over a sandbox, for tests of the services that rules ask."""

from lobbi_hooks.core.config import Config
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.facts import FactStore
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import on_disk


def linked(sandbox, files):
    snapshot = on_disk(sandbox.write(files).root, None)
    return Project(snapshot, FactStore(snapshot, Config(), Cache(), jobs=1, debug=True))
