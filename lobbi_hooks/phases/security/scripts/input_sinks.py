"""The calls of a script that write or query with a mapping, or take SQL, a command or a path."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.core.finding import Hit
from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    Node,
    arguments_of,
    called_name,
    callee_of,
    dotted,
    member_of,
    method_of,
    properties_of,
    text_of,
)
from lobbi_hooks.phases.security.flow.sinks import Use
from lobbi_hooks.phases.security.scripts.knowledge import words
from lobbi_hooks.phases.security.scripts.parts import EACH, Part, Parts


class Proof(IntEnum):
    """What linking must still show of the call."""

    NONE = auto()
    NOT_OWN = auto()
    """That it runs none of the project's functions."""
    DATABASE = auto()
    """That it goes to a database library."""
    MODEL = auto()
    """The same or, if it cannot be followed, that the package has such a library."""


class InputSink(Struct, frozen=True, array_like=True):
    hit: Hit
    """Its message is the name of what is called."""
    use: Use
    parts: Parts
    reference: str
    proof: Proof
    is_filter: bool = False
    """The argument chooses rows, and so may just as well be a single key."""


_PRISMA = words("""
    create createMany createManyAndReturn update updateMany upsert delete deleteMany findMany
    findFirst findUnique findFirstOrThrow findUniqueOrThrow count
""")
_PRISMA_KEYS = ("data", "where", "create", "update")
_FIRST = words("""
    create bulkCreate build insert insertOne insertMany save upsert find findOne findAll findBy
    findOneBy findAndCountAll findOrCreate count countDocuments exists destroy deleteOne
    deleteMany findOneAndDelete where andWhere orWhere values set
""")
_FIRST_TWO = words("update updateOne updateMany replaceOne findOneAndUpdate findOneAndReplace")
_SECOND = words("findByIdAndUpdate merge")
_MAPPING_KEYS = ("where", "defaults", "$set")
_FILTERING = regex(r"^(find|count|exists|destroy|delete)|here$")
_OPERATORS = words("equals ne in nin gt gte lt lte regex")
_SQL_METHODS = words("""
    query execute raw whereRaw orWhereRaw orderByRaw havingRaw joinRaw groupByRaw literal unsafe
    exec run all get each prepare any one many none oneOrNone where andWhere orWhere
""")
_ALWAYS_SQL = regex(r"\$(query|execute)RawUnsafe|[a-z]\w+Raw")
_SQL = regex(r"\W*(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b", re.I | re.S)
_SETS_ROW = regex(r"\bSET \?", re.IGNORECASE)  # MySQL's drivers spread an object there
_PRISMA_CLIENT = regex(r"([pP]risma\w*|\b(db|tx|trx|database))\.\w+$")
_CONNECTION = regex(r"(^|\.)(db|pool|conn|connection|knex|trx|sequelize|Prisma|sql|supabase)\b")
_MODEL = regex(r"(^|[.:])[A-Z][a-z]\w*(\.\w+\(\))*$|([rR]epo(sitory)?|[cC]ollection|Model)(\(\))?$")
_BUILT_IN = words("Object Array Promise Reflect Error Map Set URL URLSearchParams Response Date")
_SHELLS = regex(r"child_process:exec(Sync)?|shelljs:exec|execa:(execaC|c)ommand(Sync)?")
_PROGRAMS = regex(r"child_process:(spawn|execFile|fork)(Sync)?|execa:(execa)?")
_FILES = regex(
    r"(fs|fs/promises|fs-extra|graceful-fs):(promises\.)?(?P<verb>readFile|writeFile|appendFile|open"
    r"|create(Read|Write)Stream|unlink|rm|rmdir|mkdir|readdir|rename|copyFile|cp|remove|copy|move"
    r"|outputFile|readJson|writeJson)(Sync)?"
)
_TWO_PATHS = words("rename copyFile cp copy move")

_Intake = tuple[Node, Use, Proof, tuple[str, ...]]
"""The last are the keys of the argument that count, besides the argument itself."""


def input_sinks(script: Script, traced: Callable[[Node], Parts]) -> Iterator[InputSink]:
    for call in script.tree.nodes(*CALLS):
        given = arguments_of(call)
        if not given or given[0].field == "arguments":  # a tagged template binds its values
            continue
        for value, use, proof, keys in _intakes(script, call, given):
            is_condition = use is Use.SQL and called_name(call).endswith("here")
            parts = tuple(
                replace(one, under=())
                for one in traced(value)
                if fills(one, use, keys) and (one.formatted or not is_condition)
            )
            if parts:
                target = _target(script, call)
                reference = script.references.of(target) or ""
                name = ".".join(dotted(callee_of(call)).split(".")[-3:]) or called_name(call)
                is_filter = value is given[0] and _chooses_rows(call)
                yield InputSink(script.hit(call, name), use, parts, reference, proof, is_filter)


def fills(part: Part, use: Use, keys: tuple[str, ...] = ()) -> bool:
    """Whether it is the whole of a value, or of what lies under these keys or in a list."""
    if part.checked or (use is Use.MAPPING and part.formatted):
        return False
    # `copy[key] = body[key]` takes the fields one by one.
    is_listed = use is Use.MAPPING and part.keys[-1:] != (EACH,)
    return all(one in keys or (one == EACH and is_listed) for one in part.under)


def _chooses_rows(call: Node) -> bool:
    is_changing = called_name(call) in _FIRST_TWO and len(arguments_of(call)) > 1
    return is_changing or _FILTERING.search(called_name(call)) is not None


def _target(script: Script, call: Node) -> Node | None:
    return arguments_of(call)[0] if dotted(call) == "Object.assign()" else callee_of(call)


def _intakes(script: Script, call: Node, given: list[Node]) -> Iterator[_Intake]:
    reference, name = _library_function(script, call), called_name(call)
    options = {k: v for one in given[1:] for k, v in properties_of(one).items()}
    if _SHELLS.fullmatch(reference):
        yield given[0], Use.COMMAND, Proof.NONE, ()
    elif _PROGRAMS.fullmatch(reference):
        yield from _program(script, given, has_shell=_is_on(options.get("shell")))
    elif files := _FILES.fullmatch(reference):
        for path in given[: 2 if files["verb"] in _TWO_PATHS else 1]:
            yield path, Use.PATH, Proof.NONE, ()
    elif dotted(callee_of(call)) in ("res.sendFile", "res.download", "response.sendFile"):
        yield from [] if "root" in options else [(given[0], Use.PATH, Proof.NONE, ())]
    elif call.kind == "new_expression":
        if name not in _BUILT_IN and not name.endswith(("Error", "Exception")):
            proof = Proof.MODEL if _is_saved(script, call) else Proof.DATABASE
            yield given[0], Use.MAPPING, proof, ()
    else:
        yield from _sql(script, call, given[0])
        yield from () if "fields" in options else _mappings(script, call, given)


def _next_member(node: Node) -> str:
    member = member_of(node.parent)
    return member[1] if member else ""


def _is_saved(script: Script, made: Node) -> bool:
    binding = script.bindings.of(made.parent.child("name")) if made.parent else None
    return "save" in map(_next_member, script.bindings.uses(binding) if binding else [made])


def _library_function(script: Script, call: Node) -> str:
    callee = script.bindings.value_of(callee_of(call) or call)
    if called_name(callee) == "promisify" and (wrapped := arguments_of(callee)):
        return script.names.of(wrapped[0]) or ""
    return script.names.called(call) or ""


def _is_on(option: Node | None) -> bool:
    return option is not None and option.kind in ("true", "string")


def _program(script: Script, given: list[Node], *, has_shell: bool) -> Iterator[_Intake]:
    yield given[0], Use.COMMAND, Proof.NONE, ()
    listed = script.bindings.value_of(given[1]).children if len(given) > 1 else []
    is_shell = (text_of(given[0]) or "").endswith("sh") and "-c" in map(text_of, listed)
    if is_shell or (has_shell and len(given) > 2):
        yield from ((one, Use.COMMAND, Proof.NONE, ()) for one in listed[: 2 if is_shell else None])


def _sql(script: Script, call: Node, text: Node) -> Iterator[_Intake]:
    name, keys = called_name(call), ("text", "sql")
    if name not in _SQL_METHODS and not _ALWAYS_SQL.fullmatch(name):
        return
    if name.endswith("RawUnsafe") or _reads_as_sql(script, text):
        yield text, Use.SQL, Proof.NONE, keys
        if _SETS_ROW.search(text.text):
            yield from (
                (one, Use.MAPPING, Proof.NONE, ())
                for one in arguments_of(call)[1:2]
                if one.kind != "array"
            )
    elif name in ("query", "execute", "raw", "literal", "unsafe") or name.endswith(("Raw", "here")):
        is_named = _CONNECTION.search(dotted(callee_of(call)))
        yield text, Use.SQL, Proof.NOT_OWN if is_named else Proof.DATABASE, keys


def _reads_as_sql(script: Script, text: Node) -> bool:
    text = properties_of(text).get("text") or text
    binding = script.bindings.of(text)
    first = binding.value if binding and binding.value else text
    is_text = first.kind in ("string", "template_string", "binary_expression")
    return is_text and _SQL.match(first.text[:2000]) is not None


def _mappings(script: Script, call: Node, given: list[Node]) -> Iterator[_Intake]:
    method = method_of(call)
    if method is None:
        return
    (receiver, name), written = method, dotted(method[0])
    has_value = len(given) > 1 or _next_member(call) in _OPERATORS
    if has_value and name.endswith(("here", "set")):
        return  # a column, and then its value
    if (written, name) == ("Object", "assign"):
        yield from ((one, Use.MAPPING, _proof(script, given[0]), ()) for one in given[1:])
    elif name in _PRISMA and _PRISMA_CLIENT.search(written):
        yield given[0], Use.MAPPING, Proof.NOT_OWN, (*_PRISMA_KEYS, *_MAPPING_KEYS)
        yield from ((one, Use.MAPPING, Proof.NOT_OWN, ("$set",)) for one in given[1:2])
    elif name in _FIRST | _FIRST_TWO | _SECOND | _PRISMA and written not in _BUILT_IN:
        values = given[name in _SECOND : 2 if name in _FIRST_TWO | _SECOND else 1]
        is_prisma = name in _PRISMA and written.count(".") and not _MODEL.search(written)
        keys = _PRISMA_KEYS if is_prisma else _MAPPING_KEYS
        yield from ((one, Use.MAPPING, _proof(script, receiver), keys) for one in values)


def _proof(script: Script, receiver: Node) -> Proof:
    written, reference = dotted(receiver), script.references.of(receiver) or ""
    if _CONNECTION.search(written) and written.endswith("()"):
        return Proof.NOT_OWN
    return Proof.MODEL if _MODEL.search(written) or _MODEL.search(reference) else Proof.DATABASE
