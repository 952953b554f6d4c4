"""A template as a function of its context. Raw output is a call of the filter `safe`."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages import ir
from lobbi_hooks.languages.javascript.lower import lowered
from lobbi_hooks.languages.templates.embedded import SHOW, scripts_in, template_as_script
from lobbi_hooks.languages.templates.expressions import FILTER
from lobbi_hooks.languages.templates.structure import RAW, TAG, Template, with_cached_parts
from lobbi_hooks.languages.templates.views import OF_NODE

_BODY = msgspec.msgpack.Decoder(tuple[ir.Node, ...])
_CONTEXT, _SAFE = ir.Local("#context"), ir.Global(FILTER + "safe")
_METHODS = ("items", "keys", "values", "urlencode", "strip", "lower", "upper")


def for_python(path: str, text: str) -> list[ir.Node]:
    """The statements of a Django or Jinja template's module: its macros, and itself."""
    template = with_cached_parts(path, text)
    macros = [
        ir.Assign(ir.Local(name), _Lowering(template).node(macro))
        for name, macro in template.macros.items()
    ]
    partials = (node for body in template.partials.values() for node in _BODY.decode(body))
    parent = [ir.Include(template.parent, {}, False, 1)] if template.parent else []
    return [
        *macros,
        _function(_Lowering(template), *_BODY.decode(template.body), *partials, *parent),
    ]


def for_js(path: str, text: str) -> list[ir.Node]:
    """Those of a page's scripts, and its EJS or Handlebars."""
    found: list[ir.Node] = []
    with suppress(UnreadableError):
        if path.endswith(OF_NODE):
            code = _BODY.decode(lowered(template_as_script(path, text)).body)
            found.append(_function(_Lowering(None), *code))
        found += _BODY.decode(lowered(scripts_in(path, text)).body)
    return found


def _function(lowering: "_Lowering", *body: ir.Node) -> ir.Node:
    code = msgspec.msgpack.encode(lowering.node(body))
    routine = ir.Routine(ir.TEMPLATE, 1, (ir.Parameter(_CONTEXT.name),), code)
    return ir.Assign(ir.Local(ir.TEMPLATE), routine)


class _Lowering:
    def __init__(self, template: Template | None) -> None:
        """Without a template, the code is JavaScript's, whose free variables are globals."""
        self._template = template
        self._bound: dict[str, None] = {}
        self._blocks = dict(template.blocks) if template else {}
        self._line = 1
        self._is_raw = False

    def node(self, node: Any) -> Any:
        if isinstance(node, tuple):
            return tuple(map(self.node, node))
        if isinstance(node, dict):
            return {name: self.node(value) for name, value in node.items()}
        if not isinstance(node, Struct):
            return node
        self._line = getattr(node, "line", 0) or self._line
        if isinstance(node, ir.Routine):
            self._bound |= dict.fromkeys(parameter.name for parameter in node.parameters)
            return replace(node, body=msgspec.msgpack.encode(self.node(_BODY.decode(node.body))))
        own = self._of_tags(node, self._template) if self._template else self._of_js(node)
        return own or type(node)(*self.node(astuple(node)))

    def _variable(self, name: str) -> ir.Node:
        return ir.Attribute(_CONTEXT, name, self._line)

    def _call(self, callee: ir.Node, *arguments: ir.Node) -> ir.Node:
        return ir.Call(callee, arguments, {}, self._line, self._line)

    def _include(self, name: ir.Node, given: ir.Node, *, only: bool = False) -> ir.Node:
        spread = (given,) if only else (_CONTEXT, given)
        context = ir.Pairs((ir.Constant(ir.SPREAD),) * len(spread), spread)
        return self._call(ir.Global("include"), name, context)

    def _of_js(self, node: object) -> ir.Node | None:
        match node:
            case ir.Call(ir.Global("include"), (name, *given)):
                return self._include(name, self.node(given[0]) if given else ir.LITERAL)
            case ir.Call(ir.Global(name) as callee, arguments) if name != "locals":
                called = _SAFE if name == SHOW else callee
                return replace(node, callee=called, arguments=self.node(arguments))
            case ir.Global(name) if name.isidentifier() and name[0].islower():
                return _CONTEXT if name == "locals" else self._variable(name)
        return None

    def _of_tags(self, node: object, template: Template) -> ir.Node | None:
        match node:
            case ir.Local(name) if name not in self._bound:
                return ir.Global(name) if name == "request" else self._variable(name)
            case ir.Attribute(owner, name, line, calls=True) if name in _METHODS:
                return self._call(ir.Attribute(self.node(owner), name, line))
            case ir.Operation("text", (shown,), traits=traits) if RAW in traits:
                self._is_raw = True
                value, self._is_raw = self.node(shown), False
                return self._call(_SAFE, value)
            case ir.Operation("text", (shown,), traits=(str(place),)):
                return self._call(ir.Global(FILTER + place), self.node(shown))
            case ir.Call():
                return self._called(node, template)
            case ir.Include(name, bindings, only):
                visible = {one: ir.Local(one) for one in self._bound if not only}
                given = visible | self.node(bindings)
                context = ir.Pairs(tuple(map(ir.Constant, given)), tuple(given.values()))
                return self._include(name, context, only=only)
        return self._of_scopes(node)

    def _called(self, call: ir.Call, template: Template) -> ir.Node:
        callee, keywords = call.callee, self.node(call.keywords)
        match callee:
            case ir.Local(name) if name not in self._bound:
                callee = ir.Global(TAG + template.imports.get(name, ("", name))[1])
            case ir.Attribute(ir.Local(module), name) if module in template.imports:
                callee = ir.Global(TAG + name)
            case ir.Global() if self._is_raw:
                keywords["autoescape"] = ir.Constant(False)
        arguments = self.node(call.arguments)
        return replace(call, callee=self.node(callee), arguments=arguments, keywords=keywords)

    def _of_scopes(self, node: object) -> ir.Node | None:
        match node:
            case ir.Assign(target, value):
                value = self.node(value)
                return ir.Assign(self._bind(target), value)
            case ir.Loop(target, source, body) if target:
                source = self.node(source)
                return replace(node, target=self._bind(target), source=source, body=self.node(body))
            case ir.Scoped(bindings, body):
                outer = dict(self._bound)
                steps = (ir.Assign(ir.Local(name), binding) for name, binding in bindings.items())
                scoped, self._bound = self.node((*steps, *body)), outer
                return ir.Operation("sequence", scoped, 0)
            case ir.Block(name):
                block = _BODY.decode(self._blocks.pop(name)) if name in self._blocks else ()
                return ir.Operation("sequence", self.node(block), 0)
        return None

    def _bind(self, target: ir.Node) -> ir.Node:
        self._bound |= dict.fromkeys(local.name for local in ir.parts_in((target,), ir.Local))
        return target
