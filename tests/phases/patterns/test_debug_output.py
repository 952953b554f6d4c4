import pytest

EVERY = {"lobbi.toml": "[rules.debug-output]\nlimit = 0"}
STRAY = "def total(rows):\n    print(rows)\n    return sum(rows)\n"


def flagged(project, files):
    return project.flagged("debug-output", EVERY | files)


@pytest.mark.parametrize(
    "stop",
    [
        "breakpoint()",
        "import pdb; pdb.set_trace()",
        "import ipdb as d; d.set_trace()",
        "from pudb import set_trace as stop; stop()",
        "from celery.contrib import rdb; rdb.set_trace()",
        "__import__('pdb').set_trace()",
        "import pdb; pdb.Pdb().set_trace()",
    ],
)
def test_one_stop_is_enough_even_in_a_script(project, stop):
    assert project.flagged("debug-output", {"scripts/a.py": stop, "b.py": STRAY}) == [stop]


@pytest.mark.parametrize(("prints", "reported"), [(5, 0), (6, 6)])
def test_prints_are_reported_past_the_limit(project, prints, reported):
    source = "def total(rows):\n" + "    print(rows)\n" * prints
    assert len(project.findings("debug-output", {"a.py": source})) == reported


@pytest.mark.parametrize(
    "source",
    [
        "def a(page): page.print(); page.breakpoint(); page.set_trace()",
        "def a(print): print(1)",
        "from rich import print\ndef a(): print(1)",
        "def a(out): print(1, file=out)",
        "def print_table(rows): print(rows)",
        "def a(job):\n    if job.verbose: print(1)",
        "def a(): print(1)  # noqa: T201",
        "import click\ndef a(): print(1)",
        "#!/usr/bin/env python\ndef a(): print(1)",
        "import sys\nNAME = sys.argv[1]\ndef a(): print(NAME)",
        "def ask():\n    print('Choose')\n    return input()",
        "rows = [1]\nprint(rows)",
    ],
)
def test_deliberate_output_and_look_alikes_are_not_stray(project, source):
    assert flagged(project, {"a.py": source}) == []


@pytest.mark.parametrize(
    "path",
    ["shop/management/commands/sync.py", "scripts/a.py", "examples/a.py", "shop/__main__.py"],
)
def test_commands_scripts_and_examples_may_print(project, path):
    assert flagged(project, {path: STRAY}) == []


@pytest.mark.parametrize(
    "manifest",
    [
        {"pyproject.toml": '[project.scripts]\nsum = "shop.a:total"\n'},
        {"pyproject.toml": '[tool.poetry.scripts]\nsum = "shop.a:total"\n'},
        {"setup.cfg": "[options.entry_points]\nconsole_scripts =\n    sum = shop.a:total\n"},
        {"setup.py": 'setup(entry_points={"console_scripts": ["sum=shop.a:total"]})'},
    ],
)
def test_an_installed_command_may_print(project, manifest):
    assert flagged(project, manifest | {"shop/__init__.py": "", "shop/a.py": STRAY}) == []


def test_a_plugin_entry_point_is_no_command(project):
    manifest = '[project.scripts]\n[project.entry-points.tool]\nsum = "a:total"\n'
    assert flagged(project, {"pyproject.toml": manifest, "a.py": STRAY}) == ["print(rows)"]


def test_a_web_application_prints_only_from_its_commands(project):
    source = """
        import click
        from flask import Flask

        app = Flask(__name__)

        @app.get("/")
        def home():
            print("home")

        def say(text):
            print(text)

        @app.cli.command()
        def seed():
            say("Seeded")

        if __name__ == "__main__":
            print("Starting")
            app.run()
    """
    assert flagged(project, {"app.py": source}) == ['print("home")']


def test_a_module_that_only_programs_use_may_print_but_not_debug(project):
    report = 'def table(rows):\n    print(rows[0])\n    print(f"{rows=}")\n'
    files = {"cli.py": "import report, sums", "report.py": report, "sums.py": STRAY}
    assert flagged(project, files) == ['print(f"{rows=}")', "print(rows)"]
    assert len(flagged(project, {"views.py": "import flask, report"})) == 3


def test_a_print_at_load_is_stray_in_a_module_that_is_imported(project):
    assert flagged(project, {"a.py": "print(1)", "b.py": "import a"}) == ["print(1)"]


def test_a_handler_is_no_part_of_the_program_that_starts_its_server(project):
    source = """
        from flask import Flask

        def price():
            print("price")

        def about(request):
            print("about")

        def main():
            app = Flask(__name__)
            app.add_url_rule("/about", view_func=about)

            @app.get("/")
            def home():
                print("home")
                return price()

            print("Starting")
            app.run()
    """
    assert flagged(project, {"app.py": source}) == [
        'print("price")',
        'print("about")',
        'print("home")',
    ]


def test_a_display_function_prints_only_if_it_returns_nothing(project):
    source = "def display_name(a):\n    print(1)\n    return a\ndef display_all():\n    print(2)"
    assert flagged(project, {"a.py": source}) == ["print(1)"]


@pytest.mark.parametrize("files", [{"a.py": "breakpoint()"}, {"a.js": "debugger;"}])
def test_a_debugger_stop_is_worth_stopping(project, files):
    assert [one.impact for one in project.found("patterns", "debug-output", files)] == [7]
