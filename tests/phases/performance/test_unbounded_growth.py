import pytest
from serving import express, flask, found

RULE = "unbounded-growth"
LOG = """\
class Log:
    def __init__(self):
        self.rows = []
    def note(self, row):
        self.rows.append(row)
"""


@pytest.mark.parametrize(
    "files",
    [
        flask("seen = {}\n---\nseen[key] = 1"),
        flask("seen = set()\n---\nseen.add(request.remote_addr)"),
        flask("import collections\nhits = collections.defaultdict(list)\n---\nhits[key].append(1)"),
        flask(f"{LOG}log = Log()\n---\nlog.note(key)"),
        flask("@functools.lru_cache(maxsize=None)\ndef shout(word): ...\n---\nshout(key)"),
        flask("from state import seen\n---\nseen.append(key)") | {"state.py": "seen = []"},
        {"a.py": "seen = []\ndef watch(feed):\n  while True:\n    seen.append(feed.read())"},
        {"a.py": "users = {}\ndef load_user(user_id):\n    users[user_id] = read(user_id)"},
        express("const seen = [];\n---\nseen.push(req.ip);"),
        {"a.js": "const peers = new Set();\nio.on('connection', (ws) => { peers.add(ws); });"},
        express("const seen = {};\n---\nseen[req.ip] = 1;"),
    ],
)
def test_grows(project, files):
    assert len(found(project, RULE, files)) == 1


@pytest.mark.parametrize(
    "files",
    [
        flask("---\nseen = []\nseen.append(key)"),
        flask("seen = {}\n---\nseen['last'] = key"),
        flask("seen = {}\n---\nseen[request.locale] = key"),
        flask("seen = []\n---\nseen.append(key)\ndel seen[:-9]"),
        flask("seen = []\n---\nif len(seen) < 9:\n    seen.append(key)"),
        flask("seen = []\n---\nif not seen:\n    seen.extend(load())"),
        flask("seen = []\ndef flush():\n    global seen\n    seen = []\n---\nseen.append(key)"),
        flask("seen = []\n---\nseen.append(key)\ntrim(seen)"),
        flask("seen = []\n---\nseen.append(key)") | {"b.py": "import app\napp.seen.clear()"},
        flask(f"{LOG}---\nLog().note(key)"),
        flask("@functools.lru_cache\ndef shout(text): ...\n---\nshout(key)"),
        flask("@functools.cache\ndef fields(model): ...\n---\nfields(key)"),
        {"a.py": "views = {}\ndef register(url, view):\n    views[url] = view"},
        express("const seen = [];\n---\nseen.push(req.ip); seen.shift();"),
        {
            "a.js": "const peers = new Set();\nio.on('connection', (ws) => {"
            " peers.add(ws); ws.on('close', () => peers.delete(ws)); });"
        },
        express("const seen = new WeakMap();\n---\nseen.set(req.user, 1);"),
        {"a.tsx": "const seen = new Map();\nexport function see(id) { seen.set(id, 1); }"},
    ],
)
def test_bounded(project, files):
    assert found(project, RULE, files) == []


def test_a_caught_error_that_is_added_to_lives_no_longer_than_its_function(project):
    code = """
        export async function action(request) {
          try { await run(request) } catch (error) { error.headers.append("a", request.url) }
        }
    """
    assert not project.findings("unbounded-growth", {"route.ts": code})
