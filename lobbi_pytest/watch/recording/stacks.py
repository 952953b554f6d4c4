"""From Python's frames to the places in the project that they stand for."""

import inspect
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from enum import Enum, auto
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from lobbi_pytest.watch.recording import frameworks
from lobbi_pytest.watch.recording.frameworks import Meaning, Sense
from lobbi_pytest.watch.recording.marks import Mark, Marks
from lobbi_pytest.watch.records import FrameKind, Place, Relation

ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Part(Enum):
    PROJECT = auto()
    TEST = auto()
    SET_UP = auto()
    ORM = auto()
    LIBRARY = auto()
    RUNNER = auto()


class File(NamedTuple):
    part: Part
    path: str = ""
    meanings: Mapping[str, Meaning] = {}


class Stack(NamedTuple):
    """The project's part of a stack, as far as the request or the call from the test."""

    calls: Mapping[Place, int] = {}
    """Innermost first, each with the number of its call. Recursion shows only once."""
    outermost: Mark | None = None
    operation: int | None = None
    """The number of the call into the ORM."""
    is_set_up: bool = False


_SET_UP = Stack(is_set_up=True)
_ORM, _SILENT = File(Part.ORM), File(Part.LIBRARY)
handed_over: ContextVar[Stack | None] = ContextVar("lobbi_handed_over", default=None)
"""The stack of the code that asked for what a task or a thread is doing."""


def outward(frame: FrameType | None) -> Iterator[FrameType]:
    """SQLAlchemy's async calls run in a greenlet, whose frames do not lead to its caller's."""
    module = sys.modules.get("greenlet")
    greenlet = module.getcurrent() if module else None
    while frame is not None:
        yield frame
        frame = frame.f_back
        if frame is None and greenlet is not None and (greenlet := greenlet.parent) is not None:
            frame = greenlet.gr_frame


class Stacks:
    def __init__(self, root: Path, roles: Mapping[str, str], marks: Marks) -> None:
        self._root = root
        self._roles = dict(roles)
        self._by_name: dict[str, list[str]] = {}
        for path in roles:
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
        self._marks = marks
        self._files: dict[str, File] = {}
        self._plain: dict[object, File] = {}
        """By name, the modules of the ORM and of libraries whose frames say nothing."""
        self._paths: dict[str, str] = {}

    def take_for_tests(self, files: Iterable[Path]) -> None:
        """A runner runs any file that it is given, whatever its name."""
        self._roles |= dict.fromkeys(filter(None, map(self.path_of, map(str, files))), "test")

    def path_of(self, filename: str) -> str:
        """Its path in the project; empty if it is none of the project's files."""
        if filename not in self._paths:
            file = Path(os.path.realpath(filename))
            is_inside = file.is_relative_to(self._root)
            path = file.relative_to(self._root).as_posix() if is_inside else ""
            self._paths[filename] = path if path in self._roles else self._original_of(file)
        return self._paths[filename]

    def _original_of(self, file: Path) -> str:
        """The project's file of which this is an installed copy, as under tox."""
        _, is_installed, name = file.as_posix().rpartition("/site-packages/")
        for path in self._by_name.get(file.name, ()) if is_installed else ():
            with suppress(OSError):
                is_alike = f"/{path}".endswith(f"/{name}")
                # lobbi: ignore[blocking-in-async] once for each file, and a frame cannot wait
                if is_alike and file.read_bytes() == (self._root / path).read_bytes():
                    return path
        return ""

    def file_of(self, frame: FrameType) -> File:
        filename = frame.f_code.co_filename
        if filename not in self._files:
            module = "" if filename.startswith("<") else frame.f_globals.get("__name__")
            self._files[filename] = self._file(self.path_of(filename), str(module))
            if module and module != "__main__" and self._files[filename] in (_SILENT, _ORM):
                self._plain[module] = _ORM if self._files[filename] is _ORM else _SILENT
        return self._files[filename]

    def _file(self, path: str, module: str) -> File:
        role, names = self._roles.get(path), path.removesuffix(".py").split("/")
        # Outside the tests, `factory.py` is as likely to make the application.
        is_factory = "factories" in names or (role == "test" and "factory" in names)
        if role == "migration" or is_factory or f"{module}.".startswith(frameworks.SET_UP_PACKAGES):
            return File(Part.SET_UP)
        if role in ("source", "test"):
            return File(Part.PROJECT if role == "source" else Part.TEST, path)
        if module in ("_pytest.runner", "lobbi_pytest.django"):
            return File(Part.RUNNER)
        if f"{module}.".startswith(frameworks.ORM_PACKAGES):
            return _ORM
        return File(Part.LIBRARY, "", frameworks.MEANINGS.get(module, {}))

    def place_of(self, frame: FrameType, path: str) -> Place:
        if jinja := frame.f_globals.get("__jinja_template__"):
            return Place(FrameKind.TEMPLATE, path, jinja.get_corresponding_lineno(frame.f_lineno))
        kind = FrameKind.COROUTINE if frame.f_code.co_flags & ASYNC else FrameKind.FUNCTION
        return Place(kind, path, frame.f_lineno or 0)

    def here(self) -> Stack:
        return _SET_UP if self.is_in_set_up() else self.nearest()

    def nearest(self) -> Stack:
        """Like `here`, but it may miss set-up. It runs for every query, so it stops when it can."""
        calls: dict[Place, int] = {}
        outermost = operation = None
        plain, mark_of = self._plain, self._marks.of
        for frame in outward(sys._getframe(1)):
            # Each look at a frame's code is an audit event, and so dearer than one at its globals.
            file = plain.get(frame.f_globals.get("__name__")) or self.file_of(frame)
            if file is _SILENT:
                continue
            if file is _ORM:
                operation = operation if calls else frame
            elif file.part is Part.PROJECT:
                outermost = mark_of(frame)
                # A decorator's line may come up again, and belongs where it does so last.
                calls.pop(line := self.place_of(frame, file.path), None)
                calls[line] = outermost.number
            elif file.part is not Part.LIBRARY:
                break
            elif meaning := file.meanings.get(frame.f_code.co_name):
                if meaning.sense is Sense.HANDOFF and (earlier := handed_over.get()):
                    calls.update(earlier.calls)
                    outermost = earlier.outermost or outermost
                    break
                place = self._read(frame, meaning, calls)
                if place or meaning.sense in (Sense.REQUEST, Sense.LOOP):
                    outermost = mark_of(frame)
                    calls.update({place: outermost.number} if place else {})
                if meaning.sense is Sense.REQUEST:
                    break
        return Stack(calls, outermost, mark_of(operation).number if operation and calls else None)

    def is_in_set_up(self) -> bool:
        for frame in outward(sys._getframe(1)):
            file, name = self.file_of(frame), frame.f_code.co_name
            sense = file.meanings[name].sense if name in file.meanings else None
            if file.part is Part.SET_UP or sense is Sense.SET_UP:
                return True
            if file.part is Part.TEST and name in frameworks.SET_UP_FUNCTIONS:
                return True
            if sense is Sense.HANDOFF and (earlier := handed_over.get()):
                return earlier.is_set_up
            if file.part is Part.RUNNER:
                break
        return False

    def _read(self, frame: FrameType, meaning: Meaning, inner: dict[Place, int]) -> Place | None:
        place = meaning.read(frame.f_locals) if meaning.read else None
        path = self.path_of(place.path) if place else ""
        if place is None or self._roles.get(path) != "source":
            return None
        # The blocks and conditions around a template's line say nothing.
        if place.kind == FrameKind.TEMPLATE and inner and next(reversed(inner)).path == path:
            return None
        return place._replace(path=path)

    def relation(self) -> Relation | None:
        """What the ORM is loading, if the project's innermost line only read it from a row."""
        found = None
        for frame in outward(sys._getframe(1)):
            if self.file_of(frame).part in (Part.PROJECT, Part.TEST, Part.RUNNER):
                break
            key = frame.f_globals.get("__name__", ""), frame.f_code.co_name
            if read := frameworks.LOADERS.get(key):
                found = read(frame.f_locals) or found
        return found
