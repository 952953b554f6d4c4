"""An editor, made of pygls's client, that talks to a real `lobbi lsp`."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.client import LanguageClient

# Far more than any scan needs. It only turns a wait that would never end into a failure.
_PATIENCE_SECONDS = 120


class Editor:
    def __init__(self, root):
        self.root = root
        self.texts = {}
        self.client = LanguageClient("editor", "1")
        self.messages = asyncio.Queue()
        self._published = defaultdict(asyncio.Queue)
        self._version = 0

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self._published[params.uri].put_nowait(list(params.diagnostics))

        @self.client.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params):
            self.messages.put_nowait(params.message)

    def uri(self, path):
        return (self.root / path).as_uri()

    def open(self, path, text=None):
        self.texts[path] = (self.root / path).read_bytes().decode() if text is None else text
        item = types.TextDocumentItem(self.uri(path), "", 0, self.texts[path])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, path, text):
        self.texts[path] = text
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(self._version, self.uri(path))
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def close(self, path):
        document = types.TextDocumentIdentifier(self.uri(path))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    async def diagnostics(self, path):
        """The next that are published for the file."""
        return await asyncio.wait_for(self._published[self.uri(path)].get(), _PATIENCE_SECONDS)

    async def message(self):
        return await asyncio.wait_for(self.messages.get(), _PATIENCE_SECONDS)

    async def actions(self, path, diagnostic):
        document = types.TextDocumentIdentifier(self.uri(path))
        context = types.CodeActionContext([diagnostic])
        params = types.CodeActionParams(document, diagnostic.range, context)
        return await self.client.text_document_code_action_async(params)

    def apply(self, action, path):
        """The text must be ASCII, so that a column is an index."""
        text = self.texts[path]
        lines = text.split("\n")

        def offset(at):
            return sum(len(line) + 1 for line in lines[: at.line]) + at.character

        for edit in reversed(action.edit.changes[self.uri(path)]):
            text = text[: offset(edit.range.start)] + edit.new_text + text[offset(edit.range.end) :]
        self.type(path, text)


@asynccontextmanager
async def editing(root):
    editor = Editor(root)
    await editor.client.start_io("lobbi", "lsp", cwd=root.parent)
    try:
        folders = [types.WorkspaceFolder(root.as_uri(), root.name)]
        await editor.client.initialize_async(
            types.InitializeParams(types.ClientCapabilities(), workspace_folders=folders)
        )
        editor.client.initialized(types.InitializedParams())
        yield editor
    finally:
        await editor.client.shutdown_async(None)
        editor.client.exit(None)
        await editor.client.stop()
