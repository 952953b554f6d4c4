"""TypeScript projects that are compiled without the strict checks."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.packages import TSCONFIGS, Packages, beside
from lobbi_hooks.analysis.javascript.workspace import JS_WORKSPACE, LOCKS, JsWorkspace
from lobbi_hooks.analysis.modules import folders_above
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.core.finding import SAME_CODE, Anchor, Evidence, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.core.wording import listing
from lobbi_hooks.languages.javascript.packages import TsConfig
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

# Without either of these, `strict` finds little.
_VITAL = ("noImplicitAny", "strictNullChecks")
_SPELLED_OUT = (*_VITAL, "strictFunctionTypes", "strictBindCallApply", "noImplicitThis")
# The bases outside a repository that are known to say nothing of strictness.
_SILENT_BASES = ("astro/tsconfigs/base", "expo/tsconfig.base", ".svelte-kit/tsconfig")
_STRICT_BY_DEFAULT = 6
_UNTYPED = (".js", ".jsx", ".mjs", ".cjs")

_Lineage = list[tuple[str, TsConfig | None]]


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    packages = project.once(Packages)
    # Projects that owe it to the same line have one fault between them.
    loose: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path in _in_use(project):
        if cause := _cause(project, list(packages.lineage(path))):
            loose[cause].append(path)
    for (origin, switch), paths in loose.items():
        yield _hit(packages, origin if switch or paths[1:] else paths[0], switch, paths)


def _in_use(project: Project) -> Iterator[str]:
    """The configurations that compile the product, and not only tests or a tool's settings."""
    packages = project.once(Packages)
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path in project.facts(TSCONFIGS):
        if path.rpartition("/")[2].startswith("tsconfig"):
            by_folder[folder_of(path)].append(path)
    code: dict[str, list[str]] = defaultdict(list)
    for path in (path for member in project.once(JsWorkspace).members for path in member.code):
        for nearest in [folder for folder in folders_above(path) if folder in by_folder][:1]:
            code[nearest].append(path)
    found = (
        path
        for folder, files in code.items()
        for path in _projects(packages, folder, by_folder[folder])
        if _compiles(list(packages.lineage(path)), files)
    )
    return iter(dict.fromkeys(found))


def _projects(packages: Packages, folder: str, configs: list[str]) -> list[str]:
    """A folder's tsconfig.json, or else all that are no mere bases, with their references."""
    main = f"{folder}tsconfig.json"
    found = [main] if main in configs else list(configs)
    bases = {base for one in found for base, _ in list(packages.lineage(one))[1:]}
    return [one for one in reachable(found, partial(_referred, packages)) if one not in bases]


def _referred(packages: Packages, path: str) -> Iterator[str]:
    names = config.references if (config := packages.config(path)) else ()
    return filter(None, (packages.config_named(path, name) for name in names))


def _compiles(lineage: _Lineage, files: list[str]) -> bool:
    stated = (
        (path, config.inputs) for path, config in lineage if config and config.inputs is not None
    )
    owner, inputs = next(stated, (lineage[0][0], (".",)))
    patterns = [
        beside(lineage[0][0] if "${" in one else owner, one.replace("${configDir}", "."))
        for one in inputs
    ]
    patterns = [pattern.replace("**/", "*") for pattern in patterns]
    patterns += [f"{pattern}/*".lstrip("/") for pattern in patterns]
    checks_scripts = any(config and config.switches.get("checkJs") for _, config in lineage)
    typed = (file for file in files if checks_scripts or not file.endswith(_UNTYPED))
    return any(fnmatchcase(path, pattern) for path in typed for pattern in patterns)


def _cause(project: Project, lineage: _Lineage) -> tuple[str, str] | None:
    """The file to blame, and the switch that it turns off, if any. None: strict, or unknown."""
    said: dict[str, tuple[str, bool]] = {}
    is_known, last = True, lineage[0][0]
    for path, config in lineage:
        if config is None and not path.removesuffix(".json").endswith(_SILENT_BASES):
            is_known = False
            break
        if config:
            said, last = {key: (path, on) for key, on in config.switches.items()} | said, path
    if all(said.get(one, ("", False))[1] for one in _SPELLED_OUT):
        return None
    for switch in ("strict", *_VITAL):
        if switch in said and not said[switch][1]:
            return said[switch][0], switch
    if "strict" in said or not is_known or _may_be_strict_by_default(project, lineage[0][0]):
        return None
    return last, ""


def _may_be_strict_by_default(project: Project, path: str) -> bool:
    packages = project.once(Packages)
    around = filter(None, map(packages.by_folder.get, folders_above(path)))
    listed = [
        requirement
        for package in around
        for requirement in package.requirements
        if requirement.name == "typescript"
    ]
    if not listed:
        return packages.requires(path, "@typescript/native-preview")
    locked = (lock.typescript for lock in project.facts(LOCKS).values())
    major = listed[0].major or max(filter(None, locked), default=_STRICT_BY_DEFAULT)
    return major >= _STRICT_BY_DEFAULT


def _hit(packages: Packages, origin: str, switch: str, paths: list[str]) -> Hit:
    def place(path: str, note: str = "") -> Evidence:
        lines = config.lines if (config := packages.config(path)) else {}
        line = lines.get(switch) or lines.get("compilerOptions") or 1
        return Evidence(path, line, line, note)

    reason = f"`{switch}` is off" if switch else "nothing turns `strict` on"
    reason += f" in {origin}" * (paths != [origin])
    flag = switch or "strict"
    remedy = Remedy(
        f"Turn on `{flag}` in {origin}",
        sketch=f'{SAME_CODE}\n  "{flag}": true,',
        swap=(f'"{flag}": false', f'"{flag}": true'),
        place=place(origin),
        first_step=f"Run `tsc -p {paths[0]} --noEmit --{flag}` to see what there is to mend.",
    )
    lead = place(origin if origin in paths else paths[0])
    others = (place(path, "is not strict either") for path in paths if path != lead.path)
    message = f"{listing(paths, 2)} {'are' if paths[1:] else 'is'} not strict: {reason}."
    anchor = Anchor(digest("strict", origin), "strict")
    return Hit(message, lead.path, lead.line, None, anchor, tuple(others), remedy=remedy)


RULE = DocumentedRule(
    id="types-not-strict",
    phase="health",
    category="dx",
    summary="TypeScript is compiled without its strict checks.",
    cure='Set `"strict": true`, or turn on `strictNullChecks` and `noImplicitAny` one at a time.',
    impact=6,
    effort=4,
    innovation=4,
    tags=("types", "tooling"),
    whole_project=True,
    checks=(ProjectCheck(find, JS_WORKSPACE),),
    module=__file__,
)
