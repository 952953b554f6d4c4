import sys

import pytest
from bandit.core import config, test_set

from lobbi_hooks.languages.python import PythonModule
from lobbi_hooks.languages.source import Role, SourceFile
from lobbi_hooks.phases.security.bandit_catalogue import CATALOGUE, LOW
from lobbi_hooks.phases.security.bandit_settings import BanditSettings, Option
from lobbi_hooks.phases.security.bandit_triggers import Triggers

USUAL = tuple(one for one, entry in CATALOGUE.items() if entry.worst != LOW)


def kinds(source, *options):
    module = PythonModule(SourceFile("a.py", Role.SOURCE, source.encode()))
    return [one.kind for one in Triggers(module, BanditSettings(USUAL, (), (), options))]


def test_every_name_that_bandit_lists_is_a_trigger():
    tests = test_set.BanditTestSet(config.BanditConfig(), {"include": USUAL}).tests
    options = {one._test_id: getattr(one, "_config", {}) for kind in tests.values() for one in kind}
    calls, imports = (
        [name for entry in options["B001"][kind] for name in entry["qualnames"]]
        for kind in ("Call", "Import")
    )
    calls += [name for names in options["B602"].values() for name in names]
    sources = [f"{name}()" for name in calls] + [f"import {name}" for name in imports]
    sources += [f"a = '{folder}/b'" for folder in options["B108"]["tmp_dirs"]]
    sources += [f"def a(b=c.{name}): ..." for name in options["B503"]["bad_protocol_versions"]]
    assert len(sources) > 100
    assert [source for source in sources if not kinds(source)] == []


@pytest.mark.parametrize(
    ("source", "kind"),
    [("from a import b as c\nc(d)", "Call"), ("c = 'a.b/d'", "Str")],
)
def test_names_in_the_projects_options_are_triggers(source, kind):
    assert kinds(source) == []
    assert kinds(source, Option("shell_injection", "shell", ("a.b",))) == [kind]


def test_a_file_with_no_trigger_never_imports_bandit(project):
    project.write({"a.py": "import os\n\ndef home(é):\n    return os.path.join('a %s' % é)\n"})
    script = (
        "import sys; from lobbi_hooks.api import scan_folder\n"
        "scan_folder('.'); print('bandit' in sys.modules)"
    )
    assert project.run(sys.executable, "-c", script).text == "False\n"
