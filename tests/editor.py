"""Drives the real server over LSP, as an editor would. Use it through the `editor` fixture."""

import asyncio
import re
import sys

from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

SERVER = [sys.executable, "-m", "roadlens", "serve", "--stdio"]
_PATIENCE_S = 60


def utf16_position(text, offset):
    before = text[:offset]
    return types.Position(before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2)


def edited(text, edits):
    """The text after a list of `TextEdit`, as a client applies it."""
    lines = re.split(r"(?<=\n)", text)

    def offset(position):
        before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(map(len, lines[: position.line])) + len(before)

    for edit in sorted(edits, key=lambda edit: offset(edit.range.start), reverse=True):
        text = text[: offset(edit.range.start)] + edit.new_text + text[offset(edit.range.end) :]
    return text


class Editor:
    def __init__(self):
        self.client = make_test_lsp_client()
        self.texts, self.versions, self.published, self.questions = {}, {}, {}, []
        self.answer = None
        """The title that is chosen when the server asks."""
        features = self.client.protocol.fm.features
        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._on_diagnostics
        features[types.WINDOW_SHOW_MESSAGE_REQUEST] = self._on_question

    def _on_diagnostics(self, params):
        self.published[params.uri] = params

    def _on_question(self, params):
        self.questions.append(params.message)
        return types.MessageActionItem(self.answer) if self.answer else None

    async def start(self, capabilities=None, options=None, folder=None):
        await self.client.start_io(*SERVER)
        capabilities = capabilities or client_capabilities("visual-studio-code")
        params = types.InitializeParams(capabilities=capabilities, initialization_options=options)
        params.workspace_folders = folder and [types.WorkspaceFolder(folder.as_uri(), folder.name)]
        await self.client.initialize_session(params)

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()

    async def until(self, condition):
        async with asyncio.timeout(_PATIENCE_S):
            while not (result := condition()):
                await asyncio.sleep(0.01)
        return result

    async def diagnostics(self, path, wanted=lambda diagnostics: True):
        """Waits for diagnostics of the current version that satisfy `wanted`."""

        def arrived():
            params = self.published.get(path.as_uri())
            return params and params.version == self.versions[path] and wanted(params.diagnostics)

        await self.until(arrived)
        return list(self.published[path.as_uri()].diagnostics)

    async def open(self, path, text=None):
        self.texts[path] = path.read_bytes().decode() if text is None else text
        self.versions[path] = 1
        item = types.TextDocumentItem(path.as_uri(), "plaintext", 1, self.texts[path])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics(path)

    def close(self, path):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(path)))

    def type(self, path, old, new):
        """Replaces the first `old` by an incremental change, and does not wait."""
        change = types.TextDocumentContentChangePartial(self.range_of(path, old), new)
        self.texts[path] = self.texts[path].replace(old, new, 1)
        self.versions[path] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[path], path.as_uri())
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def replace(self, path, old, new):
        self.type(path, old, new)
        return await self.diagnostics(path)

    def identifier(self, path):
        return types.TextDocumentIdentifier(path.as_uri())

    def range_of(self, path, fragment):
        text = self.texts[path]
        start = text.index(fragment)
        return types.Range(utf16_position(text, start), utf16_position(text, start + len(fragment)))

    def text_in(self, path, where):
        """The text that a one-line range covers, counted in UTF-16 units."""
        line = self.texts[path].split("\n")[where.start.line].encode("utf-16-le")
        return line[2 * where.start.character : 2 * where.end.character].decode("utf-16-le")

    async def hover(self, path, fragment):
        """The Markdown at the start of the first `fragment`."""
        params = types.HoverParams(self.identifier(path), self.range_of(path, fragment).start)
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    def cursor(self, path, marked):
        """The file and the position of the ‸ in a fragment, as a request's first two parameters."""
        offset = self.texts[path].index(marked.replace("‸", "")) + marked.index("‸")
        return {"text_document": self.identifier(path), "position": utf16_position(self.texts[path], offset)}

    async def apply(self, path, edits):
        """Edits an open file, and returns its new diagnostics."""
        return await self.replace(path, self.texts[path], edited(self.texts[path], edits))

    async def code_actions(self, path, fragment="", only=None):
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self.identifier(path), self.range_of(path, fragment), context)
        return await self.client.text_document_code_action_async(params)

    async def run(self, path, name):
        """Picks the action of that name from the offer, and returns the URIs written."""
        (action,) = await self.code_actions(path, only=[f"source.roadlens.{name}"])
        # lsprotocol reads an action that has a command as a bare Command, and so loses the arguments.
        assert f"'{name}'" in action.command
        params = types.ExecuteCommandParams("roadlens.runAction", [path.as_uri(), name])
        return await self.client.workspace_execute_command_async(params)
