"""The keys and values of configuration files, each on its true line.

No format's own parser is used: they give no lines, and reject the templates that people write.
"""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct


class Entry(Struct, frozen=True):
    key: str
    """Empty for text that has none, and past a value's first line. List items have the list's."""
    value: str
    line: int
    parent: str = ""
    """The key or section that it stands under."""


_QUOTED = r""""(?P<double>(?:[^"\\]++|\\.)*+)"?|'(?P<single>[^']*+)'?"""
_STRING = _QUOTED
_JSON_TOKEN = r'"((?:[^"\\\n]++|\\.)*+)"?(\s*+:)?|//.*|/\*(?s:.*?)(?:\*/|\Z)|[{}]'
_FLOW_TOKEN = (
    rf"""(?:{_QUOTED}|(?P<bare>[^\s,:=\[\]{{}}"']++))(?P<is_key>\s*+[:=])?|(?P<comment>\s\#)"""
)
_YAML_KEY = r"""["']?([\w./@-]++)["']?\s*+:(?:\s++|$)"""
_ASSIGNMENT = (
    r"""(?:(?:export|local|readonly|set|ENV|ARG)\s++|//\S*:(?=_))?"""
    r"""["']?([\w.-]++)["']?\s*+(?:[:?]?=|:)\s*+"""
)
_YAML_DECORATION = r"(?:(?:&[\w-]++|!!str)\s++)*+"
_COMMENT = r"(?:^|\s)[#;](?:\s|$)|\s#"
_OPENS_BLOCK = r"[|>][+-]?|\"{3}|'{3}|\[|\\|"
_ENV_NAME = r"\.env([._-].*)?|.*\.env|\.envrc|\.flaskenv|credentials"
_BUILD_NAME = r"(.*\.)?(docker|container|(gnu)?make)file([.-].*)?"
_TEMPLATE_SUFFIX = r"\.(example|sample|template|dist|tmpl|tpl|j2|local)$"


def _json(source: str) -> Iterator[Entry]:
    keys, line, counted = ["", ""], 1, 0
    for token in re.finditer(_JSON_TOKEN, source):
        if token[2]:
            keys[-1] = token[1]
        elif token[1]:
            line += source.count("\n", counted, token.start())
            counted = token.start()
            yield Entry(keys[-1], token[1].replace("\\/", "/"), line, keys[-2])
        elif token[0] == "{":
            keys.append("")
        elif token[0] == "}" and len(keys) > 2:
            keys.pop()


def _yaml(source: str) -> Iterator[Entry]:
    above: list[tuple[int, str]] = [(-1, ""), (-1, "")]
    has_value = False
    for number, line in enumerate(source.split("\n"), 1):
        text = line.lstrip(" \t-")
        if not text or text.startswith("#"):
            continue
        indent = len(line[: -len(text)].expandtabs(2))
        while above[-1][0] >= indent:
            above.pop()
        if key := re.match(_YAML_KEY, text):
            above.append((indent, key[1]))
            text = text[key.end() :]
        text = re.sub(_YAML_DECORATION, "", text, count=1)
        runs_on = has_value and not key and not line.lstrip().startswith("- ")
        has_value = not re.fullmatch(_OPENS_BLOCK, _uncommented(text))
        # An alias or a tag stands for a value that is elsewhere.
        if not text.startswith(("*", "!")):
            yield from _values("" if runs_on else above[-1][1], text, number, above[-2][1])


def _assignments(source: str) -> Iterator[Entry]:
    """TOML, INI, dotenv and properties, and the variables of shells and their like."""
    section = open_key = ""
    for number, line in enumerate(source.split("\n"), 1):
        text = line.strip()
        if not text or text.startswith(("#", ";")):
            continue
        key = re.match(_ASSIGNMENT, text)
        if line.startswith("[") and text.endswith("]"):
            section, open_key = text.strip("[]"), ""
        elif key and not text.startswith("//", key.end()):
            rest = text[key.end() :]
            open_key = key[1] if re.fullmatch(_OPENS_BLOCK, rest) else ""
            yield from _values(key[1], rest, number, section)
        else:
            yield from _values(open_key, text, number, section)
            open_key = open_key if text.endswith(",") else ""


def _values(key: str, text: str, line: int, parent: str) -> Iterator[Entry]:
    if text.startswith(('"""', "'''")):
        text = text[2:]
    if text.startswith(("[", "{")) and not text.startswith(("{{", "{%")) and _is_flow(text):
        yield from _flow(key, text, line, parent)
    elif quoted := re.match(_STRING, text):
        yield Entry(key, quoted["double"] or quoted["single"] or "", line, parent)
    elif not re.fullmatch(_OPENS_BLOCK, value := _uncommented(text)):
        yield Entry(key, value, line, parent)


def _uncommented(text: str) -> str:
    return re.split(_COMMENT, text, maxsplit=1)[0].strip()


def _is_flow(text: str) -> bool:
    """Not so `{cipher}...`, which only starts like an inline table."""
    return not re.match(r"\{\w+\}", text)


def _flow(outer: str, text: str, line: int, parent: str) -> Iterator[Entry]:
    """A list or table on one line."""
    key = outer
    for token in re.finditer(_FLOW_TOKEN, text):
        if token["comment"]:
            return
        word = token["double"] or token["single"] or token["bare"] or ""
        if token["is_key"]:
            key, parent = word, outer
        else:
            yield Entry(key, word, line, parent)


_Reader = Callable[[str], Iterator[Entry]]
_READERS: dict[str, _Reader] = {
    **dict.fromkeys(("json", "jsonc"), _json),
    **dict.fromkeys(("yaml", "yml"), _yaml),
    **dict.fromkeys(("toml", "ini", "cfg", "properties", "pypirc", "npmrc"), _assignments),
    **dict.fromkeys(("conf", "cnf", "sh", "bash", "zsh", "mk", "tfvars"), _assignments),
}


def _reader(path: str) -> _Reader | None:
    name = path.rpartition("/")[2].lower()
    _, dot, suffix = re.sub(_TEMPLATE_SUFFIX, "", name).rpartition(".")
    if dot and suffix in _READERS:
        return _READERS[suffix]
    is_env = re.fullmatch(_ENV_NAME, name) or (suffix == "env" and dot) or "/.envs/" in f"/{path}"
    is_read = is_env or re.fullmatch(_BUILD_NAME, name)
    return _assignments if is_read and not name.endswith((".py", ".js", ".ts")) else None


def entries(path: str, source: str) -> Iterator[Entry]:
    """In order. A `name` and the `value` after it, as Kubernetes has them, become one entry."""
    read, previous = _reader(path), Entry("", "", 0)
    for entry in read(source) if read else ():
        is_pair = previous.key.lower() in ("name", "key") and previous.parent == entry.parent
        if is_pair and entry.key.lower() == "value":
            yield Entry(previous.value, entry.value, entry.line, entry.parent)
        else:
            yield entry
        previous = entry


def is_configuration(path: str) -> bool:
    return _reader(path) is not None
