"""The tests that a change deletes, empties or skips."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from lobbi_hooks.core.report import Loosening
from lobbi_hooks.core.wording import count, listing
from lobbi_hooks.languages.source import Role
from lobbi_hooks.phases.tests.bodies import BODIES
from lobbi_hooks.phases.tests.js_bodies import JS_BODIES
from lobbi_hooks.project.project import Project
from lobbi_hooks.project.snapshot import Snapshot

_MOST_NAMED = 10


def deleted_tests(project: Project, bases: Sequence[Snapshot]) -> Iterator[Loosening]:
    """A test that moves to another file, or is renamed in its own, is still there."""
    head, base = project.snapshot, bases[0]
    edited = (path for path in head.differing(bases) if not path.startswith("../"))
    paths = [
        one for one in edited if project.role(one) is Role.TEST and not project.is_excluded(one)
    ]
    then, now = _tests_in(project, base, paths), _tests_in(project, head, paths)
    arrived: Counter[str] = Counter()
    for path, names in now.items():
        arrived += names - then.get(path, Counter())
    for path, names in sorted(then.items()):
        left = now.get(path, Counter())
        # A file that no longer parses fails the gate by itself.
        if left.total() < names.total() and (path in now or path not in head):
            gone, arrived = names - left - arrived, arrived - (names - left)
            if number := min(gone.total(), names.total() - left.total()):
                named = listing([f"`{one}`" for one in gone if one], _MOST_NAMED)
                lead = ": " if number == gone.total() else ", among "
                message = f"{path} loses {count(number, 'test')}{lead * bool(named)}{named}"
                yield Loosening("tests", message, path)


def _tests_in(project: Project, tree: Snapshot, paths: Sequence[str]) -> dict[str, Counter[str]]:
    scripts = project.facts_in(tree, JS_BODIES, paths)
    found = {path: Counter(one.titles) for path, one in scripts.items()}
    patterns = [f"{one}*" for one in ("test", *project.test_naming.functions)]
    for path, bodies in project.facts_in(tree, BODIES, paths).items():
        running = (
            symbol.rpartition(".")[2]
            for symbol, body in bodies.functions.items()
            if not (body.inert or body.fixture or body.empty)
            and {"", symbol.rpartition(".")[0]}.isdisjoint(bodies.disabled)
        )
        found[path] = Counter(n for n in running if any(fnmatchcase(n, p) for p in patterns))
    return found
