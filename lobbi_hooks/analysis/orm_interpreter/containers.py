"""Lists, sets and dictionaries, and their methods."""

from msgspec.structs import replace

from lobbi_hooks.analysis.orm_interpreter.assignments import with_entry
from lobbi_hooks.analysis.orm_interpreter.frame import Arguments, Frame
from lobbi_hooks.analysis.orm_interpreter.joining import (
    MOST_ENTRIES,
    context_key,
    held,
    item_of,
    join,
    join_all,
    object_in,
    source_of,
    with_rows,
)
from lobbi_hooks.analysis.orm_interpreter.loops import for_each, loaded
from lobbi_hooks.analysis.orm_interpreter.values import (
    Collection,
    Dictionary,
    Query,
    Row,
    Sequence,
    Value,
    text_in,
)
from lobbi_hooks.analysis.program import Site
from lobbi_hooks.languages import ir


def as_text(frame: Frame, value: Value, site: Site) -> None:
    """Printing a row runs its `__str__`."""
    for one in value.items if isinstance(value, Sequence) else (value,):
        if isinstance(one, Row):
            frame.send(one, "__str__", site)


def concatenated(parts: list[Value]) -> Value:
    written = [part.items for part in parts if isinstance(part, Sequence)]
    if len(written) == len(parts) and sum(map(len, written)) <= MOST_ENTRIES:
        return Sequence(tuple(item for items in written for item in items))
    return Collection(join_all(item_of(part) for part in parts if part != Sequence(())))


def any_item(frame: Frame, item: Value) -> Value:
    """An item picked by a key that the loop varies is another row in each turn."""
    return with_rows(item, lambda row: replace(row, turn=frame.turn)) if frame.turn else item


def looked_up(frame: Frame, table: Dictionary, key: Value) -> Value:
    name = text_in(key)
    if name:
        return table.get(name)
    return any_item(frame, held(table.value)) or join_all(object_in(v) for _, v in table.entries)


def by_key(frame: Frame, items: Value, key: Value, site: Site) -> Value:
    """Call a key function on each item, as `sorted` does."""
    return for_each(frame, site, items, lambda item: frame.call(key, Arguments(site, (item,))))


def method(
    frame: Frame, owner: Sequence | Collection | Dictionary, name: str, arguments: Arguments
) -> Value:
    if isinstance(owner, Dictionary):
        result, changed = _table_method(frame, owner, name, arguments)
    else:
        result, changed = _list_method(frame, owner, name, arguments)
    callee = arguments.node.callee if arguments.node else None
    if changed is not None and isinstance(callee, ir.Attribute):
        _write_back(frame, callee.owner, changed)
    return result


def appended(frame: Frame, node: ir.Call, item: Value) -> None:
    """`cards.append(item)`, where nothing is known of `cards`: a caller may have given it."""
    match node.callee:
        case ir.Attribute(ir.Local(name), "append") if name not in frame.fresh and context_key(
            item
        ):
            frame.variables[name] = Collection(item, _source_of_turns(frame))
            frame.appended[name] = None


def fill(frame: Frame, callee: ir.Routine, node: ir.Call, fills: dict[str, Value]) -> None:
    """The empty lists that a call was given hold what it appended."""
    names = [param.name for param in callee.parameters if param.name not in ("self", "cls")]
    for name, given in (dict(zip(names, node.arguments, strict=False)) | node.keywords).items():
        if isinstance(given, ir.Local) and frame.variables.get(given.name) == Sequence(()):
            frame.variables[given.name] = fills.get(name, Sequence(()))


def _source_of_turns(frame: Frame) -> Query | None:
    return frame.sources[0] if frame.sources and not frame.guards else None


def _write_back(frame: Frame, holder: ir.Node, value: Value) -> None:
    match holder:
        case ir.Local(name):
            frame.variables[name] = value
        case ir.Operation("index", (ir.Local(name), _)) | ir.Call(
            ir.Attribute(ir.Local(name), "setdefault")
        ) if isinstance(table := frame.variables.get(name), Dictionary):
            key = holder.operands[1] if isinstance(holder, ir.Operation) else holder.arguments[0]
            named = frame.evaluate(key) if isinstance(key, ir.Constant | ir.Local) else None
            frame.variables[name] = with_entry(table, named, value)


def _list_method(
    frame: Frame, owner: Sequence | Collection, name: str, arguments: Arguments
) -> tuple[Value, Value]:
    """What the method returns, and what the list is afterwards if it changes."""
    last = arguments.values[-1] if arguments.values else None
    is_empty = owner == Sequence(())
    if name in ("append", "add", "insert", "appendleft"):
        if isinstance(owner, Sequence) and not frame.sources:
            return None, Sequence((*owner.items, last))
        item = last if is_empty else join(item_of(owner), last)
        return None, Collection(item, _source_of_turns(frame))
    if name in ("extend", "update"):
        more = loaded(frame, last, arguments.site)
        return None, more if is_empty and source_of(more) else concatenated([owner, more])
    if name == "sort":
        by_key(frame, owner, arguments.keywords.get("key"), arguments.site)
    if name in ("pop", "popleft"):
        return item_of(owner), None
    # The rest is what a page of results has.
    return owner if name in ("copy", "object_list", "items", "all", "unique") else None, None


def _table_method(
    frame: Frame, owner: Dictionary, name: str, arguments: Arguments
) -> tuple[Value, Value]:
    first, second = arguments.get(0), arguments.get(1)
    size = len(owner.entries) if owner.is_whole and owner.entries else None
    values = join_all(filter(None, [owner.value, *(value for _, value in owner.entries)]))
    match name:
        case "get" | "pop":
            return looked_up(frame, owner, first) or (second if owner.is_whole else None), None
        case "setdefault":
            found = looked_up(frame, owner, first) or second
            return found, with_entry(owner, first, found)
        case "update":
            more = Dictionary(tuple(arguments.keywords.items()), is_whole=not arguments.is_partial)
            return None, (owner.merged(first) if arguments.values else owner).merged(more)
        case "keys" | "values" | "items":
            items = {"keys": owner.key, "values": values, "items": Sequence((owner.key, values))}
            return Collection(items[name], size=size), None
    return owner if name in ("copy", "flatten") else None, None
