"""Where a new test for a source file belongs, and how it might begin."""

import posixpath
import re
from collections import Counter
from collections.abc import Container

from lobbi_hooks.analysis.handlers import Handler
from lobbi_hooks.analysis.javascript.modules import JS_STRUCTURE
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.modules import STRUCTURE, folders_above
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.finding import Evidence, Remedy
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.tests.critical import public_functions
from lobbi_hooks.project.project import Project

_FOLDERS = ("tests/", "test/", "__tests__/")
_VERB = regex(r"(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) ")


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

    def remedy(
        self, action: str, path: str, name: str = "", route: Handler | None = None
    ) -> Remedy:
        """`name` is the function to begin with."""
        test = self._path_for(path)
        pattern = route.urls[0] if route and route.urls else ""
        # What opens a pattern is a prefix from the settings more often than an id.
        url = re.sub(r"^/\{\}/", "/.../", pattern.removeprefix("{}")).replace("{}", "1")
        verb = match[1].lower() if (match := _VERB.match(name)) else "get"
        step = f"Create {test}, with one test of the usual case and one of a failure."
        request = f'{verb}("{url}")' if url else ""
        if PYTHON.claims(path):
            sketch = _python_sketch(path, name, request)
        else:
            structure = self._project.facts(JS_STRUCTURE).get(path)
            sketch = _js_sketch(path, test, name, request, structure.exports if structure else {})
        return Remedy(action, sketch, place=Evidence(test, 0, 0, ""), first_step=step)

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
        free = (folder + one for one in names if folder + one not in self._project.snapshot)
        return next(free, folder + names[0])


def _python_sketch(path: str, name: str, request: str) -> str:
    module = path.removesuffix(".py").removesuffix("/__init__").rpartition("src/")[2]
    title = (name or module.rpartition("/")[2]).replace(".", "_").lower()
    if request:
        return (
            f"def test_{title}(client):\n"
            f"    response = client.{request}  # or the route's own method\n"
            "    assert response.status_code == 200"
        )
    taken = name.partition(".")[0] or "..."
    call = name.replace(".", "(...).", 1) or "function"
    return (
        f"from {module.replace('/', '.')} import {taken}\n\n"
        f"def test_{title}():\n    assert {call}(...) == expected"
    )


def _js_sketch(path: str, test: str, name: str, request: str, exports: Container[str]) -> str:
    verb = name.partition(" ")[0]
    if request and verb in exports:
        # A route that is a file, as in Next.js, has no app to send a request to.
        body = (
            f'  const response = await {verb}(new Request(url, {{ method: "{verb}" }}), context);\n'
        )
    elif request:
        body = f"  const response = await request(app).{request};\n"
    if request:
        return f'test("{name}", async () => {{\n{body}  expect(response.status).toBe(200);\n}});'
    stem, ending = posixpath.splitext(path)
    is_single_file = ending in (".vue", ".svelte")
    source = posixpath.relpath(f"/{path if is_single_file else stem}", f"/{folder_of(test)}")
    if is_single_file or name == "default" or not re.fullmatch(r"[\w$.]+", name):
        words = re.findall(r"[A-Za-z][A-Za-z0-9]*", posixpath.basename(stem)) or ["subject"]
        name = "".join(one[0].upper() + one[1:] for one in words)
        name = name if is_single_file or ending.endswith("x") else name[0].lower() + name[1:]
    taken = name.partition(".")[0]
    is_default = is_single_file or (taken not in exports and "default" in exports)
    imported = taken if is_default else f"{{ {taken} }}"
    body = "\n  ".join(_js_body(name, ending))
    return (
        f'import {imported} from "{"./" * (source[0] != ".")}{source}";\n\n'
        f'test("{name}", async () => {{\n  {body}\n}});'
    )


def _js_body(name: str, ending: str) -> list[str]:
    """A component or a hook runs only inside a renderer."""
    shown = "expect(screen.getByText(expected)).toBeVisible();"
    if ending in (".vue", ".svelte"):
        return [f"render({name}, {{ props }});", shown]
    if ending.endswith("x") and re.fullmatch(r"[A-Z]\w*[a-z]\w*", name):
        return [f"render(<{name} {{...props}} />);", shown]
    if re.match(r"use[A-Z]", name):
        hook = f"const {{ result }} = renderHook(() => {name}(input));"
        return [hook, "expect(result.current).toEqual(expected);"]
    return [f"expect(await {name}(input)).toEqual(expected);"]


def functions_of(project: Project, path: str) -> list[str]:
    """What a test could call. A file of constants has none."""
    if module := project.facts(STRUCTURE).get(path):
        return [one.symbol for one in public_functions(module)]
    script = project.facts(JS_STRUCTURE).get(path)
    exports = script.exports.items() if script else ()
    return [name for name, held in exports if script and held[1:] in script.definitions]
