"""What an expression refers to, whatever it was imported or aliased as.

A reference is `module:members`, such as `fs:readFileSync` or `./db:client.user`; `:members` for
what the file itself defines; or plain members for a global, such as `console.log`. `()` stands for
the result of a call or of `new`, so `pg:Pool().query` is a method of a pool. A module's default
export counts as the module: `express:()` is an application.
"""

import re
from collections.abc import Iterable

from lobbi_hooks.languages.javascript.bindings import NAMES, Binding, Bindings
from lobbi_hooks.languages.javascript.naming import DEFINITIONS, Naming, own_name
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    CLASSES,
    FUNCTIONS,
    MAX_DEPTH,
    Node,
    arguments_of,
    awaited,
    called_name,
    callee_of,
    member_of,
    text_of,
)
from lobbi_hooks.models.loader import vocabulary

RESULT = "()"
_GLOBAL_OBJECTS = ("window", "globalThis", "self", "global")
_IDENTIFIER = re.compile(r"#?[^\W\d][\w$]*|\$[\w$]*")
_LONGEST = 200
_OWN_THIS = tuple(kind for kind in FUNCTIONS if kind != "arrow_function")


def joined(reference: str | None, *members: str) -> str | None:
    for member in members:
        if reference is None or len(reference) > _LONGEST:
            return None
        if reference in _GLOBAL_OBJECTS and member != RESULT:
            reference = member
        elif member == RESULT or reference.endswith(":"):
            reference += "" if member == "default" and reference != ":" else member
        else:
            reference += f".{member}"
    return reference


def parts_of(reference: str) -> tuple[str | None, list[str]]:
    """The module, which is None for a global, and the members."""
    module, colon, members = reference.rpartition(":")
    return (module if colon else None), re.findall(r"\(\)|[^.(]+", members)


def of_module(specifier: str) -> str:
    return f"{specifier.removeprefix('node:')}:"


def imported_by(call: Node) -> str | None:
    """The module that `require(...)` or `import(...)` names."""
    callee = call.child("function")
    is_import = callee is not None and not callee.children and callee.text in ("require", "import")
    return next(map(text_of, arguments_of(call)), None) if is_import else None


class Names:
    """`follows_globals` says whether the file's own variables give way to what they hold."""

    def __init__(self, bindings: Bindings, naming: Naming, *, follows_globals: bool) -> None:
        self._bindings = bindings
        self._naming = naming
        self._follows_globals = follows_globals
        self._known: dict[Node, str | None] = {}
        self._depth = 0

    def of(self, node: Node | None) -> str | None:
        if node is None:
            return None
        if node not in self._known and self._depth < MAX_DEPTH:
            self._known[node] = None  # a variable may be defined by itself
            self._depth += 1
            self._known[node] = self._of(awaited(node))
            self._depth -= 1
        return self._known.get(node)

    def called(self, call: Node) -> str | None:
        return self.of(callee_of(call))

    def _of(self, node: Node) -> str | None:
        if node.kind in DEFINITIONS:
            return f":{self._naming.key(node)}"
        if node.kind in CALLS:
            return self._result(node)
        if member := member_of(node):
            return self._members(self.of(member[0]), member[1:])
        if node.kind in ("this", "super"):
            return self._this(node)
        if node.kind == "ternary_expression" or not {"??", "||"}.isdisjoint(node.tokens):
            return self.agreed(child for child in node.children if child.field != "condition")
        if node.kind in ("assignment_expression", "augmented_assignment_expression"):
            return self.of(node.child("right"))
        if node.kind not in (*NAMES, "type_identifier"):
            return None
        binding = self._bindings.of(node)
        return self._bound(binding) if binding else node.text

    @staticmethod
    def _members(reference: str | None, members: Iterable[str]) -> str | None:
        names = list(members)
        return joined(reference, *names) if all(map(_IDENTIFIER.fullmatch, names)) else None

    def _result(self, call: Node) -> str | None:
        if module := imported_by(call):
            return of_module(module)
        name, given = called_name(call), arguments_of(call)
        if name in vocabulary().js_function_wrappers and given:
            return self.of(given[0])
        if name == "bind" and (method := member_of(callee_of(call))):
            return self.of(method[0])
        return joined(self.called(call), RESULT)

    def _this(self, node: Node) -> str | None:
        member = node.enclosing(*_OWN_THIS, "public_field_definition")
        holder = member.parent if member else None
        if holder is not None and holder.kind == "pair":
            holder = holder.parent
        if holder is not None and holder.kind == "object" and (name := own_name(holder)):
            return f":{name}"
        owner = holder.parent if holder and holder.kind == "class_body" else None
        if owner is None or owner.kind not in CLASSES:
            return None
        return joined(self.base_of(owner) if node.kind == "super" else self.of(owner), RESULT)

    def base_of(self, definition: Node) -> str | None:
        heritage = definition.of_kind("class_heritage")
        clauses = (clause for base in heritage for clause in base.of_kind("extends_clause"))
        return next((self.of(clause.child("value")) for clause in clauses), None)

    def _bound(self, binding: Binding) -> str | None:
        if binding.kind == "import":
            return self._members(of_module(binding.module), binding.path)
        if binding.kind != "variable":
            is_defined = binding.kind == "definition"
            return self.of(binding.value) if is_defined else self.instance_of(binding.annotation)
        held = self.held_by(binding)
        is_made_here = held is None or RESULT in held
        if binding.is_global and is_made_here and not (held and self._follows_globals):
            return f":{binding.name}"
        return held

    def held_by(self, variable: Binding) -> str | None:
        """What a variable holds, by its values or else by its type."""
        if variable.path:
            return self._members(self.of(variable.value), variable.path)
        values = (variable.value, *(write.child("right") for write in variable.writes))
        return self.agreed(filter(None, values)) or self.instance_of(variable.annotation)

    def agreed(self, values: Iterable[Node]) -> str | None:
        """What all are; or, as in `cached ?? new Pool()`, the one thing that any of them makes."""
        found = {self.of(value) for value in values if value.text not in ("null", "undefined")}
        made = {one for one in found if one and one.endswith(RESULT)}
        return (found if len(found) == 1 else made).pop() if 1 in (len(found), len(made)) else None

    def instance_of(self, annotation: Node | None) -> str | None:
        """A value of the annotated type."""
        if annotation is None:
            return None
        if annotation.kind in ("type_annotation", "union_type", "generic_type"):
            return next(filter(None, map(self.instance_of, annotation.children[:2])), None)
        if annotation.kind == "nested_type_identifier":
            name = annotation.child("name")
            return joined(self.of(annotation.child("module")), name.text if name else "", RESULT)
        return joined(self.of(annotation), RESULT) if annotation.kind == "type_identifier" else None
