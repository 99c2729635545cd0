"""The client's buffers and settings."""

from pathlib import Path
from urllib.parse import unquote

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from roadlens.ide.settings import KEYS
from roadlens.lsp.session import OpenFile, Session
from roadlens.source.findings import Edit, apply_edits
from roadlens.source.text import Document


class _Untracked(TextDocument):
    """Takes the place of pygls's copy, which miscounts lines and then clips the ranges that we get."""

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> None:
        pass


def register(session: Session) -> None:
    session.feature(types.INITIALIZE)(_initialize)
    session.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(_configuration_changed)
    session.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_files_changed)
    session.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    session.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    session.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)


def _initialize(ls: Session, params: types.InitializeParams) -> None:
    _configure(ls, params.initialization_options)


def _configuration_changed(ls: Session, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict):
        _configure(ls, params.settings.get("roadlens"))


def _configure(ls: Session, settings: object) -> None:
    # A client keeps settings of its own in the same section, and sends those that are unset as empty.
    if isinstance(settings, dict):
        ls.configure({key: settings[key] for key in KEYS if settings.get(key)})


def _files_changed(ls: Session, params: types.DidChangeWatchedFilesParams) -> None:
    ls.touch()


def _opened(ls: Session, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    ls.workspace.text_documents[unquote(item.uri)] = _Untracked(item.uri, "")
    # Other schemes (a git diff, say) show an old text under the real file's path.
    if path := to_fs_path(item.uri):
        file = ls.open_files[item.uri] = OpenFile(item.uri, item.version, Document(Path(path), item.text))
        ls.analyser.store.close(file.document.path)  # in case the client opens it twice
        ls.analyser.store.open(file.document)
        ls.refresh(file)
        ls.touch()


def _changed(ls: Session, params: types.DidChangeTextDocumentParams) -> None:
    if file := ls.open_files.get(params.text_document.uri):
        for change in params.content_changes:
            text = change.text
            if isinstance(change, types.TextDocumentContentChangePartial):
                edit = Edit(ls.ranges.span(file.document, change.range), text)
                text = apply_edits(file.document.text, [edit])
            file.document = Document(file.document.path, text)
        file.version = params.text_document.version
        ls.analyser.store.open(file.document)
        ls.touch()


def _closed(ls: Session, params: types.DidCloseTextDocumentParams) -> None:
    if file := ls.open_files.pop(params.text_document.uri, None):
        ls.analyser.store.close(file.document.path)
        ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(file.uri, []))
        ls.touch()
