"""Signs that a project's YAML has tags, which `safe_load()` would reject."""

from lobbi_hooks.core.regex import regex
from lobbi_hooks.project.snapshot import Snapshot

_DOCUMENT = regex(r"(?i)\.ya?ml(\.|$)")
_TAG = regex(rb"(?m)(?:^|[-:?,\[{]|&\S{1,99})[ \t]*![\w!<]")
_IN_PYTHON = regex(
    rb"add_(multi_|implicit_|path_)?(constructor|representer|resolver)|YAMLObject"
    rb"|yaml_(multi_)?constructors|!!python/|tag:yaml\.org"
)
_IMPORT = regex(rb"(?m)^[ \t]*(?:import|from)\b.*\byaml\b")
_DUMP = regex(rb"(?<!json\.)(?<!pickle\.)\bdump(_all)?\b(?!.*SafeDumper)|\bC?Dumper\b")


def tag_doubt(snapshot: Snapshot) -> str:
    paths = [path for path in snapshot.paths if path.endswith(".py") or _DOCUMENT.search(path)]
    for path, content in zip(paths, snapshot.read_many(paths), strict=True):
        if not isinstance(content, bytes):
            return f"{path} cannot be searched for tags, which safe_load() would reject"
        data = content.replace(b"\0", b"")  # UTF-16
        is_dumped = _IMPORT.search(data) and _DUMP.search(data)
        if (is_dumped or _IN_PYTHON.search(data)) if path.endswith(".py") else _TAG.search(data):
            return f"{path} may register, write or hold tags, which safe_load() would reject"
    return ""
