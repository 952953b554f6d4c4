"""The part that a file plays, as far as paths tell, and the files that the user excludes."""

import re
from collections.abc import Callable, Container, Sequence
from fnmatch import fnmatchcase
from functools import cache

from lobbi_hooks.core.regex import regex
from lobbi_hooks.languages.source import Role

_VENDOR_FOLDERS = regex(
    r"_?vendor(ed|s)?|third[_-]?party|3rdparty|node_modules|bower_components|site-packages|\.?venv",
    re.IGNORECASE,
)
_GENERATED_FOLDERS = frozenset({"generated", "_generated", "__generated__"})
_GENERATED_NAMES = regex(r".*(_pb2|_pb2_grpc|_generated|\.generated|\.min)\.\w+|versioneer\.py")
_MIGRATION_FOLDERS = frozenset({"migrations", "south_migrations", "alembic"})
_TEST_FOLDERS = regex(
    r"(\w+[_-])?tests|tests[_-]\w+|__tests__|testing|e2e|unittests?|(unit|integration)[_-]test"
    r"|test([_-]?(suite|utils|app|project|data))?",
    re.IGNORECASE,
)
_TEST_NAMES = regex(r"(tests?_.*|.*_tests?|tests?|conftest)\.py")
# A marketplace's `vendor` app is the project's own.
_APP_FILES = ("models.py", "views.py", "apps.py", "urls.py", "admin.py")
_ASIDE = regex(
    r"(^|/)(docs?|documentation|examples?|samples?|demos?|benchmarks?|ci|\.\w+"
    r"|(project|app)[-_]templates?|[^/]*\{\{[^/]*)/"
)


def is_aside(path: str) -> bool:
    """It lies in documentation, examples or the like, which are no product of their own."""
    return _ASIDE.search(path) is not None


class Roles:
    def __init__(
        self, paths: Container[str], test_files: Sequence[str] = (), generated: Sequence[str] = ()
    ) -> None:
        """`test_files` are the project's own patterns for the names of test files."""
        # `*.py` relies on pytest's being pointed at a folder, and says nothing of a name.
        self._test_files = [one for one in test_files if not fnmatchcase("module.py", one)]
        self._paths = paths
        self._is_marked_generated = matcher(generated)
        self._folders: dict[str, Role] = {"": Role.SOURCE}

    def of(self, path: str) -> Role:
        folder, _, name = path.rpartition("/")
        role = self._of_folder(folder)
        is_generated = _GENERATED_NAMES.fullmatch(name) or self._is_marked_generated(path)
        if is_generated and role is not Role.VENDORED:
            return Role.GENERATED
        if role is Role.SOURCE and self._is_test_name(name):
            return Role.TEST
        return role

    def _is_test_name(self, name: str) -> bool:
        is_usual = _TEST_NAMES.fullmatch(name) is not None
        return is_usual or any(fnmatchcase(name, pattern) for pattern in self._test_files)

    def _of_folder(self, folder: str) -> Role:
        if folder not in self._folders:
            parent, _, name = folder.rpartition("/")
            self._folders[folder] = self._below(self._of_folder(parent), folder, name)
        return self._folders[folder]

    def _below(self, inherited: Role, folder: str, name: str) -> Role:
        if inherited in (Role.VENDORED, Role.GENERATED):
            return inherited
        if _VENDOR_FOLDERS.fullmatch(name) and not self._is_app(folder):
            return Role.VENDORED
        if name in _GENERATED_FOLDERS:
            return Role.GENERATED
        # A clinic's `lab_tests` app is no test suite.
        is_app = name.endswith("_tests") and all(
            f"{folder}/{n}" in self._paths for n in _APP_FILES[:2]
        )
        if _TEST_FOLDERS.fullmatch(name) and not is_app:
            return Role.TEST
        if name in _MIGRATION_FOLDERS and inherited is Role.SOURCE:
            return Role.MIGRATION
        return inherited

    def _is_app(self, folder: str) -> bool:
        return any(f"{folder}/{name}" in self._paths for name in _APP_FILES)


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path matches patterns written as in `.gitignore`."""
    return _matcher(tuple(patterns))


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return cache(GitIgnoreSpec.from_lines(one.removeprefix("./") for one in patterns).match_file)
