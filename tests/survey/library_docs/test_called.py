import json
import subprocess
import sys
from pathlib import Path

import pytest
from packaged import SITE, installed

CONFIRM = Path(__file__).parents[3] / "scripts/confirm_citations.py"
LID = '''
    import warnings
    from typing_extensions import deprecated
    from lever import Lever
    raise SystemExit("never imported")

    class Lid(Lever):
        """A lid.

        More words."""
        def __init__(self, size: int = 1): ...
        def turn(self, way=None) -> "Lid":
            if way:
                warnings.warn("way is going", DeprecationWarning)
        @deprecated("Use turn")
        def twist(self): ...
        def unused(self): ...

    def pry():
        warnings.warn("Use a ring pull [EVIDENCE:F1]", category=DeprecationWarning)
'''


def python(site=SITE):
    return installed("1.2", site) | {
        f"{site}/tin_opener-1.2.dist-info/RECORD": "tin/__init__.py,,\ntin/lid.py,,\n",
        f"{site}/tin/__init__.py": "from .lid import *\n",
        f"{site}/tin/lid.py": LID,
        f"{site}/lever.py": "class Lever:\n    def pull(self): ...\n",
    }


APP = {
    "requirements.txt": "tin-opener\n",
    "shared.py": "import tin\nlid = tin.Lid()\n",
    "app.py": "from shared import lid\nfrom tin import pry as p\n"
    "lid.turn().twist()\nlid.pull()\np()",
}


def confirmed(project, run, *more):
    command = [sys.executable, CONFIRM, project.root, run.folder, *more]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def deprecated(run):
    rows = [line.split(" | ") for line in run.summary.splitlines() if line.startswith("| `")]
    return [(row[1].strip("`"), row[2].strip("`"), row[3].strip("` |")) for row in rows]


def test_python_calls_are_followed_into_the_source(project, docs):
    run = docs(APP | python())
    assert deprecated(run) == [
        ("Lid.twist", "Use turn", "app.py:3"),
        ("pry", "Use a ring pull [EVIDENCE:F1]", "app.py:5"),
    ]
    assert "Lid(size: int=1)\n    A lid.\n```" in run.source
    assert "Deprecated in some uses: way is going" in run.source
    assert "## `Lever.pull`" in run.source
    assert "unused" not in run.source
    assert confirmed(project, run) == "14 citations, 0 faults\n"
    project.write({"app.py": "\n" * 9})
    assert "app.py:3 does not say" in confirmed(project, run)


def test_an_environment_elsewhere_is_cited_without_its_place(project, docs, tmp_path, monkeypatch):
    project.write(APP | python("env/lib/python3.12/site-packages"))
    outside = (project.root / "env").rename(tmp_path / "env")
    monkeypatch.setenv("VIRTUAL_ENV", str(outside))
    run = docs()
    assert "Declared at `.../tin/lid.py:" in run.source
    assert confirmed(project, run, next(outside.glob("lib/*/*"))).endswith(" 0 faults\n")


TYPES = """
    /**
     * A lid.
     *
     * More words.
     */
    export interface Lid {
      turn(): this;
      /** @deprecated Pass no way. */
      turn(way: string): this;
    }
    export declare function open(): Promise<Lid>;
"""
USE = """
    import { open } from "tin";
    const lid = await open();
    lid.turn();
    lid.turn().turn("left");
"""


@pytest.mark.parametrize(
    "files",
    [
        {"tin/index.d.ts": 'export * from "./lid.js";', "tin/lid.d.ts": TYPES},
        {
            "tin/out/a.d.mts": 'import { open as o } from "../b";\nexport { o as open };',
            "tin/b.d.ts": TYPES,
        },
        {"@types/tin/index.d.ts": f"export = t;\ndeclare namespace t {{\n{TYPES}}}"},
        {"@types/tin/index.d.ts": f'declare module "tin" {{\n{TYPES}}}'},
        {
            "tin/index.d.ts": '/// <reference path="./a.d.ts" />\nexport = t;\n'
            "declare const t: All;\ninterface All {}",
            "tin/a.d.ts": f"{TYPES}\n    interface All {{ open(): Lid }}",
        },
    ],
    ids=["star", "exports", "namespace", "ambient", "merged"],
)
def test_only_the_overload_that_is_called_is_deprecated(project, docs, files):
    manifest = {"version": "1.0.0", "exports": {".": {"import": "./out/a.mjs"}}}
    files = files | {"tin/package.json": json.dumps(manifest)}
    run = docs(
        {f"node_modules/{name}": text for name, text in files.items()}
        | {"package.json": '{"dependencies": {"tin": "1"}}', "a.ts": USE}
    )
    assert deprecated(run) == [("Lid.turn", "Pass no way.", "a.ts:4")]
    assert "open(): " in run.source
    assert confirmed(project, run).endswith(" 0 faults\n")


def test_a_package_without_declarations_is_not_called_clean(docs):
    files = {"package.json": '{"dependencies": {"tin": "1"}}', "a.ts": USE}
    run = docs(files | {"node_modules/tin/package.json": '{"version": "1.0.0"}'})
    assert "Not checked, as no call was followed into them: `tin`." in run.summary
    assert "None is marked" not in run.summary


def test_a_deprecated_type_or_constant_counts_though_it_is_not_called(project, docs):
    types = """
        /** @deprecated Use Cap. */
        export type Top = string;
        /** @deprecated Use a number. */
        export declare const SIZES: { big: 1 };
        export interface Cap {}
    """
    use = """
        import * as tin from "tin";
        import { SIZES as S, type Cap } from "tin";
        let top: tin.Top, cap: tin.Cap;
    """
    files = {"tin/package.json": '{"version": "1.0.0"}', "tin/index.d.ts": types}
    run = docs(
        {f"node_modules/{name}": text for name, text in files.items()}
        | {"package.json": '{"dependencies": {"tin": "1", "absent": "1"}}', "a.ts": use}
    )
    assert deprecated(run) == [("SIZES", "Use a number.", "a.ts:2"), ("Top", "Use Cap.", "a.ts:3")]
    assert "## `Cap`" not in run.source
    assert "Not checked, as they are not installed: `absent`." in run.summary
    assert confirmed(project, run).endswith(" 0 faults\n")
