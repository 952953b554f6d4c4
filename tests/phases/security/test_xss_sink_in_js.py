import pytest

FAILS, ANNOTATES, SAFE = "fails", "annotates", None
HEAD = """\
import purify from "dompurify";
import { marked } from "marked";
import { escape as e } from "lodash";
import * as parts from "./parts";
import { ICONS, RULE, bold, clean, quote, card, sanitize } from "./parts";
const legacy = require("./legacy");
"""
FILES = {
    "parts.ts": """
        export const RULE = "<hr>";
        export const ICONS = { up: "<i></i>", down: RULE };
        export enum Tone { Loud = "loud" }
        export const bold = (text) => `<b>${text}</b>`;
        export const quote = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
        export const clean = (text) => bold(quote(text));
        export const card = ({ head, foot }) => head + quote(foot);
        export const sanitize = (text) => text.trim();
        export const loop = (text) => loop(text);
        export function viaDom(text) {
          const box = document.createElement("div");
          box.textContent = text;
          return box.innerHTML;
        }
    """,
    "legacy.js": 'exports.SPINNER = "<i></i>";\nexports.wrap = function (s) { return "<p>" + s; };',
}


def verdict(project, path, text):
    findings = project.write(FILES | {path: text}).scan("security").findings
    assert all(one.rule == "xss-sink" and one.remedy for one in findings)
    [found] = [FAILS if one.confidence >= 0.7 else ANNOTATES for one in findings] or [SAFE]
    return found


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("location.hash.slice(1)", FAILS),
        ("decodeURIComponent(window.location.search)", FAILS),
        ("new URL(location.href).searchParams.get('id')", FAILS),
        ("document.getElementById('q').value", ANNOTATES),
        ("'<b>' + a.author.name + '</b>'", FAILS),
        ("a.map((tag) => `<li>${tag.title}</li>`).join('')", FAILS),
        ("a.tags.map(bold).join('')", ANNOTATES),
        ("a.reduce((all, one) => all + one.title, '')", FAILS),
        ("bold(a.title)", FAILS),
        ("legacy.wrap(a.title)", FAILS),
        ("sanitize(a.user.name)", FAILS),
        ("marked.parse(a.comment.text)", FAILS),
        ("card({ head: a.title, foot: 'x' })", FAILS),
        ("a.comment.text.replace(/\\n/g, '<br>')", FAILS),
        ("purify.sanitize(a.title) + a.comment.text", FAILS),
        ("`<p>${(await (await fetch(a)).json()).title}</p>`", FAILS),
        ("await (await fetch(a)).text()", ANNOTATES),
        ("a", ANNOTATES),
        ("a.product.description", ANNOTATES),
        ("a.comment.content", FAILS),
        ("`<b>${a.legend().text}`", ANNOTATES),
        ("a.strings.warning", SAFE),
        ("a.raw ? a.text : e(a.text)", ANNOTATES),
        ("a.text.replace(/</g, '&lt;') + process.env.BANNER", SAFE),
        ("a.comment.text.replace('<', '&lt;')", FAILS),
        ("document.querySelector('#locale').value", ANNOTATES),
        ("a.bodyHtml", ANNOTATES),
        ("a.options.label", ANNOTATES),
        ("unknown(a.title)", ANNOTATES),
        ("el.dataset.title", ANNOTATES),
        ("t('hello', { name: a.name })", ANNOTATES),
        ("card({ head: 'x', foot: a.title })", SAFE),
        ("a.tags.map(quote).join(RULE)", SAFE),
        ("a.tags.map(e).join('')", SAFE),
        ("clean(a.title) + e(a.text) + escapeHtml(a.text) + parts.viaDom(a.text)", SAFE),
        ("purify(window).sanitize(a.text)", SAFE),
        ("ICONS[a.kind] + parts.RULE + parts.Tone.Loud + legacy.SPINNER + bold('x')", SAFE),
        ("`${a.length} ${a.x * 2} ${Number(a.q)} ${a.sum.toFixed(2)} ${a.rowCount}`", SAFE),
        ("a.innerHTML + gettext('Save')", SAFE),
        ("a.open && '<b>Open</b>'", SAFE),
        ("['a', 'b'].map((one, n) => `<li>${n}${one}`).join('')", SAFE),
        ("encodeURIComponent(a.title)", SAFE),
        ("parts.loop(a.title)", SAFE),
    ],
)
def test_confidence_follows_where_the_value_comes_from(project, value, expected):
    code = f"export async function f(el, a) {{ el.innerHTML = {value}; }}"
    assert verdict(project, "a.js", HEAD + code) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("let h = ''; for (const r of a) h += r.title; el.innerHTML = h", FAILS),
        ("const p = []; a.forEach((r) => p.push(r.title)); el.innerHTML = p.join('')", FAILS),
        ("const { bio } = a.user; el['outerHTML'] = bio", FAILS),
        ("el.contentWindow.document.writeln('<p>', a.user.name)", FAILS),
        ("Object.assign(el, { innerHTML: a.user.name })", FAILS),
        ("const show = (h) => { el.innerHTML = h }; show('<hr>'); show(location.hash)", FAILS),
        ("$.getJSON('/u', (user) => { el.innerHTML = '<b>' + user.name })", FAILS),
        ("$.ajax({ success: function (data) { el.innerHTML = data.content } })", ANNOTATES),
        ("a.onload = (x) => { el.innerHTML = x }", ANNOTATES),
        ("if (a.isHtml) el.innerHTML = a.title", ANNOTATES),
        ("if (KINDS.includes(a.title)) el.innerHTML = `<b>${a.title}`", SAFE),
        ("const show = (h) => { el.innerHTML = h }; show('<hr>')", SAFE),
        ("let h = a.title; h = purify.sanitize(h); el.innerHTML = h", SAFE),
        ("let h = '<hr>'; el.innerHTML = h; h = a.title", SAFE),
        ("const o = { raw: a.title, ok: e(a.title) }; el.innerHTML = o.ok", SAFE),
        ("const box = document.createElement('textarea'); box.innerHTML = a.title", SAFE),
        ("const document = open(); document.append(a.title); a.write(a.title)", SAFE),
        ("el.innerHTML = a.title // eslint-disable-line no-unsanitized/property\n", SAFE),
    ],
)
def test_statements(project, body, expected):
    assert verdict(project, "a.js", f"{HEAD}export function f(el, a) {{ {body} }}") == expected


def react(setup, value="h", tag="p"):
    markup = f"<{tag} dangerouslySetInnerHTML={{{{ __html: {value} }}}} />"
    return "A.tsx", f"{HEAD}export function A({{ post, note }}) {{ {setup}; return {markup}; }}"


def vue(script, markup='<p v-html="h" />'):
    return "A.vue", f"<script setup>{HEAD}{script}</script><template>{markup}</template>"


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        (react("", "note"), ANNOTATES),
        (react("const h = useMemo(() => marked(post.author.bio), [post])"), FAILS),
        (react("const h = useMemo(() => purify.sanitize(note), [note])"), SAFE),
        (react("const [h, set] = useState(''); set(post.author.bio)"), FAILS),
        (react("const [h, set] = useState(''); set(e(post.body))"), SAFE),
        (react("const { data } = useQuery()", "data.user.bio"), FAILS),
        (react("", "JSON.stringify(post)", "script"), ANNOTATES),
        (react("type P = { stars: number }", "post.stars"), SAFE),
        (vue("const p = defineProps(['user']); const h = computed(() => p.user.bio)"), FAILS),
        (vue("const h = ref(''); h.value = location.hash"), FAILS),
        (vue("const h = ref('')", '<input v-model="h"><p v-html="h" />'), ANNOTATES),
        (vue("const h = ref(RULE)"), SAFE),
        (vue("", '<p v-for="h in ICONS" v-html="h" />'), SAFE),
        (
            vue("export default { props: ['bio'], computed: { h() { return this.bio } } }"),
            ANNOTATES,
        ),
        (vue("export default { computed: { h() { return e(this.bio) } } }"), SAFE),
        (vue("export default { methods: { m: (s) => e(s) } }", '<p v-html="m(bio)" />'), SAFE),
        (("A.svelte", "<script>export let bio = '';</script>{@html bio}"), ANNOTATES),
        (("A.svelte", f"<script>{HEAD}export let a; $: h = e(a);</script>{{@html h}}"), SAFE),
        (
            (
                "A.svelte",
                "<script>export let all;</script>{#each all as c}{@html c.user.bio}{/each}",
            ),
            FAILS,
        ),
        (vue("const h = RULE", '<b v-for="h in all">{{ h }}</b><p v-html="h" />'), SAFE),
        (vue("", '<p v-for="h in ICONS" v-html="h" /><b v-for="h in all" />'), SAFE),
        (vue("const h = RULE", '<b v-for="h in all"><p v-html="h" /></b>'), ANNOTATES),
        (("A.svelte", "<script>const h = '<hr>'</script>{#each a as h}{/each}{@html h}"), SAFE),
        (("A.svelte", "{#each a as h}{#each h.all as h}{/each}{@html h.user.bio}{/each}"), FAILS),
        (vue("", '\n<!-- lobbi: ignore[xss-sink] ours -->\n<p\nv-html="h" />'), SAFE),
        (("_site/a.js", "document.write(location.hash)"), SAFE),
    ],
)
def test_components(project, file, expected):
    assert verdict(project, *file) == expected


def test_the_finding_names_the_value_and_shows_its_way(project):
    files = {
        "view.js": "export function fill(el, html) {\n  el.innerHTML = html;\n}",
        "page.js": "import { fill } from './view';\nconst q = location.hash;\nfill(a, `<b>${q}`)",
    }
    [finding] = project.findings("xss-sink", files)
    assert finding.message == "`location.hash` reaches innerHTML without being escaped."
    assert [(one.path, one.line) for one in finding.evidence] == [("page.js", 2), ("page.js", 3)]
    assert finding.remedy.action == "Sanitize what fill() gives to innerHTML"


@pytest.mark.parametrize(
    ("items", "expected"), [("[{ title: 'Tea' }]", SAFE), ("[{ title: location.hash }]", FAILS)]
)
def test_a_function_given_to_for_each_gets_the_items(project, items, expected):
    show = "function show(item) { box.innerHTML = `<b>${item.title}</b>` }"
    assert (
        verdict(project, "a.js", f"const items = {items}; items.forEach(show); {show}") == expected
    )


@pytest.mark.parametrize(("tag", "expected"), [("style", ANNOTATES), ("p", FAILS)])
def test_a_stylesheet_that_svelte_writes_only_annotates(project, tag, expected):
    text = f"<script>export let site</script>{{@html `\n<{tag}>${{site.title}}</{tag}>`}}"
    assert verdict(project, "A.svelte", text) == expected
