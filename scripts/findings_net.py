"""Save the findings of many projects, and diff two saved sets, to see what a change alters.

A source is a project's folder, or a TOML file of cases: each `[[case]]` has a `name` and a table
`files` of paths and texts, and may say under `save` with which `encoding` and `newline` to write
a file. `<<>>` is removed from the texts. Scans use no cache and leave the projects as they were.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# For a case without settings, unless it says `defaults = true`.
COUNT_EVERYTHING = "".join(
    f"[rules.{rule}]\nlimit = 0\n" for rule in ("todo-density", "debug-output", "any-type")
)


def write_case(case: dict[str, Any], root: Path) -> None:
    settings = {} if case.get("defaults") else {"lobbi.toml": COUNT_EVERYTHING}
    for path, text in (settings | case["files"]).items():
        how = {"encoding": "utf-8", "newline": "\n"} | case.get("save", {}).get(path, {})
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text.replace("<<>>", ""), **how)
    git = ["git", "-c", "user.name=case", "-c", "user.email=case@example.com"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "case"]):
        subprocess.run(git + step, cwd=root, check=True, capture_output=True)


def projects(sources: list[Path]) -> Iterator[tuple[str, Path]]:
    for source in sources:
        if source.is_dir():
            yield source.resolve().name, source
            continue
        for case in tomllib.loads(source.read_text("utf-8"))["case"]:
            with tempfile.TemporaryDirectory() as folder:
                write_case(case, Path(folder))
                yield f"{source.stem}/{case['name']}", Path(folder)


def scan(command: list[str], root: Path) -> list[str]:
    """A line for each finding, and for whatever was not checked."""
    done = subprocess.run([*command, str(root)], capture_output=True, encoding="utf-8")
    if not done.stdout:
        sys.exit(f"{root}: exit status {done.returncode}: {done.stderr.strip()}")
    report = json.loads(done.stdout)
    finding = "{rule} {path}:{line}-{end_line} {id} {confidence}"
    return sorted(
        [
            *map(finding.format_map, report["findings"]),
            *map("skipped {path}".format_map, report["skipped"]),
            *map("crashed {rule} {path}".format_map, report["crashes"]),
        ]
    )


def save(options: argparse.Namespace) -> int:
    command = [*shlex.split(options.lobbi), "report", "--format=json", "--level=3", "--no-cache"]
    command += [f"--phase={options.phase}"] if options.phase else []
    saved: dict[str, list[str]] = {}
    for name, root in projects(options.sources):
        if name in saved:
            sys.exit(f"two projects are named {name}")
        saved[name] = scan(command, root)
    options.output.write_text(json.dumps(saved, indent=1) + "\n", "utf-8")
    print(f"{sum(map(len, saved.values()))} findings in {len(saved)} projects")
    return 0


def diff(options: argparse.Namespace) -> int:
    old, new = (json.loads(file.read_text("utf-8")) for file in (options.old, options.new))
    changes = [f"{name}: scanned on one side only" for name in sorted(old.keys() ^ new.keys())]
    for name in sorted(old.keys() & new.keys()):
        before, after = Counter(old[name]), Counter(new[name])
        changes += [f"- {name}: {line}" for line in (before - after).elements()]
        changes += [f"+ {name}: {line}" for line in (after - before).elements()]
    print(*changes, f"{len(changes)} differences", sep="\n")
    return int(bool(changes))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    saving = commands.add_parser("save", help="scan, and save rule, place, id and confidence")
    saving.add_argument("output", type=Path)
    saving.add_argument("sources", type=Path, nargs="+", help="project folders and case files")
    saving.add_argument("--lobbi", default="lobbi", help="the command to scan with")
    saving.add_argument("--phase", help="only this phase")
    saving.set_defaults(run=save)
    diffing = commands.add_parser("diff", help="print what differs; exits 1 if anything does")
    diffing.add_argument("old", type=Path)
    diffing.add_argument("new", type=Path)
    diffing.set_defaults(run=diff)
    options = parser.parse_args()
    return int(options.run(options))


if __name__ == "__main__":
    sys.exit(main())
