import pytest
from fixing import assert_advised, assert_declined

ADVISED = {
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


@pytest.mark.parametrize("sample", ADVISED.values(), ids=ADVISED)
def test_safe_load_is_only_advised(project, sample):
    assert_advised(project, "B506", sample, "tags")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("yaml.load(text, Loader=Includes)", "its loader"),
        ("yaml.load(text, Loader=yaml.BaseLoader)", "its loader"),
        ("yaml.load(text, **options)", "arguments"),
        ("yaml.add_constructor('!env', read)\nyaml.load(text)", "tags"),
        ("yaml.load(\n    text,  # ours\n    yaml.Loader,\n)", "comment"),
    ],
)
def test_it_declines_where_the_result_might_differ(project, code, reason):
    assert_declined(project, "B506", f"import yaml\n{code}\n", reason)
