"""Apply the code of each card to a copy of its project, parse it, and scan again.

python tests/benchmarks/cards.py PROJECT...

It reads only the JSON report, and pastes `after` as a reader would. Scripts need `node`.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path


def report(root, *flags):
    command = [Path(sys.executable).with_name("lobbi"), "report", root, "--format=json", *flags]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def applied(text, change):
    imports, _, after = change["after"].rpartition("\n...\n")
    lines, start = text.splitlines(), (change["line"] or 1) - 1
    lines[start : start + len(change["before"].splitlines())] = after.splitlines()
    at = max((n + 1 for n, line in enumerate(lines) if "__future__" in line), default=0)
    lines[at:at] = imports.splitlines()
    return "\n".join([*lines, ""])


def parses(file):
    """Of other kinds of file, the scan says whether it could read them."""
    if file.suffix in (".js", ".mjs", ".cjs") and "/>" not in file.read_text("utf-8"):
        return subprocess.run(["node", "--check", file], check=False).returncode == 0
    parsers = {
        ".py": lambda text: compile(text, file, "exec"),
        ".json": json.loads,
        ".toml": tomllib.loads,
    }
    try:
        parsers.get(file.suffix, str)(file.read_text("utf-8"))
    except (SyntaxError, ValueError):
        return False
    return True


def tried(root, card, first):
    """Whether its code parses, and whether it clears a finding."""
    phase = next(one["phase"] for one in first["findings"] if one["rule"] == card["rule"])
    file = root / card["change"]["path"]
    old = file.read_bytes() if file.exists() else None
    before = report(root, f"--phase={phase}", "--count=1")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(applied((old or b"").decode("utf-8-sig"), card["change"]), "utf-8")
    after = report(root, f"--phase={phase}", "--count=1")
    is_read = parses(file) and after["skipped"] == before["skipped"]
    file.unlink() if old is None else file.write_bytes(old)
    then, now = (
        sum(1 + len(f["evidence"]) for f in one["findings"] if f["rule"] == card["rule"])
        for one in (before, after)
    )
    return is_read, now < then


def main(projects):
    totals = Counter()
    for project in map(Path, projects):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(shutil.copytree(project, Path(folder, project.name), symlinks=True))
            first = report(root)
            for card in first["suggestions"]:
                has_code = bool(card["change"]["after"])
                is_read, clears = tried(root, card, first) if has_code else (False, False)
                totals.update({"cards": 1, "with code": has_code, "parse": is_read})
                totals["clear"] += is_read and clears
                if has_code and not (is_read and clears):
                    print(f"{project.name}: {card['title']}: parses {is_read}, clears {clears}")
    print(", ".join(f"{number:d} {name}" for name, number in totals.items()))


if __name__ == "__main__":
    main(sys.argv[1:])
