"""Checks whose hits in one file stand or fall by how often that code runs."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from lobbi_hooks.analysis.execution_context import HEAT_FACTS, ExecutionContext, Frequency
from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.languages.source import Language
from lobbi_hooks.project.extractor import FileCheck
from lobbi_hooks.project.project import Project

_Find = Callable[[Any, RuleSettings], Iterable[Hit]]
_UNSEEN = 0.6
"""The most confidence where no request is seen to run the code: too little to fail a commit."""


def unless_cold(language: Language[Any], find: _Find) -> FileCheck:
    """Start-up code and scripts are left alone. A hit's own impact is that on a request's path."""
    return FileCheck(language, find, review=_unless_cold, needs=HEAT_FACTS)


def _unless_cold(project: Project, hit: Hit) -> Hit | None:
    heat, place = project.once(ExecutionContext), (hit.path or "", hit.line or 0)
    warmth = heat.at(*place)
    if warmth.is_cold or heat.is_worked_out_once(*place):
        return None
    if warmth is Frequency.UNKNOWN:
        confidence = min(hit.confidence or _UNSEEN, _UNSEEN)
        hit = replace(hit, impact=hit.impact and hit.impact - 1, confidence=confidence)
    return replace(hit, layer=hit.layer or heat.layer_at(*place))
