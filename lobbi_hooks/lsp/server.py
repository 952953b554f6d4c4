"""The protocol. One thread scans, so that messages are answered meanwhile."""

import asyncio
import gc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from lobbi_hooks import __version__
from lobbi_hooks.core.errors import LobbiError
from lobbi_hooks.lsp.actions import Actions
from lobbi_hooks.lsp.buffers import Buffers
from lobbi_hooks.lsp.diagnostics import Diagnosis
from lobbi_hooks.plugins import Registry
from lobbi_hooks.project.settings import is_project, is_set_up, project_around

Made = TypeVar("Made")
Published = dict[str, list[types.Diagnostic]]
"""By URI."""

_PAUSE_SECONDS = 0.02
_EVENTS = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
)


class OpenProject:
    """Scans when typing pauses, and publishes only a scan that no edit has overtaken."""

    def __init__(self, server: "Server", root: Path) -> None:
        self._server = server
        self._buffers = Buffers(root, server.registry)
        self._published: Published = {}
        self._actions: Actions | None = None
        self._touched: set[str] = set()
        self._edits = 0
        self._scanning: asyncio.Task[None] | None = None
        self._failure = ""

    def touch(self, uri: str) -> None:
        self._touched.add(uri)
        self._edits += 1
        if self._scanning is None or self._scanning.done():
            self._scanning = asyncio.create_task(self._catch_up())

    async def actions(self, uri: str, within: types.Range) -> list[types.CodeAction]:
        if self._scanning:
            await asyncio.shield(self._scanning)
        actions, path, edits = self._actions, self._path(uri), self._edits
        if actions is None or path is None:
            return []
        lines = within.start.line + 1, within.end.line + 1
        found = await self._server.in_turn(lambda: actions.at(path, *lines))
        return found if edits == self._edits else []

    def _path(self, uri: str) -> str | None:
        file, root = _file(uri), self._buffers.root
        return file.relative_to(root).as_posix() if file and file.is_relative_to(root) else None

    async def _catch_up(self) -> None:
        seen = None
        while seen != self._edits:
            seen = self._edits
            await asyncio.sleep(_PAUSE_SECONDS)
            if seen == self._edits:
                await self._scan(seen)
        self._server.in_turn(gc.collect)  # the command collects seldom, and this one lives long

    async def _scan(self, edits: int) -> None:
        documents = self._server.workspace.text_documents.values()
        ours = [document for document in documents if self._server.project_of(document.uri) is self]
        opened = {self._path(one.uri) or "": (one.uri, one.source) for one in ours}
        try:
            self._actions, found = await self._server.in_turn(lambda: self._diagnose(opened))
        except Exception as error:  # such as a mistake in the configuration, which the user mends
            self._actions = None
            failure = str(error) if isinstance(error, LobbiError) else "run `lobbi --debug`"
            if failure != self._failure:
                said = types.ShowMessageParams(types.MessageType.Error, f"Lobbi stopped: {failure}")
                self._server.window_show_message(said)
            self._failure = failure
            return
        self._failure = ""
        if edits == self._edits:
            self._publish(found)

    def _diagnose(self, opened: dict[str, tuple[str, str]]) -> tuple[Actions, Published]:
        """A closed file shows only what the baseline does not accept."""
        texts = {path: text for path, (_, text) in opened.items()}
        scanned = self._buffers.scan(texts)
        diagnosis = Diagnosis(
            scanned, self._server.workspace.position_codec, self._buffers.half_typed
        )
        diagnosis.uris |= {path: uri for path, (uri, _) in opened.items()}
        found = {
            diagnosis.uri(path): diagnostics
            for path in diagnosis.findings
            if (diagnostics := diagnosis.of_file(path, accepted=path in opened))
        }
        return Actions(self._buffers, diagnosis, texts), found

    def _publish(self, found: Published) -> None:
        for uri in sorted(found.keys() | self._published.keys() | self._touched):
            diagnostics = found.get(uri, [])
            if uri in self._touched or diagnostics != self._published.get(uri, []):
                self._published[uri] = diagnostics
                document = self._server.workspace.text_documents.get(uri)
                self._server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(
                        uri, diagnostics, document.version if document else None
                    )
                )
        self._touched.clear()


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls counts a form feed as the end of a line when it applies a part of an edit.
        super().__init__("lobbi", __version__, types.TextDocumentSyncKind.Full)
        self.registry = Registry()
        self._projects: dict[Path, OpenProject] = {}
        self._scanner = ThreadPoolExecutor(1)

    def in_turn(self, work: Callable[[], Made]) -> "asyncio.Future[Made]":
        return asyncio.wrap_future(self._scanner.submit(work))

    def project_of(self, uri: str) -> OpenProject | None:
        """Within the editor's folder, the nearest that is set up for Lobbi, or else that folder."""
        file = _file(uri)
        folders = {*map(_file, [*self.workspace.folders, self.workspace.root_uri or ""])} - {None}
        above = list(file.parents) if file else []
        top = next(filter(folders.__contains__ if folders else is_project, above), None)
        if top is None:
            return None
        root = next(filter(is_set_up, above[: above.index(top)]), None) or project_around(top)
        if root not in self._projects:
            self._projects[root] = OpenProject(self, root)
        return self._projects[root]


def _file(uri: str) -> Path | None:
    return Path(path).resolve() if uri.startswith("file:") and (path := to_fs_path(uri)) else None


def serve(stdin: BinaryIO, stdout: BinaryIO) -> None:
    server = Server()

    def touched(params: types.DidChangeTextDocumentParams) -> None:
        if project := server.project_of(params.text_document.uri):
            project.touch(params.text_document.uri)

    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        project = server.project_of(params.text_document.uri)
        return await project.actions(params.text_document.uri, params.range) if project else []

    for event in _EVENTS:
        server.feature(event)(touched)
    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(code_actions)
    server.start_io(stdin, stdout)
