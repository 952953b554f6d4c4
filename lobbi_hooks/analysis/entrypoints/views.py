"""How a Python function or class answers requests: its operations, each with its own guards."""

from collections.abc import Iterator

from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow import terms
from lobbi_hooks.analysis.dataflow.terms import Class, Function, Site, Term
from lobbi_hooks.analysis.entrypoints import labels
from lobbi_hooks.analysis.entrypoints.guards import Guards
from lobbi_hooks.analysis.entrypoints.records import (
    PERMISSION,
    PUBLIC,
    AccessSummary,
    Guard,
    Lookup,
    Operation,
)
from lobbi_hooks.analysis.entrypoints.summaries import merged
from lobbi_hooks.models.loader import vocabulary

_POLICY, _FILTERS = "permission_classes", "filter_backends"
_BEFORE_EACH = ("dispatch", "dispatch_request", "prepare", "initial", "setup", "check_permissions")
_LISTED_DECORATORS = ("decorators", "method_decorators")
_FETCHING = ("get_queryset", "get_object")
_SAVING = ("form_valid", "perform_create", "perform_update", "perform_destroy")
_EDITING = (".CreateView", ".UpdateView", ".DeleteView")
_WITHOUT_A_ROW = (".ListView", ".CreateView", ".FormView", ".TemplateView", ".View")
_ON_ONE_ROW = ("retrieve", "update", "partial_update", "destroy")
_READ = (
    "@action", "get_permissions", "model", "queryset", "dispatch", _POLICY, _FILTERS,
    *_LISTED_DECORATORS, *_FETCHING, *_SAVING,
)  # fmt: skip
"""The members of a view that matter, beside those that answer requests."""
_REQUIRED = {"require_POST": "post", "require_GET": "get", "require_safe": "get"}


def operations_of(guards: Guards, view: Function | Class) -> Iterator[Operation]:
    if isinstance(view, Class):
        yield from _ClassView(guards, view).operations()
        return
    lineage = guards.lineage(view.owner) if view.owner else ()
    shared = (
        guard for base in lineage if isinstance(base, Class) for guard in guards.of_base(base, ())
    )
    layers = [*map(guards.of, view.decorators), [*shared, *guards.dependencies(view)]]
    calls = [decorator for decorator in view.decorators if isinstance(decorator, Site)]
    has_policy = any(site.name == _POLICY for site in calls)
    if has_policy and not any(layers):
        layers[-1].append(Guard(PUBLIC, _POLICY))
    methods = [_REQUIRED[mark] for mark in sorted(view.marks) if mark in _REQUIRED]
    for call in (site for site in calls if site.name in ("api_view", "require_http_methods")):
        methods += _verbs(call.arguments[:1])
    behaviour = guards.summary(view).behaviour
    yield Operation("", tuple(methods), tuple(map(tuple, layers)), behaviour, has_policy)


def _verbs(lists: list[Term]) -> tuple[str, ...]:
    written = (labels.text_of(part) for listed in lists for part in labels.parts_of(listed))
    return tuple(one.lower() for one in written if one) or ("get",)


def _suffix(name: str, action: Site) -> str:
    detail, path = (action.keywords.get(one) for one in ("detail", "url_path"))
    is_detail = isinstance(detail, terms.Literal) and detail.value is True
    return "/{}" * is_detail + f"/{(labels.text_of(path) or '{}') if path else name}"


class _ClassView:
    def __init__(self, guards: Guards, made: Class) -> None:
        self._guards = guards
        self._made = made
        guards.solver.program.note(*vocabulary().access.view_methods, *_READ)
        self._lineage = guards.lineage(made)
        self._classes = [base for base in self._lineage if isinstance(base, Class)]
        self._members = {k: v for cls in reversed(self._classes) for k, v in cls.members.items()}
        # Django's `View.dispatch` calls no `super()`, so a mixin behind it never runs.
        views = [at for at, base in enumerate(self._lineage) if _is_django_view(base)]
        cut = views[-1] if views else len(self._lineage)
        self._bases = [guards.of_base(base, _BEFORE_EACH) for base in self._lineage[:cut]]
        behind = self._lineage[cut:]
        self._idle = [
            guard
            for one in behind
            for guard in guards.of_base(one, ["dispatch"])
            if isinstance(one, Class) or one.startswith(("django.", "braces.", "guardian."))
        ]

    def operations(self) -> Iterator[Operation]:
        access = vocabulary().access
        libraries = [base for base in self._lineage if isinstance(base, str)]
        names = (library.rpartition(".")[2] for library in libraries)
        inherited = {name: None for one in names for name in access.generic_views.get(one, ())}
        is_rest = any(library.startswith("rest_framework") for library in libraries)
        is_set = any(library.startswith("rest_framework.viewsets") for library in libraries)
        for name in self._members | inherited:
            member = self._members.get(name)
            method = member if isinstance(member, Function) else None
            calls = [
                decorator
                for decorator in (method.decorators if method else ())
                if isinstance(decorator, Site)
            ]
            action = next((call for call in calls if call.name == "action"), None)
            verb = access.view_methods.get(name)
            if action:
                verbs = _verbs(
                    [*action.arguments[:1], *filter(None, [action.keywords.get("methods")])]
                )
                made = self._operation(name, verbs, method, action.keywords.get(_POLICY))
                yield replace(made, suffix=_suffix(name, action))
            elif verb and (is_rest or verb == name) and (method or name in inherited):
                made = self._operation(name, (verb,), method, None)
                yield replace(made, suffix="/{}" * (is_set and name in _ON_ONE_ROW))

    def _operation(
        self, name: str, verbs: tuple[str, ...], method: Function | None, policy: Term | None
    ) -> Operation:
        guards, members = self._guards, self._members
        marks = [
            decorator
            for made in self._classes
            for decorator in made.decorators
            if _concerns(decorator, name)
        ]
        marks += (members[decorator] for decorator in _LISTED_DECORATORS if decorator in members)
        found = [*guards.of_all(marks), *(guard for base in self._bases for guard in base)]
        policy = policy or members.get(_POLICY)
        if "get_permissions" in members:
            found.append(Guard(PERMISSION, "get_permissions", is_sure=False))
        elif policy:
            is_empty = isinstance(policy, terms.Pack) and not policy.entries
            found += [Guard(PUBLIC, _POLICY)] if is_empty else guards.of(policy)
        found += guards.of_all(method.decorators if method else ())
        behaviour = self._behaviour(name, method)
        return Operation(name, verbs, (tuple(found),), behaviour, bool(policy), tuple(self._idle))

    def _behaviour(self, name: str, method: Function | None) -> AccessSummary:
        """With that of the hooks which the library's own method calls."""
        own = self._guards.summary(method).behaviour if method else AccessSummary()
        own = own if method and method.owner is self._made else own.at(0)
        called = {site.name for site in method.flow.sites} if method else {"super"}
        fetches = not called.isdisjoint(("super", *_FETCHING))
        saves = "super" in called and name not in ("get", "list", "retrieve")
        parts = [own, *self._hooks(_FETCHING * fetches + _SAVING * saves, own.line)]
        has_row = fetches and name not in ("list", "create") and not self._library(*_WITHOUT_A_ROW)
        writes = saves and (name in ("create", "update", "destroy") or self._library(*_EDITING))
        return AccessSummary(
            own.line,
            tuple(guard for its in parts for guard in its.guards),
            merged(self._lookups(parts, has_row=has_row)),
            writes or any(its.writes for its in parts),
            any(its.reads_user for its in (*parts, *self._dispatches()))
            or (fetches and _FILTERS in self._members),
            edits=own.edits or (writes and has_row),
        )

    def _dispatches(self) -> Iterator[AccessSummary]:
        """One that looks at the user may turn them away by a redirect, which is no known guard."""
        methods = (cls.members.get("dispatch") for cls in self._classes)
        return (
            self._guards.summary(method).behaviour
            for method in methods
            if isinstance(method, Function)
        )

    def _lookups(self, parts: list[AccessSummary], *, has_row: bool) -> list[Lookup]:
        """The library takes the row that the URL names from what the view queries."""
        found = [lookup for its in parts for lookup in its.lookups]
        return (
            [replace(lookup, is_by_id=True) for lookup in found or self._declared_model()]
            if has_row
            else found
        )

    def _hooks(self, names: tuple[str, ...], line: int) -> Iterator[AccessSummary]:
        for name in names:
            if isinstance(hook := self._members.get(name), Function):
                found = self._guards.summary(hook, is_hook=True).behaviour.at(line)
                yield replace(
                    found, guards=tuple(replace(guard, name=name) for guard in found.guards)
                )

    def _library(self, *endings: str) -> bool:
        return any(isinstance(base, str) and base.endswith(endings) for base in self._lineage)

    def _declared_model(self) -> list[Lookup]:
        declared = (self._members.get(one) for one in ("model", "queryset"))
        spelled = (spelling for term in declared if term for spelling in terms.spellings_of(term))
        names = [name for one in spelled for name in one.split(".") if name[:1].isupper()]
        return [Lookup(name, 0, is_by_id=True, is_owned=False) for name in names[:1]]


def _is_django_view(base: Class | str) -> bool:
    return isinstance(base, str) and base.startswith("django.views.") and base.endswith("View")


def _concerns(decorator: Term, method: str) -> bool:
    """`method_decorator(..., name="post")` is for that method alone."""
    given = (
        [*decorator.arguments[1:], *decorator.keywords.values()]
        if isinstance(decorator, Site)
        else []
    )
    names = [one for one in map(labels.text_of, given) if one in vocabulary().access.view_methods]
    return not names or method in names
