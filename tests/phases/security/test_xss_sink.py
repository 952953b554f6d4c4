import pytest

SURE, DOUBTFUL, SAFE = [("xss-sink", 0.9)], [("xss-sink", 0.5)], []
LIKELY = [("xss-sink", 0.6)]
HEAD = """\
import html, markdown, markupsafe, re
from django.template.loader import get_template
from django.utils.html import escape, format_html, mark_safe as ok
import parts
from parts import ICONS, Tone, bold, clean
"""
PARTS = """
    import enum
    from types import SimpleNamespace
    from django.utils.html import escape
    ICONS = {"up": "<i></i>"}
    THEME = SimpleNamespace(color="red")
    class Tone(enum.Enum):
        LOUD = "loud"
    class Base:
        OPEN = "<p>"
        def close(self): return "</p>"
    def bold(text): return f"<b>{text}</b>"
    def clean(text): return bold(escape(text))
    def quote(text): return text
    def both(text): return text, escape(text)
    def tidy(text): return scrub(text) if risky(text) else text
    def loop(text): return loop(text)
"""


def verdicts(project, source):
    findings = (
        project.write({"tags.py": HEAD + source, "parts.py": PARTS}).scan("security").findings
    )
    return [(one.rule, one.confidence) for one in findings]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("ok(f'<b>{a.name}</b>')", LIKELY),
        ("ok(a.body)", LIKELY),
        ("ok(a.GET['q'])", SURE),
        ("h = '<b>'; h += a; ok(h)", LIKELY),
        ("p = []; p.append(f'<li>{a}'); ok(''.join(p))", LIKELY),
        ("ok(''.join(f'<li>{tag}' for tag in a))", LIKELY),
        ("ok(format_html(f'<b>{a}</b>'))", LIKELY),
        ("ok(bold(a))", LIKELY),
        ("ok(f'<b>{parts.quote(a)}</b>')", LIKELY),
        ("markupsafe.Markup('<b>%s</b>' % a)", LIKELY),
        ("ok(f'<b>{a.GET}</b>')  # noqa: S308", SURE),
        ("ok(f'<b>{a}</b>')  # noqa: S308", DOUBTFUL),
        ("ok(f'<a href={a.local_path} id={a.id_for_label}>')", DOUBTFUL),
        ("ok(markdown.markdown(a.body))", LIKELY),
        ("ok(markdown.markdown(a.body, extensions=[NoHtml()]))", DOUBTFUL),
        ("for field in a.fields: ok(f'<th>{field.label}')", DOUBTFUL),
        ("for field in a.fields: ok(f'<th>{field.data}')", LIKELY),
        ("if a.is_html: ok(a.message)", DOUBTFUL),
        ("ok(a.text) if a.allow_tags else escape(a.text)", DOUBTFUL),
        ("d = {'raw': a, 'cell': escape(a)}; ok(f\"<td>{d['cell']}\")", SAFE),
        ("d = {'raw': a, 'cell': escape(a)}; ok(f\"<td>{d['raw']}\")", LIKELY),
        ("for raw, cell in [(a, escape(a))]: ok(f'<td>{cell}')", SAFE),
        ("for raw, cell in [(a, escape(a))]: ok(f'<td>{raw}')", LIKELY),
        ("raw, cell = parts.both(a); ok(f'<td>{cell}')", SAFE),
        ("ok(f'<b>{parts.tidy(a)}')", DOUBTFUL),
        ("for k, v in (('a', 'b'), ('c', a)): ok(f'<td>{k}{v}')", LIKELY),
        ("for k, v in (('a', 'b'), (a, 'c')): ok(f'<td>{k}')", LIKELY),
        ("ok(f'<a href={a.admin_url}>')", DOUBTFUL),
        ("markupsafe.Markup(a.body).striptags()", SAFE),
        ("ok('<br>'.join(map(escape, a)))", SAFE),
        ("ok(re.sub('x', '<b>', escape(a)))", SAFE),
        ("ok(re.sub('x', '<b>', a.body))", LIKELY),
        ("for n, one in enumerate(a): ok(f'<b>{n}')", SAFE),
        ("for n, one in enumerate(a): ok(f'<b>{one}')", LIKELY),
        ("ok(a)", DOUBTFUL),
        ("ok(f'<b>{a.status} {a.order_type}')", DOUBTFUL),
        ("ok(f'<p>{a.body_html}</p>')", DOUBTFUL),
        ("ok(unknown(a))", DOUBTFUL),
        ("ok(a.render())", DOUBTFUL),
        ("ok(a.escape(a))", DOUBTFUL),
        ("ok(parts.loop(a))", SAFE),
        ("p = []; p.append(escape(a)); ok(''.join(p))", SAFE),
        ("ok('<b>%s</b>' % html.escape(a))", SAFE),
        ("ok('<b>%d</b>' % a + f'{a:.2f}' + '&nbsp;' * a)", SAFE),
        ("ok(format_html('<b>{}</b>', a))", SAFE),
        ("ok(get_template('a.html').render(a))", SAFE),
        ("ok(clean(a) + bold('x'))", SAFE),
        ("ok(ICONS[a] + ICONS.get(a, '') + parts.THEME.color + Tone.LOUD.value)", SAFE),
        ("if a in ICONS: ok(f'<i class={a}>')", SAFE),
        ("markupsafe.Markup('<b>{}</b>').format(a)", SAFE),
    ],
)
def test_confidence_follows_what_is_known_of_the_value(project, body, expected):
    assert verdicts(project, f"def f(a):\n {body}") == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@ok\ndef f(a): return f'<b>{a.name}</b>'", LIKELY),
        ("@ok\ndef f(a): return '<hr>' if a else ''", SAFE),
        ("@register.filter\ndef f(a): return ok(a)", LIKELY),
        ("class C: home_url = URLField()\ndef f(a): ok(f'<a href={a.home_url}>')", LIKELY),
        ("class C: order = IntegerField()\ndef f(a): ok(f'<b>{a.order}')", DOUBTFUL),
        ("class C:\n X = ''\n def f(self): ok(self.X)\nclass D(C): X = load()", DOUBTFUL),
        ("class C: kind = CharField(choices=K)\ndef f(a): ok(f'<b>{a.kind}')", DOUBTFUL),
        ("def __call__(self, field, **kw): ok(f'<a {kw}>')", DOUBTFUL),
        ("def render(self, name, value): ok(f'<input name={name}>')", DOUBTFUL),
        ("def render(self, name, value): ok(f'<input value={value}>')", LIKELY),
        ("def f(n: int): return ok(f'<b>{n}</b>')", SAFE),
        ("def f(a): return ok(f'<i class={a}>')\nUP = f('up')", DOUBTFUL),
        ("class C(parts.Base):\n def f(self): ok(self.OPEN + self.close())", SAFE),
        ("class C:\n def g(self, a): return f'<b>{a}'\n def f(self, a): ok(self.g(a))", LIKELY),
        ("class C:\n city = CharField()\n def f(self): ok(f'<b>{self.city}')", LIKELY),
        ("class C:\n age = IntegerField()\n def f(self): ok(f'<b>{self.age}')", SAFE),
        ("class C:\n t = ''\n def g(self, t): self.t = t\n def f(self): ok(self.t)", DOUBTFUL),
    ],
)
def test_decorators_classes_and_callers(project, source, expected):
    assert verdicts(project, source) == expected


def test_a_probable_number_is_left_to_bandit(project):
    rules = {rule for rule, _ in verdicts(project, "def f(a): markupsafe.Markup(f'<b>{a.pk}')")}
    assert rules == {"B704"}


def test_the_message_names_the_value_and_the_evidence_shows_it(project):
    files = {
        "parts.py": "def label(user):\n    return f'<b>{user.profile.city}</b>'",
        "tags.py": "import markupsafe, parts\ndef f(u): return markupsafe.Markup(parts.label(u))",
    }
    [finding] = project.findings("xss-sink", files)
    assert finding.message == "`user.profile.city` reaches Markup() without being escaped."
    assert [(one.path, one.line) for one in finding.evidence] == [("parts.py", 2)]


def test_a_property_that_reads_itself(project):
    source = "class C:\n @property\n def a(self): return self.a\n def f(self): ok(self.a)"
    assert verdicts(project, source) == SAFE
