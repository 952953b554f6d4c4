import pytest
from fixing import assert_declined, assert_rewritten

REWRITTEN = {
    "with a stock loader or none": """
          import yaml
        - a = yaml.load(text)
        - b = yaml.load(text, yaml.Loader)["b"]
        - c = yaml.load(Loader=yaml.UnsafeLoader, stream=text)
        - d = [yaml.load(text, Loader=yaml.FullLoader)]
        + a = yaml.safe_load(text)
        + b = yaml.safe_load(text)["b"]
        + c = yaml.safe_load(stream=text)
        + d = [yaml.safe_load(text)]
    """,
    "over several lines": """
          import yaml
        - a = yaml.load(
        + a = yaml.safe_load(
              text,
        -     Loader=yaml.Loader,
          )
    """,
    "through aliases": """
          import yaml
          import yaml as y
        - a = y.load(text)
        + a = y.safe_load(text)
    """,
}


@pytest.mark.parametrize("sample", REWRITTEN.values(), ids=REWRITTEN)
def test_safe_load_is_applied_where_no_tag_is_in_sight(project, sample):
    project.write({"ci.yml": "a: hello! there\nif: ${{ a != b }}\nb: ['!main']\n"})
    project.write({"out.py": "import json, yaml\nyaml.safe_dump(1)\njson.dump(1, out)\n"})
    assert_rewritten(project, "B506", sample)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tags.py", "import yaml\nyaml.Loader.add_multi_constructor('!', read)"),
        ("tags.py", "from yaml import YAMLObject\nclass Dice(YAMLObject): pass"),
        ("out.py", "import yaml as y\ny.dump((1, 2))"),
        ("data/a.yaml", "size: !!python/tuple [1, 2]"),
        ("a.YML", "- [!env HOME]"),
        ("a.yml.example", "a: &b !env HOME".encode("utf-16")),
    ],
)
def test_a_tag_anywhere_in_the_project_leaves_advice(project, path, text):
    code = "import yaml\nyaml.load(text)\n"
    done = assert_declined(project.write({path: text}), "B506", code, f"{path} may")
    assert "+yaml.safe_load(text)" in done.err


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("yaml.load(text, Loader=Includes)", "its loader"),
        ("yaml.load(text, **options)", "arguments"),
        ("yaml.add_constructor('!env', read)\nyaml.load(text)", "tags"),
        ("yaml.load(\n    text,  # ours\n    yaml.Loader,\n)", "comment"),
    ],
)
def test_it_declines_where_the_result_might_differ(project, code, reason):
    assert_declined(project, "B506", f"import yaml\n{code}\n", reason)
