"""The cures of secrets, raw HTML and unvalidated input, in the project's own names."""

import re

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.regex import regex
from lobbi_hooks.core.sketching import BINDS_SQL
from lobbi_hooks.languages.javascript import JAVASCRIPT
from lobbi_hooks.languages.python import PYTHON
from lobbi_hooks.languages.secrets import Secret
from lobbi_hooks.languages.secrets.masking import MASK
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.security.flows import Flow

_WORD = regex(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")


def _place(hit: Hit) -> str:
    symbol = hit.anchor.symbol if hit.anchor else ""
    is_telling = symbol and not symbol.startswith("default") and not symbol.isupper()
    return f"{symbol}()" if is_telling else hit.path or ""


def for_secret(path: str, secret: Secret) -> Remedy:
    """The swaps fit a value that is masked whole."""
    variable = "_".join(_WORD.findall(secret.name)).upper()
    what = variable or secret.label[:1].lower() + secret.label[1:]
    what = re.sub(r"^an? ", "the ", what)
    name = secret.name.rpartition(".")[2]
    step = f"Revoke the value in {path}, since history keeps it, and give the server a new one."
    swaps = tuple(
        (f"{lead}{sign}{quote}{MASK}{quote}", f"{lead}{sign}{read}")
        for read in _readings(path, variable)
        for lead in (name, f'{name}"', f"{name}'", f'{name}"]', f"{name}']")
        for sign in (" = ", ": ")
        for quote in "\"'"
    )
    action = f"Revoke {what} in {path} and read it from the environment"
    return Remedy(action, first_step=step, swaps=swaps)


def _readings(path: str, variable: str) -> list[str]:
    if not variable or not (PYTHON.claims(path) or JAVASCRIPT.claims(path)):
        return []
    return [f'os.environ["{variable}"]' if PYTHON.claims(path) else f"process.env.{variable}"]


def for_html(hit: Hit, flow: Flow, value: str) -> Remedy:
    shown, sink, known = value or "value", hit.message, vocabulary().remedies
    if flow.place.is_template:
        cure, swap = known.in_templates.get(sink, ("Turn autoescape on for VALUE", None))
        step = f"{cure.replace('VALUE', shown)}, or sanitize it first if it is meant to be HTML."
        return Remedy(f"Escape {shown} in {hit.path}", first_step=step, swap=swap)
    if flow.is_response and not sink.startswith(("Http", "Streaming")):
        escape = "escapeHtml" if flow.is_js else "html.escape"
        step = f"Write {escape}({shown}), render a template, or send the response as text or JSON."
        return Remedy(f"Escape what {_place(hit)} sends", first_step=step)
    if flow.is_js:
        step = f"Show {value or 'the value'} as text, or pass the finished HTML through DOMPurify."
        action = f"Sanitize what {_place(hit)} gives to {sink}"
        return Remedy(action, first_step=step)
    is_django = sink != "Markup()"
    builder = "format_html()" if is_django else "Markup.format()"
    step = f"Pass {value or 'each value'} as an argument of {builder}, which escapes it."
    return Remedy(f"Build the HTML of {_place(hit)} with {builder}", first_step=step)


def for_misplaced(hit: Hit, value: str) -> Remedy:
    step = (
        f"Hand {value} to a script in a `data-` attribute, and link to it only if it is `http(s):`."
    )
    return Remedy(f"Keep {value} out of the scripts and links of {hit.path}", first_step=step)


def for_input(hit: Hit, kind: str, row: str) -> Remedy:
    """The hit's message is the name of the sink, and `row` the model's row for it."""
    known = vocabulary().remedies.inputs[kind]
    return Remedy(
        known.action.format(call=hit.message, place=_place(hit)),
        first_step=known.by_model.get(row.partition(".")[0], known.step),
        operands=(BINDS_SQL,) * (kind == "sql"),
    )
