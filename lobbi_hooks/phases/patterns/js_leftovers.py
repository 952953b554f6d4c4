"""The logs and debugger stops of a script, and whether it is a program that speaks by them."""

import re

from msgspec.structs import replace

from lobbi_hooks.analysis.folders import SCRIPTS, is_example
from lobbi_hooks.core.finding import WORD_PART
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.names import imported_by
from lobbi_hooks.languages.javascript.tree import (
    Node,
    call_taking,
    called_name,
    callee_of,
    dotted,
    function_of,
    text_of,
)
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.patterns.leftovers import (
    STOP_IMPACT,
    Leftovers,
    Print,
    place_in,
    print_remedy,
    reads_as_output,
    stop_remedy,
)
from lobbi_hooks.project.extractor import Extractor

LOG_ALIASES = ("eslint:no-console", "biome:suspicious/noConsole", "biome:suspicious/noConsoleLog")
STOP_ALIASES = ("eslint:no-debugger", "biome:suspicious/noDebugger")

_LOGS = ("console.log", "console:log")
_PROGRAM_PATHS = rf"""(?xi)
    ^(tools|ci|\.[\w-]+)/ | (^|/)({SCRIPTS}|_scripts?|codemods?|seed(er)?s|\.husky)/
    | (^|/)(cli|[\w-]+[.-]cli|gulpfile(\.\w+)?|gruntfile|seed|build|esbuild|postinstall
           |(webpack|rollup)\.[\w.-]+|[\w.-]+\.conf)\.\w+$
    | ^(?!(.*/)?src/).*\.config\.\w+$"""
_SERVED_PATHS = r"(^|/)(static|public|assets|www|wwwroot)/"
_TERMINAL_NAMES = ("process.argv", "process:argv", "process.stdin", "require.main", "Deno.args")
_BROWSER_NAMES = ("document", "window", "$", "jQuery")
_PRINTING_WORDS = {"print", "printer", "echo", "log", "logger", "logging", "debug"}
_ASKED_FOR = r"(?i)verbos|quiet|silent|dry_?run|debug|logging|log_?level|NODE_ENV|^_*(is)?dev_*$"


def is_web_package(specifier: str) -> bool:
    name = specifier.partition("/")[0]
    return name in vocabulary().js_server_libraries or name in vocabulary().js_interface_libraries


def _leftovers_in(script: Script) -> Leftovers:
    stops = tuple(
        replace(
            script.hit(node, f"A debugger stop is left{_place(script, node)}."),
            counted=False,
            impact=STOP_IMPACT,
            remedy=stop_remedy(script.path),
            aliases=STOP_ALIASES,
        )
        for node in script.tree.nodes("debugger_statement")
    )
    if _is_program(script):
        return Leftovers(stops, is_program=True)
    calls = script.tree.nodes("call_expression") if "console" in script.text else ()
    logs = (call for call in calls if script.names.called(call) in _LOGS)
    return Leftovers(stops, tuple(_print(script, log) for log in logs if _is_stray(script, log)))


def _place(script: Script, node: Node) -> str:
    function = function_of(node)
    return place_in(
        script.naming.shown(node) or (script.naming.label(function) if function else "")
    )


def _print(script: Script, call: Node) -> Print:
    tree, function = script.tree, function_of(call)
    remedy = print_remedy(script.path, dotted(callee_of(call)), "logger.debug")
    hit = script.hit(call, f"Stray console.log(){_place(script, call)}.", remedy=remedy)
    texts = [node.text for node in tree.within(call, "string_fragment")]
    results = tree.returned(function) if function else ()
    calculates = any(
        result.children or result.kind == "identifier" for result in results if result is not call
    )
    is_output = reads_as_output(texts, is_in_calculation=calculates)
    return Print(replace(hit, aliases=LOG_ALIASES), is_output, at_load=function is None)


def _is_program(script: Script) -> bool:
    """The file is a command or a chore of the build: a server may only read its arguments."""
    path, text = script.path, script.text
    if is_example(path):
        return True
    if script.component or re.search(_SERVED_PATHS, path):
        return False
    modules = _imported(script)
    libraries = {module.partition("/")[0] for module in modules}
    if re.search(_PROGRAM_PATHS, path) and not _is_for_browser(script, libraries):
        return True
    if libraries & vocabulary().js_server_libraries and "nest-commander" not in libraries:
        return False
    if text.startswith("#!") or libraries & vocabulary().js_command_libraries:
        return True
    members = script.tree.nodes("member_expression")
    ends = ("argv", "stdin", "main", "args")
    return any(
        script.names.of(node) in _TERMINAL_NAMES for node in members if node.text.endswith(ends)
    )


def _imported(script: Script) -> set[str]:
    tree = script.tree
    sources = (text_of(node.child("source")) for node in tree.nodes("import_statement"))
    calls = tree.nodes("call_expression") if "require" in script.text else ()
    return {one for one in (*sources, *map(imported_by, calls)) if one}


def _is_for_browser(script: Script, libraries: set[str]) -> bool:
    """A folder called `scripts` holds a site's own code as often as it holds chores."""
    names = {node.text for node in script.tree.nodes("identifier") if not script.bindings.of(node)}
    uses_node = "process" in names or any(
        library.startswith(("node:", "fs")) for library in libraries
    )
    draws = libraries & vocabulary().js_interface_libraries and "ink" not in libraries
    return not uses_node and bool(draws or names.intersection(_BROWSER_NAMES))


def _is_stray(script: Script, call: Node) -> bool:
    """Nothing around it shows it to be deliberate."""
    stem = script.path.rpartition("/")[2].partition(".")[0]
    names = [stem, *script.naming.symbol(call).split(".")]
    if any(_is_named_for_printing(name) for name in names):
        return False
    function = function_of(call)
    taker = call_taking(function) if function else None
    if taker is not None and called_name(taker) == "listen":
        return False
    guards = (outer.child("condition") or _left_of_and(outer, call) for outer in call.ancestors())
    words = (
        w for g in guards if g for w in script.tree.within(g, "identifier", "property_identifier")
    )
    return not any(re.search(_ASKED_FOR, word.text) for word in words)


def _is_named_for_printing(name: str) -> bool:
    """`logError` and `ConsoleLogger`, but neither `logIn` nor `AuditLogPage`."""
    words = [word.lower() for word in WORD_PART.findall(name)]
    if not words or words[:2] in (["log", "in"], ["log", "out"]):
        return False
    is_verb = words[0] in _PRINTING_WORDS and (len(words) == 1 or not name[0].isupper())
    return is_verb or words[-1] == "logger"


def _left_of_and(node: Node, call: Node) -> Node | None:
    left = node.child("left") if "&&" in node.tokens else None
    return None if left is None or left.contains(call) else left


JS_LEFTOVERS = Extractor(
    name="javascript-leftovers", language=JAVASCRIPT, extract=_leftovers_in, returns=Leftovers
)
