"""Calls into Python's builtins and into libraries."""

from collections.abc import Callable

from msgspec.structs import replace

from lobbi_hooks.analysis.libraries import FILE
from lobbi_hooks.analysis.orm import alchemy_expressions, django_functions, sessions
from lobbi_hooks.analysis.orm.rows import ANNOTATION, sliced
from lobbi_hooks.analysis.orm_interpreter import (
    containers,
    filters,
    library_objects,
    threads,
    waste,
)
from lobbi_hooks.analysis.orm_interpreter.annotations import described
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import context_key, item_of, size_of, source_of
from lobbi_hooks.analysis.orm_interpreter.loops import loaded
from lobbi_hooks.analysis.orm_interpreter.members import class_of
from lobbi_hooks.analysis.orm_interpreter.values import (
    NOTHING,
    Certain,
    Collection,
    Dictionary,
    Instance,
    LibraryObject,
    Offloaded,
    Partial,
    Row,
    Sequence,
    Super,
    Value,
    text_in,
)
from lobbi_hooks.analysis.symbols import Symbol
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.templates.expressions import FILTER
from lobbi_hooks.models.loader import vocabulary

TYPE_ADAPTER = "pydantic.TypeAdapter"

_MEMORY = LibraryObject("memory")

Behaviour = Callable[[Frame, Arguments], Value]


def function(frame: Frame, name: str, arguments: Arguments) -> Value:
    if behaviour := _BEHAVIOURS.get(name):
        return behaviour(frame, arguments)
    libraries, last = frame.machine.libraries, name.rpartition(".")[2]
    if (
        libraries.made_by(name)
        or libraries.of_function(name)
        or name in vocabulary().future_waiters
    ):
        return _described_call(frame, name, arguments)
    if name in vocabulary().offloaders:
        return threads.offload(frame, arguments, 0)
    if last in vocabulary().thread_wrappers:
        return Offloaded(arguments.get(0))
    if last in vocabulary().dependency_declarers and name.startswith("fastapi."):
        return _product(frame, arguments.get(0, "dependency"), arguments)
    if last in vocabulary().field_declarers and name.startswith(
        ("dataclasses.", "attr", "pydantic.")
    ):
        return _field(frame, last, arguments)
    if name.startswith(("sqlalchemy.", "sqlmodel.")):
        return alchemy_expressions.function(frame, name, arguments)
    if name.startswith(FILTER):
        return filters.apply(frame, name.removeprefix(FILTER), arguments)
    known = django_functions.function(frame, name, arguments)
    known = known or frame.machine.templates.rendered_by(frame, arguments)
    is_response = last.endswith("Response") and "Stream" not in last
    if known is None and (is_response or last in vocabulary().response_serializers):
        return Sequence(arguments.everything())
    return known


def _described_call(frame: Frame, name: str, arguments: Arguments) -> Value:
    """A function that the models know to block, to make an object, or both."""
    libraries = frame.machine.libraries
    effect, result = library_objects.holding(libraries.of_function(name), arguments)
    waits = library_objects.waited_for(effect)
    if waits == FILE and _MEMORY in arguments.everything():
        return None
    # A builtin that is awaited is another function, which a star import brought.
    if effect and waits and not (arguments.is_awaited and name.startswith("builtins.")):
        library_objects.block(frame, arguments, name.removeprefix("builtins."), effect)
    if name in vocabulary().future_waiters and arguments.node:
        threads.note_ready(frame, ir.argument(arguments.node, 0))
    if result:
        return library_objects.given_by(result)
    if kind := libraries.made_by(name):
        return sessions.configured(LibraryObject(kind), arguments)
    return Collection(None) if effect and effect.lazy else None


def _product(frame: Frame, factory: Value, arguments: Arguments) -> Value:
    """The object that a factory gives or yields, when a framework calls it."""
    made = frame.aside().call(factory, Arguments(arguments.site))
    made = made.item if isinstance(made, Collection) else made
    return made if isinstance(made, LibraryObject | Instance) else None


def _field(frame: Frame, name: str, arguments: Arguments) -> Value:
    factory = arguments.get(0 if name == "Factory" else None, "default_factory", "factory")
    default = arguments.get(0, "default")
    if isinstance(default, LibraryObject | Instance):
        return default
    return _product(frame, factory, arguments) or described(arguments.get(None, "type"))


def _partial(_: Frame, arguments: Arguments) -> Value:
    values = tuple(context_key(value) for value in arguments.values[1:])
    keywords = tuple((name, context_key(value)) for name, value in arguments.keywords.items())
    function = arguments.get(0)
    return function and Partial(function, values, keywords)


def _first(frame: Frame, arguments: Arguments) -> Value:
    return loaded(frame, arguments.get(0), arguments.site)


def _copy(frame: Frame, arguments: Arguments) -> Value:
    """`list`, `sorted` and their like."""
    if not arguments.values:
        return Sequence(())
    items = _first(frame, arguments)
    if key := arguments.keywords.get("key"):
        containers.by_key(frame, items, key, arguments.site)
    if frame.effects and frame.effects[-1].is_lazy:  # the iterator is read here
        frame.effects[-1] = replace(frame.effects[-1], is_lazy=False)
    return Collection(items.key, size=size_of(items)) if isinstance(items, Dictionary) else items


def _one(frame: Frame, arguments: Arguments) -> Value:
    """`next`, `min` and `max`."""
    return item_of(_copy(frame, arguments))


def _next(frame: Frame, arguments: Arguments) -> Value:
    if arguments.node and (given := ir.argument(arguments.node, 0)):
        waste.measured(frame, "first", given, arguments.get(0), arguments.site)
    return _one(frame, arguments)


def _consume(frame: Frame, arguments: Arguments) -> Value:
    _first(frame, arguments)
    return None


def _measure(need: str) -> Behaviour:
    def measure(frame: Frame, arguments: Arguments) -> Value:
        if arguments.node and arguments.node.arguments:
            waste.measured(
                frame, need, arguments.node.arguments[0], arguments.get(0), arguments.site
            )
        _first(frame, arguments)
        return LibraryObject("length") if need == "count" else None

    return measure


def _range(_: Frame, arguments: Arguments) -> Value:
    """Its `inner` is set if it counts items, and not pages, steps or tries."""
    stop = arguments.values[-1] if 0 < len(arguments.values) < 3 else NOTHING
    return LibraryObject("counter", stop if stop == LibraryObject("length") else None)


def _enumerate(frame: Frame, arguments: Arguments) -> Value:
    items = _first(frame, arguments)
    if isinstance(items, LibraryObject):
        return items
    return Collection(Sequence((None, item_of(items))), source_of(items), size_of(items))


def _zip(frame: Frame, arguments: Arguments) -> Value:
    parts = [loaded(frame, value, arguments.site) for value in arguments.values]
    sizes = [size for part in parts if (size := size_of(part))]
    return Collection(Sequence(tuple(map(item_of, parts))), size=min(sizes, default=None))


def _chain(frame: Frame, arguments: Arguments) -> Value:
    return containers.concatenated(
        [loaded(frame, value, arguments.site) for value in arguments.values] or [None]
    )


def _map(frame: Frame, arguments: Arguments) -> Value:
    items = arguments.get(1)
    return Collection(
        containers.by_key(frame, items, arguments.get(0), arguments.site), source_of(items)
    )


def _filter(frame: Frame, arguments: Arguments) -> Value:
    containers.by_key(frame, arguments.get(1), arguments.get(0), arguments.site)
    return Collection(item_of(arguments.get(1)))


def _group(frame: Frame, arguments: Arguments) -> Value:
    key = containers.by_key(frame, arguments.get(0), arguments.get(1, "key"), arguments.site)
    return Collection(Sequence((key, Collection(item_of(arguments.get(0))))))


def _dict(frame: Frame, arguments: Arguments) -> Value:
    first = _first(frame, arguments)
    more = Dictionary(tuple(arguments.keywords.items()), is_whole=not arguments.is_partial)
    pair = item_of(first)
    if isinstance(pair, Sequence) and len(pair.items) == 2 and not isinstance(first, Dictionary):
        return Dictionary((), *pair.items, is_whole=False)
    return Dictionary().merged(first).merged(more) if arguments.values else more


def _getattr(frame: Frame, arguments: Arguments) -> Value:
    name = text_in(arguments.get(1))
    return frame.member(arguments.get(0), name, arguments.site) if name else None


def _hasattr(frame: Frame, arguments: Arguments) -> Value:
    found = _getattr(frame, arguments) if isinstance(arguments.get(0), Row) else None
    # Code asks so whether the query gave it an annotation or a prefetch, and queries if not.
    return (
        Certain(True) if found == ANNOTATION or isinstance(found, Sequence | Collection) else None
    )


def _str(frame: Frame, arguments: Arguments) -> Value:
    containers.as_text(frame, Sequence(arguments.everything()), arguments.site)
    return None


def _super(frame: Frame, _: Arguments) -> Value:
    after = Symbol(frame.path, frame.symbol.rpartition(".")[0])
    return Super(frame.receiver, after) if frame.receiver else None


def _cast(_: Frame, arguments: Arguments) -> Value:
    return arguments.get(1) or described(arguments.get(0))


_BEHAVIOURS: dict[str, Behaviour] = {
    **{
        f"builtins.{name}": _copy
        for name in ("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter")
    },
    **{f"builtins.{name}": _one for name in ("min", "max")},
    **dict.fromkeys(
        ("textwrap.dedent", "inspect.cleandoc", "psycopg.sql.SQL", "psycopg2.sql.SQL"),
        lambda _, arguments: arguments.get(0),
    ),
    TYPE_ADAPTER: lambda _, arguments: Instance(Symbol("", TYPE_ADAPTER)).having(
        shape=described(arguments.get(0))
    ),
    "builtins.next": _next,
    **{f"builtins.{name}": _consume for name in ("sum", "any", "all")},
    **dict.fromkeys(
        (
            "builtins.str",
            "builtins.print",
            "django.utils.html.format_html",
            "django.utils.encoding.force_str",
        ),
        _str,
    ),
    **dict.fromkeys(("builtins.dict", "collections.OrderedDict"), _dict),
    "builtins.len": _measure("count"),
    "builtins.bool": _measure("test"),
    "builtins.range": _range,
    "builtins.enumerate": _enumerate,
    "builtins.zip": _zip,
    "builtins.map": _map,
    "builtins.filter": _filter,
    "builtins.getattr": _getattr,
    "builtins.hasattr": _hasattr,
    "builtins.locals": lambda frame, _: Dictionary(tuple(frame.variables.items())),
    "builtins.super": _super,
    "builtins.type": lambda _, arguments: class_of(arguments.get(0)),
    "collections.defaultdict": lambda frame, arguments: Dictionary(
        value=frame.call(arguments.get(0), Arguments(arguments.site)), is_whole=False
    ),
    **dict.fromkeys(
        (
            "contextlib.closing",
            "io.TextIOWrapper",
            "io.BufferedReader",
            "io.BufferedWriter",
            "io.BufferedRandom",
        ),
        lambda _, arguments: arguments.get(0),
    ),
    "functools.partial": _partial,
    "itertools.chain": _chain,
    "itertools.count": lambda *_: LibraryObject("counter"),
    "itertools.groupby": _group,
    "itertools.islice": lambda _, arguments: sliced(arguments.get(0), arguments.get(1)),
    "operator.attrgetter": lambda _, arguments: LibraryObject("getter", Sequence(arguments.values)),
    "tqdm.tqdm": _first,
    "typing.cast": _cast,
}
