import json
import sys
from pathlib import Path

NET = Path(__file__).parents[1] / "scripts/findings_net.py"
STALL = "import time\n\nasync def poll():\n    time.sleep(1)\n"
CASES = f"[[case]]\nname = 'stall'\n[case.files]\n'jobs.py' = '''\n{STALL}'''\n"


def test_the_net_shows_what_changed_in_folders_and_cases(project):
    def net(*words):
        return project.run(sys.executable, NET, *words)

    project.write({"my app/jobs.py": STALL, "few.toml": CASES.replace("sleep", "sl<<>>eep")})
    assert net("save", "old.json", "my app", "few.toml", "--phase", "performance").status == 0
    saved = json.loads(project.read("old.json"))
    assert list(saved) == ["my app", "few/stall"]
    [line] = saved["my app"]
    assert line.startswith("blocking-in-async jobs.py:4-4 ")
    assert saved["few/stall"] == [line]
    assert not (project.root / "my app/.lobbi_cache").exists()
    same = net("diff", "old.json", "old.json")
    assert (same.status, same.out) == (0, "0 differences\n")

    project.write({"my app/jobs.py": "\n\n" + STALL})
    net("save", "new.json", "my app", "--phase", "performance")
    changed = net("diff", "old.json", "new.json")
    assert changed.status == 1
    assert changed.out.splitlines() == [
        "few/stall: scanned on one side only",
        f"- my app: {line}",
        f"+ my app: {line.replace('4-4', '5-5')}",
        "3 differences",
    ]
