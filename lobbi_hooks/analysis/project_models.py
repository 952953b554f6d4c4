"""The models that apply to a project."""

from lobbi_hooks.analysis.javascript.modules import JS_FACTS, JS_STRUCTURE
from lobbi_hooks.analysis.javascript.packages import Packages, split_specifier
from lobbi_hooks.analysis.modules import STRUCTURE, Modules
from lobbi_hooks.models.loader import Models
from lobbi_hooks.models.schema import Model
from lobbi_hooks.project.facts import built_in_models
from lobbi_hooks.project.project import Project

MODEL_FACTS = (STRUCTURE, *JS_FACTS)


def all_models(project: Project) -> list[Model]:
    """The user's, then plugins', then the built-in ones."""
    return [*project.added_models, *built_in_models(project.cache)]


def python_models(project: Project) -> Models:
    """Use as `project.once(python_models)`, with `MODEL_FACTS` among the check's needs."""
    return Models(project.once(all_models), "python", project.once(Modules).imported)


def javascript_models(project: Project) -> Models:
    """Use as `project.once(javascript_models)`, with `MODEL_FACTS` among the check's needs."""
    structures = project.facts(JS_STRUCTURE).values()
    specifiers = {imported.module for module in structures for imported in module.imports}
    used = {split_specifier(specifier.removeprefix("node:"))[0] for specifier in specifiers}
    for package in project.once(Packages).by_folder.values():
        used.update(requirement.name for requirement in package.requirements)
    return Models(project.once(all_models), "javascript", used)
