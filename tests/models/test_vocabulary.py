import re

from samples import CHECKOUT

from lobbi_hooks.models.loader import vocabulary


def test_every_table_is_read_by_a_rule():
    source = "".join(one.read_text("utf-8") for one in CHECKOUT.glob("lobbi_hooks/**/*.py"))
    read = set(re.findall(r"(?:vocabulary\(\)|known)\.(\w+)", source))
    assert set(vocabulary().__struct_fields__) <= read


def test_importing_the_rules_reads_no_table(project):
    code = (
        "from lobbi_hooks.plugins import Registry; from lobbi_hooks.models import loader;"
        "Registry(); print(loader._LOADED)"
    )
    assert project.run("python", "-c", code).out.strip() == "[]"
