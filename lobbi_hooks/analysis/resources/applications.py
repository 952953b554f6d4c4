"""Where a file makes a web application, compresses its responses, or names a folder to serve."""

import re
from collections.abc import Iterator

from msgspec import Struct

from lobbi_hooks.languages.secrets import may_be_secret
from lobbi_hooks.languages.syntax_view import Part, SyntaxView
from lobbi_hooks.models.loader import vocabulary

_FACTORY = (
    r"(?i)_?((create|make|init|build|get|start|setup)\w*(app|application|server)|main|bootstrap"
    r"|build|start)"
)
_MAY_COMPRESS = ("gzip", "brotli", "compress", "zstd", "shrink-ray")
_MIDDLEWARE = r"(?i)(gzip|brotli|compress(ion)?|zstd)_?middleware|\bgzip_page\b|middleware\.gzip"
_COMPRESSOR = r"(gzip|brotli)\.compress|GzipFile|zlib:(create)?([gG]zip|[bB]rotliC)"
_FOLDER = r"[\w./-]{1,80}"


class Application(Struct, frozen=True, array_like=True):
    framework: str
    line: int
    listens: bool = False
    """The file also starts it."""


def applications_in(code: SyntaxView) -> Iterator[Application]:
    for call in code.calls_to(vocabulary().applications):
        function = code.function_of(call.node)
        name = code.key(function) if function else ""
        listens = bool(code.calls_of(["listen"]))
        if not name or listens or re.fullmatch(_FACTORY, name):
            yield Application(vocabulary().applications[call.name], _line(code, call.node), listens)
    if code.is_python and ("settings" in code.path or code.settings("ROOT_URLCONF")):
        stacks = code.settings("MIDDLEWARE", "MIDDLEWARE_CLASSES")
        yield from (Application("Django", _line(code, stack.node)) for stack in stacks[:1])
    elif code.path.rpartition("/")[2].startswith("next.config."):
        off = (store for store in code.settings("compress") if code.literal(store.value) is False)
        yield from (Application("Next.js", _line(code, store.node), True) for store in off)


def _line(code: SyntaxView, node: Part) -> int:
    return code.evidence(node, "").line


def compresses(code: SyntaxView) -> bool:
    """It puts compression middleware to use. An import alone does not."""
    lowered = code.text.lower()
    if not any(word in lowered for word in _MAY_COMPRESS):
        return False
    calls = (call for call in code.calls.values() if call.method not in ("require", "import"))
    given = (part for call in calls for part in (call.node, *code.arguments(call)))
    names = {code.name_of(part) for part in given}
    if any(re.split(r"[:.]", name)[0] in vocabulary().compression_packages for name in names):
        return True
    parts = (node for node in code.subtree(code.root) if code.is_text(node) or code.written(node))
    said = " ".join([*names, *map(code.word, parts)])
    is_by_hand = "content-encoding" in said.lower() and re.search(_COMPRESSOR, said)
    return bool(is_by_hand or re.search(_MIDDLEWARE, said))


def served_folders(code: SyntaxView) -> Iterator[str]:
    """The last name in the path of each folder whose files it serves."""
    mounts = [
        c
        for c in code.calls.values()
        if c.method in vocabulary().static_mounts or c.name in vocabulary().static_servers
    ]
    given = [
        code.argument(call, 0, "directory", "root")
        for call in mounts
        if not call.name.startswith("django.")
    ]
    for setting in code.settings(*vocabulary().static_settings):
        given += code.items(code.value_of(setting.value)) or [setting.value]
    for node in filter(None, given):
        texts = [
            code.word(inner) for inner in code.subtree(code.value_of(node)) if code.is_text(inner)
        ]
        if texts and re.fullmatch(_FOLDER, texts[-1]) and not may_be_secret(texts[-1]):
            yield "/".join(part for part in texts[-1].split("/") if part.strip("."))
