"""Plugins: the example, installed as anyone would install it, and those that are broken."""

import ast
import sys

import pytest
from samples import CHECKOUT, CRASHING_PLUGIN, EVAL
from sandbox import Sandbox

EXAMPLE = CHECKOUT / "examples/lobbi-example-plugin"
SHOP = "from datetime import datetime as dt\n\nclass Basket:\n    made = dt.utcnow()\n"
LIST_MODULES = """
import sys
from lobbi_hooks.cli.main import main
main(sys.argv[1:])
print(*sys.modules)
"""


@pytest.fixture(scope="module")
def with_example(tmp_path_factory):
    """An environment in which the example is installed."""
    site = Sandbox(tmp_path_factory.mktemp("site"))
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    done = site.run(sys.executable, "-m", "pip", "install", *offline, "--target", ".", EXAMPLE)
    assert done.status == 0, done.text
    return {"PYTHONPATH": str(site.root)}


def test_the_example_uses_only_the_public_interface():
    tree = ast.parse((EXAMPLE / "lobbi_example_plugin.py").read_text())
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert {name for name in imported if name.startswith("lobbi")} == {"lobbi_hooks.api"}


def test_its_phase_is_scored_and_configured_like_any_other(project, with_example):
    project.write({"shop.py": SHOP, "lobbi.toml": "[phases.docs]\nfail_under = 99"})
    done = project.run("lobbi", "check", "--format=json", env=with_example)
    assert done.json["scores"]["phases"]["docs"] == 97.0
    assert done.json["gate"]["reasons"] == ["the docs score 97 is under fail_under 99"]


def test_its_rule_gates_a_built_in_phase_whose_cache_is_warm(project, with_example):
    assert project.write({"shop.py": SHOP}).lobbi("hook", "patterns").status == 0
    done = project.run("lobbi", "hook", "patterns", "--format=csv", env=with_example)
    assert (done.status, done.out) == (1, "path,line,rule,severity\nshop.py,4,naive-utcnow,high\n")


def test_a_hook_for_one_phase_imports_only_that_phase(project):
    project.write({"a.py": EVAL, "lobbi.toml": "[rules.B307]\nenabled = false"})
    project.lobbi("hook", "patterns")
    modules = project.run(sys.executable, "-c", LIST_MODULES, "hook", "patterns").out.split()
    phases = {name.split(".")[2] for name in modules if name.startswith("lobbi_hooks.phases.")}
    assert phases == {"patterns"}
    assert {"bandit", "libcst", "radon", "rich", "tomlkit", "yaml"}.isdisjoint(modules)


def test_editing_a_plugin_outdates_the_cache(project, plugin):
    plugin(CRASHING_PLUGIN)
    assert project.write({"a.py": "fizzle = 1"}).lobbi("hook", "security").status == 0
    plugin(CRASHING_PLUGIN.replace("explode", "fizzle"))
    assert project.lobbi("hook", "security").status == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("import missing_library", "the plugin trial (trial_plugin) cannot be loaded"),
        (CRASHING_PLUGIN.replace("[RULE]", "RULE"), "cannot be loaded"),
        (CRASHING_PLUGIN.replace("[RULE]", "['fragile']"), "cannot be loaded"),
        (CRASHING_PLUGIN.replace("fragile", "B307"), "two plugins add the rule 'B307'"),
        (CRASHING_PLUGIN.replace("security", "securty"), "did you mean 'security'"),
    ],
    ids=["import", "no list", "no rule", "same id", "unknown phase"],
)
def test_a_broken_plugin_stops_the_run(project, plugin, text, words):
    plugin(text)
    done = project.lobbi("check")
    assert done.status == 2
    assert words in done.err
