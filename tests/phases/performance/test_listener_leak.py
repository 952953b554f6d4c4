import pytest
from serving import express, flask, found

from lobbi_hooks.core.rule import RuleSettings
from lobbi_hooks.phases.performance.listener_leak import find_in_js
from scripts import script

RULE = "listener-leak"
BUS = 'import { EventEmitter } from "events";\nconst bus = new EventEmitter();\n---\n'
SIGNAL = "import logging\nfrom signals import saved\n---\n"


def leaks(source, path="Panel.tsx"):
    hits = find_in_js(script(source, path), RuleSettings())
    return [one for one in hits if one.layer == "frontend"]


def effect(body):
    head = 'import { socket, store } from "./shared";\n'
    return f"{head}function Panel({{ f, ref }}) {{ useEffect(() => {{ {body} }}, []); }}"


@pytest.mark.parametrize(
    "source",
    [
        effect("document.addEventListener('keyup', f);"),
        effect("const timer = setInterval(f, 9);"),
        effect("socket.on('news', f);"),
        effect("const feed = new EventSource(f); feed.onmessage = f;"),
        effect("const id = setInterval(f, 9);") + "function g(id) { clearInterval(id); }",
        effect("socket.on('a', f);") + "function g() { socket.on('a', g); socket.off('a', g); }",
        effect("store.subscribe(f);"),
        effect("window.addEventListener('a', f); return () => window.removeEventListener('b', f);"),
        effect(
            "addEventListener('a', () => f()); return () => removeEventListener('a', () => f());"
        ),
        "function Panel({ f }) { window.addEventListener('resize', f); }",
        "class Panel { componentDidMount() { this.timer = setInterval(this.tick, 9); } }",
        "class Panel { connectedCallback() { window.addEventListener('a', this.f.bind(this)); } }",
    ],
)
def test_component_leaks(source):
    (one,) = leaks(source)
    assert one.message.startswith("Panel starts a ")


@pytest.mark.parametrize(
    "source",
    [
        effect("ref.current.addEventListener('click', f);"),
        effect("const own = new Audio(f); own.addEventListener('ended', f);"),
        effect("window.addEventListener('focus', f, { once: true });"),
        effect("socket.on('news', f); return () => socket.off('news');"),
        effect("socket.on('news', f); return () => socket.disconnect();"),
        effect("return store.subscribe(f);"),
        effect("const stop = store.subscribe(f); return stop;"),
        effect("ref.current = setInterval(f, 9);"),
        effect("const feed = new EventSource(f); feed.onmessage = f; return () => feed.close();"),
        effect("const watch = new ResizeObserver(f); watch.observe(ref.current);"),
        "class AppComponent { ngOnInit() { window.addEventListener('online', f); } }",
        "window.addEventListener('resize', f); function init() { setInterval(f, 9); }",
        "class P { mounted() { this.t = setInterval(f, 9); } stop() { clearInterval(this.t); } }",
    ],
)
def test_component_is_clean(source):
    assert leaks(source) == []


@pytest.mark.parametrize(
    ("files", "count"),
    [
        (express(f"{BUS}bus.on('news', (news) => res.write(news));"), 1),
        (express(f"{BUS}setInterval(() => res.write('.'), 9);"), 1),
        (express(f"{BUS}bus.on('a', f); req.on('close', () => bus.off('a', f));"), 0),
        ({"a.js": "server.on('connection', (ws) => { setInterval(() => ws.ping(), 9); });"}, 1),
        (flask(f"{SIGNAL}logging.getLogger('a').addHandler(logging.StreamHandler())"), 1),
        (flask(f"{SIGNAL}saved.connect(lambda: key, weak=False)"), 1),
        (flask(f"{SIGNAL}saved.connect(lambda: key)"), 0),
        (flask(f"{SIGNAL}saved.subscribe(key)"), 0),
        (flask(f"{SIGNAL}f = lambda: key\nsaved.subscribe(f)\nsaved.unsubscribe(f)"), 0),
    ],
)
def test_on_each_request(project, files, count):
    assert [one.layer for one in found(project, RULE, files)] == ["backend"] * count
