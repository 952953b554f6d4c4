import re

import pytest
from surveys import Surveyed

GUARD = 'if __name__ == "__main__":\n    pass'


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            {"setup.cfg": "[options.entry_points]\nconsole_scripts =\n  a = m:f\n  b = m:g"},
            ["a", "b"],
        ),
        ({"package.json": '{"name": "@x/tool", "bin": "cli.js"}'}, ["tool"]),
        (
            {
                "Cargo.toml": '[package]\nname = "fd"',
                "src/main.rs": "fn main() {}",
                "build.rs": "fn main() {}",
            },
            ["fd", "src/main.rs"],
        ),
        ({"a.gemspec": "s.bindir = 'exe'\ns.executables = ['a']", "exe/a": ""}, ["a"]),
        ({"Procfile": "web: gunicorn app"}, ["Procfile web"]),
        ({"a/management/commands/sync.py": "class Command: ..."}, ["manage.py sync"]),
        ({"a.py": GUARD, "b.py": f'"""\n{GUARD}\n"""', "tests/test_a.py": GUARD}, ["a.py"]),
        ({"m.go": 'package main\nfunc main() {\n\tr.GET("/up", up)\n}'}, ["/up", "m.go"]),
        ({"app.rb": "get '/hi' do\nend\n# get '/old' do"}, ["/hi"]),
        (
            {"s.js": "const app = require('express')();\napp.post('/a/:id', (req, res) => {});"},
            ["POST /a/{}"],
        ),
        (
            {"a.py": "import fastapi\napp = fastapi.FastAPI()\n@app.put('/b')\ndef b(): ..."},
            ["PUT /b"],
        ),
    ],
)
def test_commands_mains_and_routes(project, files, names):
    text = Surveyed(project.write(files), "--no-cache")["hot-paths.md"]
    assert re.findall(r"(?m)^\| `(.+?)` \|", text) == names
