"""The nodes on which one of bandit's tests can fire. Most files have none, and never import it.

The words follow bandit's tests and default options: check them when bandit is upgraded.
"""

import ast
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from msgspec import Struct

from lobbi_hooks.analysis.clues import Clues
from lobbi_hooks.analysis.resources.facts import reading_of
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.phases.security.bandit_catalogue import CATALOGUE, LOW
from lobbi_hooks.phases.security.bandit_settings import BanditSettings

_MODULES = "telnetlib|ftplib|xmlrpc|wsgiref|twcgi|Crypto|pyghmi"
_IMPORT_WORDS = _MODULES
_CALL_WORDS = re.compile(
    r"\.run$|extra$|RawSQL|mark_safe|Safe(Text|Unicode|String|Bytes)|chmod|hashlib|ssl|SSL|jinja2"
    r"|\bexec(_command)?$|\bcrypt\b|cryptography|__import__|import_module|mako"
    r"|transformers|datasets|huggingface_hub|logging\.config|Markup|torch|pysnmp|extractall|yaml"
    rf"|set_missing_host_key_policy|pickle|{_MODULES}"
    r"|^(requests|httpx|subprocess|popen2|commands|dill|shelve|marshal|xml\.|eval$|tempfile\.mktemp)"
    r"|^os\.(system|popen|exec|spawn|startfile)|urllib\.request"
)
_CALL_KEYWORDS = frozenset({"shell", "method", "ssl_version"})
_STRING_STARTS = ("0.0.0.0", "/tmp", "/var/tmp", "/dev/shm")  # nosec B104 B108: what bandit seeks
_SQL_WORDS = (("select", "from"), ("delete", "from"), ("insert", "into"), ("update", "set"))
_STRING_BUILDERS = (ast.BinOp, ast.Attribute, ast.JoinedStr)
_BIDIRECTIONAL = "[\u200f\u202a-\u202e\u2066-\u2069]"
_KINDS = (ast.Import, ast.ImportFrom, ast.Call, ast.FunctionDef)


_has_call_word = lru_cache(maxsize=4096)(_CALL_WORDS.search)


class Trigger(Struct, frozen=True):
    kind: str
    """Bandit's name for the kind of node."""
    node: ast.AST | None
    context: dict[str, Any] = {}
    """What bandit's visitor would tell the tests about it."""


class Triggers:
    def __init__(self, module: PythonModule, settings: BanditSettings) -> None:
        self._module, self._tree = module, module.tree
        # The tests of low severity, which run only on request, can fire nearly anywhere.
        self._takes_all = any(CATALOGUE[one].worst == LOW for one in settings.requested)
        lists = (option.value for option in settings.options if isinstance(option.value, tuple))
        self._configured = tuple(word for words in lists for word in words)
        self.imports: set[str] = set()
        self.aliases: dict[str, str] = {}
        """Both as far as the file has been read."""

    def __iter__(self) -> Iterator[Trigger]:
        others = (ast.Assert, ast.ExceptHandler) if self._takes_all else ()
        strings = (
            (ast.Constant,) if self._takes_all or self._builds_sql or self._names_place() else ()
        )
        nodes: list[ast.AST] = self._tree.nodes(*_KINDS, *strings, *others)
        yield from filter(None, map(self._of, nodes))
        if not self._module.text.isascii() and re.search(_BIDIRECTIONAL, self._module.text):
            yield Trigger("File", None)

    def _of(self, node: ast.AST) -> Trigger | None:
        if isinstance(node, ast.Constant):
            return self._string(node)
        if isinstance(node, ast.Call):
            return self._call(node)
        is_wanted = self._takes_all
        if isinstance(node, ast.FunctionDef):
            is_wanted |= any(map(self._is_protocol, node.args.defaults))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            is_wanted |= any(re.search(_IMPORT_WORDS, text) for text in self._note_import(node))
        return Trigger(type(node).__name__, node) if is_wanted else None

    def _string(self, node: ast.Constant) -> Trigger | None:
        text, parent = node.value, self._tree.parents[node]
        if type(text) is not str or isinstance(parent, ast.Expr):
            return None
        is_wanted = self._takes_all or text.startswith(_STRING_STARTS + self._configured)
        if is_wanted or (isinstance(parent, _STRING_BUILDERS) and self._builds_sql):
            return Trigger("Str", node, {"str": text})
        return None

    def _names_place(self) -> bool:
        starts = _STRING_STARTS + self._configured
        return any(text.value.startswith(starts) for text in self._strings)

    @cached_property
    def _strings(self) -> list[Any]:
        return [node for node in self._tree.nodes(ast.Constant) if type(node.value) is str]

    @cached_property
    def _builds_sql(self) -> bool:
        parents = self._tree.parents
        parts = [text.value for text in self._strings if type(parents[text]) in _STRING_BUILDERS]
        built = "".join(parts).casefold()
        return any(verb in built and word in built for verb, word in _SQL_WORDS)

    def _call(self, node: ast.Call) -> Trigger | None:
        name = self._name(node.func)
        if name.endswith((".extract", ".extractall")) and self._is_on_tar(node):
            # Bandit knows only `extractall`, and only after `import tarfile`.
            known = {"name": "extractall", "imports": {"tarfile"}}
            return Trigger("Call", node, {"call": node, "qualname": name, **known})
        is_named = name in self._configured or _has_call_word(name)
        if self._takes_all or is_named or any(one.arg in _CALL_KEYWORDS for one in node.keywords):
            context = {"call": node, "qualname": name, "name": name.rpartition(".")[2]}
            return Trigger("Call", node, context)
        return None

    def _is_on_tar(self, call: ast.Call) -> bool:
        is_imported = "tarfile" in self._module.text
        return is_imported and "tarfile" in Clues(reading_of(self._module), call).receiver

    def _name(self, node: ast.expr) -> str:
        """As bandit resolves it: by the imports so far, whatever their scope."""
        if isinstance(node, ast.Attribute):
            return f"{self._name(node.value)}.{node.attr}"
        return self.aliases.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def _is_protocol(self, default: ast.expr) -> bool:
        name = default.attr if isinstance(default, ast.Attribute) else ""
        return "SSL" in name or "TLS" in name or name in self._configured

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> list[str]:
        source = getattr(node, "module", None)
        names = [f"{source}.{alias.name}" if source else alias.name for alias in node.names]
        self.imports.update(names)
        for alias, name in zip(node.names, names, strict=True):
            if source or alias.asname:
                self.aliases[alias.asname or alias.name] = name
        return names
