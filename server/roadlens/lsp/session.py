"""The open files, each kept in step with its text and with the files that it uses."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path

from roadlens.ide.diagnostics import Diagnosis, diagnose
from roadlens.ide.workspace import Workspace
from roadlens.lsp.ranges import Ranges
from roadlens.source.text import Document

_TYPING_PAUSE_S = 0.05
# Clients watch only their own folders, and Neovim on Linux none, so we look at the disk ourselves.
_DISK_POLL_S = 1.0


@dataclass(eq=False)
class OpenFile:
    uri: str
    version: int
    document: Document
    diagnosis: Diagnosis | None = None
    diagnosed_with: Workspace | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    refresh: "asyncio.Task[Diagnosis | None] | None" = None


CodeActionProvider = Callable[["Session", types.CodeActionParams, Diagnosis], Iterable[types.CodeAction]]


class Session(LanguageServer):
    def __init__(self) -> None:
        super().__init__("roadlens", version("roadlens"))
        self.analyser = Workspace()
        self.open_files: dict[str, OpenFile] = {}
        self.listeners: list[Callable[[OpenFile, Diagnosis], None]] = []
        """Called with each fresh diagnosis, never with a stale one."""
        self.code_action_providers: list[CodeActionProvider] = []
        """Called off the event loop, with a fresh diagnosis."""
        self._analysts = ThreadPoolExecutor(3, thread_name_prefix="analysis")
        self._touched = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None

    @property
    def ranges(self) -> Ranges:
        encoding = self.workspace.position_encoding or "utf-16"
        return Ranges(getattr(encoding, "value", encoding))

    def uri_of(self, path: Path) -> str:
        opened = (file.uri for file in self.open_files.values() if file.document.path == path)
        return next(opened, None) or from_fs_path(str(path)) or path.as_uri()

    def configure(self, overrides: Mapping[str, Any]) -> None:
        self.analyser = Workspace(overrides, self.analyser.store)
        self.touch()

    def touch(self) -> None:
        """Something changed: re-check whichever open files it concerns."""
        self._watcher = self._watcher or asyncio.create_task(self._watch())
        self._touched.set()

    async def diagnosis(self, uri: str) -> Diagnosis | None:
        """Of the file as it is when this returns. None if it is not open."""
        file = self.open_files.get(uri)
        if file is None:
            return None
        async with file.lock:
            before = file.diagnosis
            while self.open_files.get(uri) is file and self._is_stale(file):
                file.diagnosed_with = self.analyser
                work = self._analysts.submit(diagnose, self.analyser, file.document)
                file.diagnosis = None
                file.diagnosis = await asyncio.wrap_future(work)
            if self.open_files.get(uri) is not file or file.diagnosis is None:
                return None
            if file.diagnosis is not before:
                for listener in self.listeners:
                    listener(file, file.diagnosis)
            return file.diagnosis

    def _is_stale(self, file: OpenFile) -> bool:
        return (
            file.diagnosis is None
            or file.diagnosis.document is not file.document
            or file.diagnosed_with is not self.analyser
            or file.diagnosis.files.changed()
        )

    async def _watch(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._touched.wait(), _DISK_POLL_S)
            await asyncio.sleep(_TYPING_PAUSE_S)
            self._touched.clear()
            for file in self.open_files.values():
                if (file.refresh is None or file.refresh.done()) and self._is_stale(file):
                    file.refresh = asyncio.create_task(self.diagnosis(file.uri))
