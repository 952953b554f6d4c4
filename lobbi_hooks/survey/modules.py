"""The modules of the product's code: what each serves and declares, and who depends on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lobbi_hooks.analysis.imports import ImportGraph
from lobbi_hooks.analysis.javascript.calls import CALLEES
from lobbi_hooks.analysis.javascript.modules import JsModules
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.modules import STRUCTURE
from lobbi_hooks.analysis.schema.javascript import ENTITIES
from lobbi_hooks.analysis.schema.prisma import PRISMA_SCHEMAS
from lobbi_hooks.analysis.schema.schema import Schema
from lobbi_hooks.analysis.workspace import folder_of
from lobbi_hooks.project.project import Project
from lobbi_hooks.survey.facts import CodeFolder, EntryFact
from lobbi_hooks.survey.subject import Subject, folders_of

_MOST_MODULES, _MOST_NAMED = 40, 4
_Use = tuple[str, str, str]
"""A file, the file that it imports, and a name that it takes from there, if that is known."""


def modules(subject: Subject, entries: Sequence[EntryFact]) -> tuple[CodeFolder, ...]:
    project = subject.project
    code = {*project.facts(STRUCTURE), *project.once(JsModules).structures} & {*subject.product}
    models = set(_models(project))
    code |= {path for path, _ in models} & {*subject.product}
    uses = {use for use in _uses(project) if use[0] in code and use[1] in code}
    home = _homes(code, uses, entries)
    found = []
    for folder in {*home.values()}:
        outer = sorted(use for use in uses if home[use[1]] == folder != home[use[0]])
        importers = sorted({user for user, _, _ in outer})
        own = [entry for entry in entries if home.get(entry.fact.evidence.path) == folder]
        found.append(
            CodeFolder(
                folder,
                sum(entry.kind == "route" for entry in own),
                tuple(sorted({name for path, name in models if home.get(path) == folder})),
                tuple(entry.name for entry in own if entry.kind != "route"),
                _commonest(sorted(name for _, _, name in outer if name)),
                _commonest([home[importer] for importer in importers]),
                len(importers),
            )
        )
    return tuple(sorted(found, key=lambda module: (-module.importers - module.routes, module.path)))


def _commonest(names: list[str]) -> tuple[str, ...]:
    return tuple(name for name, _ in Counter(names).most_common(_MOST_NAMED))


def _homes(code: set[str], uses: set[_Use], entries: Sequence[EntryFact]) -> dict[str, str]:
    """Each file's module. A folder that little leads into is rolled up into the one above."""
    weight: Counter[str] = Counter()
    for user, used in {use[:2] for use in uses}:
        weight.update(folder for folder in folders_of(used) if not user.startswith(folder))
    for entry in entries:
        weight.update(folders_of(entry.fact.evidence.path))
    sizes: dict[str, int] = defaultdict(int)
    for folder in (folder for path in code for folder in folders_of(path)):
        sizes[folder] += 1
    ranked = sorted(
        (path for path in weight if sizes[path] > 1), key=lambda path: (-weight[path], path)
    )
    kept = {"", *ranked[:_MOST_MODULES], *(path for path in sizes if path.count("/") == 1)}
    return {path: max(kept.intersection(folders_of(folder_of(path))), key=len) for path in code}


def _uses(project: Project) -> Iterator[_Use]:
    graph = project.once(ImportGraph)
    scripts, symbols = project.once(JsModules), project.once(JsSymbols)
    for path, module in project.facts(STRUCTURE).items():
        yield from ((path, graph.target_of(path, use) or "", use.name) for use in module.imports)
    for path, script in scripts.structures.items():
        yield from ((path, scripts.find(path, use.module) or "", "") for use in script.imports)
        for references in project.facts(CALLEES).get(path, {}).values():
            for reference in references:
                # The name under which it is imported, not that of what it was made from.
                name = re.split(r"[.(]", reference.partition(":")[2])[0]
                if (found := symbols.declared(path, reference)) and name.isidentifier():
                    yield path, found.path, "" if name == "default" else name


def _models(project: Project) -> Iterator[tuple[str, str]]:
    for model in project.once(Schema).models:
        own = (field.site.path for field in model.fields.values() if field.owner == model.name)
        yield model.symbol.path if model.symbol else next(own, ""), model.name
    for path, entities in project.facts(ENTITIES).items():
        yield from ((path, entity.name) for entity in entities if not entity.is_abstract)
    for path, schema in project.facts(PRISMA_SCHEMAS).items():
        yield from ((path, model.name) for model in schema.models)
