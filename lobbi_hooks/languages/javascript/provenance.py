"""Telling a project's own scripts from copied, built and minified ones, by their content."""

import re

from lobbi_hooks.languages.generated import says_generated
from lobbi_hooks.languages.source import OWN_CODE, Role

_BUNDLER_OUTPUT = r"""(?x)
    webpackBootstrap | webpackJsonp | webpackChunk\w*["'] | function\ __webpack_require__
    | var\ __(defProp|create|commonJS|awaiter|extends|importDefault|assign)\ =
    | function\ _(interopRequireDefault|classCallCheck)\( | parcelRequire
    | Error\("Cannot\ find\ module\ '"\+\w\+"'"\)  # Browserify
    | Object\.defineProperty\(exports,\ ["']__esModule"""
_SOURCE_MAP = r"(?m)^//[#@] sourceMappingURL=\S+\s*\Z"
_UNIVERSAL_MODULE = r"""typeof define ?===? ?["']function["'] ?&& ?define\.amd"""
_HEADER = r"(?:\s++|#![^\n]*+|//[^\n]*+|/\*[\s\S]*?\*/|<!--[\s\S]*?-->|<script.*>)*+"
# The start of a function that wraps the whole file, where a licence follows it.
_WRAPPER = r"\A[;!(\s]*function ?\([^)]*\)\s*\{[^/]{0,40}(?=/\*(?:[^*]|\*(?!/))*@license)"
_RELEASE = r"(?i)(?<![\w.-])v?\d+\.\d+\.\d+\b|\b(v|version:? )\d+\.\d+\b"
_RIGHTS = r"(?i)\blicen[sc]e|copyright|\(c\)|©|https?://"
_SERVED = r"(^|/)(static|public|assets|media|www|wwwroot|js|javascripts)/"
_MODULE_SYNTAX = r"(?m)^(import|export) "
_STRINGS = r""""[^"\n]*+"|'[^'\n]*+'"""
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
    comments = match[0] if (match := re.match(_HEADER, head)) else ""
    if says_generated(comments):
        return Role.GENERATED
    if not path.lower().endswith((".js", ".cjs", ".mjs")):
        return role
    if (
        re.search(_BUNDLER_OUTPUT, head)
        or re.search(_SOURCE_MAP, text[-500:])
        or _is_minified(text)
    ):
        return Role.GENERATED
    return Role.VENDORED if re.search(_SERVED, path) and is_library(text) else role


def is_library(text: str) -> bool:
    """A published library opens with a banner, or suits every kind of module loader."""
    head = text[:_HEAD]
    if re.search(_MODULE_SYNTAX, head):
        return False
    comments = match[0] if (match := re.match(_HEADER, re.sub(_WRAPPER, "", head))) else ""
    is_banner = "/*!" in comments or "@license" in comments or re.search(_RELEASE, comments)
    return bool((is_banner and re.search(_RIGHTS, comments)) or re.search(_UNIVERSAL_MODULE, head))


def _is_minified(text: str) -> bool:
    """Most of it lies in long lines of code, and not of data, with next to no spaces."""
    long = [re.sub(_STRINGS, "", line) for line in text.split("\n") if len(line) > _LONG_LINE]
    # A run of spaces, as a template literal keeps for its indentation, counts as one.
    dense = [line for line in long if len(line.split()) * 12 < len(line) and line.count("(") > 3]
    # One stray quote makes code look like strings, so a very long line is also judged whole.
    packed = (line for line in text.split("\n") if len(line) > _HEAD)
    dense += (line for line in packed if line.count("(") > len(line.split()))
    return sum(map(len, dense)) * 4 > len(text)
