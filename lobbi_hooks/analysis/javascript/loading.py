"""Whether what a component waits for comes over a network, and whether a parent shows the wait."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.analysis.javascript.modules import JS_FACTS
from lobbi_hooks.analysis.javascript.packages import Packages
from lobbi_hooks.analysis.javascript.symbols import JsSymbols
from lobbi_hooks.analysis.modules import folders_above
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.javascript.loading.facts import Loading, Wait, loading_of
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.project.project import Project

LOADING = Extractor(
    name="javascript-loading",
    language=JAVASCRIPT,
    extract=loading_of,
    returns=Loading,
    reads_excluded=True,
)
LOADING_FACTS = (LOADING, *JS_FACTS)

_NEXT_FILE = r"(?:^|/)app/(?:.+/)?(page|layout|template)\.[jt]sx?$"
_SUFFIXES = ("tsx", "jsx", "js", "ts")
_DEEPEST = 5


class Waits:
    """Use as `project.once(Waits)`, with `LOADING_FACTS` among the check's needs."""

    def __init__(self, project: Project) -> None:
        self.by_path = project.facts(LOADING)
        self._files = project.snapshot
        self._packages = project.once(Packages)
        self._symbols = project.once(JsSymbols)
        self._reading: dict[Symbol, bool] = {}

    def is_unshown(self, path: str, wait: Wait) -> bool | None:
        """True if users surely wait with nothing to see, None if perhaps, and False if not."""
        if wait.kind == "hook":
            verdict = self._hook_waits(path, wait.references[0], wait.path)
            verdict = verdict and (None if self._cache_is_filled(path) else True)
        elif wait.kind in ("server", "suspending"):
            verdict = self._suspends_bare(path, wait)
        else:
            verdict = self._reads(path, wait.references)
        if not verdict:
            return verdict
        # Suspense does not wait for an effect, but the authors may have meant it to.
        return True if wait.is_sure and Symbol(path, wait.component) not in self._covered else None

    def _reads(self, path: str, references: Iterable[str], depth: int = 0) -> bool:
        found = (self._symbols.resolve(path, reference) for reference in references)
        return depth < _DEEPEST and any(self._is_read(symbol, depth) for symbol in found if symbol)

    def _is_read(self, function: Symbol, depth: int) -> bool:
        if not function.path:
            return re.fullmatch(vocabulary().network_reads, function.name) is not None
        if function not in self._reading:
            self._reading[function] = False  # it may call itself
            returned = self._facts(function.path).returned.get(function.name, ())
            self._reading[function] = self._reads(function.path, returned, depth + 1)
        return self._reading[function]

    def _facts(self, path: str) -> Loading:
        return self.by_path.get(path, Loading())

    def _hook_waits(
        self, path: str, reference: str, taken: tuple[str, ...], depth: int = 0
    ) -> bool | None:
        """Whether this part of a hook's result is missing until a request is answered."""
        found = self._symbols.resolve(path, reference)
        if found is None or depth > _DEEPEST:
            return False
        if not found.path:
            hooks = vocabulary().data_hooks.get(".".join(taken))
            return bool(hooks and re.fullmatch(hooks, found.name))
        hook = self._facts(found.path).hooks.get(found.name)
        if hook is None or hook.path not in (None, taken):
            return False
        inner = taken if hook.path is None else hook.inner_path
        if inner is None:
            verdict: bool | None = self._reads(found.path, hook.references)
        else:
            verdict = self._hook_waits(found.path, hook.references[0], inner, depth + 1)
        return None if verdict and not hook.is_sure else verdict

    def _cache_is_filled(self, path: str) -> bool:
        return self._packages.folder_of(path) in self._packages_that_prefetch

    @cached_property
    def _packages_that_prefetch(self) -> set[str | None]:
        return {
            self._packages.folder_of(p)
            for p, loading in self.by_path.items()
            if loading.fills_cache
        }

    def _suspends_bare(self, path: str, wait: Wait) -> bool | None:
        component, route = Symbol(path, wait.component), re.search(_NEXT_FILE, path)
        if wait.kind == "suspending":
            is_wrapped = any("children" in loading.suspended for loading in self.by_path.values())
            is_routed = self._packages.requires(path, "@tanstack/react-router")
            is_bare = component in self._rendered and component not in self._covered
            return is_bare and not is_wrapped and not is_routed
        if component in self._covered or not self._reads(path, wait.references):
            return False
        if route and component == self._symbols.resolve(path, f"./{path.rpartition('/')[2]}:"):
            return route[1] == "page"
        return None if component in self._rendered else False

    @cached_property
    def _rendered(self) -> set[Symbol | None]:
        return {
            self._symbols.resolve(path, reference)
            for path, facts in self.by_path.items()
            for references in facts.renders.values()
            for reference in references
        }

    @cached_property
    def _covered(self) -> set[Symbol]:
        """The components under Suspense or a loading file, and all that those render."""
        resolve = self._symbols.resolve
        found = [resolve(path, one) for path, f in self.by_path.items() for one in f.suspended]
        for path in filter(self._has_loading_file, self.by_path):
            facts = self.by_path[path]
            names = (*facts.renders, *(wait.component for wait in facts.waits))
            found += [Symbol(path, name) for name in names]
        return set(reachable(filter(None, found), self._rendered_by))

    def _rendered_by(self, component: Symbol) -> Iterator[Symbol]:
        references = self._facts(component.path).renders.get(component.name, ())
        return filter(None, (self._symbols.resolve(component.path, ref) for ref in references))

    def _has_loading_file(self, path: str) -> bool:
        """Or a layout that puts its children under Suspense."""
        return re.search(_NEXT_FILE, path) is not None and any(
            f"{folder}loading.{suffix}" in self._files
            or "children" in self._facts(f"{folder}layout.{suffix}").suspended
            for folder in folders_above(path)
            for suffix in _SUFFIXES
        )
