"""Which of a project's Python settings modules decide a setting in production."""

import ast
import re
from pathlib import PurePosixPath

from msgspec import Struct

from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside

SETTINGS = re.compile(r"(?i)settings|conf")
_PRODUCTION = r"(?<![a-z])(prod|production|live|staging|deploy|heroku)(?![a-z])[^/]*$"
DEVELOPMENT = re.compile(
    r"(?<![a-z])(dev|devel|develop|development|local|debug|test|testing|ci|e2e|example|sample|demo"
    r"|sandbox|template)s?(?![a-z])"
)
_LAUNCHER = re.compile(
    r"(^|/)([wa]sgi\.py|Procfile|Dockerfile[^/]*|fly\.toml|[^/]*uwsgi[^/]*\.ini)$"
)
_NAMED = r"DJANGO_SETTINGS_MODULE\W+([\w.]+)"
_LOCAL_HOST = r"\.?localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|testserver"


class SettingsModule(Struct, frozen=True, array_like=True):
    assigned: dict[str, int]
    """The last line on which each name in capitals is set."""
    parents: tuple[str, ...]
    """The last name of each module that it always imports whole."""
    last_star: int
    """The line of the last such import, under a condition or not."""
    is_local: bool
    """Its `ALLOWED_HOSTS` admits only this machine."""
    is_public: bool
    """That names a domain."""


def _extract(module: PythonModule) -> SettingsModule | None:
    if not SETTINGS.search(module.path):
        return None
    stores = [(getattr(name, "id", ""), value) for name, value in module.tree.assignments()]
    stars = [node for node in module.tree.nodes(ast.ImportFrom) if node.names[0].name == "*"]
    always = (star for star in stars if star in module.tree.root.body)
    listed = getattr(dict(stores).get("ALLOWED_HOSTS"), "elts", None)
    hosts = [str(getattr(one, "value", "")) for one in listed or ()]
    others = [host for host in hosts if not re.fullmatch(_LOCAL_HOST, host)]
    return SettingsModule(
        {name: value.lineno for name, value in stores if name.isupper()},
        tuple((node.module or "").rpartition(".")[2] for node in always),
        max((star.lineno for star in stars), default=0),
        is_local=listed is not None and not others,
        is_public=any(re.compile(r"[\w.-]+\.[a-z]+").fullmatch(host) for host in others),
    )


SETTINGS_MODULES: Extractor[SettingsModule | None] = Extractor(
    name="python-settings",
    language=PYTHON,
    extract=_extract,
    returns=SettingsModule | None,  # type: ignore[arg-type]
)


class SettingsModules:
    """Use as `project.once(SettingsModules)`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        paths = project.cache.remembered(
            list[str], self._candidates, "settings", project.snapshot.listing
        )
        found = ((path, project.facts_of(SETTINGS_MODULES, path)) for path in paths)
        self._modules = {path: module for path, module in found if module}
        launchers = (path for path in filter(_LAUNCHER.search, paths) if not is_aside(path))
        text = b"\n".join(map(project.snapshot.read, launchers)).decode(errors="replace")
        ends = tuple("/" + name.replace(".", "/") for name in re.findall(_NAMED, text))
        self._launched = {path for path in self._modules if f"/{_stem(path)}".endswith(ends)}

    def _candidates(self) -> list[str]:
        return [
            path
            for path in self._project.paths
            if (path.endswith(".py") and SETTINGS.search(path)) or _LAUNCHER.search(path)
        ]

    def is_live(self, path: str, name: str, line: int) -> bool | None:
        """Whether production runs with the value on that line. None: the evidence is mixed."""
        module = self._modules.get(path)
        if module is None:
            return not DEVELOPMENT.search(path)
        carriers, is_overruled = self._carriers(path, name)
        served = [
            carrier
            for carrier in carriers
            if not (DEVELOPMENT.search(carrier) or self._modules[carrier].is_local)
        ]
        is_named = any(re.search(_PRODUCTION, text) for text in carriers)
        if not is_named and (is_overruled or not served):
            return False
        if max(module.assigned.get(name, 0), module.last_star) > line:
            return None
        if is_named or self._launched.intersection(served):
            return True
        is_public = any(self._modules[one].is_public for one in served)
        return False if self._launched else is_public or None

    def _carriers(self, path: str, name: str) -> tuple[list[str], bool]:
        """The modules that end up with its value, and whether one for production overrules it."""
        carriers, is_overruled = [path], False
        for carrier in carriers:
            last = PurePosixPath(_stem(carrier)).name
            for heir, module in self._modules.items():
                if last not in module.parents or heir in carriers:
                    continue
                if name in module.assigned:
                    is_overruled |= not DEVELOPMENT.search(heir)
                else:
                    carriers.append(heir)
        return carriers, is_overruled


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")
