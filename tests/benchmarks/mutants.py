"""Counts the mutants of the solver and the call graph that their tests leave alive.

    python tests/benchmarks/mutants.py [--seed N] [--count N] [--commit REV]

It needs mutmut 3.10, whose mutants it samples. Each runs in a fork, on a copy of the commit,
against the tests that cover its lines, until one fails.
"""

import argparse
import ast
import contextlib
import difflib
import gc
import importlib
import inspect
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import reduce
from pathlib import Path

import coverage
import pytest
from _pytest.runner import runtestprotocol

SOURCES = "lobbi_hooks/analysis/dataflow/*.py"
TESTS = (
    "tests/analysis/dataflow",
    "tests/models",
    "tests/phases/security/test_unvalidated_input*.py",
    "tests/phases/security/test_xss_sink*.py",
)
VERDICTS = {0: "alive", 1: "killed", -signal.SIGPROF: "timed out"}


def mutants():
    """Like mutmut itself, this leaves out the code that runs at import."""
    from mutmut.mutation.file_mutation import create_mutations

    for path in sorted(Path().glob(SOURCES)):
        module, mutations, *_ = create_mutations(str(path), path.read_text("utf-8"))
        for mutation in mutations:
            if hasattr(mutation.contained_by_top_level_function, "params"):
                yield path, module, mutation


def functions(path, namespace):
    """The functions and methods that a module defines, by qualified name."""
    for node in ast.parse(path.read_text("utf-8")).body:
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        for member in (one for one in members if isinstance(one, ast.FunctionDef)):
            names = [member.name] if member is node else [node.name, member.name]
            found = reduce(getattr, names[1:], namespace[names[0]])
            if inspect.isfunction(function := getattr(found, "__func__", found)):
                yield function


def install(path, text):
    """Changes the loaded function in place, so that every reference to it runs the mutant."""
    loaded = vars(importlib.import_module(".".join(path.with_suffix("").parts)))
    assert path.samefile(loaded["__file__"])
    versions = []
    for source in (path.read_text("utf-8"), text):
        namespace = {"__name__": loaded["__name__"]}
        exec(compile(source, loaded["__file__"], "exec"), namespace)
        versions.append(functions(path, namespace))
    for function, old, new in zip(functions(path, loaded), *versions, strict=True):
        function.__code__ = new.__code__
        for name in ("__defaults__", "__kwdefaults__"):
            if repr(getattr(old, name)) != repr(getattr(new, name)):
                setattr(function, name, getattr(new, name))


def passes(item, following):
    return not any(one.failed for one in runtestprotocol(item, log=False, nextitem=following))


class Trial:
    """A pytest plugin that takes the place of its loop."""

    def __init__(self, sample):
        self.sample = sample
        self.seconds = {}
        self.verdicts = Counter()
        self.coverage = coverage.Coverage(data_file=None, include=SOURCES, config_file=False)

    def pytest_runtestloop(self, session):
        assert not session.testsfailed
        self.run_unmutated(session.items)
        gc.freeze()
        for path, module, mutation in self.sample:
            text = module.deep_replace(mutation.original_node, mutation.mutated_node).code
            verdict = self.verdict(path, text, self.covering(path, mutation))
            self.verdicts[verdict] += 1
            print(f"{verdict}: {path}:{mutation.source_span.start_line}", flush=True)
            if verdict == "alive":
                lines = difflib.unified_diff(module.code.split("\n"), text.split("\n"), n=0)
                print(*list(lines)[3:], sep="\n", flush=True)
        return True

    def run_unmutated(self, items):
        with self.coverage.collect():
            for item, following in zip(items, [*items[1:], None], strict=True):
                self.coverage.switch_context(item.nodeid)
                start = time.process_time()
                if passes(item, following):
                    self.seconds[item] = time.process_time() - start
                else:
                    print(f"left out, as it fails with no mutant: {item.nodeid}")

    def covering(self, path, mutation):
        """Fastest first. Where the lines leave no trace, their statement stands for them."""
        contexts = self.coverage.get_data().contexts_by_lineno(str(path.resolve()))
        span = mutation.removed_span or mutation.source_span
        lines = range(span.start_line, span.end_line + 1)
        if not any(line in contexts for line in lines):
            nodes = ast.walk(ast.parse(path.read_text("utf-8")))
            spans = [range(n.lineno, n.end_lineno + 1) for n in nodes if isinstance(n, ast.stmt)]
            lines = min((one for one in spans if span.start_line in one), key=len, default=lines)
        names = {name for line in lines for name in contexts.get(line, ())}
        return sorted((one for one in self.seconds if one.nodeid in names), key=self.seconds.get)

    def verdict(self, path, text, items):
        if child := os.fork():
            return VERDICTS[os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])]
        status = 2
        try:
            resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
            install(path, text)
            status = 0 if all(map(self.passes_in_time, items, [*items[1:], None])) else 1
        finally:
            os._exit(status)

    def passes_in_time(self, item, following):
        signal.setitimer(signal.ITIMER_PROF, 5 + 10 * self.seconds[item])
        return passes(item, following)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--commit", default="HEAD")
    options = parser.parse_args()
    archive = subprocess.check_output(["git", "archive", options.commit])
    temporary = tempfile.TemporaryDirectory
    with temporary() as copy, temporary() as projects, contextlib.chdir(copy):
        subprocess.run(["tar", "x"], input=archive, check=True)
        sys.path.insert(0, copy)
        Path("setup.cfg").write_text("[mutmut]\nsource_paths = lobbi_hooks\n")
        every = list(mutants())
        trial = Trial(random.Random(options.seed).sample(every, options.count))
        tests = [str(path) for pattern in TESTS for path in sorted(Path().glob(pattern))]
        quiet = ["-qq", "-s", "--tb=no", "-o", "tmp_path_retention_policy=failed"]
        pytest.main([*tests, *quiet, f"--basetemp={projects}"], plugins=[trial])
    print(f"{dict(trial.verdicts)} of {options.count}, drawn from {len(every)}")


if __name__ == "__main__":
    main()
