"""Follows a project's calls into the type declarations in `node_modules`."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from lobbi_hooks.analysis.javascript.packages import split_specifier
from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.names import RESULT, imported_by, parts_of
from lobbi_hooks.languages.javascript.tree import (
    CALLS,
    CLASSES,
    Node,
    arguments_of,
    key_of,
    text_of,
)
from lobbi_hooks.languages.json_text import plain_table, strings_in
from lobbi_hooks.languages.source import OWN_CODE, Role, SourceFile
from lobbi_hooks.project.extractor import Extractor
from lobbi_hooks.survey.library_docs import package_files
from lobbi_hooks.survey.library_docs.api import ApiDeclaration, Passage, passage

_Call = tuple[str, int, int]
"""A reference, its line, and the number of its arguments; -1 if that is unknown."""
_ONLY_NAMED = -2
"""In place of that number, for a type or an import, which counts only if it is deprecated."""

_ENDINGS = (".d.ts", ".d.mts", ".d.cts", ".ts", "/index.d.ts")
_SCOPES = ("program", "statement_block")
_MODULES = ("internal_module", "module")
_TYPES = ("interface_declaration", "type_alias_declaration")
_WRAPPERS = (
    "export_statement", "ambient_declaration", "expression_statement", "lexical_declaration",
    "variable_declaration", "import_statement", "import_clause", "named_imports", "export_clause",
)  # fmt: skip
_UNNAMED = ("namespace_import", "namespace_export", "import_require_clause", "import_alias")
_COMPOUND = (
    "type_annotation",
    "union_type",
    "intersection_type",
    "type_query",
    "parenthesized_type",
)
_SIGNATURES = ("call_signature", "construct_signature")


def _calls(script: Script) -> tuple[_Call, ...]:
    names, found = script.references, []
    for call in script.tree.nodes(*CALLS):
        given, callee = arguments_of(call), call.children[0]
        is_spread = any(node.kind == "spread_element" for node in given)
        found.append((names.called(call), callee.end_line, -1 if is_spread else len(given)))
    tags = script.tree.nodes("jsx_opening_element", "jsx_self_closing_element")
    found += [(names.of(tag.child("name")), tag.line, -1) for tag in tags]
    found += [(names.base_of(node), node.line, -1) for node in script.tree.nodes(*CLASSES)]
    for node in script.tree.nodes("import_specifier"):
        found.append((names.of(node.children[-1]), node.line, _ONLY_NAMED))
    for node in script.tree.nodes("nested_type_identifier"):
        owner = names.of(node.children[0]) or ""
        name = f"{owner}{'.' * (not owner.endswith(':'))}{node.children[-1].text}"
        found.append((name, node.line, _ONLY_NAMED))
    return tuple((name, line, size) for name, line, size in found if name and ":" in name)


JS_CALLS = Extractor(
    name="js-calls", language=JAVASCRIPT, extract=_calls, returns=tuple[_Call, ...], roles=OWN_CODE
)


class TypeScriptApi:
    def __init__(self) -> None:
        self._files: dict[Node, tuple[Path, Script]] = {}
        self._known: dict[tuple[Node, str | None], list[Node]] = {}
        self._module, self._open = cache(self._find), cache(self._parse)
        self._names = cache(_declared_in)

    def called(self, folder: Path, reference: str, arguments: int) -> ApiDeclaration | None:
        """It is deprecated only if every overload that takes so many arguments is."""
        module, members = parts_of(reference)
        found = [*self._module(folder, module or "")]
        with suppress(RecursionError):
            for name in members:
                found = self._members(found, name)
            found += self._members((node for node in found if node.kind == "program"), "default")
            declaration = self._declaration(found, arguments) if members[-1:] != [RESULT] else None
            return (
                declaration
                if declaration and (declaration.is_deprecated or arguments != _ONLY_NAMED)
                else None
            )
        return None

    def _find(self, folder: Path, specifier: str) -> list[Node]:
        if specifier.startswith("."):
            return self._at([folder / specifier])
        name, inner = split_specifier(specifier)
        homes = (name, f"@types/{name.lstrip('@').replace('/', '__')}")
        places = (up / "node_modules" / home for up in (folder, *folder.parents) for home in homes)
        for place in filter(Path.is_dir, places):
            if found := self._at(place.resolve() / entry for entry in _entries(place, inner)):
                ambient = [
                    node
                    for node in self._names(found[0]).get(specifier, ())
                    if node.kind == "module"
                ]
                return ambient or found
        return []

    def _at(self, places: Iterable[Path]) -> list[Node]:
        stems = (re.sub(r"(\.d)?\.([cm]?)[jt]sx?$", "", os.path.normpath(path)) for path in places)
        files = (Path(stem + end) for stem in stems for end in _ENDINGS)
        return self._open(file) if (file := next(filter(Path.is_file, files), None)) else []

    def _parse(self, file: Path) -> list[Node]:
        with suppress(UnreadableError):
            script = Script(
                SourceFile(file.name, Role.SOURCE, package_files.text_of(file).encode())
            )
            self._files[script.tree.root] = file, script
            return [script.tree.root]
        return []

    def _home(self, node: Node) -> tuple[Path, Script]:
        return self._files[node.enclosing("program") or node]

    def _source(self, node: Node) -> list[Node] | None:
        """The module after the `from` of the statement that holds the node."""
        holders = (node, *node.ancestors())
        source = next(filter(None, (holder.child("source") for holder in holders)), None)
        return self._module(self._home(node)[0].parent, text_of(source) or "") if source else None

    def _members(self, owners: Iterable[Node], name: str | None) -> list[Node]:
        """With no name, what each stands for."""
        found = []
        for owner in owners:
            if (key := (owner, name)) not in self._known:
                self._known[key] = []  # declarations may refer to each other
                self._known[key] = self._meant(owner) if name is None else self._member(owner, name)
            found += self._known[key]
        return list(dict.fromkeys(found))

    def _named(self, scope: Node, name: str) -> list[Node]:
        return self._members(self._names(scope).get(name, ()), None)

    def _meant(self, node: Node) -> list[Node]:
        """The declarations behind a type, a name, an import or an export."""
        kind, name, source = node.kind, node.child("name"), self._source(node)
        if source is not None:
            exported = name.text if name else "" if kind in _UNNAMED else "default"
            return self._members(source, exported) if exported else source
        if kind in ("identifier", "type_identifier", "export_specifier"):
            scopes = (ancestor for ancestor in node.ancestors() if ancestor.kind in _SCOPES)
            word = (name or node).text
            declared = (
                [
                    node
                    for node in self._names(scope).get(word, ())
                    if node.kind != "export_specifier"
                ]
                for scope in scopes
            )
            return self._members(next(filter(None, declared), ()), None)
        if kind == "import_alias":
            return self._members(node.children[-1:], None)
        if kind == "generic_type":
            is_promise = node.children[0].text == "Promise"
            return self._members(
                node.children[1].children if is_promise else node.children[:1], None
            )
        if kind in ("nested_type_identifier", "nested_identifier", "member_expression"):
            return self._members(self._members(node.children[:1], None), node.children[-1].text)
        if kind == "this_type":
            return list(filter(None, [node.enclosing("interface_declaration", *CLASSES)]))
        if kind == "call_expression":
            return self._module(self._home(node)[0].parent, imported_by(node) or "")
        return self._members(node.children, None) if kind in _COMPOUND else [node]

    def _member(self, owner: Node, name: str) -> list[Node]:
        body = owner if owner.kind in ("program", "object_type") else owner.child("body")
        if body and (owner.kind == "program" or owner.kind in _MODULES):
            return self._exported(body, name)
        if owner.child("parameters") and "get" not in owner.tokens:
            result = owner.child("return_type") or owner.child("type")
            return self._members([result], None) if result and name == RESULT else []
        if body is None:
            typed = filter(None, map(owner.child, ("type", "value", "return_type")))
            return self._members(self._members(typed, None), name)
        if name == RESULT:
            return self._members(body.of_kind(*_SIGNATURES), name) or [owner]
        clauses = [*owner.of_kind("extends_type_clause")]
        clauses += [
            child for node in owner.of_kind("class_heritage") for child in node.children[:1]
        ]
        bases = self._members((child for clause in clauses for child in clause.children), None)
        return self._named(body, name) or self._members([*bases, *self._merged(owner)], name)

    def _merged(self, owner: Node) -> Iterator[Node]:
        """The parts of an interface in the files that its own refers to."""
        file, script = self._home(owner)
        for path in re.findall(r'(?m)^/// <reference path="(.+?)"', script.text):
            for root in self._at([file.parent / path]):
                parts = self._home(root)[1].tree.nodes("interface_declaration")
                yield from (
                    part for part in parts if part.children[0].text == owner.children[0].text
                )

    def _exported(self, body: Node, name: str) -> list[Node]:
        listed = [
            node for node in self._names(body).get(name, ()) if node.kind == "export_specifier"
        ]
        if found := self._members(listed, None) or self._named(body, name):
            return found
        stars = (node for node in body.of_kind("export_statement") if "*" in node.tokens)
        passed = (self._members(self._source(star) or (), name) for star in stars)
        if name == "default":
            return []
        # What CommonJS assigns to `exports` stands for the module.
        whole = self._named(body, "default")
        return next(filter(None, passed), None) or self._members(whole, name)

    def _declaration(self, found: list[Node], arguments: int) -> ApiDeclaration | None:
        called = [node for node in found if node.child("parameters") or node.kind in CLASSES]
        types = () if arguments == _ONLY_NAMED else _TYPES
        values = [node for node in found if node.kind not in ("program", *types, *_MODULES)]
        fitting = [node for node in called if _takes(node, arguments)] or called or values
        if not fitting:
            return None
        notices = {node: _documentation(self._home(node)[1], node) for node in fitting}
        node = min(fitting, key=lambda node: notices[node][1] is not None)
        (file, _), (summary, advice) = self._home(node), notices[node]
        owners = (
            outer.child("name") for outer in (node, *node.ancestors()) if outer.kind not in _MODULES
        )
        name = ".".join(reversed([owner.text for owner in owners if owner])) or "default"
        head, body = node.text, node.child("body")
        if body:
            made = self._names(body).get("constructor", [])
            head = " ".join(
                [node.source.between(node.start, body.start), *(part.text for part in made[:1])]
            )
        signature = re.sub(r"(?s)/\*.*?\*/", "", head)
        last = body.line if body else node.end_line
        others = (its for key, (_, its) in notices.items() if self._home(key)[0] == file)
        some = next(filter(None, others), None)
        return ApiDeclaration(
            name, file, passage(signature, node.line, last), summary, advice or some, bool(advice)
        )


def _entries(package: Path, inner: str) -> Iterator[str]:
    """The files that may declare a path within a package, the likeliest first."""
    with suppress(UnreadableError):
        manifest = plain_table(package_files.text_of(package / "package.json"))
        exports = manifest.get("exports")
        has_paths = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
        for key, targets in exports.items() if has_paths and exports else [(".", exports)]:
            if fits := re.fullmatch(
                re.escape(key).replace(r"\*", "(.*)"), f"./{inner}".rstrip("/")
            ):
                files = (
                    string.replace("*", "".join(fits.groups())) for string in strings_in(targets)
                )
                yield from sorted(files, key=lambda file: ".d." not in file)
        if not inner:
            yield from strings_in([manifest.get(key) for key in ("types", "typings", "main")])
    yield inner or "index"


def _declared_in(scope: Node) -> dict[str, list[Node]]:
    """`export = x` counts as the default export."""
    found: dict[str, list[Node]] = defaultdict(list)
    waiting = scope.children[::-1]
    while waiting:
        node = waiting.pop()
        if node.kind in _WRAPPERS:
            if node.kind == "export_statement" and {"default", "="} & set(node.tokens):
                found["default"] += node.children[-1:]
            waiting += node.children[::-1]
        elif node.kind in _UNNAMED:
            found[node.children[0].text].append(node)
        elif node.parent and node.parent.kind == "import_clause":
            found[node.text].append(node)
        elif name := key_of(node.child("alias") or node.child("name")):
            found[name].append(node)
    return found


def _takes(node: Node, arguments: int) -> bool:
    listed = node.child("parameters")
    names = (
        [child for child in listed.children if not child.text.startswith("this:")] if listed else []
    )
    rest = sum(name.text.startswith("...") for name in names)
    least = sum(name.kind == "required_parameter" for name in names) - rest
    return (
        arguments < 0
        or not listed
        or (least <= arguments and (bool(rest) or arguments <= len(names)))
    )


def _documentation(script: Script, node: Node) -> tuple[Passage | None, Passage | None]:
    """The first paragraph of the JSDoc comment above it, and its `@deprecated` tag."""
    above = (line for line in script.comments if line.end_line == node.line - 1 and line.alone)
    comment = next((candidate for candidate in above if candidate.text.startswith("/**")), None)
    if comment is None:
        return None, None
    text = re.sub(r"(?m)^[ \t]*\*? ?", "", comment.text[3:-2])

    def part(pattern: str, gap: str = "\n") -> Passage | None:
        found = re.search(pattern + rf"(?:{gap}(?!\s*@).+)*", text)
        first = comment.line + text.count("\n", 0, found.start(1)) if found else 0
        said = found and (
            text[found.start(1) : found.end()].replace("@deprecated", "").strip()
            or "No advice is given."
        )
        return passage(said, first, first + said.count("\n")) if said else None

    return part(r"\A\s*(?:@description\s+)?([^@\s].*)"), part(
        r"(?m)(?:^|\s)(@deprecated\b.*)", "\n+"
    )
