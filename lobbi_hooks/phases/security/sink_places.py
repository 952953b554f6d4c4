"""The code at a sink. The file is parsed again for it, since any call may turn out to be one."""

import ast
import re

from msgspec import Struct
from msgspec.structs import replace

from lobbi_hooks.analysis.dataflow.terms import Site, spellings_of
from lobbi_hooks.analysis.graphs import reachable
from lobbi_hooks.core.finding import Anchor, Hit, digest
from lobbi_hooks.languages.ir import RETURN, TEMPLATE
from lobbi_hooks.languages.javascript import Script
from lobbi_hooks.languages.javascript import tree as js
from lobbi_hooks.languages.literals import LINK, SCRIPT
from lobbi_hooks.languages.markup.page import Page
from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.python.module import span
from lobbi_hooks.languages.python.tree import Function, called_name
from lobbi_hooks.languages.templates.embedded import scripts_in
from lobbi_hooks.languages.templates.expressions import FILTER

_PROSE = r"(\A|[}%]\})[^{}<]*[A-Za-z]{2}"
_REVIEWED = re.compile(r"(?i)#\s*noqa:[\w\s,]*\bS(308|703|704)\b")
_SAYS_SAFE = r"(?i)html|safe|trust|escape|markup|allow_?tags"
_SAYS_HTML = r"(?i)(is|as|use|allow|enable|raw)_?html|\w*(trusted|escape\w*)"
_JQUERY = r"\$|j[qQ]uery"
_AS_TEXT, _TAG = re.compile(r"mail|te?xt|plain|subject"), re.compile(r"</?[a-zA-Z]")
_EMPHASIS = r"</?(b|i|code|pre)>"
"""All the markup that a chat service's message takes."""
_RESPONSES = ("res", "response", "reply", "c")
_RAW_TAGS = {"ejs": "<%- %>", "hbs": "{{{ }}}", "handlebars": "{{{ }}}"}
ESCAPED_PLACES = {FILTER + SCRIPT: "the page's script", FILTER + LINK: "the page's link"}
_UNDO_SAFE = ("|force_escape", "|forceescape", "|escapejs", "|striptags", "|urlencode", "|length")
_HOLD_NO_ELEMENTS = ("textarea", "style", "script")


class Place(Struct, frozen=True, array_like=True):
    hit: Hit
    """Its message is the name of the sink."""
    is_meant: bool = False
    """The code asks for raw HTML: by a condition such as `is_html`, a `noqa`, as a style,
    or in a template of plain text."""
    is_inert: bool = False
    """What goes in never becomes elements."""
    is_filter: bool = False
    """In a template filter, whose argument is whatever the page shows."""
    fixed: tuple[str, ...] = ()
    """The parameters that a form fills, and not a user."""
    is_jquery: bool = False
    checks_origin: bool = False
    """Its function asks who sent a message."""
    is_template: bool = False
    is_prose: bool = False
    """Its template has words but no tag, as that of a text message does."""
    shown: str = ""
    """The template's own name for the value."""
    is_in_script: bool = False
    """The template writes it into a `<script>`."""


class PythonSink(Struct, frozen=True, array_like=True):
    """As much of a site as finds it in its file."""

    name: str
    lines: tuple[int, int]
    at: int
    is_store: bool
    next_member: str
    is_filter: bool


def _in_tree(
    module: PythonModule, site: PythonSink
) -> tuple[ast.expr | ast.stmt, str, Function | None]:
    """The call or decorator, its name, and the function that it is in or on."""
    if site.at < 0:
        function = next(func for func in module.tree.functions() if func.lineno == site.lines[0])
        names = [(module.names.qualified(node) or "", node) for node in function.decorator_list]
        marker = next((node for name, node in names if name.endswith(site.name)), names[0][1])
        return marker, f"@{site.name} on {function.name}()", function
    if site.name == RETURN:
        returned = next(
            node for node in module.tree.nodes(ast.Return) if node.lineno == site.lines[0]
        )
        return returned.value or returned, "the view's response", None
    if site.is_store:
        stores = (node for node in module.tree.nodes(ast.Subscript) if node.lineno == site.lines[0])
        return (
            next(store for store in stores if type(store.ctx) is ast.Store),
            f"the {site.name} header",
            None,
        )
    ending = (node for node in module.tree.nodes(ast.Call) if node.end_col_offset == site.at)
    call = next(node for node in ending if span(node) == site.lines)
    return call, f"{called_name(call)}()", module.tree.enclosing_function(call)


def in_python(module: PythonModule, site: PythonSink) -> Place:
    tree, (node, name, function) = module.tree, _in_tree(module, site)
    tests = (outer.test for outer in tree.ancestors(node) if isinstance(outer, ast.If | ast.IfExp))
    words = (getattr(n, "attr", "") or getattr(n, "id", "") for t in tests for n in tree.subtree(t))
    is_reviewed = any(
        span(node)[0] <= comment.line <= span(node)[1] for comment in module.comments(_REVIEWED)
    )
    return Place(
        module.hit(node, name),
        is_reviewed or any(re.search(_SAYS_SAFE, text) for text in words),
        site.next_member in ("unescape", "striptags"),
        site.is_filter,
        _filled_by_form(function.name, function.args) if function else (),
    )


def _filled_by_form(function: str, parameters: ast.arguments) -> tuple[str, ...]:
    """The HTML attributes of a WTForms widget, and the name of a Django widget's control."""
    names = [parameter.arg for parameter in parameters.args[1:]]
    if (function, names) == ("__call__", ["field"]) and parameters.kwarg:
        return (parameters.kwarg.arg,)
    return ("name",) if (function, names[:2]) == ("render", ["name", "value"]) else ()


def in_js(script: Script, site: Site, *, is_html: bool) -> Place:
    node = script.tree.subtree(script.tree.root)[site.at]
    name, tag, opening = site.name.replace("@html", "{@html}"), "", None
    if site.name == RETURN:
        results = script.tree.nodes("return_statement", "object")
        node = next((result for result in results if result.line == site.lines[0]), node)
        name = "the handler's result"
    elif not site.is_store:
        written = ".".join(js.dotted(js.callee_of(node)).split(".")[-3:]) or name
        owner = js.dotted(js.callee_of(node)).rpartition(".")[0]
        is_brief = is_html and not owner.endswith("ocument") and owner not in _RESPONSES
        name = f"{name if is_brief else written}()"
    for element in script.elements if site.is_store else ():
        if any(attribute.expression is node for attribute in element.attributes.values()):
            # A comment that silences an attribute stands above its tag, as HTML allows none inside.
            tag, opening = element.tag.lower(), element.line
    # Svelte has no other way to put a value into a stylesheet.
    is_style = node.text.lstrip("`'\" \t\r\n").startswith("<style")
    tests = filter(None, (ancestor.child("condition") for ancestor in node.ancestors()))
    words = (
        inner.text for test in tests for inner in script.tree.subtree(test) if not inner.children
    )
    is_meant = (
        is_style
        or tag in _HOLD_NO_ELEMENTS
        or any(re.fullmatch(_SAYS_HTML, text) for text in words)
    )
    hit = replace(script.hit(node, name), opening_line=opening)
    is_jquery = not site.is_store and any(
        re.search(_JQUERY, text) for text in spellings_of(site.callee)
    )
    checks = any(
        ".origin" in ancestor.text for ancestor in node.ancestors() if ancestor.kind in js.FUNCTIONS
    )
    return Place(hit, is_meant, _is_inert(script, node), is_jquery=is_jquery, checks_origin=checks)


def in_page(page: Page, site: Site, *, is_html: bool) -> Place:
    """In a script of the page, or in its template."""
    around = reachable([site.function], lambda function: filter(None, [function.outer]))
    if site.at and all(outer.name != TEMPLATE for outer in around):
        return in_js(scripts_in(page.path, page.text), site, is_html=is_html)
    *above, line = page.text.split("\n")[: site.lines[0]]
    before = "".join(above).lower().rpartition("</script")[2]
    name = (
        ESCAPED_PLACES.get(site.name)
        or _RAW_TAGS.get(page.path.rpartition(".")[2])
        or ("the safe filter" if "safe" in line else "the page, with autoescape off,")
    )
    filtered = reachable(site.arguments[:1], lambda term: getattr(term, "arguments", [])[:1])
    written = [
        spelling.lstrip(".") for term in filtered for spelling in spellings_of(term)[:1]
    ] or [""]
    text = re.sub(_EMPHASIS, "", page.text) if "message" in page.path else page.text
    anchor = Anchor(digest(site.name, *written), site.name)
    return Place(
        Hit(name if is_html else f"{site.name}()", page.path, *site.lines, anchor),
        is_meant=bool(_AS_TEXT.search(page.path) and not _TAG.search(page.text)),
        is_inert=site.taken_by is not None and site.taken_by.name in _UNDO_SAFE,
        is_template=True,
        is_prose=not _TAG.search(text) and bool(re.search(_PROSE, text)),
        shown=written[-1],
        is_in_script="<script" in before + line.lower(),
    )


def _is_inert(script: Script, write: js.Node) -> bool:
    target = js.member_of(write.child("left"))
    maker = script.bindings.value_of(target[0]) if target else write
    tags = js.arguments_of(maker) if js.called_name(maker) == "createElement" else []
    return next(map(js.text_of, tags), None) in _HOLD_NO_ELEMENTS
