"""A component that shows nothing while its data is on the way."""

import posixpath
from collections.abc import Iterator

from lobbi_hooks.analysis.javascript.loading import LOADING_FACTS, Waits
from lobbi_hooks.core.finding import Evidence, Hit, Remedy
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.languages.javascript.loading.facts import Wait
from lobbi_hooks.languages.javascript.naming import symbol_of
from lobbi_hooks.phases.ux.interface import file_name
from lobbi_hooks.project.extractor import ProjectCheck
from lobbi_hooks.project.project import Project

_PERHAPS = 0.55
_MESSAGE = "<p>Loading...</p>"


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    """One hit for each component, at its surest wait."""
    waits = project.once(Waits)
    for path, facts in waits.by_path.items():
        judged = [(one, waits.is_unshown(path, one)) for one in facts.waits]
        chosen: dict[str, Hit] = {}
        for wait, verdict in sorted(judged, key=lambda pair: not pair[1]):
            if verdict is not False and wait.component not in chosen:
                chosen[wait.component] = _hit(path, wait, is_sure=bool(verdict))
        yield from chosen.values()


def _hit(path: str, wait: Wait, *, is_sure: bool) -> Hit:
    symbol = symbol_of(wait.component)
    name = f"<{symbol}>" if symbol[:1].isupper() else file_name(path)
    data = f"`{wait.data}`" if wait.data else "data"
    return Hit(
        f"{name} fetches {data} and shows nothing for the wait.",
        path,
        wait.line,
        wait.end_line,
        wait.anchor,
        confidence=None if is_sure else _PERHAPS,
        remedy=_remedy(path, wait, name),
    )


def _remedy(path: str, wait: Wait, name: str) -> Remedy:
    folder, file = posixpath.split(path)
    if wait.kind == "server" and file.startswith("page."):
        new = f"{folder}/{file.replace('page', 'loading')}"
        sketch = f"export default function Loading() {{\n  return {_MESSAGE};\n}}"
        return Remedy(f"Add {new}", sketch, place=Evidence(new, 1, 1, "a new file"))
    if wait.kind in ("server", "suspending"):
        return Remedy(f"Render {name} inside <Suspense>")
    action = f"Show that {name} is loading"
    if wait.kind == "await":
        return Remedy(action, first_step="Put a message between {#await} and {:then}.")
    step = f"Keep a `loading` flag that is true until `{wait.data}` is set or the request fails."
    if wait.kind == "hook":
        step = "Take the pending flag from the hook's result, and render something while it is set."
    return Remedy(action, first_step=step)


RULE = DocumentedRule(
    id="no-loading-state",
    phase="ux",
    category="ux",
    summary="A component fetches data and renders nothing for the wait.",
    cure="Render a message or a skeleton until the data arrives.",
    impact=7,
    effort=8,
    confidence=0.65,
    innovation=3,
    tags=("resilience",),
    checks=(ProjectCheck(find, LOADING_FACTS),),
    module=__file__,
)
