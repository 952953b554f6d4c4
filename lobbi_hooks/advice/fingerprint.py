"""What kind of project this is."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from posixpath import splitext

from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JsModules
from lobbi_hooks.analysis.javascript.packages import PACKAGES, split_specifier
from lobbi_hooks.analysis.modules import STRUCTURE, Modules
from lobbi_hooks.analysis.workspace import MANIFESTS, WORKSPACE, Workspace, folder_of
from lobbi_hooks.core.advice import Fingerprint
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.manifests.formats import is_ci
from lobbi_hooks.languages.manifests.tools import tools_by_file
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.project import Project, outlines_of
from lobbi_hooks.project.roles import is_aside

FINGERPRINT_FACTS = (*WORKSPACE, STRUCTURE, *JS_FACTS)

_BUILT = re.compile(rb"/\*(!|# sourceMappingURL=)")
"""A library's licence banner, or the mark of a compiled stylesheet."""
_SETTINGS = re.compile(
    r"(^|/)((\w*settings|config|database|db)(/\w+)?\.py|[^/]+\.prisma|\.env[.\w]*)$"
)
_DATABASE = re.compile(
    rb"""db\.backends\.([a-z]+)|provider\s*=\s*"(\w+)"|\b([a-z]+)(?:\+\w+)?://"""
)


def fingerprint(project: Project) -> Fingerprint:
    own = [p for p in project.paths if project.role(p) in OWN_CODE and not project.is_excluded(p)]
    source = [p for p in own if project.role(p) is Role.SOURCE]
    product = [path for path in source if not is_aside(path)]
    tooling = [
        *project.snapshot.surroundings,
        *(p for p in source if p[0] == "." or not is_aside(p)),
    ]
    packages = {*_declared(project, product), *_imported(project, product)}
    sizes = _sizes(project, own)
    lines: Counter[str] = Counter()
    for path, size in sizes.items():
        lines[vocabulary().languages[splitext(path)[1]]] += size
    around = [*project.snapshot.surroundings, *product]
    return Fingerprint(
        name=_name(project),
        languages={name: number for name, number in lines.most_common() if number},
        files=len(sizes),
        frameworks=_named(vocabulary().frameworks, packages),
        orms=_named(vocabulary().orms, packages),
        databases=_named(vocabulary().databases, {*packages, *_databases_set_up(project, product)}),
        package_managers=(
            *_shown_by(vocabulary().python_managers, around)[:1],
            *_shown_by(vocabulary().node_managers, around)[:1],
        ),
        members=_members(project, product),
        ci=_shown_by(vocabulary().ci_services, tooling) or ("other",) * any(map(is_ci, tooling)),
        containers=_shown_by(vocabulary().containers, tooling),
        quality_tools=_named(vocabulary().quality_tools, set(_tools(project, own))),
    )


def _name(project: Project) -> str:
    """A clone's folder may be called anything, so a manifest is asked first."""
    names = [
        manifest.name for path, manifest in project.facts(MANIFESTS).items() if "/" not in path
    ]
    names += (package.name for path, package in project.facts(PACKAGES).items() if "/" not in path)
    return next(filter(None, names), project.snapshot.root.name)


def _named(table: Mapping[str, Sequence[str]], packages: set[str]) -> tuple[str, ...]:
    return tuple(name for name, theirs in table.items() if not packages.isdisjoint(theirs))


def _shown_by(table: Mapping[str, str], paths: Sequence[str]) -> tuple[str, ...]:
    listed = "".join(f"/{path}\n" for path in paths)
    return tuple(name for name, end in table.items() if re.search(rf"(?m)/({end})$", listed))


def _sizes(project: Project, paths: Sequence[str]) -> dict[str, int]:
    """Lines of code; in a language that Lobbi does not read, the lines that are not blank."""
    code = [path for path in paths if splitext(path)[1] in vocabulary().languages]
    outlines = {**project.facts(outlines_of(PYTHON)), **project.facts(outlines_of(JAVASCRIPT))}
    sizes = {path: outlines[path].lines_of_code for path in code if path in outlines}
    others = [path for path in code if path not in outlines]
    for path, content in zip(others, project.snapshot.read_many(others), strict=True):
        if isinstance(content, bytes) and not _BUILT.search(content):
            sizes[path] = sum(bool(line.strip()) for line in content.splitlines())
    return sizes


def _members(project: Project, product: Sequence[str]) -> int:
    packages = project.facts(PACKAGES)
    folders = {folder_of(path) for path in product if path in packages and packages[path].name}
    folders |= {
        member.folder for member in project.once(Workspace).members if not is_aside(member.folder)
    }
    number = len(folders - {""})
    return number if number > 1 else 0


def libraries_of(project: Project, paths: Sequence[str]) -> set[str]:
    """Those that these files import or declare."""
    return {*_declared(project, paths), *_imported(project, paths)}


def _declared(project: Project, paths: Sequence[str]) -> Iterator[str]:
    """What the product needs in order to run."""
    manifests, packages = project.facts(MANIFESTS), project.facts(PACKAGES)
    for path in paths:
        if path in packages:
            yield from (
                requirement.name
                for requirement in packages[path].requirements
                if requirement.table != "devDependencies"
                or requirement.name in vocabulary().compiled_away
            )
        elif path in manifests and not manifests[path].compiled:
            yield from (dep.key for dep in manifests[path].dependencies if dep.runtime)


def _imported(project: Project, paths: Sequence[str]) -> Iterator[str]:
    """The libraries only: a module of the project's own may have the name of one."""
    modules, scripts = project.once(Modules), project.once(JsModules)
    for path in paths:
        for imported in modules.structures[path].imports if path in modules.structures else ():
            parts = f"{imported.module}.{imported.name}".split(".")
            if parts[0] and not modules.find(path, parts[0]):
                yield from (parts[0], ".".join(parts[:2]))
        for script in scripts.structures[path].imports if path in scripts.structures else ():
            if not scripts.find(path, script.module):
                yield split_specifier(script.module)[0]


def _databases_set_up(project: Project, paths: Sequence[str]) -> Iterator[str]:
    for content in project.snapshot.read_many(list(filter(_SETTINGS.search, paths))):
        for line in content.splitlines() if isinstance(content, bytes) else ():
            if not line.lstrip().startswith((b"#", b"//")):
                yield from (b"".join(found).decode() for found in _DATABASE.findall(line))


def _tools(project: Project, paths: Sequence[str]) -> Iterator[str]:
    tools = [
        tool
        for path in (*project.snapshot.surroundings, *paths)
        for tool in tools_by_file().get(path.rpartition("/")[2], ())
    ]
    for manifest in project.facts(MANIFESTS).values():
        tools += manifest.configures
        tools += (tool for task in manifest.tasks for tool in task.tools)
        tools += (dependency.key for dependency in manifest.dependencies if not manifest.compiled)
    tools += (
        requirement.name
        for found in project.facts(PACKAGES).values()
        for requirement in found.requirements
    )
    return (tool.partition(" ")[0] for tool in tools)
