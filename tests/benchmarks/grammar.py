"""Counts the statements and calls that TypeScript's own parser finds and Lobbi's does not.

    python tests/benchmarks/grammar.py node_modules/typescript FOLDER ... [--show]

It takes the JavaScript and TypeScript files that Lobbi counts as a project's own, less those in
which TypeScript finds a syntax error. It needs Node, and version 5 of the `typescript` package.
"""

import argparse
import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.javascript import SUFFIXES, Script
from lobbi_hooks.languages.javascript.tree import CALLS, is_statement
from lobbi_hooks.languages.source import OWN_CODE, Role, SourceFile

_SUFFIXES = set(SUFFIXES) - {".vue", ".svelte"}
_COLUMNS = ("files", "statements", "dropped statements", "calls", "missed calls")


def scripts_in(folder: Path) -> Iterator[Script]:
    for file in sorted(folder.rglob("*")):
        if file.suffix in _SUFFIXES and file.is_file():
            path = file.relative_to(folder).as_posix()
            try:
                script = Script(SourceFile(path, Role.SOURCE, file.read_bytes()))
            except UnreadableError:
                continue
            if script.role in OWN_CODE:
                yield script


def losses(script: Script, statements: list[int], calls: list[list]) -> dict[str, list[int]]:
    """Where each starts. A call is found only if it starts and ends where TypeScript says."""
    try:
        nodes, broken = script.tree.subtree(script.tree.root), script._parsed[1].broken
    except UnreadableError:
        return {"dropped statements": statements, "missed calls": [at for at, _ in calls]}
    kept = {node.start for node in nodes if is_statement(node)}
    spans = {(node.start, node.end) for node in script.tree.nodes(*CALLS)}
    cut = (at for at in statements if any(start <= at < end for start, end in broken))
    return {
        "dropped statements": [at for at in cut if at not in kept],
        "missed calls": [start for start, end in calls if (start, end) not in spans],
    }


def measure(folder: Path, node: subprocess.Popen, *, show: bool) -> Counter:
    totals = Counter()
    for script in scripts_in(folder):
        print(json.dumps([script.path, script.text]), file=node.stdin, flush=True)
        if found := json.loads(node.stdout.readline()):
            lost = losses(script, **found)
            totals.update({name: len(at) for name, at in (found | lost).items()}, files=1)
            for name, offsets in lost.items() if show else ():
                if lines := [script.text.encode().count(b"\n", 0, at) + 1 for at in offsets[:5]]:
                    print(f"{folder / script.path}: {len(offsets)} {name}, lines {lines}")
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("typescript", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="name each file that loses something")
    arguments = parser.parse_args()
    command = ["node", Path(__file__).with_name("typescript_parser.cjs")]
    command.append(arguments.typescript.resolve())
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:
        rows = {f.name: measure(f, node, show=arguments.show) for f in arguments.folders}
    rows["all"] = sum(rows.values(), Counter())
    print("| Project |", " | ".join(_COLUMNS), "|\n|---|" + "--:|" * len(_COLUMNS))
    for name, totals in rows.items():
        print(f"| {name} |", " | ".join(f"{totals[column]:,}" for column in _COLUMNS), "|")


if __name__ == "__main__":
    main()
