"""A small, sound file of each kind for which Lobbi has a reader of its own."""

from samples import KEY

SPECIMENS = {
    "templates/a.html": """{% extends "b.html" %}{% from "c.html" import d as e %}{# note #}
{% block main %}{% for a, b in rows|slice:":5" if a %}{{ a.b[0].c(d=1)|safe }}{% endfor %}
{% if a and not b %}<img src="{% static 'a.png' %}">{% else %}<input id=a>{% endif %}
<!-- lobbi: ignore[deep-nesting] --><script>import a from "a"</script>{% endblock %}
""",
    "a.vue": """<script setup lang="ts">const rows = ref([])</script>
<template><p v-for="(a, i) in rows" @click="f(a); g()" v-html="a.b">{{ a.c }}</p></template>
""",
    "a.svelte": """<script>let rows = []</script>
{#each rows as a (a.id)}<p on:click={() => f(`}${a}`)} {a} {...b}>{@html a.b}</p>{/each}
""",
    "a.tsx": """import a from "a" with {type: "json"} // eslint-disable-line no-console
export type * from "./b"
class A<in out T> { static accessor b = (c as any) }
export const B = () => <p onClick={f}>a & b {c ? <img src="a" /> : null}</p>
""",
    "a.py": """type Rows[T] = list[T]  # nosec B105
def show[T](a):
    try: eval(a)
    except A, B: return f"{a["b"]!r:>{c}} {{" rf'\\d{a=}', t"{a}" t"b"
""",
    "a.sql": """/* a */ CREATE TABLE a (id serial PRIMARY KEY, b text DEFAULT 'c''d', KEY e (b));
CREATE UNIQUE INDEX f ON a (lower(b)); ALTER TABLE a RENAME COLUMN b TO c; -- g
DO $x$ BEGIN CREATE INDEX h ON a (c); END $x$; DROP INDEX f;
""",
    "schema.prisma": """datasource db {
  provider = "postgresql" // a
}
model A {
  id Int @id @default(autoincrement())
  b B[] @relation("b", fields: [id]) @map("c")
  @@index([id(sort: Desc)])
}
""",
    "a.yml": f"env:\n  - name: TOKEN\n    value: {KEY} # a\n  - {{b: 'c', d: [e]}}\nf: |\n  g\n",
    ".env": f'export TOKEN="{KEY}" # a\nB=${{C:-d}}\n',
    "package.json": """{"name": "a", "exports": {".": {"import": "./a.js"}}, "workspaces": ["b/*"],
"scripts": {"test": "echo \\"a\\" && eslint ."},
"dependencies": {"react": "^18", "b": "npm:@c/d@1"}}
""",
    "tsconfig.json": """{"extends": ["./b.json"], // a
"compilerOptions": {"strict": false, /* b */ "paths": {"@/*": ["./*"]},}}
""",
    "yarn.lock": '"a@^1":\n  peerDependencies:\n    b: 1\n\ntypescript@^5:\n  version "5.1.2"\n',
    "pyproject.toml": """[project]
dependencies = ["django>=4; os_name == 'a'", 'b[c]'] # pinned by d
[tool.poetry.dependencies]
e.version = "^1"
""",
    "requirements.txt": "-r b.txt\narrow[b]==1.0 \\\n  --hash=sha256:a\n-e ./c#egg=d # by e\n",
    "setup.cfg": "[options]\ninstall_requires =\n  arrow>=1 # a\n[testenv]\ncommands = pytest\n",
    "Makefile": "A := ruff\nlint test: b # c\n\t@$(BIN)/ruff format src && \\\n\tpip install a\n",
    "Taskfile.yml": 'tasks:\n  "a": &a\n    cmds: [pytest, {task: b}]\n  b: *a\n',
    "Cargo.toml": '[dependencies]\na = "1"\nb = {version = "1", package = "c"}\n',
    "go.mod": 'module a\nrequire (\n\t"b.io/c" v1.0.0 // indirect\n)\nreplace d => ../d\n',
    "Gemfile": 'group :test do\n  gem "a", "~> 1.0",\n    git: "b" # c\nend\n',
}
