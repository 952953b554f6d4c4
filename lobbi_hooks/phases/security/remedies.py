"""The cures of secrets, raw HTML and unvalidated input, in the project's own names."""

import re

from lobbi_hooks.core.finding import SAME_CODE, Hit, Remedy
from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.sketching import (
    KEPT,
    Swap,
    under_comment,
)
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.secrets import Secret
from lobbi_hooks.phases.security.bandit_remedies import without_shell
from lobbi_hooks.phases.security.flows import Flow

_WORD = regex(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_CLEAN = f"DOMPurify.sanitize({KEPT})"
_SANITIZED = {
    "dangerouslySetInnerHTML": (f"__html: {KEPT} }}", f"__html: {_CLEAN} }}"),
    "v-html": (f'v-html="{KEPT}"', f'v-html="{_CLEAN}"'),
    "{@html}": (f"{{@html {KEPT}}}", f"{{@html {_CLEAN}}}"),
    "insertAdjacentHTML()": (
        f"insertAdjacentHTML({KEPT}, {KEPT})",
        f"insertAdjacentHTML({KEPT}, {_CLEAN})",
    ),
    "outerHTML": (f"outerHTML = {KEPT};", f"outerHTML = {_CLEAN};"),
    "innerHTML": (f"innerHTML = {KEPT};", f"innerHTML = {_CLEAN};"),
}
_IN_TEMPLATES = {
    "the safe filter": ("Take the safe filter off VALUE", ("|safe", "")),
    "<%- %>": ("Show VALUE with <%= %>", ("<%-", "<%=")),
    "{{{ }}}": ("Show VALUE with two braces", ("{{{" + KEPT + "}}}", "{{" + KEPT + "}}")),
}
# For each kind of sink: the action, and a sketch in Python and in JavaScript.
_INPUT = {
    "sql": (
        "Bind the request's values in the SQL of {call} in {place}",
        under_comment("Write a placeholder for VALUE, and pass it apart: CALL(sql, [VALUE])"),
        under_comment("Write ? or $1 for VALUE, and pass it apart: CALL(sql, [VALUE])"),
    ),
    "command": (
        "Run the command of {call} in {place} without a shell",
        under_comment('Instead, as in: subprocess.run([program, "--", VALUE])'),
        under_comment('Instead, as in: execFile(program, ["--", VALUE])'),
    ),
    "path": (
        "Keep the path of {call} in {place} inside its folder",
        "if not (folder / VALUE).resolve().is_relative_to(folder):\n"
        f"    raise PermissionError(VALUE)\n{SAME_CODE}",
        "if (!path.resolve(folder, VALUE).startsWith(folder + path.sep))\n"
        f'  throw new Error("Outside the folder");\n{SAME_CODE}',
    ),
    "mapping": (
        "Validate the request before {call} in {place}",
        under_comment("Give CALL() what a form or schema has validated, in place of VALUE."),
        under_comment("Give CALL() Schema.parse(VALUE), with only the fields a sender may set."),
    ),
    "attribute": (
        "List the attributes that {call} may set in {place}",
        f"if name in EDITABLE:\n    {SAME_CODE}",
        "",
    ),
    "code": (
        "Parse the request's value in {place}, and do not run it with {call}",
        under_comment("Instead, for a literal: ast.literal_eval(VALUE). For a choice, use a dict."),
        under_comment("Instead, for data: JSON.parse(VALUE). For a choice, use a Map."),
    ),
    "template": (
        "Keep the request out of the template's source in {place}",
        *[under_comment("Give CALL() a fixed template, and VALUE as one of its variables.")] * 2,
    ),
    "deserializer": (
        "Read the request with a safe parser in {place}, in place of {call}",
        under_comment("Instead: json.loads(VALUE), or for YAML yaml.safe_load(VALUE)"),
        under_comment("Instead: JSON.parse(VALUE)"),
    ),
    "xml": (
        "Turn off external entities for {call} in {place}",
        under_comment("Make the parser with XMLParser(resolve_entities=False)."),
        under_comment("Leave out the option noent."),
    ),
    "url": (
        "Check the host that {call} is given in {place}",
        "if urlsplit(VALUE).hostname not in ALLOWED_HOSTS:\n"
        f"    raise PermissionError(VALUE)\n{SAME_CODE}",
        "if (!ALLOWED_HOSTS.has(new URL(VALUE).hostname))\n"
        f'  throw new Error("Unknown host");\n{SAME_CODE}',
    ),
    "redirect": (
        "Keep {call} in {place} on your own host",
        'if not VALUE.startswith("/") or VALUE[1:].lstrip().startswith(("/", "\\\\")):\n'
        f'    VALUE = "/"\n{SAME_CODE}',
        "if (new URL(VALUE, OWN_ORIGIN).origin !== OWN_ORIGIN)\n"
        f'  throw new Error("Unknown host");\n{SAME_CODE}',
    ),
}
# Where a framework has a cure of its own, by the kind of sink and the model that knows it.
_IN_FRAMEWORK = {
    ("redirect", "python/django"): (
        "if not url_has_allowed_host_and_scheme(VALUE, {request.get_host()}):\n"
        f'    VALUE = "/"\n{SAME_CODE}'
    ),
    ("path", "python/flask"): under_comment("Instead: send_from_directory(folder, VALUE)"),
    ("path", "javascript/web"): under_comment("Instead: CALL(VALUE, { root: folder })"),
}
_VALIDATED = ((f"**{KEPT})", f"**Schema.model_validate({KEPT}).model_dump())"),)


def _place(hit: Hit) -> str:
    symbol = hit.anchor.symbol if hit.anchor else ""
    is_telling = symbol and not symbol.startswith("default") and not symbol.isupper()
    return f"{symbol}()" if is_telling else hit.path or ""


def for_secret(path: str, secret: Secret) -> Remedy:
    """The swaps fit a value that is masked whole, and the sketch has no part of the old line."""
    named = secret.name or re.sub(r"^(An?|The) | (in|of) an?(?= )", "", secret.label)
    variable = "_".join(_WORD.findall(named.replace("Git", "GIT").replace("Hub", "HUB"))).upper()
    name = secret.name.rpartition(".")[2] if secret.name.replace(".", "").isidentifier() else ""
    step = f"Revoke the value in {path}, since history keeps it, and set {variable} to a new one."
    action = f"Revoke {variable} in {path} and read it from the environment"
    swaps: tuple[Swap, ...] = ()
    if path.endswith((".py", ".pyi", ".pyw")):
        sketch = f'{name or variable} = os.environ["{variable}"]'
        swaps = _in_place_of_value(name, f'os.environ["{variable}"]')
    elif JAVASCRIPT.claims(path):
        swaps = _in_place_of_value(name, f"process.env.{variable}")
        sketch = f"const {name or variable} = process.env.{variable}; // on the server only"
    elif path.endswith((".html", ".htm", ".j2", ".jinja", ".jinja2", ".djhtml")):
        sketch = f"<!-- Call the service from the server, which reads {variable}. -->"
    elif path.endswith((".json", ".jsonc")):
        sketch = f'"{secret.name or variable}": "${{{variable}}}"'
    else:
        sign = ": " if path.endswith((".yml", ".yaml")) else "="
        sketch = f"{secret.name or variable}{sign}${{{variable}}}"
    return Remedy(action, sketch, first_step=step, swaps=swaps)


def _in_place_of_value(name: str, new: str) -> tuple[Swap, ...]:
    leads = [f"{name}{quote}{KEPT}" for quote in ("", '"', "'")] * bool(name)
    return tuple(
        (f"{lead}{quote}****{quote}", lead + new) for lead in (*leads, "") for quote in "\"'"
    )


def for_html(hit: Hit, flow: Flow, value: str) -> Remedy:
    shown, sink = value or "value", hit.message
    if flow.place.is_template:
        cure, swap = _IN_TEMPLATES.get(sink, ("Turn autoescape on for VALUE", None))
        step = f"{cure.replace('VALUE', shown)}, or sanitize it first if it is meant to be HTML."
        return Remedy(f"Escape {shown} in {hit.path}", under_comment(step), swap, first_step=step)
    if flow.is_response and not sink.startswith(("Http", "Streaming")):
        escape = "escapeHtml" if flow.is_js else "html.escape"
        step = f"Write {escape}({shown}), render a template, or send the response as text or JSON."
        return Remedy(f"Escape what {_place(hit)} sends", under_comment(step), first_step=step)
    if flow.is_js:
        sketch = under_comment(f"Pass the finished HTML, with {shown}, to DOMPurify.sanitize().")
        step = f"Show {value or 'the value'} as text, or pass the finished HTML through DOMPurify."
        action = f"Sanitize what {_place(hit)} gives to {sink}"
        return Remedy(action, sketch, _SANITIZED.get(sink), first_step=step)
    is_django = sink != "Markup()"
    built = 'format_html("...{{}}...", {})' if is_django else 'Markup("...{{}}...").format({})'
    sketch = under_comment(f"Keep the markup, with {{}} for each value: {built.format(shown)}")
    builder = "format_html()" if is_django else "Markup.format()"
    step = f"Pass {value or 'each value'} as an argument of {builder}, which escapes it."
    return Remedy(f"Build the HTML of {_place(hit)} with {builder}", sketch, first_step=step)


def for_input(hit: Hit, kind: str, row: str, value: str = "") -> Remedy:
    """The hit's message is the name of the sink, and `row` the model's row for it."""
    (action, in_python, in_js), call = _INPUT[kind], hit.message.removesuffix("()")
    is_js = JAVASCRIPT.claims(hit.path or "")
    value = value if is_js else ""
    names = {"CALL": call, "VALUE": value or ("body" if kind == "mapping" else "value")}
    usual = _IN_FRAMEWORK.get((kind, row.partition(".")[0]), in_js if is_js else in_python)
    sketch = re.sub("CALL|VALUE", lambda one: names[one[0]], usual)
    swaps: tuple[Swap, ...] = ()
    if kind == "command" and not is_js:
        swaps = without_shell(call, f'[program, "--", {names["VALUE"]}]')
    elif kind == "mapping" and not is_js:
        swaps = _VALIDATED
    return Remedy(action.format(call=hit.message, place=_place(hit)), sketch, swaps=swaps)
