import pytest
from linking import linked

from lobbi_hooks.analysis.execution_context import ExecutionContext, Frequency

FILES = {
    "app.py": """
        from flask import Flask
        app = Flask(__name__)
        @app.get("/")
        def home():
            return total()
        def total():
            return 1
        def spare():
            return 2
        def create_app():
            return wire()
        def wire():
            return 3
    """,
    "scripts/load.py": "def load():\n    return 1\n",
    "server.js": """
        const names = rows.map((row) => row.name);
        app.get("/", (req, res) => total());
        function total() {
          return rows.map((row) => row.price);
        }
        function spare() {}
    """,
    "scripts/load.js": "function load() {}",
    "src/List.jsx": "export const List = () => <ul />",
}


@pytest.mark.parametrize(
    ("path", "line", "warmth", "layer"),
    [
        ("app.py", 2, Frequency.START_UP, "backend"),
        ("app.py", 7, Frequency.REQUEST, "backend"),
        ("app.py", 9, Frequency.UNKNOWN, "backend"),
        ("app.py", 13, Frequency.START_UP, "backend"),
        ("scripts/load.py", 2, Frequency.SCRIPT, "backend"),
        ("server.js", 1, Frequency.START_UP, "backend"),
        ("server.js", 4, Frequency.REQUEST, "backend"),
        ("server.js", 6, Frequency.UNKNOWN, "backend"),
        ("scripts/load.js", 1, Frequency.SCRIPT, "backend"),
        ("src/List.jsx", 1, Frequency.UNKNOWN, "frontend"),
    ],
)
def test_how_often_and_where_a_line_runs(project, path, line, warmth, layer):
    heat = linked(project, FILES).once(ExecutionContext)
    assert (heat.at(path, line), heat.layer_at(path, line)) == (warmth, layer)
