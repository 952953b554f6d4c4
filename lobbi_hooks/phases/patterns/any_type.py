"""Places where TypeScript is told not to check."""

from collections.abc import Iterator

from lobbi_hooks.core.finding import Anchor, Hit, Remedy, digest
from lobbi_hooks.core.rule import DocumentedRule, RuleSettings, Tally
from lobbi_hooks.languages.javascript import JAVASCRIPT, Script
from lobbi_hooks.languages.javascript.tree import FUNCTIONS, Node, dotted, is_statement
from lobbi_hooks.project.extractor import FileCheck

_UNTYPED_FILES = (".js", ".jsx", ".mjs", ".cjs")
_SIGNATURES = ("function_type", "constructor_type")
_NAMED = (
    *("required_parameter", "optional_parameter", "variable_declarator", "catch_clause"),
    *("property_signature", "public_field_definition", "type_alias_declaration"),
    *("type_parameter", "interface_declaration", "method_signature"),
)


def find(script: Script, _: RuleSettings) -> Iterator[Hit]:
    if script.is_declarations or script.path.endswith(_UNTYPED_FILES):
        return
    remedy = Remedy(f"Replace `any` with real types in {script.path}")
    for node in script.tree.nodes("predefined_type"):
        if node.text == "any" and not _means_any_function(node):
            use = _use(node)
            around = script.tree.around(node.start, node.end)
            shown = script.naming.shown(around)
            message = f"`any` {use}{f', in {shown}' if shown else ''}."
            anchor = Anchor(digest("any", use), "any", script.naming.symbol(around))
            yield script.hit(node, message, anchor=anchor, remedy=remedy)


def _means_any_function(node: Node) -> bool:
    """As in `F extends (...args: any[]) => any`, where `unknown` would admit fewer functions."""
    signatures = (ancestor for ancestor in node.ancestors() if ancestor.kind in _SIGNATURES)
    return any(
        signature.field == "right" or (signature.parent and signature.parent.kind == "constraint")
        for signature in signatures
    )


def _use(node: Node) -> str:
    """What it is the type of."""
    for holder in node.ancestors():
        written = holder.child("name") or holder.child("pattern") or holder.child("parameter")
        if holder.kind == "casts":
            return "in a cast"
        if holder.kind in _NAMED and (name := dotted(written)):
            return f"in the type of {name}"
        if holder.field == "return_type" and holder.parent and holder.parent.kind in FUNCTIONS:
            return "in the type of a result"
        if holder.kind in ("call_expression", "new_expression", "class_heritage"):
            return "as a type argument"
        if holder.kind in FUNCTIONS or is_statement(holder):
            break
    return "in a type"


RULE = DocumentedRule(
    id="any-type",
    phase="patterns",
    category="dx",
    summary="The project's TypeScript has over 5 explicit `any` types.",
    cure="Write the real type, or use `unknown` and narrow it.",
    impact=6,
    effort=7,
    confidence=1.0,
    standards=("CWE-704",),
    limit=5,
    tally=Tally(),
    aliases=("eslint:no-explicit-any", "biome:suspicious/noExplicitAny"),
    innovation=3,
    tags=("types", "typescript"),
    checks=(FileCheck(JAVASCRIPT, find),),
    module=__file__,
)
