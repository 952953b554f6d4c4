"""The JavaScript in a page, and EJS and Handlebars as JavaScript, each on the lines it has."""

import re

from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.source import Role, SourceFile

SHOW = "$show"
"""The function that stands for raw output."""

_SCRIPT = r"(?is)<!--.*?-->|<script\b(?P<tag>[^>]*)>(?P<code>.*?)</script"
_OTHER_TYPE = r"""(?i)\btype\s*=(?!\s*["']?(module|\w+/(java|ecma)script))"""
_HOLE = (
    r"(?s)\{%-?\s*comment\b.*?(endcomment\s*-?%\}|\Z)|\{#.{0,2000}?#\}|\{\{[#/!^].{0,2000}?\}\}"
    r"|\{%[-+]?\s*(end|if|el|for|empty|with|set|load|block\b|verbatim|raw).{0,2000}?%\}"
    r"|(?P<value>\{%.{0,2000}?%\}|\{\{\{.{0,2000}?\}\}\}|\{\{.{0,2000}?\}\}|<%[=-].{0,2000}?%>)"
    r"|<%.{0,2000}?%>"
)
_EJS = r"(?s)<%(?P<kind>[%=#_-]?)(?P<code>.*?)(?:[_-]?%>|\Z)"
_HANDLEBARS = (
    r"(?s)\{\{~?!--.*?(?:--~?\}\}|\Z)|\{\{~?(?P<kind>[{&#^/>!])\s*(?P<code>.{0,2000}?)\}?~?\}\}"
)
_ARGUMENT = r"""(?:(\w+)=)?("[^"]*"|'[^']*'|[^\s()]+)"""


def _script(path: str, text: str, pieces: list[tuple[int, str]]) -> Script:
    """Each piece of code goes on the line of its offset."""
    code, line, position, reached = [], 0, 0, 0
    for offset, piece in pieces:
        line, position = line + text.count("\n", position, offset), offset
        code.append("\n" * (line - reached) + piece)
        reached = line + piece.count("\n")
    return Script(SourceFile(path, Role.SOURCE, "".join(code).encode()))


def scripts_in(path: str, text: str) -> Script:
    """What the server fills in is judged in the template, and stands here as a number."""
    text = re.sub(
        _HOLE, lambda match: "0" * bool(match["value"]) + "\n" * match[0].count("\n"), text
    )
    scripts = (match for match in re.finditer(_SCRIPT, text) if match["code"])
    kept = (script for script in scripts if not re.search(_OTHER_TYPE, script["tag"]))
    return _script(path, text, [(match.start("code"), f";{match['code']}") for match in kept])


def template_as_script(path: str, text: str) -> Script:
    if path.endswith(".ejs"):
        return _script(
            path, text, [(match.start(), _of_ejs(match)) for match in re.finditer(_EJS, text)]
        )
    scopes: list[tuple[str, list[str]]] = [("locals", [])]
    pieces = [
        (match.start(), _of_handlebars(match, scopes)) for match in re.finditer(_HANDLEBARS, text)
    ]
    return _script(path, text, [*pieces, (len(text), "}" * (len(scopes) - 1))])


def _of_ejs(tag: re.Match[str]) -> str:
    code = tag["code"].rstrip().removesuffix(";")
    if tag["kind"] == "-":
        return f"{SHOW}({code});"
    return code + ";" * (not code.endswith("}")) if tag["kind"] in ("", "_") else ""


def _of_handlebars(tag: re.Match[str], scopes: list[tuple[str, list[str]]]) -> str:
    """`scopes` holds what `this` is in each open block, with the names that the block binds."""
    code, _, aliases = (tag["code"] or "").partition(" as |")
    (_, head), *given = re.findall(_ARGUMENT, code) or [("", "")]
    values = [_path(value, scopes) for _, value in given]
    match tag["kind"]:
        case "{" | "&" if given:
            helper = re.sub(r"\W", "_", head)
            # One that is given only literals, as for an icon, shows the program's own markup.
            return f"{SHOW}({helper}({', '.join(values)}));" * (set(values) != {"0"})
        case "{" | "&":
            return f"{SHOW}({_path(head, scopes)});"
        case "#" if head in ("each", "with") and values:
            names = re.findall(r"\w+", aliases)[:1]
            # A block's `this` has no name, so it takes one from its list.
            made = values[0].rpartition(".")[2].removesuffix("s").removesuffix("_") + "_"
            scopes.append((names[0] if names else made, names))
            items = values[0] if head == "each" else f"[{values[0]}]"
            return f"for (const {scopes[-1][0]} of {items}) {{"
        case "#" | "^" if head:
            scopes.append((scopes[-1][0], []))
            return "{"
        case "/" if len(scopes) > 1:
            scopes.pop()
            return "}"
        case ">":
            keys = (f"{key}: " if key else "..." for key, _ in given)
            entries = ", ".join([f"...{scopes[-1][0]}", *map(str.__add__, keys, values)])
            return f"include({head.strip(chr(34) + chr(39))!r}, {{{entries}}});"
    return ""


def _path(written: str, scopes: list[tuple[str, list[str]]]) -> str:
    names = [one for one in re.findall(r"[^\W\d]\w*", written) if one != "this"]
    if written.startswith("@root"):
        return ".".join(["locals", *names[1:]])
    if written.startswith(("'", '"', "@")) or written.isdigit():
        return "0"
    owners = list(dict.fromkeys(this for this, _ in scopes))
    is_bound = any(names[:1] == bound for _, bound in scopes if bound)
    owner = owners[max(len(owners) - 1 - written.count("../"), 0)]
    return ".".join(names if is_bound else [owner, *names])
