"""The part that a file plays, as far as paths tell, and the files that the user excludes."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct

from lobbi_hooks.core.errors import UnreadableError
from lobbi_hooks.languages.source import OWN_CODE, Role
from lobbi_hooks.project.attributes import generated_patterns
from lobbi_hooks.project.cache import Cache
from lobbi_hooks.project.inputs import derived
from lobbi_hooks.project.pytest_naming import PytestNaming, naming_of
from lobbi_hooks.project.snapshot import Snapshot

_VENDOR_FOLDERS = (
    r"(?i)_?vendor(ed|s)?|third[_-]?party|3rdparty|node_modules|bower_components|site-packages"
    r"|\.?venv"
)
_STATIC_FOLDERS = frozenset({"static", "public", "assets", "www", "wwwroot"})
_PACKAGE_FILES = (
    *("bower.json", ".bower.json"),
    *(name + end for name in ("LICENSE", "license", "MIT-LICENSE") for end in ("", ".txt", ".md")),
)
_GENERATED_FOLDERS = frozenset({"generated", "_generated", "__generated__"})
_GENERATED_NAMES = r".*(_pb2|_pb2_grpc|_generated|\.generated|\.min)\.\w+|versioneer\.py"
_MIGRATION_FOLDERS = frozenset({"migrations", "south_migrations", "alembic"})
_TEST_FOLDERS = (
    r"(?i)(\w+[_-])?tests|tests[_-]\w+|__tests__|testing|e2e|unittests?|(unit|integration)[_-]test"
    r"|test([_-]?(suite|utils|app|project|data))?"
)
_KINDS_OF_SUITE = ("unit", "integration", "functional", "smoke", "acceptance")
_TEST_NAMES = r"(tests?_.*|.*_tests?|tests?|conftest)\.py"
# A marketplace's `vendor` app is the project's own.
_APP_FILES = ("models.py", "views.py", "apps.py", "urls.py", "admin.py")
# Folders such as `dist` and `lib` say of a script or a page what they do not of Python.
_FOR_THE_WEB = r"(?i)\.([cm]?[jt]s|[jt]sx|vue|svelte|html?|djhtml|j2|jinja2?)$"
_BUILT_PATH = r"""(?x)
    (^|/)(dist(-\w+)?|\.next|\.nuxt|\.output|\.svelte-kit|\.docusaurus|storybook-static
        |lcov-report|htmlcov|_build|_site|staticfiles|webpack_bundles)/
    | ^(?!(.*/)?(src|app|pages|routes|templates)/)(.*/)?(build|out|coverage)/
    | [.-](min|bundle|umd|chunk|gen|pack|packed)\.\w+$ | (^|/)bundle\.js$ | _pb\.\w+$
    | (^|/)(next-env\.d\.ts|mockServiceWorker\.js|auto-imports\.d\.ts)$"""
_COPIED_PATH = r"""(?xi)
    (^|/)(\.yarn|\.pnp\.[cm]?js|jspm_packages|flow-typed|node_modules)(/|$)
    | (^|/)(static|public|assets|media|www|wwwroot)/(.+/)?(libs?|libraries|external|bower)/
    | [-_.@]v?\d+\.\d+\.\d+[\w.-]*(/|\.js$)
    | (^|/)(jquery([.-][\w.-]+)?|bootstrap-[\w.-]+|modernizr[\w.-]*|html5shiv|moment-[\w.-]+)\.js$
    | (^|/)(static|public|assets)/(.+/)?(tiny_?mce|ckeditor\d?|codemirror|mathjax|select2|ace)/"""
_TEST_PATH = r"""(?x)
    [.-](test|spec|cy|e2e|stories|story|test-d|bench)\.\w+$ | _(test|spec)\.\w+$
    | (^|/)(__mocks__|__fixtures__|cypress|playwright|spec|specs|\.storybook|stories)/
    | (^|/)(tests?|setupTests|(jest|vitest|test)[.-]setup|test-?[uU]tils)\.\w+$"""
_SCAFFOLD = r"\{\{[^/]+}}|\{%[^/]+%}"
_ASIDE = (
    r"(^|/)(docs?|documentation|examples?|samples?|demos?|benchmarks?|ci|\.\w+"
    r"|(project|app)[-_]templates?|[^/]*\{\{[^/]*)/"
)


def is_aside(path: str) -> bool:
    """It lies in documentation, examples or the like, which are no product of their own."""
    return re.search(_ASIDE, path) is not None


def is_scaffold(path: str) -> bool:
    """Its path is itself a template, as cookiecutter's and copier's are: it is not yet code."""
    return re.search(_SCAFFOLD, path) is not None


class Guess(Struct, frozen=True, array_like=True):
    """A file's role as its path suggests it."""

    role: Role
    why: str = ""
    folder: str = ""
    """The folder whose name gave it the role, with a final slash."""


_SOURCE = Guess(Role.SOURCE)
_NO_NAMING = PytestNaming((), (), ())
_WEB_PATHS = (
    (_BUILT_PATH, Role.GENERATED, "its path is that of built code"),
    (_COPIED_PATH, Role.VENDORED, "its path is that of a copied library"),
    (_TEST_PATH, Role.TEST, "its path is that of a test"),
)


class _Kept(Struct, frozen=True):
    test_naming: PytestNaming
    generated: list[str]
    guesses: dict[str, Guess]
    """Of the files that are not source."""


def roles_in(snapshot: Snapshot, cache: Cache, own: Collection[str]) -> "Roles":
    """The guesses are kept for as long as the paths and the settings behind them stay the same."""

    def is_published(path: str) -> bool:
        from lobbi_hooks.languages.javascript.provenance import is_library

        try:
            return is_library(snapshot.read(path).decode("utf-8-sig", "replace"))
        except UnreadableError:
            return False

    def guess_all() -> _Kept:
        naming, generated = naming_of(snapshot), generated_patterns(snapshot)
        guess = Roles(snapshot, naming, generated, is_published).guess
        paths = (*snapshot.paths, *snapshot.surroundings)
        return _Kept(naming, generated, {p: guess(p) for p in paths if guess(p) != _SOURCE})

    kept = derived(cache, snapshot, _Kept, guess_all, "roles")
    roles = Roles(snapshot, kept.test_naming, kept.generated, is_published)
    roles.guesses = dict.fromkeys(snapshot.paths, _SOURCE) | kept.guesses
    roles.guesses |= dict.fromkeys(own, _SOURCE)
    return roles


class Roles:
    def __init__(
        self,
        paths: Container[str],
        test_naming: PytestNaming = _NO_NAMING,
        generated: Sequence[str] = (),
        is_published: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """`is_published` tells whether a script opens as a published library does."""
        self.test_naming = test_naming
        # `*.py` relies on pytest's being pointed at a folder, and says nothing of a name.
        self._test_files = [
            glob for glob in test_naming.files if not fnmatchcase("module.py", glob)
        ]
        self._paths = paths
        self._is_published = is_published
        self._generated = generated
        self._folders: dict[str, Guess] = {"": _SOURCE}
        self.guesses: dict[str, Guess] = {}

    def guess(self, path: str) -> Guess:
        return self.guesses.get(path) or self.guesses.setdefault(path, self._guess(path))

    def of(self, path: str) -> Role:
        return self.guess(path).role

    def of_each(self, paths: Iterable[str]) -> dict[str, Role]:
        return {path: (self.guesses.get(path) or self.guess(path)).role for path in paths}

    def _guess(self, path: str) -> Guess:
        folder, _, name = path.rpartition("/")
        guess = self._of_folder(folder)
        if guess.role is not Role.VENDORED and matcher(self._generated)(path):
            return Guess(Role.GENERATED, ".gitattributes marks it so")
        if guess.role is not Role.VENDORED and re.fullmatch(_GENERATED_NAMES, name):
            return Guess(Role.GENERATED, "it is named as a generator's output is")
        if guess.role in OWN_CODE and re.search(_FOR_THE_WEB, name):
            for pattern, role, why in _WEB_PATHS:
                if role is not guess.role and re.search(pattern, path):
                    return Guess(role, why)
        if guess.role is Role.SOURCE and self._is_test_name(name):
            return Guess(Role.TEST, "it is named as a test is")
        return guess

    def _is_test_name(self, name: str) -> bool:
        is_usual = re.fullmatch(_TEST_NAMES, name) is not None
        return is_usual or any(fnmatchcase(name, pattern) for pattern in self._test_files)

    def _of_folder(self, folder: str) -> Guess:
        if folder not in self._folders:
            parent, _, name = folder.rpartition("/")
            above = self._of_folder(parent)
            role = self._below(above.role, folder, name)
            own = Guess(role, f"it lies in {folder}/", f"{folder}/")
            self._folders[folder] = above if role is above.role else own
        return self._folders[folder]

    def _below(self, inherited: Role, folder: str, name: str) -> Role:
        if inherited in (Role.VENDORED, Role.GENERATED):
            return inherited
        if (re.fullmatch(_VENDOR_FOLDERS, name) and not self._is_app(folder)) or self._is_copy(
            folder
        ):
            return Role.VENDORED
        if name in _GENERATED_FOLDERS:
            return Role.GENERATED
        # A clinic's `lab_tests` app is no test suite.
        is_app = name.endswith("_tests") and all(
            f"{folder}/{n}" in self._paths for n in _APP_FILES[:2]
        )
        is_suite = name in _KINDS_OF_SUITE and f"{folder}/conftest.py" in self._paths
        if is_suite or (re.fullmatch(_TEST_FOLDERS, name) and not is_app):
            return Role.TEST
        if name in _MIGRATION_FOLDERS and inherited is Role.SOURCE:
            return Role.MIGRATION
        return inherited

    def _is_copy(self, folder: str) -> bool:
        """A static folder that is named for a script in it, and is laid out as a release."""
        *above, name = folder.split("/")
        # Django's apps keep their own files in `shop/static/shop`.
        if _STATIC_FOLDERS.isdisjoint(above) or name in above:
            return False
        stems = (name, *re.split(r"[-.]", name)[:1])
        places = (f"{folder}/{inner}{stem}" for inner in ("", "dist/") for stem in stems)
        scripts = [place for place in places if f"{place}.js" in self._paths]
        if scripts and any(f"{folder}/{file}" in self._paths for file in _PACKAGE_FILES):
            return True
        return any(f"{s}.min.js" in self._paths and self._is_published(f"{s}.js") for s in scripts)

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

    return cache(
        GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns).match_file
    )
