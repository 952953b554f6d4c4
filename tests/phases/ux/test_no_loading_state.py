import pytest
from interfaces import found

SURE, PERHAPS = [0.65], [0.55]
LIST = "return <ul>{rows?.map((row) => <Row key={row} row={row} />)}</ul>;"
STATE = "const [rows, setRows] = useState([]);"
GET = 'useEffect(() => { axios.get("/a").then((reply) => setRows(reply.data)); }, []);'
API = """
    import axios from "axios";
    import { useQuery } from "@tanstack/react-query";
    import { createApi } from "@reduxjs/toolkit/query/react";
    import { createTRPCReact } from "@trpc/react-query";
    const client = axios.create({});
    export async function getRows() { const { data } = await client.get("/a"); return data; }
    export const addRow = () => client.post("/a");
    export const stored = async () => JSON.parse(localStorage.rows);
    export const useRows = () => useQuery({ queryFn: getRows });
    export const useSeeded = () => useQuery({ queryFn: getRows, initialData: [1] });
    export function useListed() {
      const [rows, setRows] = useState([]);
      const [loading, setLoading] = useState(true);
      useEffect(() => { getRows().then(setRows).finally(() => setLoading(false)); }, []);
      return { rows, loading };
    }
    export const { useGetRowsQuery } = createApi({});
    export const trpc = createTRPCReact();
"""


def confidences(project, files):
    return [one.confidence for one in found(project, "no-loading-state", {"api.js": API, **files})]


def effect(code):
    return f"{STATE} useEffect(() => {{ {code} }}, []); {LIST}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"{STATE} {GET} {LIST}", SURE),
        (effect("async function go() { setRows(await api.getRows()); } go();"), SURE),
        (effect("(async () => { const r = await fetch(u); setRows(await r.json()); })();"), SURE),
        (effect("let on = true; api.getRows().then((r) => { if (on) setRows(r); });"), SURE),
        (effect("api.getRows().then((fetched) => setRows(fetched));"), SURE),
        (effect("props.setLoading(true); api.getRows().then(setRows);"), []),
        (effect("if (!word) return; api.getRows().then(setRows);"), PERHAPS),
        (effect("api.addRow().then(setRows);"), []),
        (effect('fetch("/a", { method: "POST" }).then(setRows);'), []),
        (effect("api.stored().then(setRows);"), []),
        (effect('fetch("/seen"); setRows([1]);'), []),
        (f"{STATE} const go = () => api.getRows().then(setRows); {LIST}", []),
        (f"const [rows, setRows] = useState(props.rows); {GET} {LIST}", []),
        (f"{STATE} {GET} return <Table rows={{rows}} />;", []),
        (f"{STATE} {GET} return <p>Hello</p>;", []),
        (f"{STATE} {GET} if (!rows.length) return <p>Soon</p>; {LIST}", []),
        (f"{STATE} {GET} if (!rows.length) return null; {LIST}", PERHAPS),
        (f"{STATE} {GET} const few = rows.slice(3); return <p>{{few.join()}}</p>;", SURE),
        (f"{STATE} {GET} return <select>{{rows.map((r) => <option />)}}</select>;", PERHAPS),
        (
            f"{STATE} {GET} const share = usage(rows.length); return <p>{{warn(share)}}</p>;",
            PERHAPS,
        ),
        (f"{STATE} {GET} return <form>{'<hr />' * 12}{{rows.length}}</form>;", PERHAPS),
        (f"{STATE} {GET} const none = !rows; return <p>{{none && <b />}}{{rows.length}}</p>;", []),
        (f"const [e, setError] = useState(); {STATE} {GET} if (e) return <b />; {LIST}", SURE),
        (f"const {{ data: rows, error }} = useSWR(u); if (error) return <b />; {LIST}", SURE),
        (f"const {{ data: rows, isLoading }} = useSWR(u); {LIST}", SURE),
        (f"const {{ data: rows, status }} = useSWR(u); if (status) return <b />; {LIST}", []),
        (f"const {{ data: rows }} = useSWR(u, get, {{ fallbackData }}); {LIST}", []),
        ('const { data } = useSWR(u); return <p>{data?.name ?? "..."}</p>;', []),
        ("const query = api.useRows(); return <p>{query.data?.length}</p>;", SURE),
        ("const query = api.useRows(); return <Wait on={query}>{query.data?.length}</Wait>;", []),
        (f"const {{ data: rows = [] }} = api.useGetRowsQuery(); {LIST}", SURE),
        (f"const {{ data: rows }} = api.trpc.rows.all.useQuery(); {LIST}", SURE),
        (f"const {{ data: rows }} = api.trpc.rows.add.useMutation(); {LIST}", []),
        (f"const {{ data: rows }} = api.useSeeded(); {LIST}", []),
        (f"const {{ rows }} = api.useListed(); {LIST}", SURE),
        (f"const {{ rows, loading }} = api.useListed(); if (loading) return <b />; {LIST}", []),
    ],
)
def test_react(project, body, expected):
    imports = 'import axios from "axios"; import useSWR from "swr"; import * as api from "./api";'
    text = f"{imports}\nexport default function Rows(props) {{ {body} }}"
    assert confidences(project, {"Rows.jsx": text}) == expected


OPTIONS = """<script>import { getRows } from "./api"; export default {
  data() { return { rows: [], done: false }; }, created() { this.go(); },
  methods: { async go() { this.rows = await getRows(); this.done = true; } } };</script>"""
SETUP = '<script setup>import { getRows } from "./api"; const rows = ref([]); %s</script>'
IN_METHOD = """<script>import { getRows } from "./api"; export default { setup() {
  const rows = ref([]); onMounted(async () => { rows.value = await getRows(); });
  return { rows }; } };</script>"""
VUE_LIST = '<template><ul><li v-for="row in rows">{{ row }}</li></ul></template>'
SVELTE = """<script>import { getRows } from "./api"; let rows = $state([]);
  onMount(async () => { rows = await getRows(); });</script>"""
AWAIT = '<script>import { getRows } from "./api"; const asked = getRows();</script>'
CLASS = """export class Rows extends Component { state = { rows: [] };
  componentDidMount() { fetch("/a").then((r) => r.json()).then((rows) => this.setState({ rows })); }
  render() { %s return <p>{rows.length}</p>; } }"""


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.vue", OPTIONS + VUE_LIST, SURE),
        ("a.vue", OPTIONS + VUE_LIST.replace("<ul>", '<p v-if="!done">Soon</p><ul>'), []),
        ("a.vue", OPTIONS + '<template lang="pug">p {{ rows }}</template>', []),
        ("a.vue", SETUP % "getRows().then((r) => (rows.value = r));" + VUE_LIST, SURE),
        ("a.vue", SETUP % "rows.value = await getRows();" + VUE_LIST, []),
        ("a.vue", OPTIONS.replace("getRows()", 'this.$http.get("/a")') + VUE_LIST, SURE),
        ("a.vue", IN_METHOD + VUE_LIST, SURE),
        ("a.svelte", SVELTE + "{#each rows as row}{row}{/each}", SURE),
        ("a.svelte", SVELTE + "{#each rows as row}{row}{:else}Soon{/each}", []),
        ("a.svelte", AWAIT + "{#await asked then rows}{rows}{/await}", SURE),
        ("a.svelte", AWAIT + "{#await asked}Soon{:then rows}{rows}{/await}", []),
        ("a.jsx", CLASS % "const { rows } = this.state;", SURE),
        ("a.jsx", CLASS % "const { rows } = this.state; if (!rows.length) return <b />;", []),
    ],
)
def test_other_kinds_of_component(project, path, text, expected):
    assert confidences(project, {path: text}) == expected


SERVER = """export default async function Rows() {
  const rows = await (await fetch(url, %s)).json(); return <p>{rows.length}</p>; }"""
LIVE = SERVER % '{ cache: "no-store" }'
USER = 'import Rows from "../Rows"; export default () => %s;'
LAYOUT = "export default ({ children }) => <Suspense>{children}</Suspense>;"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"app/a/page.jsx": LIVE}, SURE),
        ({"app/a/page.jsx": SERVER % "{}"}, PERHAPS),
        ({"app/a/page.jsx": SERVER % "{ next: { revalidate: 60 } }"}, []),
        ({"app/a/page.jsx": LIVE, "app/loading.js": ""}, []),
        ({"app/a/page.jsx": LIVE, "app/layout.jsx": LAYOUT}, []),
        ({"Rows.jsx": LIVE, "app/page.jsx": USER % "<Rows />"}, PERHAPS),
        ({"Rows.jsx": LIVE, "app/page.jsx": USER % "<Suspense><Rows /></Suspense>"}, []),
        ({"Rows.jsx": LIVE, "app/page.jsx": USER % "<Rows />", "app/loading.jsx": ""}, []),
    ],
)
def test_server_components(project, files, expected):
    assert confidences(project, files) == expected


@pytest.mark.parametrize("request_", ["await fetch(URL, { token })", "fetch(URL, { token })"])
def test_it_is_reported_at_the_request(project, request_):
    code = f"""import {{ getCookie }} from "cookies-next";
        export function Rows() {{
          const token = getCookie("session"); {STATE}
          const load = async () => {{ {request_}.then((one) => one.json()).then(setRows); }};
          useEffect(() => {{ load(); }}, []); {LIST}
        }}"""
    assert [one.line for one in found(project, "no-loading-state", {"a.jsx": code})] == [4]
