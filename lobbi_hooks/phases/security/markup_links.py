"""Following the parts of a piece of HTML into the project's other functions and constants."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.symbols import Symbol, Symbols
from lobbi_hooks.phases.security import markup_knowledge as known
from lobbi_hooks.phases.security.flow.calls import look_up
from lobbi_hooks.phases.security.markup import Part, Source
from lobbi_hooks.phases.security.markup_facts import MARKINGS, Made
from lobbi_hooks.project.project import Project

_DEEPEST = 24


class Leaf(Struct, frozen=True):
    """A part that cannot be followed further."""

    source: Source
    name: str = ""
    path: str = ""
    line: int = 0
    formatted: bool = False


_UNKNOWN = Leaf(Source.UNKNOWN)


class Leaves:
    def __init__(self, project: Project) -> None:
        self._symbols = project.once(Symbols)
        self._markings = project.facts(MARKINGS)
        self._followed: dict[tuple[str, Part], list[Leaf]] = {}
        self._depth = 0
        self._members: dict[str, list[Symbol]] = defaultdict(list)
        for path, markings in self._markings.items():
            for name in (name for name in markings.made if "." in name):
                self._members[name.rpartition(".")[2]].append(Symbol(path, name))

    def of(self, path: str, parts: Iterable[Part]) -> list[Leaf]:
        return list(dict.fromkeys(leaf for part in parts for leaf in self._of_part(path, part)))

    def _of_part(self, path: str, part: Part) -> list[Leaf]:
        if part.source is Source.ATTRIBUTE and not self._may_be_text(part.name.rpartition(".")[2]):
            return [_UNKNOWN]
        if part.source not in (Source.CONSTANT, Source.RESULT):
            return [Leaf(part.source, part.name, path, part.line, part.formatted)]
        if (path, part) not in self._followed and self._depth < _DEEPEST:
            self._followed[path, part] = [_UNKNOWN]  # for recursion
            self._depth += 1
            follow = self._result if part.source is Source.RESULT else self._constant
            leaves = _formatted(follow(path, part), part.formatted)
            # Which entry of a helper's result holds the unescaped part is not known.
            self._followed[path, part] = [_UNKNOWN] if leaves and part.picked else leaves
            self._depth -= 1
        return self._followed.get((path, part), [_UNKNOWN])

    def _made(self, path: str) -> Mapping[str, Made]:
        return self._markings[path].made if path in self._markings else {}

    def _parts(self, symbol: Symbol) -> tuple[Part, ...]:
        return self._made(symbol.path)[symbol.name].parts

    def _may_be_text(self, attribute: str) -> bool:
        """The owner's class is unknown, so every member of that name in the project is asked."""
        members = self._members.get(attribute, ())
        sources = {part.source for member in members for part in self._parts(member)}
        if known.ADDRESS.search(attribute):  # one that the program builds is encoded
            fields = (Part(p.source, p.name) for member in members for p in self._parts(member))
            return attribute != "url" and Part(Source.ATTRIBUTE, attribute) in fields
        is_plain = bool(members) and sources <= {Source.NUMBER}
        return not is_plain or bool(known.WRITTEN_BY_USER.search(attribute))

    def _inside(self, symbol: Symbol) -> list[Leaf]:
        """A member is not proved safe while a subclass replaces it with one that is not."""
        owner, _, name = symbol.name.rpartition(".")
        overrides = (
            other
            for other in (self._members.get(name, ()) if owner else ())
            if Symbol(symbol.path, owner)
            in self._symbols.lineage(Symbol(other.path, other.name.rpartition(".")[0]))[1:]
        )
        is_replaced = any(self.of(other.path, self._parts(other)) for other in overrides)
        return self.of(symbol.path, self._parts(symbol)) + [_UNKNOWN] * is_replaced

    def _constant(self, path: str, part: Part) -> list[Leaf]:
        if symbol := look_up(self._symbols, path, part.name, self._made):
            return self._inside(symbol)
        owner, _, name = part.name.rpartition(".")
        if (symbol := look_up(self._symbols, path, owner, self._made)) and not self._inside(symbol):
            return []
        if known.NUMBER.search(name):
            return [Leaf(Source.NUMBER)]
        is_instance = self._symbols.definition(self._symbols.resolve(path, owner))
        if is_instance and known.WRITTEN_BY_USER.search(name):
            return [Leaf(Source.ATTRIBUTE, name, path, part.line)]
        return [_UNKNOWN]

    def _result(self, path: str, part: Part) -> list[Leaf]:
        symbol = look_up(self._symbols, path, part.name, self._made)
        signature = self._made(symbol.path)[symbol.name].signature if symbol else None
        if symbol is None or signature is None:
            library = self._symbols.resolve(path, part.name)
            return [] if library and not library.path and library.name in known.SAFE else [_UNKNOWN]
        arguments = self._markings[path].calls[part.call].arguments
        found: list[Leaf] = []
        inside = self._inside(symbol)
        is_opaque = any(leaf.source is Source.UNKNOWN for leaf in inside)
        for leaf in inside:
            if leaf.source is not Source.PARAMETER:
                found.append(leaf)
                continue
            if is_opaque and not leaf.formatted:
                continue  # it may be a cleaner that hands back only what needs no cleaning
            for name, parts in arguments.items():
                if signature.takes(name, leaf.name):
                    found += _formatted(self.of(path, parts), leaf.formatted)
        return found


def _formatted(leaves: list[Leaf], formatted: bool) -> list[Leaf]:
    return [replace(leaf, formatted=True) for leaf in leaves] if formatted else leaves
