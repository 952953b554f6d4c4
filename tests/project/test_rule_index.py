"""A scan takes the built-in rules from an index, and imports those whose checks it needs."""

import sys

import pytest
from msgspec import msgpack
from msgspec.structs import replace
from samples import EVAL

from lobbi_hooks.core.rule import Rule
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.extractor import FileCheck, OnlineCheck, ProjectCheck
from lobbi_hooks.project.rule_index import IndexedRule, checks_of, indexed_rules, reading

HOOK = "import sys, lobbi_hooks.cli.main as m; print(m.main(['hook']), *sys.modules)"


@pytest.fixture
def indexed(project):
    for _ in ("which makes the index", "which reads it"):
        registry = Registry()
        registry.open_cache(project.root)
        rules = registry.rules
    assert all(isinstance(rule, IndexedRule) for rule in rules.values())
    return rules


def test_the_index_gives_every_rule_as_it_is_declared(indexed):
    def spelt(rules):
        return [repr(getattr(rule, name)) for rule in rules for name in Rule.__struct_fields__]

    assert indexed == Registry().rules
    assert spelt(indexed.values()) == spelt(Registry().rules.values())


def test_it_knows_what_each_rule_checks_and_reads(indexed):
    def answers(rules):
        kinds = [checks_of(rules, kind) for kind in (FileCheck, ProjectCheck, OnlineCheck)]
        readers = [reading(rules, [language]) for language in ("python", "any-text", "page")]
        return [
            *([(rule.id, check) for rule, check in checks] for checks in kinds),
            *([rule.id for rule in found] for found in readers),
        ]

    assert all(answers(indexed.values()))
    assert answers(indexed.values()) == answers(Registry().rules.values())


def test_an_index_that_names_another_package_is_not_followed(tmp_path):
    cache, package = Cache(tmp_path / "facts"), "lobbi_hooks.phases.ux"
    declared = indexed_rules(package, cache)
    forged = [replace(rule, module="antigravity") for rule in indexed_rules(package, cache)]
    cache.put({cache.key("rule-index", package): msgpack.encode(forged)})
    assert [type(rule) for rule in indexed_rules(package, cache)] == list(map(type, declared))


def hooked(repo, files):
    """The hook's exit status for a commit, and the rules that it imports."""
    repo.write(files).git("add", "-A")
    status, *modules = repo.run(sys.executable, "-c", HOOK).out.splitlines()[-1].split()
    repo.commit()
    rules = {getattr(rule, "module", "") for rule in indexed_in(repo).values()}
    return int(status), {name.rpartition(".")[2] for name in rules.intersection(modules)}, modules


def indexed_in(repo):
    registry = Registry()
    registry.open_cache(repo.root)
    return registry.rules


def test_a_commit_to_a_document_imports_only_the_rule_that_reads_it(repo):
    hooked(repo, {"app.py": "x = 1\n", "README.md": "Hello\n", "docs/guide.md": "One\n"})
    status, rules, modules = hooked(repo, {"docs/guide.md": "Two\n"})
    assert (status, rules) == (0, {"hardcoded_secret"})
    assert not [name for name in modules if "orm_interpreter" in name or "dataflow" in name]
    status, rules, _ = hooked(repo, {"app.py": EVAL})
    assert (status, "n_plus_one" in rules) == (1, True)
