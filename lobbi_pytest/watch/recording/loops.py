"""Counting the iterations of loops in Django templates and serializers."""

import copy
from collections.abc import Callable
from typing import Any

from lobbi_pytest.watch.recording.frameworks import of_class
from lobbi_pytest.watch.recording.patches import Patches
from lobbi_pytest.watch.recording.recorder import Recorder
from lobbi_pytest.watch.records import FrameKind, Place, WatchPlan


class _IterationCounter:
    """A node of a template that renders as nothing."""

    def __init__(self, iterated: Callable[[], object]) -> None:
        self._went_round = iterated
        self._number = 0

    def render_annotated(self, context: object) -> str:
        self._number += 1
        if self._number == 2:
            self._went_round()
        return ""


def watch_loops(patches: Patches, recorder: Recorder, plan: WatchPlan) -> None:
    iterated = patches.guarded(recorder.iterated)

    @patches.guarded
    def counting(node: Any) -> object:
        """A copy, since a compiled template is shared by tests and threads."""
        name = getattr(getattr(node, "origin", None), "name", None)
        path = recorder.stacks.path_of(name) if isinstance(name, str) else ""
        if path not in plan.loops or node.token.lineno not in plan.loops[path]:
            return None
        loop, twin = Place(FrameKind.TEMPLATE_LOOP, path, node.token.lineno), copy.copy(node)
        twin.nodelist_loop = [_IterationCounter(lambda: iterated(loop)), *node.nodelist_loop]
        return twin

    def rendering(original: Callable[..., object]) -> Callable[..., object]:
        def wrapper(self: object, context: object) -> object:
            __tracebackhide__ = True
            return original(counting(self) or self, context)

        return wrapper

    @patches.guarded
    def listed(serializer: Any, rows: list[object]) -> None:
        place = of_class(FrameKind.LISTING, type(serializer.child)) if len(rows) > 1 else None
        if place and (path := recorder.stacks.path_of(place.path)):
            recorder.iterated(place._replace(path=path))

    def serializing(original: Callable[..., list[object]]) -> Callable[..., object]:
        def wrapper(self: object, *arguments: object, **keywords: object) -> object:
            __tracebackhide__ = True
            rows = original(self, *arguments, **keywords)
            listed(self, rows)
            return rows

        return wrapper

    if plan.loops:
        patches.when_imported(
            "django.template.defaulttags",
            lambda module: patches.wrap(module.ForNode, "render", rendering),
        )
        patches.when_imported(
            "rest_framework.serializers",
            lambda module: patches.wrap(module.ListSerializer, "to_representation", serializing),
        )
