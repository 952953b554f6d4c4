"""Protections that are turned off, as the rows of `settings.toml` describe them."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.clues import Clues, doubted
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.analysis.settings_modules import SETTINGS_MODULES, SettingsModules
from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.python import PYTHON, PythonModule
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.models.vocabulary.security import Setting
from lobbi_hooks.phases.security.bandit_catalogue import nosec_aliases
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project

_BANDIT = ("B201", "B323", "B501", "B701")
_CWES = (295, 347, 613, 352, 79, 1004, 614, 489, 942)


class _Site(Struct, frozen=True):
    name: str
    node: Part
    value: Part | None = None


def find(parsed: PythonModule | Script, _: RuleSettings) -> Iterator[Hit]:
    known, text = vocabulary().settings, parsed.text
    for row in known.python if isinstance(parsed, PythonModule) else known.javascript:
        is_named = any(map(text.__contains__, (*row.names, *row.calls, *row.decorators)))
        if is_named and re.search(row.when.get("file", ""), text):
            view = reading_of(parsed)
            yield from filter(None, (_hit(view, row, site) for site in _sites(view, row)))


def _sites(view: SyntaxView, row: Setting) -> Iterator[_Site]:
    for name in row.names:
        yield from (_Site(name, setting.node, setting.value) for setting in view.settings(name))
    for call in view.calls_of(row.calls) if row.calls else ():
        yield _Site(f"{call.method}()", call.node)
    for function in view.functions if row.decorators else ():
        named = ((view.word(wrapper), wrapper) for wrapper in view.wrappers(function))
        yield from (_Site(f"@{name}", one) for name, one in named if name in row.decorators)


def _hit(view: SyntaxView, row: Setting, site: _Site) -> Hit | None:
    clues = Clues(view, site.node, site.value)
    if not clues.fit(row):
        return None
    protection = vocabulary().settings.protections[row.protection]
    remedy = Remedy(
        f"{protection.action} in {view.path}",
        first_step=f"{row.cure}.",
        operands=(site.name,) if row.is_module_wide and not clues.symbol else (),
    )
    message = f"`{site.name}` {protection.harm}. {row.cure}."
    hit = view.hit(site.node, message, remedy, impact=protection.impact)
    return clues.judged(row.protection, replace(hit, standards=(f"CWE-{protection.cwe}",)))


def _in_production(project: Project, hit: Hit) -> Hit | None:
    if not (hit.remedy and hit.remedy.operands and hit.path and hit.line):
        return hit
    is_live = project.once(SettingsModules).is_live(hit.path, hit.remedy.operands[0], hit.line)
    if is_live is None:
        return doubted(hit, "Production may use another value.")
    return hit if is_live else None


RULE = DocumentedRule(
    id="insecure-setting",
    phase="security",
    category="security",
    summary="A protection is turned off in code that runs in production.",
    cure="Turn the protection back on, or make turning it off a setting for development.",
    impact=7,
    effort=8,
    innovation=2,
    tags=("configuration",),
    standards=tuple(f"CWE-{number}" for number in _CWES),
    aliases=nosec_aliases(*_BANDIT),
    checks=(
        FileCheck(PYTHON, find, review=_in_production, needs=(SETTINGS_MODULES,)),
        FileCheck(JAVASCRIPT, find),
    ),
    module=__file__,
)
