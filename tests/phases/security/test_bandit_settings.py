import pytest

CODE = {"app.py": "eval(a)\nexec(a)\n", "lib/old.py": "eval(a)\n", "library.py": "exec(a)\n"}
ALL = {("app.py", "B307"), ("app.py", "B102"), ("lib/old.py", "B307"), ("library.py", "B102")}
ONLY_EXEC = {one for one in ALL if one[1] == "B102"}
OUTSIDE_LIB = ALL - {("lib/old.py", "B307")}


def found(project, files):
    return {(one.path, one.rule) for one in project.write(files).scan("security").findings}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": '[tool.bandit]\nskips = ["B307", "B410"]'}, ONLY_EXEC),
        ({"pyproject.toml": '[tool.bandit]\ntests = ["B102"]'}, ONLY_EXEC),
        ({"pyproject.toml": '[tool.bandit]\nskips = ["B001"]'}, ONLY_EXEC),
        ({"pyproject.toml": '[tool.bandit]\nexclude_dirs = ["/lib/"]'}, OUTSIDE_LIB),
        ({"pyproject.toml": '[tool.bandit]\nexclude_dirs = ["*/old.py"]'}, OUTSIDE_LIB),
        ({".bandit": "[bandit]\nskips: B101, B307"}, ONLY_EXEC),
        ({".bandit": '[bandit]\nskips = ["B307"]'}, ONLY_EXEC),
        ({".bandit": "[bandit]\r\nskips = B307\r\n".encode("utf-8-sig")}, ONLY_EXEC),
        ({".bandit": "[bandit]\nexclude = lib,"}, OUTSIDE_LIB),
        ({".bandit": "skips:\n  - B307"}, ONLY_EXEC),
        ({".bandit": "# nothing yet"}, ALL),
        ({".bandit": "[bandit]\nconfigfile = ./ci/b.yml", "ci/b.yml": "tests: [B102]"}, ONLY_EXEC),
        (
            {".bandit": "[bandit]\nconfigfile=b.toml", "b.toml": "tool.bandit.skips = ['B307']"},
            ONLY_EXEC,
        ),
    ],
)
def test_settings_apply_even_to_cached_files(project, files, expected):
    assert found(project, CODE) == ALL
    assert found(project, files) == expected


def test_a_plugin_takes_its_options_and_keeps_its_other_defaults(project):
    code = {"a.py": "import sh, subprocess\nsh.call(a)\nsubprocess.call(a, shell=True)\n"}
    options = {"pyproject.toml": '[tool.bandit.shell_injection]\nshell = ["sh.call"]'}
    assert found(project, code | options) == {("a.py", "B605"), ("a.py", "B602")}
    assert found(project, {"pyproject.toml": ""}) == {("a.py", "B602")}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("pyproject.toml", "[tool]\nbandit = 1", "tool.bandit: should be a table"),
        ("pyproject.toml", "[tool.bandit]\nskips = 'B101'", "tool.bandit.skips: should be a list"),
        ("pyproject.toml", "[tool.bandit.assert_used]\nskips = 1", "tool.bandit.assert_used.skips"),
        ("pyproject.toml", "[tool.bandit]\ntests = ['eval']", "tool.bandit.tests: names none"),
        (".bandit", "[bandit]\ntests = B102\nskips = B102", "tests: B102 is in skips too"),
        (".bandit", "[bandit]\nskips", "line 2 is not valid INI"),
        (".bandit", "[bandit]\nskips = B101\nskips = B102", "skips: is given twice"),
        (".bandit", "[other]", "has no [bandit] section"),
        (".bandit", "[bandit]\nconfigfile = gone.yml", "configfile: there is no gone.yml"),
        (".bandit", "skips = B101", "should be YAML keys"),
        (".bandit", "skips: [B101", "not valid YAML on line 1"),
    ],
)
def test_broken_settings_name_the_file_and_the_key(project, name, text, message):
    done = project.write(CODE | {name: text}).lobbi("report", "--phase", "security")
    assert done.status == 2
    assert f"{name}: {message}" in done.err
