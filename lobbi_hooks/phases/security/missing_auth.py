"""An entry point that lacks the login, permission or ownership check which it should have."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from lobbi_hooks.analysis.entrypoints.records import (
    LOGIN,
    PERMISSION,
    PUBLIC,
    EntryPoint,
    Guard,
    is_named,
)
from lobbi_hooks.analysis.entrypoints.service import ENTRY_POINT_FACTS, entry_points
from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings
from lobbi_hooks.phases.security.access_changes import removals
from lobbi_hooks.phases.security.access_gaps import WEAKNESSES, at, gap, guards_of, shown, title
from lobbi_hooks.phases.security.access_siblings import Siblings
from lobbi_hooks.project.extractor import ChangeCheck
from lobbi_hooks.project.project import Project

_STATE = msgspec.msgpack.Decoder(list[EntryPoint])


def find(project: Project, _: RuleSettings) -> Iterator[Hit]:
    found = project.once(entry_points)
    own = (hit for entry in found for hit in (*_idle(entry), *_open_accounts(entry)))
    hits: dict[tuple[str | None, int | None], Hit] = {}
    for hit in (*own, *Siblings(found).hits()):
        hits.setdefault((hit.path, hit.line), hit)
    return iter(hits.values())


def _idle(entry: EntryPoint) -> Iterator[Hit]:
    for guard in entry.idle_guards:
        covering = (LOGIN, PERMISSION) if guard.kind == LOGIN else (guard.kind,)
        if guard.kind != PUBLIC and not guards_of(entry, *covering):
            message = f"{shown(guard)} has no effect on {title(entry)} where it stands."
            evidence = [at(guard.path, guard.line, "It never runs before the handler.")]
            is_sure = guard.kind in WEAKNESSES and guard.is_sure and not guard.is_partial
            yield gap(entry, guard, message, evidence, is_sure=is_sure)


def _open_accounts(entry: EntryPoint) -> Iterator[Hit]:
    """DRF's own `update` and `destroy`, on the table of users."""
    is_generic = entry.framework == "drf" and entry.line == entry.class_line and entry.route
    models = [lookup.model for lookup in entry.behaviour.lookups if not lookup.is_owned]
    is_open = all(guard.kind == PUBLIC for guard in entry.guards) and not entry.behaviour.reads_user
    if (
        is_generic
        and is_open
        and entry.methods in (("put",), ("delete",))
        and any(is_named("user_model", model) for model in models)
    ):
        evidence = [
            at(guard.path, guard.line, f"{shown(guard)} lets anyone in.") for guard in entry.guards
        ]
        message = f"{title(entry)} lets anyone change any {models[0]}."
        yield gap(entry, Guard(PERMISSION, "IsAdminUser"), message, evidence, is_sure=True)


def _compare(before: bytes, after: bytes) -> Iterator[Hit]:
    for hit in removals(_STATE.decode(before), _STATE.decode(after)):
        # No baseline accepts it, and no finding of the base's is the same.
        yield replace(hit, anchor=Anchor(digest("removed", hit.anchor.code if hit.anchor else "")))


RULE = DocumentedRule(
    id="missing-auth",
    phase="security",
    category="security",
    summary="An entry point lacks the login, permission or ownership check that its siblings make.",
    cure="Give the route the guard that its siblings have, or mark it as public.",
    impact=8,
    effort=8,
    innovation=5,
    tags=("authorization",),
    standards=tuple(WEAKNESSES.values()),
    checks=(
        ChangeCheck(
            find,
            ENTRY_POINT_FACTS,
            state=lambda project: msgspec.msgpack.encode(project.once(entry_points)),
            compare=_compare,
        ),
    ),
    module=__file__,
)
