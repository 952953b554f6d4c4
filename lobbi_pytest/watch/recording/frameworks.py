"""What the frames of libraries mean: data, and how to read a place or a relation from each."""

import sys
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from lobbi_pytest.watch.records import FrameKind, Place, Relation

Variables = Mapping[str, Any]


class Sense(Enum):
    REQUEST = auto()
    """Whatever it calls serves one request, or is one job of a queue."""
    HANDOFF = auto()
    """It runs what another task or thread asked for."""
    SET_UP = auto()
    """Whatever it calls only prepares a test."""
    LOOP = auto()
    """It loops over rows for the project, even where a test calls it directly."""
    PLACE = auto()


class Meaning(NamedTuple):
    sense: Sense
    read: Callable[[Variables], Place | None] | None = None
    """The path of the place is still the file's full name."""


def of_class(kind: FrameKind, owner: object, member: str = "") -> Place | None:
    module = sys.modules.get(owner.__module__) if isinstance(owner, type) else None
    if not isinstance(owner, type) or not (file := getattr(module, "__file__", None)):
        return None
    return Place(kind, file, 0, f"{owner.__qualname__}.{member}".rstrip("."))


def _template_node(variables: Variables) -> Place | None:
    node = variables["self"]
    origin, token = getattr(node, "origin", None), getattr(node, "token", None)
    if origin is None or token is None or not isinstance(origin.name, str):
        return None
    kind = FrameKind.TEMPLATE_LOOP if type(node).__name__ == "ForNode" else FrameKind.TEMPLATE
    return Place(kind, origin.name, token.lineno or 0)


def _serializer(variables: Variables) -> Place | None:
    serializer = variables["self"]
    if (field := variables.get("field")) is not None:
        return of_class(FrameKind.MEMBER, type(serializer), field.field_name)
    return of_class(FrameKind.LISTING, type(getattr(serializer, "child", None)))


def _admin_row(variables: Variables) -> Place | None:
    return of_class(FrameKind.MEMBER, type(variables["cl"].model_admin), "list_display")


def _routed_view(variables: Variables) -> Place | None:
    view = variables.get("callback")
    admin = getattr(view, "model_admin", None)
    owner = getattr(view, "view_class", None) or getattr(view, "cls", None)
    return of_class(FrameKind.VIEW, type(admin) if admin else owner)


def _view(variables: Variables) -> Place | None:
    return of_class(FrameKind.VIEW, type(variables["self"]))


_REQUEST, _HANDOFF = Meaning(Sense.REQUEST), Meaning(Sense.HANDOFF)
_SET_UP = Meaning(Sense.SET_UP)

MEANINGS: dict[str, dict[str, Meaning]] = {
    "django.core.handlers.base": {
        "_get_response": Meaning(Sense.REQUEST, _routed_view),
        "_get_response_async": Meaning(Sense.REQUEST, _routed_view),
        "get_response": _REQUEST,
        "get_response_async": _REQUEST,
    },
    "django.template.base": {"render_annotated": Meaning(Sense.PLACE, _template_node)},
    "django.views.generic.base": {"dispatch": Meaning(Sense.PLACE, _view)},
    "django.contrib.admin.templatetags.admin_list": {
        "items_for_result": Meaning(Sense.PLACE, _admin_row),
        "results": Meaning(Sense.LOOP),
    },
    "django.forms.widgets": {"optgroups": Meaning(Sense.LOOP)},
    "rest_framework.serializers": {"to_representation": Meaning(Sense.PLACE, _serializer)},
    "rest_framework.views": {"dispatch": Meaning(Sense.PLACE, _view)},
    "flask.app": {"wsgi_app": _REQUEST},
    "starlette.applications": {"__call__": _REQUEST},
    "aiohttp.web_app": {"_handle": _REQUEST},
    # Tests run a queue's tasks at once, where in service each would be a job of its own.
    "celery.app.trace": {"trace_task": _REQUEST},
    "huey.api": {"_execute": _REQUEST},
    "rq.job": {"perform": _REQUEST},
    "django_q.worker": {"worker": _REQUEST},
    "django.tasks.backends.immediate": {"_execute_task": _REQUEST},
    "django_tasks.backends.immediate": {"_execute_task": _REQUEST},
    "asyncio.events": {"_run": _HANDOFF},
    "anyio._backends._asyncio": {"run": _HANDOFF},
    "asgiref.sync": {"thread_handler": _HANDOFF},
    "lobbi_pytest.watch.recording.handoffs": {"run_handed_over": _HANDOFF},
    "_pytest.fixtures": {"call_fixture_func": _SET_UP},
    "unittest.case": dict.fromkeys(("_callSetUp", "_callTearDown", "doCleanups"), _SET_UP),
    "unittest.async_case": dict.fromkeys(("_callSetUp", "_callTearDown"), _SET_UP),
    "django.test.testcases": dict.fromkeys(("_pre_setup", "_post_teardown"), _SET_UP),
}
"""By module and function."""

SET_UP_PACKAGES = (
    *("factory.", "model_bakery.", "polyfactory.", "mixer.", "alembic."),
    *("django.db.migrations.", "django.core.management.commands.loaddata."),
    *("django.core.management.commands.migrate.", "django.core.management.commands.flush."),
)
SET_UP_FUNCTIONS = frozenset({"asyncSetUp", "asyncTearDown"})
"""Those of a test's own that run in a task, out of sight of what called them."""
ORM_PACKAGES = ("django.db.", "sqlalchemy.", "sqlmodel.", "flask_sqlalchemy.")


def _django_descriptor(variables: Variables) -> Relation | None:
    descriptor, model = variables["self"], type(variables["instance"]).__name__
    if related := getattr(descriptor, "related", None):
        return Relation(model, related.get_accessor_name(), "select_related")
    return Relation(model, descriptor.field.name, "select_related")


def _django_column(variables: Variables) -> Relation | None:
    return Relation(type(variables["instance"]).__name__, variables["self"].field.name, "only")


def _django_manager(variables: Variables) -> Relation | None:
    """The rows of `order.items.all()` know the order, but not by which name it has them."""
    queryset = variables["self"]
    row = queryset._hints.get("instance")
    if row is None or queryset.query.is_sliced or len(queryset.query.where.children) != 1:
        return None
    names = [
        field.get_accessor_name() if field.auto_created else field.name
        for field in row._meta.get_fields()
        if field.related_model is queryset.model and (field.one_to_many or field.many_to_many)
    ]
    return Relation(type(row).__name__, names[0], "prefetch_related") if len(names) == 1 else None


def _alchemy_loader(variables: Variables) -> Relation | None:
    relation = variables["self"].parent_property
    loader = "selectinload" if relation.uselist else "joinedload"
    return Relation(relation.parent.class_.__name__, relation.key, loader)


LOADERS: dict[tuple[str, str], Callable[[Variables], Relation | None]] = {
    ("django.db.models.fields.related_descriptors", "__get__"): _django_descriptor,
    ("django.db.models.query_utils", "__get__"): _django_column,
    ("django.db.models.query", "_fetch_all"): _django_manager,
    ("sqlalchemy.orm.strategies", "_load_for_state"): _alchemy_loader,
}
"""By module and function: the frames in which an ORM loads what a row came without."""
