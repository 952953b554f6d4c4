"""The words by which a module can be found: what it calls, hands on, imports and defines."""

import ast
import re
from collections.abc import Iterator

from lobbi_hooks.languages.ir import RETURN
from lobbi_hooks.languages.python.module import PythonModule
from lobbi_hooks.languages.python.tree import FUNCTIONS, text_of
from lobbi_hooks.languages.templates import naming

SERVES = "<serves>"
"""The word of a module that may be given a web request."""
_FRAMEWORKS = (
    r"django(\.(http|shortcuts|views|urls).*)?|(flask|quart|werkzeug|fastapi|starlette|rest_framework"
    r"|ninja|aiohttp|tornado|graphene|strawberry|ariadne).*"
)
_TEMPLATE_NAME = r"[\w./-]{1,120}\.(html?|djhtml|j2|jinja2?|xml|svg)"
_REGISTERS = r"\bregister\.|Library\(|template_(filter|global)|\.filters\["
_REGISTERING_WORDS = ("register.", "Library(", "template_filter", "template_global", ".filters[")
_REGISTERING = {
    **dict.fromkeys(
        ("filter", "template_filter", "app_template_filter", "add_template_filter"), "|"
    ),
    **dict.fromkeys(("simple_tag", "inclusion_tag", "template_global", "app_template_global"), "%"),
}
_ONLY_ON_REQUESTS = ("POST", "GET", "COOKIES", "FILES")
_ROUTES = ("get", "post", "put", "patch", "delete", "route", "api_route")


def words_of(module: PythonModule) -> str:
    return " ".join(sorted(set(filter(None, _words(module)))))


def _words(module: PythonModule) -> Iterator[str]:
    tree = module.tree
    for call in tree.nodes(ast.Call):
        yield from map(
            _name, (call.func, *call.args, *(keyword.value for keyword in call.keywords))
        )
        yield from (
            keyword.arg or "**" for keyword in call.keywords if keyword.arg in (None, "defaults")
        )
    yield from (SERVES, RETURN) * _may_serve(module)
    yield from (alias.name for alias in tree.nodes(ast.alias))
    yield from _of_templates(module)
    stores = (node for node in tree.nodes(ast.Attribute) if type(node.ctx) is ast.Store)
    yield from (f"set:{store.attr}" for store in stores if _name(store.value) != "self")
    keys = (
        text_of(node.slice) for node in tree.nodes(ast.Subscript) if type(node.ctx) is ast.Store
    )
    yield from (key for key in keys if key in ("Location", "location"))
    yield from _of_classes(module)


def _of_classes(module: PythonModule) -> Iterator[str]:
    for made in module.tree.nodes(ast.ClassDef):
        yield f"class:{made.name.lower()}"
        for base in (
            getattr(node, "value", node) if isinstance(node, ast.Subscript) else node
            for node in made.bases
        ):
            qualified = module.names.qualified(base) or _name(base)
            yield f"base:{qualified.rpartition('.')[2]}"
        for member in made.body:
            targets = getattr(member, "targets", None) or [getattr(member, "target", None)]
            names = [member.name] if isinstance(member, FUNCTIONS) else map(_name, targets)
            yield from (f"def:{name}" for name in names if name)
            # A form names its model, and a view its form.
            yield _name(getattr(member, "value", None))


def _of_templates(module: PythonModule) -> Iterator[str]:
    """The templates that it names, and each filter or tag that it defines, as `|name=function`."""
    texts = map(text_of, module.tree.nodes(ast.Constant))
    yield from (
        naming(text)
        for text in texts
        if text and "." in text and re.fullmatch(_TEMPLATE_NAME, text)
    )
    text = module.text
    registers = any(word in text for word in _REGISTERING_WORDS) and re.search(_REGISTERS, text)
    for mark, name, function in _registered(module) if registers else ():
        yield from (f"def:{mark}{name or function}", f"{mark}{name or function}={function}")


def _registered(module: PythonModule) -> Iterator[tuple[str, str | None, str]]:
    tree = module.tree
    for function in tree.functions():
        first = [parameter.arg for parameter in function.args.args[:1]]
        # One that is given the context takes its arguments at other positions.
        for decorator in function.decorator_list if first != ["context"] else ():
            if mark := _REGISTERING.get(_name(getattr(decorator, "func", decorator))):
                yield mark, _given_name(decorator), function.name
    for call in tree.nodes(ast.Call):
        is_query = _name(call.func) == "filter" and not ast.unparse(call.func).startswith("regist")
        if not is_query and (mark := _REGISTERING.get(_name(call.func))):
            functions = (arg.id for arg in call.args if isinstance(arg, ast.Name))
            yield from ((mark, _given_name(call), func) for func in functions)
    for target, value in tree.assignments():
        if isinstance(target, ast.Subscript) and _name(target.value) == "filters":
            yield "|", text_of(target.slice), _name(value)


def _given_name(call: ast.expr) -> str | None:
    named = [one.value for one in getattr(call, "keywords", ()) if one.arg == "name"]
    texts = map(text_of, [*named, *getattr(call, "args", ())])
    return next((text for text in texts if text and text.isidentifier()), None)


def _may_serve(module: PythonModule) -> bool:
    tree = module.tree
    imported = (getattr(node, "module", "") or _name(node) for node in tree.nodes(ast.ImportFrom))
    if any(
        re.fullmatch(_FRAMEWORKS, text)
        for text in (*imported, *(alias.name for alias in tree.nodes(ast.alias)))
    ):
        return True
    decorators = (node for function in tree.functions() for node in function.decorator_list)
    return (
        "views" in module.path.removesuffix(".py").split("/")
        or any(attribute.attr in _ONLY_ON_REQUESTS for attribute in tree.nodes(ast.Attribute))
        or any(getattr(getattr(node, "func", node), "attr", "") in _ROUTES for node in decorators)
    )


def _name(node: ast.AST | None) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")
