"""Detecting calls that block while one of the project's coroutines runs on an event loop."""

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType, ModuleType
from typing import Any

from lobbi_pytest.watch.recording.in_place import is_trampoline
from lobbi_pytest.watch.recording.patches import Patches
from lobbi_pytest.watch.recording.recorder import Recorder
from lobbi_pytest.watch.recording.stacks import ASYNC, Part, outward
from lobbi_pytest.watch.records import Event, FrameKind, Place, Sighting

_FILE_EVENTS = """open os.listdir os.scandir os.remove os.rename os.mkdir os.rmdir shutil.copyfile
    shutil.rmtree"""
_NETWORK_EVENTS = "socket.connect socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr"
_AUDITED = {
    **dict.fromkeys(_FILE_EVENTS.split(), "file"),
    **dict.fromkeys(_NETWORK_EVENTS.split(), "network"),
    "os.system": "process",
    "time.sleep": "sleep",
}


def _waits(socket: Any) -> bool:
    return bool(socket.gettimeout() != 0)


_METHODS: tuple[tuple[str, str, str, str, Callable[[Any], object]], ...] = (
    ("socket", "socket", "sendall recv recv_into", "network", _waits),
    ("ssl", "SSLSocket", "sendall recv recv_into", "network", _waits),
    ("subprocess", "Popen", "wait", "process", lambda process: process.returncode is None),
    ("concurrent.futures", "Future", "result", "sleep", lambda future: not future.done()),
)
"""Those that raise no audit event: module, class, methods, what they wait for, and when."""

_HOUSEKEEPING = frozenset(
    ["importlib", "asyncio", "logging", "warnings", "linecache", "traceback", "coverage", "_pytest"]
)
_FILE_MODULES = frozenset(
    {"pathlib", "os", "shutil", "tempfile", "glob", "codecs", "configparser", "contextlib"}
    | {"gzip", "bz2", "lzma", "zipfile", "tarfile"}
)


class Stalls:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def watch(self, patches: Patches) -> None:
        safely, events = patches.guarded(self._audited), dict(_AUDITED)

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in events:
                safely(event, arguments)

        # Python cannot remove an audit hook, so it is left with nothing to hear.
        sys.addaudithook(audit)
        patches.on_undo(events.clear)
        for module, owner, names, waits_for, blocks in _METHODS:
            install = partial(self._watch_methods, patches, owner, names, waits_for, blocks)
            patches.when_imported(module, install)

    def _watch_methods(
        self,
        patches: Patches,
        owner: str,
        names: str,
        waits_for: str,
        blocks: Callable[[Any], object],
        module: ModuleType,
    ) -> None:
        def notice(name: str, receiver: object, *_: object) -> None:
            if self._is_on_loop() and blocks(receiver):
                self._record(f"{owner}.{name}", waits_for)

        for name in names.split():
            patches.before(getattr(module, owner), name, partial(notice, name))

    def _audited(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on_loop():
            return
        is_free = (
            (event == "socket.connect" and not _waits(arguments[0]))
            or (event == "time.sleep" and not arguments[0])
            or (event == "open" and isinstance(arguments[0], int))
        )
        if not is_free:
            self._record(event, _AUDITED[event])

    def sleep(self, seconds: object) -> None:
        self._audited("time.sleep", (seconds,))

    def query(self) -> None:
        if self._is_on_loop():
            self._record("a query", "database")

    def _is_on_loop(self) -> bool:
        events = sys.modules.get("asyncio.events") if self._recorder.is_on else None
        running = getattr(events, "_get_running_loop", None)
        return running is not None and running() is not None

    def _record(self, operation: str, waits_for: str) -> None:
        stacks = self._recorder.stacks
        places: list[Place] = []
        libraries: list[FrameType] = []
        for frame in outward(sys._getframe(1)):
            file, package = stacks.file_of(frame), _package(frame)
            if file.part is Part.PROJECT:
                places.append(stacks.place_of(frame, file.path))
                if places[-1].kind == FrameKind.COROUTINE:
                    break
            elif package == "lobbi_pytest" or is_trampoline(frame):
                continue
            # What a library's own coroutine does is not for the project to mend.
            elif (
                file.part not in (Part.LIBRARY, Part.ORM)
                or package in _HOUSEKEEPING
                or frame.f_code.co_flags & ASYNC
            ):
                return
            elif not places:
                libraries.append(frame)
        else:
            return
        # A library reads its templates, certificates and time zones once, in whichever test.
        is_doubtful = waits_for == "file" and not _FILE_MODULES.issuperset(map(_package, libraries))
        is_named = libraries and waits_for != "database"
        called = _name(libraries[-1]) if is_named else operation
        self._recorder.stall(
            Sighting(Event.STALL, tuple(places), called, waits_for, is_doubtful=is_doubtful),
            operation,
        )


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _name(frame: FrameType) -> str:
    return f"{_package(frame)}.{frame.f_code.co_qualname}".removesuffix(".__init__")
