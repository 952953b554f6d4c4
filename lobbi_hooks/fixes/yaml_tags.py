"""Signs that a project's YAML has tags, which `safe_load()` would reject."""

import re

from lobbi_hooks.project.snapshot import Snapshot

_DOCUMENT = r"(?i)\.ya?ml(\.|$)"
_TAG = rb"(?m)(?:^|[-:?,\[{]|&\S{1,99})[ \t]*![\w!<]"
_IN_PYTHON = (
    rb"add_(multi_|implicit_|path_)?(constructor|representer|resolver)|YAMLObject"
    rb"|yaml_(multi_)?constructors|!!python/|tag:yaml\.org"
)
_IMPORT = rb"(?m)^[ \t]*(?:import|from)\b.*\byaml\b"
_DUMP = rb"(?<!json\.)(?<!pickle\.)\bdump(_all)?\b(?!.*SafeDumper)|\bC?Dumper\b"


def tag_doubt(snapshot: Snapshot) -> str:
    paths = [path for path in snapshot.paths if path.endswith(".py") or re.search(_DOCUMENT, path)]
    for path, content in zip(paths, snapshot.read_many(paths), strict=True):
        if not isinstance(content, bytes):
            return f"{path} cannot be searched for tags, which safe_load() would reject"
        data = content.replace(b"\0", b"")  # UTF-16
        is_dumped = re.search(_IMPORT, data) and re.search(_DUMP, data)
        if (
            (is_dumped or re.search(_IN_PYTHON, data))
            if path.endswith(".py")
            else re.search(_TAG, data)
        ):
            return f"{path} may register, write or hold tags, which safe_load() would reject"
    return ""
