"""Monkeypatching other modules for the length of a session, without importing any of them."""

import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import PurePath
from types import CodeType, FunctionType, MethodDescriptorType, ModuleType
from typing import Any, ParamSpec, TypeVar

from lobbi_pytest.watch.recording.in_place import WrapperOf, wrap_function, wrap_inherited_builtin

Given = ParamSpec("Given")
Result = TypeVar("Result")
Installer = Callable[[Any], object]
Rewriter = Callable[[CodeType], CodeType]


def describe(error: Exception) -> str:
    """Its kind and where it was raised. Its text is left out: it may quote a value."""
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    return f"{type(error).__name__} at {PurePath(frame.f_code.co_filename).name}:{line}"


class Patches:
    """It is also a finder of modules, in order to learn of each import as it happens."""

    def __init__(self, faults: set[str]) -> None:
        self._faults = faults
        self._undoing = ExitStack()
        self._waiting: dict[str, list[Installer]] = {}
        self._rewriters: dict[str, Rewriter] = {}
        sys.meta_path.insert(0, self)
        self.on_undo(lambda: sys.meta_path.remove(self) if self in sys.meta_path else None)

    def guarded(self, action: Callable[Given, Result]) -> Callable[Given, Result | None]:
        """A fault in the action is noted, and never reaches the test."""

        def run(*arguments: Given.args, **keywords: Given.kwargs) -> Result | None:
            try:
                return action(*arguments, **keywords)
            except RecursionError:
                return None  # the test is at its own limit
            except Exception as error:
                self._faults.add(describe(error))
                return None

        return run

    def wrap(self, owner: Any, name: str, wrapper_of: WrapperOf) -> None:
        """Anything but a function or a method is a test's own double, and is left alone."""
        original = getattr(owner, name)
        if isinstance(original, FunctionType):
            self.on_undo(wrap_function(original, wrapper_of))
        elif isinstance(original, MethodDescriptorType) and name not in vars(owner):
            self.on_undo(wrap_inherited_builtin(owner, name, wrapper_of))

    def before(self, owner: type, name: str, notice: Callable[..., object]) -> None:
        """Call `notice` with the positional arguments of each call of a method."""
        safely = self.guarded(notice)

        def wrapper_of(original: Callable[..., object]) -> Callable[..., object]:
            def wrapper(*arguments: object, **keywords: object) -> object:
                __tracebackhide__ = True
                safely(*arguments)
                return original(*arguments, **keywords)

            return wrapper

        self.wrap(owner, name, wrapper_of)

    def when_imported(self, module: str, install: Installer) -> None:
        self._waiting.setdefault(module, []).append(install)
        self.catch_up()

    def catch_up(self) -> None:
        """Install for the modules that are there, whichever way they were loaded."""
        for name in [name for name in self._waiting if sys.modules.get(name)]:
            self._install(name, sys.modules[name])

    def _install(self, name: str, module: ModuleType) -> None:
        for install in self._waiting.pop(name, ()):
            self.guarded(install)(module)

    def rewrite_on_import(self, last_name: str, rewrite: Rewriter) -> None:
        self._rewriters[last_name] = rewrite

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        rewrite = self._rewriters.get(name.rpartition(".")[2])
        if rewrite is None and name not in self._waiting:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (
            finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec")
        )
        spec = next(filter(None, specs), None)
        if spec and type(spec.loader) is SourceFileLoader:
            self._intercept(spec.loader, rewrite)
        return spec

    def _intercept(self, loader: SourceFileLoader, rewrite: Rewriter | None) -> None:
        """Such a loader serves one module, so it can be changed for the one time that it runs."""

        def exec_module(module: ModuleType) -> None:
            __tracebackhide__ = True
            vars(loader).pop("exec_module", None)
            code = loader.get_code(loader.name)
            assert code is not None
            code = (rewrite and self.guarded(rewrite)(code)) or code
            exec(code, vars(module))  # nosec B102: what the loader itself would do
            self._install(loader.name, module)

        vars(loader)["exec_module"] = exec_module

    def on_undo(self, action: Callable[[], object]) -> None:
        self._undoing.callback(self.guarded(action))

    def undo(self) -> None:
        self._waiting.clear()
        self._undoing.close()
