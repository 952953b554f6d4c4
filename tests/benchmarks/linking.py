"""Times linking and judging, with every fact already cached, against the size of each project.

    python tests/benchmarks/linking.py CORPUS [--projects NAME ...] [--rounds N]

The last column is the time for each line of source, as a ratio to the first project's.
"""

import argparse
import gc
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from lobbi_hooks.api import Options, scan_folder


def measure(project: Path, rounds: int) -> tuple[int, float]:
    """The lines of source, and the median seconds that the performance phase takes on them."""
    options = Options(phases=("performance",))
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, project.name)
        shutil.copytree(project, copy, ignore=shutil.ignore_patterns(".git", ".lobbi_cache"))
        (phase,) = scan_folder(copy, options).judgement.phases
        times = []
        for number in range(rounds):
            # One more file makes a tree that has no judgement yet, and adds nothing to extract.
            (copy / f"round-{number}").touch()
            gc.collect()
            start = time.perf_counter()
            scan_folder(copy, options)
            times.append(time.perf_counter() - start)
    return phase.lines, statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--projects", nargs="+", default=["oscar", "pretalx", "wagtail"])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    gc.disable()  # the command all but does the same
    print("| Project | Lines of source | Seconds | Per line, as a ratio |\n|---|--:|--:|--:|")
    first = None
    for name in arguments.projects:
        lines, seconds = measure(arguments.corpus / name, arguments.rounds)
        first = first or seconds / lines
        print(f"| {name} | {lines:,} | {seconds:.2f} | {seconds / lines / first:.2f} |", flush=True)


if __name__ == "__main__":
    main()
