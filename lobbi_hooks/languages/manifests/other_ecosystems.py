"""The dependencies in Cargo.toml, go.mod, a Gemfile and a gemspec."""

import re
from collections.abc import Iterator
from itertools import product

from msgspec import Struct

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.manifests.commands import without_comments
from lobbi_hooks.languages.manifests.facts import Dependency
from lobbi_hooks.languages.manifests.toml_text import KeyLines, load, strings_at, table_at, value_at
from lobbi_hooks.languages.text import TextFile, text_language

_NAMES = r"(^|/)(Cargo\.toml|go\.mod|Gemfile|gems\.rb|[^/]+\.gemspec)$"
_CONFLICT = r"(?m)^<{7} "
_VERSIONS = r"[\w .,*^~<>=!+-]{0,80}"
_CARGO_TABLES = {"dependencies": True, "dev-dependencies": False, "build-dependencies": False}
_GEM = (
    r"""\s*(?:gem|\w+\.add_(?:(?P<development>development_)|runtime_)?dependency)[\s(]+"""
    r"""(?:["']|%q<)(?P<name>[\w.-]+)["'>](?P<rest>.*)"""
)
_UNCLOSED_GEM = r"""\s*gem\b(?:[\s(,]|"[^"]*"|'[^']*')*+["'][^"']*"""
_GEM_VERSION = r"""["']((?:[~<>=!]+\s*)?\d[\w.]*)["']"""
_GEM_OPTION = r"\w+:\s|:\w+\s*=>|\b(if|unless)\b"
_GEM_ELSEWHERE = r"\b(git|github|gitlab|bitbucket|gist|path|source)(:\s|\s*=>)"
_GEM_GROUPS = r"^\s*group\b(.*)|\bgroups?(?::|\s*=>)\s*(\[.*?\]|%[iw]\[.*?\]|\S+)"
_OPENS_BLOCK = r"\bdo(\s*\|.*\|)?\s*$|^\s*(\w+ = )?(if|unless|case|def|begin|while)\b"
_OTHER_SOURCE = r"\s*(git|github|path|source)\b(?!.*//rubygems\.org)"


class Declared(Struct, frozen=True):
    name: str = ""
    """Of the crate, module or gem itself."""
    dependencies: tuple[Dependency, ...] = ()
    published_as: dict[str, str] = {}
    """The registry's name for each crate that is renamed here."""


def _claims(path: str) -> bool:
    return path.endswith(("toml", "mod", "file", "s.rb", "spec")) and bool(re.search(_NAMES, path))


OTHER_MANIFEST = text_language("other-manifest", _claims)


def declared_in(file: TextFile) -> Declared:
    if file.path.endswith(".toml"):
        return _cargo(file.text)
    if conflict := re.search(_CONFLICT, file.text):
        line = file.text.count("\n", 0, conflict.start()) + 1
        raise UnreadableError(f"holds a merge conflict on line {line}")
    return _go(file.text) if file.path.endswith(".mod") else _ruby(file.path, file.lines)


def _plain(versions: str) -> str:
    return versions if re.fullmatch(_VERSIONS, versions) else ""


def _cargo(text: str) -> Declared:
    data, lines = load(text), KeyLines(text)
    found, renamed = [], {}
    places = ((), ("workspace",), *(("target", one) for one in table_at(data, "target")))
    for around, (table, runtime) in product(places, _CARGO_TABLES.items()):
        for name, value in table_at(data, *around, table).items():
            if value_at(value, "workspace"):
                continue  # the workspace's own entry says what it is
            versions = _plain("".join(strings_at(value) or strings_at(value, "version")))
            is_public = (
                table_at(value).keys().isdisjoint({"path", "git", "registry", "registry-index"})
            )
            line = lines.of_key(*around, table, name)
            found.append(Dependency(name, line, runtime, versions, from_registry=is_public))
            if real := strings_at(value, "package"):
                renamed[name] = _plain(real[0])
    return Declared("".join(strings_at(data, "package", "name")), tuple(found), renamed)


def go_directives(text: str) -> Iterator[tuple[int, str, list[str], str]]:
    """Each as its line, its verb, its words and its comment, with blocks opened."""
    block = ""
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in code.replace("(", " ( ").split()]
        if words[-1:] == ["("]:
            block = words[0]
        elif words == [")"] or words[1:] == ["(", ")"]:
            block = ""
        elif words:
            yield number, block or words[0], words if block else words[1:], comment.strip()


def _go(text: str) -> Declared:
    directives = list(go_directives(text))
    for line, verb, words, _ in directives:
        # Which verbs there are is left open, since each release of Go may add one.
        if not (verb.isalpha() and words) or (verb == "require" and len(words) != 2):
            raise UnreadableError(f"not a valid go.mod on line {line}")
    replaced = {words[0] for _, verb, words, _ in directives if verb == "replace"}
    required = (
        Dependency(
            words[0],
            line,
            specifier=_plain(words[1]),
            indirect=comment.partition(";")[0] == "indirect",
            from_registry=words[0] not in replaced,
        )
        for line, verb, words, comment in directives
        if verb == "require" and re.fullmatch(r"[\w.~/-]+", words[0])
    )
    name = next((words[0] for _, verb, words, _ in directives if verb == "module"), "")
    return Declared(name, tuple(required))


def _ruby(path: str, lines: list[str]) -> Declared:
    found = []
    blocks: list[str] = []
    is_private = False
    for number, line in _statements(lines):
        if re.fullmatch(_UNCLOSED_GEM, lines[number - 1]):
            raise UnreadableError(f"syntax error on line {number}: a string is not closed")
        if gem := re.match(_GEM, line):
            groups = [m[0] for one in (*blocks, line) if (m := re.search(_GEM_GROUPS, one))]
            is_deployed = all(re.search("production|default", group) for group in groups)
            versions = re.findall(_GEM_VERSION, re.split(_GEM_OPTION, gem["rest"])[0])
            elsewhere = re.search(_GEM_ELSEWHERE, line) or any(
                re.match(_OTHER_SOURCE, text) for text in blocks
            )
            found.append(
                Dependency(
                    gem["name"],
                    number,
                    is_deployed and not gem["development"],
                    _plain(", ".join(versions)),
                    from_registry=not (elsewhere or is_private),
                )
            )
        elif re.search(_OPENS_BLOCK, line) and not line.endswith(" end"):
            blocks.append(line)
        elif re.match(r"\s*end\b", line):
            blocks = blocks[:-1]
        elif re.match(r"""\s*source[\s(]+["']""", line):
            is_private = re.match(_OTHER_SOURCE, line) is not None
    name = path.rpartition("/")[2].removesuffix(".gemspec") if path.endswith(".gemspec") else ""
    return Declared(name, tuple(found))


def _statements(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Ruby's lines without comments. One that ends in a comma is joined to the next."""
    first, text, in_comment = 0, "", False
    for number, line in enumerate(lines, 1):
        in_comment = line.startswith("=begin") or (in_comment and not line.startswith("=end"))
        first, text = first or number, text + without_comments("" if in_comment else line).rstrip()
        if not text.endswith(","):
            yield first, text
            first, text = 0, ""
