import pytest
from surveys import Surveyed


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pay/__init__.py": '# x\n"""Takes\npayments. More."""'}, "Takes payments. | HIGH"),
        ({"pay/doc.go": "// Package pay bills.\npackage pay"}, "Package pay bills. | HIGH"),
        ({"pay/mod.rs": "//! Bills people."}, "Bills people. | HIGH"),
        ({"pay/one.py": '"""Bills people."""'}, "Bills people. | MED"),
        ({"README.md": "| `pay/` | Takes money |"}, "Takes money | HIGH"),
        ({"README.md": "- `pay/` holds the tills"}, "holds the tills | HIGH"),
        ({"README.md": "- `pay/` and the rest are built first"}, "Mostly"),
        ({"pay/a.txt": "", "pay/b.ini": ""}, "Assorted"),
        ({"CLAUDE.md": "- **pay/**: takes money"}, "takes money | HIGH"),
        ({"ARCHITECTURE.md": "├── pay/   # takes money"}, "takes money | HIGH"),
        ({"pay/README.md": "# Pay\n\nIt takes [money](x).\n"}, "It takes money. | MED"),
        ({"pay/README.md": "# Pay\n\n## Setup\n\nRun the installer now.\n"}, "Assorted"),
        ({"README.md": "- `pay`: the command that pays"}, "Mostly"),
        ({"pay/__init__.py": '"""Copyright 2020."""'}, "Assorted"),
    ],
)
def test_a_folders_purpose(project, files, expected):
    survey = Surveyed(project.write(files | {"pay/data.csv": ""}), "--no-cache")
    assert f"| {expected}" in survey.line("module-map.md", "| `pay/`")
    assert ("] pay/: " in survey["MODULES-FINDINGS.md"]) != expected.startswith(
        ("Mostly", "Assorted")
    )
