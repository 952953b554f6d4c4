"""Where a new test for a source file belongs."""

import posixpath
import re
from collections import Counter

from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.modules import STRUCTURE, folders_above
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.finding import Evidence, Remedy
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.tests.critical import public_functions
from lobbi_hooks.project.project import Project

_FOLDERS = ("tests/", "test/", "__tests__/")


class NewTests:
    """Use as `project.once(NewTests)`. The check needs `PACKAGE_FACTS` and `JS_STRUCTURE`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        tests = [path for path in project.paths if project.role(path) is Role.TEST]
        self._folders = {
            (folder, PYTHON.claims(path)) for path in tests for folder in folders_above(path)
        }
        marks = Counter(mark for path in tests for mark in ("test", "spec") if f".{mark}." in path)
        self._mark = "spec" if marks["spec"] > marks["test"] else "test"

    def remedy(self, action: str, path: str, name: str = "") -> Remedy:
        """`name` is the function to begin with."""
        test, subject = self._path_for(path), f"`{name}`" if name not in ("", "default") else path
        step = f"Create {test}, and test {subject} in its usual case and in a failure."
        return Remedy(action, place=Evidence(test, 0, 0, ""), first_step=step)

    def _path_for(self, path: str) -> str:
        """In the nearest folder of tests; without one, a script's test goes beside it."""
        is_python = PYTHON.claims(path)
        stem, ending = posixpath.splitext(posixpath.basename(path))
        near = (above + name for above in folders_above(path) for name in _FOLDERS)
        folder = next((one for one in near if (one, is_python) in self._folders), None)
        if is_python:
            folder = folder or "tests/"
        elif folder is None:
            # Next.js would serve a file in `pages` as a route.
            home = self._project.once(Packages).folder_of(path) or ""
            folder = f"{home}__tests__/" if "/pages/" in f"/{path}" else folder_of(path)
        ending = {".vue": ".ts", ".svelte": ".ts"}.get(ending, ending)
        words = re.findall(r"[^\W_]+", folder_of(path).removeprefix(folder))[-1:]
        stems = [stem.strip("_+"), "_".join([*words, stem.strip("_+")])]
        if stem in ("__init__", "index", "route", "views", "models") and folder != folder_of(path):
            stems.reverse()
        names = [f"test_{one}.py" if is_python else f"{one}.{self._mark}{ending}" for one in stems]
        free = (folder + name for name in names if folder + name not in self._project.snapshot)
        return next(free, folder + names[0])


def functions_of(project: Project, path: str) -> list[str]:
    """What a test could call. A file of constants has none."""
    if module := project.facts(STRUCTURE).get(path):
        return [function.symbol for function in public_functions(module)]
    script = project.facts(JS_STRUCTURE).get(path)
    exports = script.exports.items() if script else ()
    return [name for name, held in exports if script and held[1:] in script.definitions]
