"""The packages that a JS/TS file, a stylesheet, a page or a tool's settings import or name.

Each is kept as a `word_digest`, since any string may be a secret.
"""

import json
import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from lobbi_hooks.languages.javascript.script import Script
from lobbi_hooks.languages.javascript.tree import Node, call_taking, called_name, dotted, key_of
from lobbi_hooks.languages.json_text import plain_table
from lobbi_hooks.languages.manifests.commands import without_comments
from lobbi_hooks.languages.manifests.facts import word_digest
from lobbi_hooks.languages.source import OWN_CODE
from lobbi_hooks.languages.text import TextFile, text_language

TOOL_SETTINGS = re.compile(
    r"""(^|/)([\w.-]*[.-](config|conf)([.-][\w-]+)* | webpack[\w.-]* | [gG]ulpfile[\w.]*
        | Gruntfile | \.[\w.-]+ | \.(storybook|vitepress|vuepress)/[^/]+)\.[cm]?[jt]sx?$""",
    re.VERBOSE,
)
"""The path of a script that configures a tool."""
START = "*"
"""Follows the fixed beginning of a name that is put together at run time."""

EVERY_DEPENDENCY = "every dependency"
"""Named by a command that goes through all that package.json lists."""

_EACH_PACKAGE = r"node_modules/[\"']?(\$|\{\}|%)"
_STYLES = r"(?i)\.(css|s[ac]ss|less|styl|pcss|postcss)$"
_PAGES = (
    r"(?i)\.(html?|djhtml|j2|jinja2?|ejs|pug|hbs|handlebars|njk|liquid|twig|erb|php|mdx|svx|astro"
    r"|marko|coffee|g[jt]s)$"
)
_SETTINGS = r"""(?x)
    (^|/)(package\.json | [^/]*(config|rc)[^/]*\.json[c5]? | \.[\w.-]+rc | \.[\w.-]+\.json
        | (angular|project|nx|nest-cli|app|turbo|nodemon|vercel|serverless|cdk|firebase|pm2
            |ecosystem|process|components|jest[\w.-]*|typedoc|cypress)\.json
        | [^/]+\.(?i:ya?ml|toml|prisma|sh|bash|bat|cmd|ps1|mk|service|opts|gradle|dockerfile)
        | (Docker|Container|Proc|Make|make|[Jj]ust|Jenkins|Pod)file[\w.-]* | (\.husky|bin)/[\w-]+
        | (\w*(settings|assets|bundles|build|setup|tasks)\w*|settings/\w+)\.py)$"""
_LISTS_ALL = (
    r"[.-]lock\.\w+$|pnpm-workspace|dependabot|renovate|\.ncurc|\.yarnrc|knip|depcheck|syncpack"
    r"|(^|/)(node_modules|locales?|translations|i18n|ISSUE_TEMPLATE)/"
)
_DESCRIBES = (
    r"\w*[dD]ependencies\w*|name|description|keywords|repository|homepage|bugs|author|overrides"
    r"|resolutions|pnpm|workspaces|catalogs?|engines|allowScripts"
)
_QUOTED_NAME = r"""["'`]([^"'`\s]{1,200})["'`]"""
# Apart, and each starting with its word, since a pattern finds that quickly in a long bundle.
_IMPORTS = (
    re.compile(rf"from(?<!\wfrom)\s*+\(?\s*+{_QUOTED_NAME}"),
    re.compile(rf"import(?<!\wimport)\s*+\(?\s*+{_QUOTED_NAME}"),
    re.compile(rf"require(?<!\wrequire)(?:\.resolve)?\s*+\(?\s*+{_QUOTED_NAME}"),
    re.compile(rf"types=(?<!\wtypes=){_QUOTED_NAME}"),
)
_IN_COMMENT = re.compile(
    r"""(?:\{[^}]*\bimport\(|@import\b.*\bfrom\s*|<reference\s+\w+=)["']([^"']+)"""
    r"|ImportSource (\S+)"
)
_IN_STYLE = re.compile(
    r"@(?:import|use|forward|plugin|source|require|reference|config)\b([^;\n]*)"
    r"|url\(([^)\n]{1,300})\)|\bfrom\s+(['\"].*)|<(?:style|template)\b[^>]*\blang=(\S+)"
)
_QUOTED_PATH = r"""["'=]([\w@~./-]{1,200})(?=["'?#\s>])"""
# What only starts like a comment, as a glob may, is kept with all that follows.
_COMMENTS = (
    r"(?m)(?:(?=[/<])|^)"
    r"(?:(?<![\w*/])/\*[\s\S]*?\*/|<!--[\s\S]*?-->|^[ \t]*+//.*|((?:(?<![\w*/])/\*|<!--)[\s\S]*))"
)
_URL = r"https?://[^\s\"']+"
_NAME = r"@[\w.-]+/[\w.-]+|\w[\w.-]*"
_SPECIFIER = re.compile(r"(npm:|[!~]+)?(@[\w.-]+/)?\w[\w.-]*([/?!@]\S*)?")
_LOADS = re.compile(
    r"(?i)require|import|resolve|load|mock|plugin|engine|spawn|exec|fork|^(set|use|join|register)$"
)
_RUNS = re.compile(r"spawn(Sync)?|exec\w*|\$")
_NAMES_A_PACKAGE = re.compile(
    r"(?i)target|client|dialect|driver|engine|loader|parser|preset|plugin|require|module|package"
    r"|adapter|transport|provider|extends|librar|^use$"
)


class Mentions(Struct, frozen=True, array_like=True):
    imported: tuple[int, ...] = ()
    named: tuple[int, ...] = ()
    """In settings, commands and paths, which may speak of the packages in the folders below."""


def _claims(path: str) -> bool:
    is_kind = re.search(_STYLES, path) or re.search(_PAGES, path) or re.search(_SETTINGS, path)
    return bool(is_kind) and not re.search(_LISTS_ALL, path)


BESIDE_SCRIPTS = text_language("beside-scripts", _claims, surroundings=True)


def mentions_in_text(file: TextFile) -> Mentions:
    if file.path.rpartition("/")[2] == "package.json":
        kept = {k: v for k, v in plain_table(file.text).items() if not re.fullmatch(_DESCRIBES, k)}
        return Mentions(named=_digests([json.dumps(kept).replace("\\", " ")]))
    text = _uncommented(file.text)
    if re.search(_STYLES, file.path):
        return Mentions(_digests(_matches(_IN_STYLE, text)))
    if not re.search(_PAGES, file.path):
        return Mentions(named=_digests([without_comments(text)]))
    paths = (one for one in re.findall(_QUOTED_PATH, text) if "/" in one or one.endswith(".js"))
    return Mentions(_digests([*_specifiers(text), *_matches(_IN_STYLE, text)]), _digests(paths))


def mentions_in_js(script: Script) -> Mentions:
    if script.role not in OWN_CODE:
        is_installed = "node_modules/" in script.path
        return Mentions(() if is_installed else _imports(_specifiers(script.text)))
    tree = script.tree
    strings = [node for node in tree.nodes("string", "template_string") if node.children]
    imported = [_text(text) for text in strings if _is_imported(text)]
    if "import" in script.text.lower() or "<reference" in script.text:
        imported += (match for c in script.comments for match in _matches(_IN_COMMENT, c.text))
    if script.component or not script.is_whole:
        imported += _specifiers(_uncommented(script.text))
    if TOOL_SETTINGS.search(script.path):
        keys = (node.child("key") for node in tree.nodes("pair"))
        named = [*map(_text, strings), *filter(None, map(key_of, keys))]
    else:
        loads_blindly = any(map(_loads_blindly, tree.nodes("call_expression")))
        named = [_text(text) for text in strings if _may_name_package(text, loads_blindly)]
    styles = _matches(_IN_STYLE, script.text) if script.component else ()
    return Mentions(_imports(imported), _digests([*named, *styles]))


def _specifiers(text: str) -> list[str]:
    return [one for pattern in _IMPORTS for one in pattern.findall(text)]


def _text(string: Node) -> str:
    return "".join(START if p.kind == "template_substitution" else p.text for p in string.children)


def _is_imported(string: Node) -> bool:
    parent = string.parent
    if parent is not None and parent.kind == "binary_expression":
        return string.field == "left" and _is_imported(parent)
    call = call_taking(string)
    is_declared = parent is not None and parent.kind in ("module", "import_require_clause")
    return is_declared or string.field == "source" or (call is not None and _is_import(call))


def _is_import(call: Node) -> bool:
    callee = call.child("function")
    return callee is not None and not callee.children and callee.text in ("require", "import")


def _loads_blindly(call: Node) -> bool:
    given = call.child("arguments") if _is_import(call) else None
    return given is not None and not given.of_kind("string", "template_string")


def _may_name_package(string: Node, loads_blindly: bool) -> bool:
    """A plain word is a label or a key, unless it stands where something is loaded."""
    text, holder = _text(string), string
    while holder.parent is not None and holder.parent.kind in ("array", "ternary_expression"):
        holder = holder.parent
    call, parent = call_taking(holder), holder.parent
    if parent is not None and parent.kind == "call_expression":
        call = parent
    if "node_modules" in text or (call and _RUNS.fullmatch(called_name(call))):
        return True
    if not _SPECIFIER.fullmatch(text) or _is_imported(string):
        return False
    if call is not None:
        is_loaded = _LOADS.search(called_name(call)) is not None
        return is_loaded or (text.startswith("@") and not dotted(call).startswith("console."))
    key = key_of(parent.child("key") or parent.child("name")) if parent else None
    return loads_blindly or "-" in text or "/" in text or bool(_NAMES_A_PACKAGE.search(key or ""))


def _uncommented(text: str) -> str:
    has_comments = "/*" in text or "<!--" in text or "//" in text
    return re.sub(_COMMENTS, r"\1", text) if has_comments else text


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    return ("".join(groups) for groups in pattern.findall(text))


def _imports(specifiers: Iterable[str]) -> tuple[int, ...]:
    """Of `a/b` only `a` is a package. Webpack puts loaders in front, as in `a!b`."""
    found = set()
    for whole in specifiers:
        for part in whole.rpartition("node_modules/")[2].removeprefix("npm:").split("!"):
            start = re.match(r"~?((@[\w.-]+/)?[\w.-]*)(\*?)", part)
            name = start[1] if start else ""
            is_open = start and (start[3] or name.endswith(("-", "/")))
            found.add(word_digest(name + START * bool(is_open)))
    return tuple(sorted(found))


def _digests(texts: Iterable[str]) -> tuple[int, ...]:
    text = re.sub(_URL, "", "\n".join(texts))
    names = set(re.findall(_NAME, text))
    # A file may be named for its package: `jquery.min.js`.
    names |= {name.partition(".")[0] for name in names}
    if "dependencies" in text and re.search(_EACH_PACKAGE, text):
        names.add(EVERY_DEPENDENCY)
    return tuple(sorted(set(map(word_digest, names))))
