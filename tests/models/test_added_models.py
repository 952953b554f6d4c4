"""Models from the `models` setting and from plugins."""

import json
import tomllib

import jsonschema
import pytest
from samples import CHECKOUT

from lobbi_hooks.analysis.project_models import all_models
from lobbi_hooks.api import LobbiError, Options
from lobbi_hooks.models.validation import parse_model
from lobbi_hooks.scan import run_on_folder

SETTING = {"lobbi.toml": 'models = ["lobbi-models/*.toml"]'}
PYTHON = 'language = "python"\n'
CALL = PYTHON + '[[call]]\nmatch = "acme.fetch"\n'
PLUGIN = """
    from pathlib import Path
    from lobbi_hooks.api import hookimpl

    @hookimpl
    def lobbi_models():
        return [Path(__file__).with_name("offered.toml")]
"""


def origins(project):
    scanned = run_on_folder(project.root, Options(phases=("health",)))
    return [model.call[0].origin for model in all_models(scanned.project) if model.call]


def test_the_users_come_first_then_plugins_then_the_built_in_ones(project, plugin, tmp_path):
    plugin(PLUGIN)
    (tmp_path / "site/offered.toml").write_text(CALL)
    marked = b"\xef\xbb\xbf" + CALL.replace("\n", "\r\n").encode()
    project.write({**SETTING, "lobbi-models/a.toml": CALL, "lobbi-models/é b.toml": marked})
    cold = origins(project)
    assert cold[:3] == [
        "lobbi-models/a.toml, [[call]] 1",
        "lobbi-models/é b.toml, [[call]] 1",
        "site/offered.toml, [[call]] 1",
    ]
    assert "python/os.toml, [[call]] 1" in cold
    assert origins(project) == cold


def test_a_pattern_may_leave_files_out(project):
    project.write({"lobbi.toml": 'models = ["m/", "!m/b.toml"]', "m/a.toml": CALL, "m/b.toml": "?"})
    assert origins(project)[0] == "m/a.toml, [[call]] 1"


def test_a_plugin_whose_file_is_missing_is_an_error(project, plugin):
    plugin(PLUGIN)
    done = project.lobbi("check")
    assert done.status == 2
    assert "offered.toml: No such file or directory; repair or uninstall" in done.err


def test_a_pattern_that_matches_no_file_is_an_error(project):
    done = project.write({**SETTING, "lobbi_models/a.toml": CALL}).lobbi("check")
    assert done.status == 2
    assert "lobbi.toml: models: 'lobbi-models/*.toml' matches no .toml file" in done.err
    assert "did you mean 'lobbi_models/a.toml'?" in done.err


def test_a_commit_is_judged_under_the_models_that_are_staged(repo):
    repo.commit({**SETTING, "lobbi-models/a.toml": CALL})
    repo.write({"lobbi-models/a.toml": CALL + "efect = 1"})
    assert repo.lobbi("check", "--staged").status == 0
    repo.git("add", "-A")
    done = repo.lobbi("check", "--staged")
    assert done.status == 2
    assert "lobbi-models/a.toml, [[call]] 1: unknown key 'efect'" in done.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "m.toml: the key 'language' is missing"),
        ("language = ", "m.toml: not valid TOML"),
        ('language = "pyton"', "m.toml: language: unknown value 'pyton'; did you mean 'python'?"),
        (PYTHON + "[[calls]]", "m.toml: unknown key 'calls'; did you mean 'call'?"),
        (PYTHON + "[call]", "m.toml: call: Expected `array`, got `table`"),
        (PYTHON + "packages = [1]", "m.toml: packages: Expected `str`, got `int`"),
        (PYTHON + "[[call]]", "m.toml, [[call]] 1: the key 'match' is missing"),
        (CALL + "[[call]]\nmach = 1", "[[call]] 2: unknown key 'mach'; did you mean 'match'?"),
        (CALL + 'sink = { knd = "sql" }', "unknown key 'sink.knd'; did you mean 'kind'?"),
        (CALL + 'sink = { kind = "sq" }', "sink.kind: unknown value 'sq'; did you mean 'sql'?"),
        (CALL + 'sanitizes = ["htm"]', "sanitizes: unknown value 'htm'; did you mean 'html'?"),
        (CALL + 'passes = [{ off = "arg0" }]', "unknown key 'passes.off'; did you mean 'of'?"),
        (CALL + 'effect = "blocks"', "effect: unknown value 'blocks'; did you mean 'blocking'?"),
        (CALL + 'origin = "x"', "[[call]] 1: unknown key 'origin'"),
        (CALL + 'orign = "x"', "unknown key 'orign'; did you mean 'own'?"),
        (CALL + 'receiver = "("', "[[call]] 1: receiver: not a regular expression"),
        (CALL + 'sink = { kind = "sql", at = "args[0]" }', "sink.at: not a selector"),
        (CALL + 'sink = { kind = "sql", at = ["arg0", "0"] }', "sink.at: not a selector"),
        (CALL + 'when = { "arg0..a" = "any" }', "when: not a selector"),
        (PYTHON + '[[type]]\nmatch = "a.{b"', "[[type]] 1: match: 'a.{b' is no access path"),
        (PYTHON + "[[type]]\nmatch = []", "[[type]] 1: match: '' is no access path"),
    ],
)
def test_a_malformed_model_names_the_file_the_key_and_the_cure(text, message):
    with pytest.raises(LobbiError) as raised:
        parse_model("m.toml", text)
    assert message in str(raised.value)


def test_the_published_schema_accepts_the_built_in_models_and_no_origin():
    schema = json.loads((CHECKOUT / "docs/schemas/model.schema.json").read_text("utf-8"))
    validator = jsonschema.Draft202012Validator(schema)
    folders = (CHECKOUT / "lobbi_hooks/models" / one for one in ("python", "javascript"))
    for file in (file for folder in folders for file in folder.glob("*.toml")):
        validator.validate(tomllib.loads(file.read_text("utf-8")))
    assert not validator.is_valid(tomllib.loads(CALL + 'origin = "x"'))
