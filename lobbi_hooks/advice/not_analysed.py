"""The libraries and languages that a project uses, and that Lobbi does not understand."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.javascript.packages import PACKAGES
from lobbi_hooks.analysis.modules import Modules
from lobbi_hooks.analysis.project_models import javascript_models, python_models
from lobbi_hooks.analysis.workspace import MANIFESTS
from lobbi_hooks.core.report import NotAnalysed, Report
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.mentions import TOOL_SETTINGS
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.source import Role
from lobbi_hooks.models.index import patterns_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.schema import Model, Row
from lobbi_hooks.models.vocabulary import NamedLibrary
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.roles import is_aside
from lobbi_hooks.rule_runner import had_files

_CHORES = r"^((apps|packages)/[^/]+/)?(scripts?|tools|tooling)/|(^|/)seed(s|ers)?[./]"
_MODELS = {"python": python_models, "javascript": javascript_models}
_LEAST_SHARE, _MANY_FILES = 0.05, 20


def with_gaps(report: Report, project: Project) -> Report:
    """For the phases that ran. The project must have `FINGERPRINT_FACTS` prepared."""
    stack = _Stack(project)
    found = [
        NotAnalysed("performance", name, "its queries are not read", is_library=True)
        for name, is_read in stack.database_clients.items()
        if not is_read
    ]
    why = "its routes and request data are not known"
    for language, library in stack.used(vocabulary().web_frameworks):
        if not stack.describes(language, library, _of_requests):
            found.append(NotAnalysed("security", library.name, why, is_library=True))
    gaps = tuple(gap for gap in (*found, *stack.languages()) if gap.phase in report.scores.phases)
    return replace(report, not_analysed=gaps, unchecked=dict(_unchecked(report, project, stack)))


def _unchecked(report: Report, project: Project, stack: "_Stack") -> Iterator[tuple[str, str]]:
    unread = listing([name for name, is_read in stack.database_clients.items() if not is_read])
    fired = {finding.rule for finding in (*report.findings, *report.judgement.silenced)}
    for rule in (report.rules[one] for one in report.judgement.rules if one not in fired):
        if rule.concern == "database" and unread:
            is_partial = any(stack.database_clients.values())
            yield rule.id, f"Not checked{' in full' * is_partial}, as {unread} is not analysed"
        elif not had_files(rule, project):
            yield rule.id, "Not checked, with no file to read"
        elif rule.concern == "database" and not stack.database_clients:
            yield rule.id, "Not checked, with no database client that Lobbi knows"


class _Stack:
    """What the product is made of: no tests, examples, chores, or tools for development."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._paths = [
            path
            for path in project.paths
            if project.role(path) is Role.SOURCE and not project.is_excluded(path)
            if not (is_aside(path) or re.search(_CHORES, path) or TOOL_SETTINGS.search(path))
        ]
        declared = list(self._dependencies())
        self._declared = {name for name, _ in declared}
        self._runtime = {name for name, is_runtime in declared if is_runtime}
        self._imported = {"python": set(self._modules()), "javascript": set(self._specifiers())}
        clients = self.used(vocabulary().database_clients)
        names = {library.name for _, library in clients}
        self.database_clients = {
            library.name: library.is_read or self.describes(language, library, _of_queries)
            for language, library in clients
            if names.isdisjoint(library.under)
        }
        """Whether the queries of each are read."""

    def _dependencies(self) -> Iterator[tuple[str, bool]]:
        packages, manifests = self._project.facts(PACKAGES), self._project.facts(MANIFESTS)
        for path, package in packages.items():
            is_bundled = package.requires(*vocabulary().bundling_frameworks)
            for requirement in () if is_aside(path) else package.requirements:
                yield requirement.name, is_bundled or requirement.table != "devDependencies"
        for manifest in (one for one in manifests.values() if not one.compiled):
            yield from ((dep.key, dep.runtime) for dep in manifest.dependencies)

    def _modules(self) -> Iterator[str]:
        modules = self._project.once(Modules)
        for path in filter(modules.structures.__contains__, self._paths):
            for imported in modules.structures[path].imports:
                if (top := imported.module.partition(".")[0]) and not modules.find(path, top):
                    yield f"{imported.module}.{imported.name}"

    def _specifiers(self) -> Iterator[str]:
        scripts = self._project.once(JsModules)
        for path in filter(scripts.structures.__contains__, self._paths):
            imports = (imported.module for imported in scripts.structures[path].imports)
            yield from (one for one in imports if one[:1] != "." and not scripts.find(path, one))

    def used(self, table: Mapping[str, Iterable[NamedLibrary]]) -> list[tuple[str, NamedLibrary]]:
        """Each with its language."""

        def is_for_development(library: NamedLibrary) -> bool:
            names = [name for name in self._declared if _is_in(name, library)]
            return bool(names) and self._runtime.isdisjoint(names)

        return [
            (language, library)
            for language, libraries in table.items()
            for library in libraries
            if any(_is_in(name, library) for name in self._imported[language])
            and not is_for_development(library)
        ]

    def describes(
        self, language: str, library: NamedLibrary, rows_of: Callable[[Model], Iterable[Row]]
    ) -> bool:
        """A loaded model has such a row, by the library's names or under its packages."""
        return any(
            _is_in(name, library)
            for model in self._project.once(_MODELS[language]).files
            for row in rows_of(model)
            for name in (*model.packages, *patterns_of(row))
        )

    def languages(self) -> Iterator[NotAnalysed]:
        """A few files in a large project are not worth a line."""
        read = sum(PYTHON.claims(path) or JAVASCRIPT.claims(path) for path in self._paths)
        least = min(max(2, read * _LEAST_SHARE), _MANY_FILES)
        for name, language in vocabulary().unread_languages.items():
            files = sum(f"/{path}".endswith(language.endings) for path in self._paths)
            if files >= least or (files and not self._runtime.isdisjoint(language.packages)):
                why = f"{count(files, 'file')}, {language.why}"
                yield from (
                    NotAnalysed(phase, name, why, is_library=False) for phase in language.phases
                )


def _is_in(name: str, library: NamedLibrary) -> bool:
    """For a package, a module or an access path."""
    ends = ("", ".", "/", ":")
    return any(
        name.startswith(module) and name[len(module) :][:1] in ends for module in library.modules
    )


def _of_queries(model: Model) -> Iterator[Row]:
    yield from (row for row in model.call if getattr(row, "query", None))
    # The interpreter reads the SQL that is run on these.
    yield from (row for row in model.object if row.name in ("connection", "async connection"))


def _of_requests(model: Model) -> Iterator[Row]:
    yield from (row for row in model.type if row.name == "request")
    yield from (row for row in model.call if row.source)
    yield from (row for row in model.attribute if row.source)
