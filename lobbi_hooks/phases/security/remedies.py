"""The cures of secrets, raw HTML and unvalidated input, in the project's own names."""

import re

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.sketching import KEPT, Swap, as_sketch, under_comment
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.secrets import Secret
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.security.bandit_remedies import without_shell
from lobbi_hooks.phases.security.flows import Flow

_WORD = regex(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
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
    shown, sink, known = value or "value", hit.message, vocabulary().remedies
    if flow.place.is_template:
        cure, swap = known.in_templates.get(sink, ("Turn autoescape on for VALUE", None))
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
        return Remedy(action, sketch, known.sanitized.get(sink), first_step=step)
    is_django = sink != "Markup()"
    built = 'format_html("...{{}}...", {})' if is_django else 'Markup("...{{}}...").format({})'
    sketch = under_comment(f"Keep the markup, with {{}} for each value: {built.format(shown)}")
    builder = "format_html()" if is_django else "Markup.format()"
    step = f"Pass {value or 'each value'} as an argument of {builder}, which escapes it."
    return Remedy(f"Build the HTML of {_place(hit)} with {builder}", sketch, first_step=step)


def for_misplaced(hit: Hit, value: str) -> Remedy:
    step = (
        f"Hand {value} to a script in a `data-` attribute, and link to it only if it is `http(s):`."
    )
    return Remedy(
        f"Keep {value} out of the scripts and links of {hit.path}",
        under_comment(step),
        first_step=step,
    )


def for_input(hit: Hit, kind: str, row: str, value: str = "") -> Remedy:
    """The hit's message is the name of the sink, and `row` the model's row for it."""
    known, call = vocabulary().remedies.inputs[kind], hit.message.removesuffix("()")
    is_js = JAVASCRIPT.claims(hit.path or "")
    value = value if is_js else ""
    names = {"CALL": call, "VALUE": value or ("body" if kind == "mapping" else "value")}
    usual = known.by_model.get(row.partition(".")[0], known.javascript if is_js else known.python)
    sketch = re.sub("CALL|VALUE", lambda one: names[one[0]], as_sketch(usual))
    swaps: tuple[Swap, ...] = ()
    if kind == "command" and not is_js:
        swaps = without_shell(call, f'[program, "--", {names["VALUE"]}]')
    elif kind == "mapping" and not is_js:
        swaps = _VALIDATED
    return Remedy(known.action.format(call=hit.message, place=_place(hit)), sketch, swaps=swaps)
