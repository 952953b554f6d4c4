"""What libraries do to HTML, and what a name suggests of the text behind it."""

import re

from lobbi_hooks.core.regex import regex


def _named(module: str, names: str) -> set[str]:
    return {f"{module}.{name}" for name in names.split()}


MARKUP = {"markupsafe.Markup", "flask.Markup", "jinja2.Markup", "jinja2.utils.Markup"}
SINKS = MARKUP | {
    *_named("django.utils.safestring", "mark_safe SafeString SafeText"),
    *_named("django.utils.html", "mark_safe SafeString SafeText"),
}
ESCAPING = MARKUP | {"markupsafe.escape", "flask.escape", "jinja2.escape"}
"""Their results escape whatever is formatted into them."""

SAFE = {
    *SINKS,
    *ESCAPING,
    *_named("builtins", "int float len round range bool sum abs ord hash id"),
    *_named("django.utils.html", "escape conditional_escape escapejs json_script"),
    *_named("django.template.defaultfilters", "escape force_escape escapejs slugify urlencode"),
    *_named("django.template.defaultfilters", "date floatformat filesizeformat pluralize"),
    *_named("django.template.defaultfilters", "linebreaksbr linebreaks_filter urlize"),
    *_named("django.urls", "reverse reverse_lazy"),
    *_named("django.utils", "http.urlencode text.slugify formats.date_format timezone.now"),
    *_named("django", "forms.utils.flatatt templatetags.static.static shortcuts.reverse"),
    *_named("django", "template.loader.render_to_string middleware.csrf.get_token"),
    *_named("flask", "render_template url_for"),
    *_named("urllib.parse", "quote quote_plus urlencode"),
    *_named("xml.sax.saxutils", "escape quoteattr"),
    *_named("bleach", "clean"),
    *_named("nh3", "clean clean_text"),
    *("html.escape", "markupsafe.escape_silent", "pygments.highlight", "uuid.uuid4"),
    *("base64.b64encode", "secrets.token_hex", "jinja2.utils.htmlsafe_json_dumps"),
}
SAFE_METHODS = {
    "render": {
        *_named("django.template", "Template loader.get_template loader.select_template"),
        "builtins.super",
    },
    "clean": {"bleach.Cleaner", "bleach.sanitizer.Cleaner", "nh3.Cleaner"},
}
"""With what must have made the receiver."""
PLAIN_METHODS = {"strftime", "isoformat", "hexdigest", "count", "urlencode"}
"""They give numbers, dates or encoded text, on any receiver that is likely to have them."""

MARKDOWN = ("markdown.markdown", "markdown2.markdown")
TEMPLATE_ARGUMENTS = {
    "django.utils.html.format_html": 1,
    "django.utils.html.format_html_join": 2,
    **dict.fromkeys(_named("django.utils.translation", "ngettext ngettext_lazy"), 2),
    **dict.fromkeys(_named("builtins", "enumerate sorted reversed"), 1),
    "json.dumps": 1,
    **dict.fromkeys((*MARKDOWN, "bleach.linkify"), 1),
}
"""How many of the first arguments reach the result unescaped."""
PASSING = {
    *_named("builtins", "str repr list tuple set dict zip"),
    *_named("django.utils.translation", "gettext gettext_lazy pgettext pgettext_lazy"),
    *_named("django.utils", "text.capfirst encoding.force_str html.strip_tags html.linebreaks"),
    *_named("flask_babel", "_ gettext lazy_gettext"),
    *("gettext.gettext", "textwrap.dedent", "types.SimpleNamespace", "html.unescape"),
}
"""All their arguments reach the result."""
TEXT_METHODS = {
    *("strip", "lstrip", "rstrip", "lower", "upper", "title", "capitalize", "split"),
    *("splitlines", "decode", "encode", "items", "values", "keys", "copy"),
}
FORMATTING_METHODS = {"format", "format_map", "join", "replace"}
SAFE_TYPES = {*SINKS, *_named("builtins", "int float bool"), "decimal.Decimal", "uuid.UUID"}
SAFE_FIELD = regex(r"(Integer|Float|Decimal|Boolean|Date|Time|UUID|Slug|Auto)Field$")
SETTINGS = "django.conf.settings."


def _words(words: str) -> re.Pattern[str]:
    return regex(rf"(^|_)({'|'.join(words.split())})s?$", re.IGNORECASE)


NUMBER = _words("pk id uuid count total index depth width height size percent year")
"""Rarely text, though nothing proves it."""
MADE_BY_CODE = regex(
    r"html|markup|svg|safe|render|escaped|sanit|^[A-Z_]+$|^(model|verbose|field|class)_name"
    r"|(^|_)(icon|css|class|classes|classname|attrs|style|prefix|separator|indent|level|date|at)$"
    r"|^(id|icon|css)_|(^|_)(path|slug|public_key|token|nonce|status|kind|type)$"
)
"""The program is more likely to have written it than a user."""
FORM_PART = regex(r"^\w*(field|form|widget)(?!\.(\w+\.)*(\w*data|value|instance)\b)(\.|$)")
"""A form's fields, labels and errors are the program's; its data is not."""
ADDRESS = _words("url link href")
TO_TEXT = {"unescape", "striptags"}
"""Methods of `Markup` that give plain text back."""
SAYS_SAFE = regex(r"html|safe|trust|escape|markup|allow_?tags", re.IGNORECASE)
WRITTEN_BY_USER = _words(
    "name username title body bio comment description text content message note email summary"
)
