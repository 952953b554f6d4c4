"""Telling a project's own scripts from copied, built and minified ones, by their content."""

import re

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.generated import says_generated
from lobbi_hooks.languages.source import OWN_CODE, Role

_BUNDLER_OUTPUT = regex(
    r"""webpackBootstrap | webpackJsonp | webpackChunk\w*["'] | function\ __webpack_require__
    | var\ __(defProp|create|commonJS|awaiter|extends|importDefault|assign)\ =
    | function\ _(interopRequireDefault|classCallCheck)\( | parcelRequire
    | Error\("Cannot\ find\ module\ '"\+\w\+"'"\)  # Browserify
    | Object\.defineProperty\(exports,\ ["']__esModule""",
    re.VERBOSE,
)
_SOURCE_MAP = regex(r"^//[#@] sourceMappingURL=\S+\s*\Z", re.MULTILINE)
_UNIVERSAL_MODULE = regex(r"""typeof define ?===? ?["']function["'] ?&& ?define\.amd""")
_HEADER = regex(r"(?:\s++|#![^\n]*+|//[^\n]*+|/\*[\s\S]*?\*/|<!--[\s\S]*?-->|<script.*>)*+")
# The start of a function that wraps the whole file, where a licence follows it.
_WRAPPER = regex(r"\A[;!(\s]*function ?\([^)]*\)\s*\{[^/]{0,40}(?=/\*(?:[^*]|\*(?!/))*@license)")
_RELEASE = regex(r"(?<![\w.-])v?\d+\.\d+\.\d+\b|\b(v|version:? )\d+\.\d+\b", re.IGNORECASE)
_RIGHTS = regex(r"\blicen[sc]e|copyright|\(c\)|©|https?://", re.IGNORECASE)
_SERVED = regex(r"(^|/)(static|public|assets|media|www|wwwroot|js|javascripts)/")
_MODULE_SYNTAX = regex(r"^(import|export) ", re.MULTILINE)
_STRINGS = regex(r""""[^"\n]*+"|'[^'\n]*+'""")
_HEAD = 4000
_LONG_LINE = 250


def shares_only_the_suffix(path: str, data: bytes) -> bool:
    """Qt's translations, and MPEG video with its packets of 188 bytes, also end in `.ts`."""
    is_video = data[:377:188] == b"GGG" and b"\0" in data
    return path.lower().endswith(".ts") and (is_video or b"<!DOCTYPE TS" in data[:200])


def role_of(path: str, role: Role, text: str) -> Role:
    if role not in OWN_CODE:
        return role
    head = text[:_HEAD]
    comments = match[0] if (match := _HEADER.match(head)) else ""
    if says_generated(comments):
        return Role.GENERATED
    if not path.lower().endswith((".js", ".cjs", ".mjs")):
        return role
    if _BUNDLER_OUTPUT.search(head) or _SOURCE_MAP.search(text[-500:]) or _is_minified(text):
        return Role.GENERATED
    return Role.VENDORED if _SERVED.search(path) and is_library(text) else role


def is_library(text: str) -> bool:
    """A published library opens with a banner, or suits every kind of module loader."""
    head = text[:_HEAD]
    if _MODULE_SYNTAX.search(head):
        return False
    comments = match[0] if (match := _HEADER.match(_WRAPPER.sub("", head))) else ""
    is_banner = "/*!" in comments or "@license" in comments or _RELEASE.search(comments)
    return bool((is_banner and _RIGHTS.search(comments)) or _UNIVERSAL_MODULE.search(head))


def _is_minified(text: str) -> bool:
    """Most of it lies in long lines of code, and not of data, with next to no spaces."""
    long = [_STRINGS.sub("", line) for line in text.split("\n") if len(line) > _LONG_LINE]
    # A run of spaces, as a template literal keeps for its indentation, counts as one.
    dense = [line for line in long if len(line.split()) * 12 < len(line) and line.count("(") > 3]
    # One stray quote makes code look like strings, so a very long line is also judged whole.
    packed = (line for line in text.split("\n") if len(line) > _HEAD)
    dense += (line for line in packed if line.count("(") > len(line.split()))
    return sum(map(len, dense)) * 4 > len(text)
