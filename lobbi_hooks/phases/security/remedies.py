"""The cures of raw HTML and unvalidated input, in the project's own names."""

import re

from lobbi_hooks.core.finding import Hit, Remedy
from lobbi_hooks.core.sketching import BINDS_SQL
from lobbi_hooks.models.loader import vocabulary
from lobbi_hooks.phases.security.flows import TaintFlow

_NEVER_HTML = (
    r"(?i)(^|[._])((user|display|first|last|full|nick|file)?name|title|email|subject"
    r"|q|query|search|term|keyword)$"
)


def _place(hit: Hit) -> str:
    symbol = hit.anchor.symbol if hit.anchor else ""
    is_telling = symbol and not symbol.startswith("default") and not symbol.isupper()
    return f"{symbol}()" if is_telling else hit.path or ""


def for_html(hit: Hit, flow: TaintFlow, value: str) -> Remedy:
    shown, sink = value or "value", hit.message
    if flow.place.is_template:
        return _in_template(flow, shown)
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


def _in_template(flow: TaintFlow, shown: str) -> Remedy:
    """Escaping breaks a script's data and what is meant to be HTML, so only plain text has code."""
    hit, known = flow.place.hit, vocabulary().remedies
    if flow.place.is_in_script:
        usual = "Write VALUE, escaped, into a `data-` attribute, and have the script read it there."
        step = known.in_scripts.get(hit.message, usual).replace("VALUE", shown)
        return Remedy(f"Hand {shown} to the script of {hit.path} as data", first_step=step)
    cure, swap = known.in_templates.get(hit.message, ("Turn autoescape on for VALUE", ("", "")))
    cure, old, new = (one.replace("VALUE", shown) for one in (cure, *swap))
    if old and re.search(_NEVER_HTML, shown) and not any(one.formatted for one in flow.origins):
        return Remedy(f"Escape {shown} in {hit.path}", first_step=f"{cure}.", swap=(old, new))
    sanitizer = "sanitize-html" if flow.is_js else "nh3.clean()"
    step = (
        f"If {shown} is meant to be HTML, pass it through a sanitizer such as {sanitizer}. "
        f"If it is text, {cure[0].lower()}{cure[1:]}."
    )
    return Remedy(f"Sanitize or escape {shown} in {hit.path}", first_step=step)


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
