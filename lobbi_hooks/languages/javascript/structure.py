"""What a JS/TS file imports, exports and defines: the facts from which files are linked."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript.bindings import names_in
from lobbi_hooks.languages.javascript.loops import loop_of_callback
from lobbi_hooks.languages.javascript.names import imported_by, joined, of_module
from lobbi_hooks.languages.javascript.naming import DEFINITIONS, own_name
from lobbi_hooks.languages.javascript.script import Script, header_span
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    CLASSES,
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    dotted,
    function_of,
    key_of,
    properties_of,
    text_of,
)

_DEFERRED = re.compile(rb"import\s+defer\s*\*")


class Import(Struct, frozen=True, array_like=True):
    module: str
    """As it is written."""
    line: int
    end_line: int
    at_load: bool
    """It runs when the script loads: not in a function, on demand, or only for types."""
    is_forward: bool = False
    """A library asks for it later, as for the other side of a relation: `() => Order`."""


class Defined(Struct, frozen=True, array_like=True):
    line: int
    end_line: int
    """Of its header."""
    last_line: int
    is_class: bool
    is_async: bool = False
    result: str | None = None
    """A reference to what a function returns, or to a class's base."""
    runs_apart: bool = False
    """It is a function, and not just the body of a loop such as `rows.map(...)`."""
    implements: tuple[str, ...] = ()
    """The names of a class's interfaces."""


class Structure(Struct, frozen=True, array_like=True):
    imports: tuple[Import, ...]
    exports: dict[str, str]
    """A reference for each name, `default` among them; empty where the value is unknown."""
    stars: tuple[str, ...]
    """The modules whose exports it passes on."""
    definitions: dict[str, Defined]
    """By key: `function`, `Class.method`, `object.method`, or `outer@offset` without a name."""
    variables: dict[str, str]
    """What module-level variables, their properties and classes' fields hold; empty if unknown."""
    wrapped: dict[str, tuple[str, ...]]
    """For a variable made by a call, as in `GET = withUser(handler)`, what the call is given."""
    identity: str
    """Stays the same when the file is renamed."""


def structure_of(script: Script) -> Structure:
    statements, values = script.tree.nodes("export_statement"), list(_values(script))
    return Structure(
        imports=tuple(sorted(_imports(script), key=lambda imported: imported.line)),
        exports={name: reference or "" for name, reference in exports_of(script)},
        stars=tuple(
            text_of(statement.child("source")) or ""
            for statement in statements
            if "*" in statement.tokens and not statement.of_kind("namespace_export")
        ),
        definitions={
            script.naming.key(node): _defined(script, node)
            for node in script.tree.nodes(*DEFINITIONS)
        },
        variables={name: reference or "" for name, reference in _variables(script, values)},
        wrapped={name: found for name, value, _ in values if (found := _given(script, value))},
        identity=script.anchors.of_file().code,
    )


def _imports(script: Script) -> Iterator[Import]:
    for statement in script.tree.nodes("import_statement", "export_statement"):
        holder = next(iter(statement.of_kind("import_require_clause")), statement)
        if module := text_of(holder.child("source")):
            lines, is_forward = (statement.line, statement.end_line), _is_forward(script, statement)
            yield Import(bare_specifier(module), *lines, _runs(script, statement), is_forward)
    for call in script.tree.nodes("call_expression"):
        if module := imported_by(call):
            at_load = dotted(call) == "require()" and function_of(call) is None
            yield Import(bare_specifier(module), call.line, call.end_line, at_load)


def bare_specifier(module: str) -> str:
    """Without a query or a URL's credentials, which may be secrets."""
    return "url:" if "://" in module else module.partition("?")[0]


def _runs(script: Script, statement: Node) -> bool:
    """TypeScript drops an import whose names are used only as types."""
    specifiers = script.tree.within(statement, "import_specifier", "export_specifier")
    names = script.tree.within(statement, "identifier")
    as_types = {name for node in specifiers if "type" in node.tokens for name in node.children}
    if "type" in statement.tokens or (names and as_types.issuperset(names)):
        return False
    if _DEFERRED.match(statement.source.data, statement.start):
        return False
    if statement.kind == "export_statement" or not script.path.endswith(("ts", "tsx")):
        return True
    bindings = filter(None, map(script.bindings.of, names))
    uses = (use for binding in bindings for use in script.bindings.uses(binding))
    only_types = ("type_query", "nested_type_identifier", "import_statement")
    return not names or any(use.enclosing(*only_types) is None for use in uses)


def _is_forward(script: Script, statement: Node) -> bool:
    """A relation's thunk names it, and nothing reads it while the file loads."""
    if not script.tree.nodes("decorator") and ".references(" not in script.text:
        return False
    bindings = filter(None, map(script.bindings.of, script.tree.within(statement, "identifier")))
    uses = (use for binding in bindings for use in script.bindings.uses(binding))
    around = [function_of(use) for use in uses if not use.enclosing("type_query")]
    return all(around) and any(_is_thunk(outer) for outer in around if outer)


def _is_thunk(function: Node) -> bool:
    """As in `@ManyToOne(() => Order)`, or Drizzle's `references(() => orders.id)`."""
    call = call_taking(function)
    return bool(function.enclosing("decorator") or (call and called_name(call) == "references"))


def exports_of(script: Script) -> Iterator[tuple[str, str | None]]:
    """Each exported name, with a reference to its value."""
    for statement in script.tree.root.of_kind("export_statement"):
        yield from _exported_by(script, statement)
    for assignment in (
        script.tree.nodes("assignment_expression") if "exports" in script.text else ()
    ):
        target, value = dotted(assignment.child("left")), assignment.child("right")
        if target == "module.exports":
            yield from _default(script, value)
            for name, node in properties_of(value).items():
                yield from [(name, script.references.of(node))] if name.isidentifier() else ()
        elif target.removeprefix("module.").startswith("exports."):
            yield target.partition("exports.")[2], script.references.of(value)


def _default(script: Script, value: Node | None) -> Iterator[tuple[str, str | None]]:
    is_named = value is not None and value.kind in (*DEFINITIONS, "identifier")
    yield "default", script.references.of(value) if is_named else ":default"


def _exported_by(script: Script, statement: Node) -> Iterator[tuple[str, str | None]]:
    reference_of, declared = script.references.of, statement.child("declaration")
    if "default" in statement.tokens or "=" in statement.tokens:
        yield from _default(script, statement.children[-1])
    elif declared is not None:
        for holder in declared.of_kind("variable_declarator") or [declared]:
            name = holder.child("name")
            names = [node for node, _ in names_in(name)] or ([name] if name else [])
            yield from ((node.text, reference_of(node)) for node in names)
    else:
        yield from _listed_by(script, statement)


def _listed_by(script: Script, statement: Node) -> Iterator[tuple[str, str | None]]:
    source = text_of(statement.child("source"))
    for namespace in statement.of_kind("namespace_export"):
        yield from ((child.text, of_module(source or "")) for child in namespace.children)
    for node in (node for clause in statement.of_kind("export_clause") for node in clause.children):
        own = node.child("name")
        passed_on = joined(of_module(source), key_of(own) or "") if source else None
        yield key_of(node.child("alias") or own) or "", passed_on or script.references.of(own)


def _defined(script: Script, node: Node) -> Defined:
    references = script.references
    if node.kind in CLASSES:
        clauses = (
            c for one in node.of_kind("class_heritage") for c in one.of_kind("implements_clause")
        )
        names = tuple((child.child("name") or child).text for c in clauses for child in c.children)
        base = references.base_of(node)
        return Defined(*header_span(node), node.end_line, True, result=base, implements=names)
    result = references.agreed(script.tree.returned(node)) if own_name(node) else None
    result = result or references.instance_of(node.child("return_type"))
    is_async, runs_apart = "async" in node.tokens, loop_of_callback(node) is None
    return Defined(*header_span(node), node.end_line, False, is_async, result, runs_apart)


_Value = tuple[str, Node | None, str | None]
"""A module-level name, its first value, and a reference to what it holds."""


def _values(script: Script) -> Iterator[_Value]:
    for binding in script.bindings.declared_in(script.tree.root):
        if binding.kind == "variable":
            yield binding.name, binding.value, script.references.held_by(binding)
    for node in filter(_is_default, script.tree.nodes("object", *CALLS)):
        yield "default", node, script.references.of(node)


def _given(script: Script, value: Node | None) -> tuple[str, ...]:
    given = arguments_of(value) if value else []
    inner = (one for call in given for one in _given(script, call))
    own = (script.references.of(node) for node in given if node.kind in (*FUNCTIONS, "identifier"))
    return tuple(one for one in (*own, *inner) if one and ":" in one)


def _variables(script: Script, values: list[_Value]) -> Iterator[tuple[str, str | None]]:
    references = script.references
    for name, value, held in values:
        yield name, held
        for key, inner in properties_of(value).items():
            if key.isidentifier() and (reference := references.of(inner)):
                yield f"{name}.{key}", reference
    for owner in script.tree.nodes(*CLASSES):
        fields = ((f"{script.naming.key(owner)}.{n}", held) for n, held in _fields(script, owner))
        yield from ((name, held) for name, held in fields if held)


def _is_default(value: Node) -> bool:
    kind = value.parent.kind if value.parent else ""
    return kind in ("export_statement", "assignment_expression") and own_name(value) == "default"


def _fields(script: Script, owner: Node) -> Iterator[tuple[str, str | None]]:
    """Declared, assigned to `this`, or given to the constructor with `private` or `readonly`."""
    references = script.references
    kinds = ("public_field_definition", "required_parameter", "assignment_expression")
    for node in script.tree.within(owner, *kinds):
        if node.kind == "assignment_expression":
            owner_name, _, name = dotted(node.child("left")).partition(".")
            yield from [(name, references.of(node.child("right")))] if owner_name == "this" else ()
        elif node.kind != "required_parameter" or _declares_field(node):
            held = references.instance_of(node.child("type")) or references.of(node.child("value"))
            yield dotted(node.child("name") or node.child("pattern")), held


def _declares_field(parameter: Node) -> bool:
    return bool(parameter.of_kind("accessibility_modifier")) or "readonly" in parameter.tokens
