"""What the language's own calls return, and what they hand to their callbacks."""

from collections.abc import Callable

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript.tree import (
    FUNCTIONS,
    Node,
    arguments_of,
    call_taking,
    called_name,
    callee_of,
    dotted,
    key_of,
    method_of,
    text_of,
)
from lobbi_hooks.phases.security.scripts import knowledge as known
from lobbi_hooks.phases.security.scripts.parts import (
    EACH,
    Part,
    Parts,
    Source,
    as_checked,
    as_text,
    merged,
    nested,
    picked,
)
from lobbi_hooks.phases.security.scripts.stores import Stores, owner_named

# `<` alone or in a class, or everything but some characters.
_REMOVES_TAGS = regex(r"(?<!\?)<(?!\\?/?[a-z])|^\[\^|\\W|\\D|\\x3c|\\u003c")
_REMOVES_SYNTAX = regex(r"""['"]|\.\.|\\\.\\\.|\\/""")


class Results:
    def __init__(
        self, script: Script, stores: Stores, parts: Callable[[Node | None], Parts]
    ) -> None:
        self._script, self._stores, self._parts = script, stores, parts
        self.calls: list[tuple[Node, Node | None]] = []
        """Those that only linking can follow. A mapped function comes with the list."""
        self._numbers: dict[Node, int] = {}

    def number(self, call: Node, listed: Node | None = None) -> int:
        if call not in self._numbers:
            self._numbers[call] = len(self.calls)
            self.calls.append((call, listed))
        return self._numbers[call]

    def of(self, call: Node) -> Parts:
        callee, method = callee_of(call), method_of(call)
        found = self._of_function(call, dotted(callee).removeprefix("window."))
        if found is None and callee is not None and callee.kind in FUNCTIONS:
            found = self.evaluated(callee)
        if found is None and method and not self._may_be_own(call, *method):
            found = self._of_method(call, *method)
        if found is None:
            label = dotted(call) or f"{called_name(call)}()"
            return (Part(Source.RESULT, "", self.number(call), label, call.line),)
        return found

    def evaluated(self, node: Node) -> Parts:
        """What a function returns, or any other value as it is."""
        values = self._script.tree.returned(node) if node.kind in FUNCTIONS else [node]
        return merged(map(self._parts, values))

    def _may_be_own(self, call: Node, receiver: Node, name: str) -> bool:
        """`users.find()` may be a function of the project's, and `path.join()` a library's."""
        if self._stores.is_this(receiver):
            return True
        if name not in known.COMMON_NAMES:
            return False
        reference = self._script.references.of(receiver) or ""
        if name == "join":
            return owner_named(callee_of(call)) in ("path", "posix") or reference == "path:"
        is_constant = dotted(receiver).isupper()
        is_module = ":" in reference and not reference.endswith("()") and reference[0] != ":"
        return (is_module and not is_constant) or (
            ":" in reference and name in self._stores.methods
        )

    def _of_function(self, call: Node, name: str) -> Parts | None:
        given = arguments_of(call)
        if name in known.NUMBERS or name.startswith(("Math.", "Date.", "Intl.")):
            return ()
        if name in known.PASSING:
            return merged(map(self._parts, given[: known.PASSING[name]]))
        if name.removeprefix("React.") in known.EVALUATING:
            return merged(map(self.evaluated, given[:1]))
        if name in known.PROPS:
            return (Part(Source.PROP, line=call.line),)
        if name in known.LISTING and given:
            return nested(picked(self._parts(given[0]), EACH), *[EACH] * known.LISTING[name])
        if name == "String.raw":
            return merged(map(self._parts, given))
        return None

    def _of_method(self, call: Node, receiver: Node, name: str) -> Parts | None:
        given = arguments_of(call)
        if name in known.PLAIN_METHODS:
            return ()
        if name in known.SAME_METHODS:
            return self._parts(receiver)
        if name in known.ITEM_METHODS:
            return picked(self._parts(receiver), EACH)
        if name in known.READERS:
            return picked(self._parts(receiver), f"{name}()", dotted(call), call.line)
        if name == "concat":
            return merged(map(self._parts, (receiver, *given)))
        if name == "join":
            return as_text(merged([picked(self._parts(receiver), EACH), *map(self._parts, given)]))
        if name in ("replace", "replaceAll") and len(given) == 2:
            return self._replaced(call, receiver, *given)
        return self._of_callback(name, receiver, given) if given else None

    def _of_callback(self, name: str, receiver: Node, given: list[Node]) -> Parts | None:
        if name in ("reduce", "reduceRight"):
            return merged(map(self.evaluated, given))
        if name not in ("map", "flatMap", "then"):
            return None
        if dotted(receiver) in known.ITERATORS:
            receiver, given = given[0], given[-1:]
        function = given[0]
        if function.kind in FUNCTIONS:
            parts = self.evaluated(function)
        elif dotted(function) in known.NUMBERS:
            parts = ()
        else:
            number = self.number(function, receiver)
            parts = (Part(Source.RESULT, "", number, f"{dotted(function)}()", function.line),)
        return parts if name == "then" else nested(parts, EACH)

    def _replaced(self, call: Node, receiver: Node, old: Node, new: Node) -> Parts:
        old = self._script.bindings.value_of(old)
        pattern, _, flags = old.text[1:].rpartition("/") if old.kind == "regex" else ("", "", "")
        pattern = pattern or text_of(old) or ""
        is_thorough = called_name(call) == "replaceAll" or "g" in flags
        in_escaper = known.ESCAPER.search(self._script.naming.symbol(call).rpartition(".")[2])
        if (is_thorough and _REMOVES_TAGS.search(pattern)) or in_escaper:
            return ()
        kept = self._parts(receiver)
        kept = as_checked(kept) if _REMOVES_SYNTAX.search(pattern) else kept
        return merged([kept, as_text(self.evaluated(new))])

    def given_to(self, function: Node, position: int) -> Parts | None:
        """A parameter of a function that is written as a callback, if the caller is known."""
        if call := call_taking(function):
            return self.handed(function, call, position)
        holder = function.parent if function.parent and function.parent.kind == "pair" else function
        is_answer = key_of(holder.child("key") or holder.child("name")) == "success"
        return (Part(Source.RESPONSE, line=function.line),) if is_answer else None

    def handed(self, callback: Node, call: Node, position: int) -> Parts | None:
        method = method_of(call)
        if method is None:
            return None
        (receiver, name), first = method, arguments_of(call)[0]
        is_library = dotted(receiver) in known.ITERATORS
        if name in ("done", "success") or (is_library and name in ("get", "post", "getJSON")):
            return (Part(Source.RESPONSE, line=callback.line),)
        if name == "then":
            return self._parts(receiver) if callback is first else None
        if name in ("replace", "replaceAll"):
            return ()  # it gets a piece of the text, which is counted already
        if name not in known.ITERATING:
            return None
        is_second = name.startswith("reduce") or (name == "each" and dotted(receiver) != "_")
        listed = first if is_library else receiver
        return picked(self._parts(listed), EACH) if position == is_second else ()
