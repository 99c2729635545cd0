"""The open files, each kept in step with its text and with the files that it uses."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from roadlens.ide.diagnostics import Diagnosis, diagnose
from roadlens.ide.workspace import Analysis, Workspace
from roadlens.ide.writing.project import NameCache, Project
from roadlens.lsp.ranges import Ranges
from roadlens.source.findings import RefusalError
from roadlens.source.text import Document

_TYPING_PAUSE_S = 0.05
# Clients watch only their own folders, and Neovim on Linux none, so we look at the disk ourselves.
_DISK_POLL_S = 1.0

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(eq=False)
class OpenFile:
    uri: str
    version: int
    document: Document
    diagnosis: Diagnosis | None = None
    diagnosed_with: Workspace | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    refresh: "asyncio.Task[Diagnosis | None] | None" = None
    unchecked: tuple[Document, "Future[Analysis | None]"] | None = None
    """While a text is being diagnosed: its model, which is ready before the rules have run."""


@dataclass
class _Announcing(Workspace):
    """Hands the model out as soon as it is read."""

    read: "Future[Analysis | None]" = field(default_factory=Future)

    def analyse(self, document: Document, **options: Any) -> Analysis | None:
        analysis = super().analyse(document, **options)
        self.read.set_result(analysis)
        return analysis

    def finish(self, work: object) -> None:
        """The work may have failed, or been cancelled, before there was a model."""
        if not self.read.done():
            self.read.set_result(None)


CodeActionProvider = Callable[["Session", types.CodeActionParams, Diagnosis], Iterable[types.CodeAction]]


def _model(workspace: Workspace, document: Document) -> Analysis | None:
    try:
        return workspace.analyse(document)
    except RefusalError:
        return None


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
        self._workers: dict[object, ThreadPoolExecutor] = {}
        self._names: NameCache = {}
        self._touched = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None

    @property
    def ranges(self) -> Ranges:
        encoding = self.workspace.position_encoding or "utf-16"
        return Ranges(getattr(encoding, "value", encoding))

    @property
    def project(self) -> Project:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri]
        folders = [Path(path) for uri in uris if uri and (path := to_fs_path(uri))]
        documents = [file.document for file in self.open_files.values()]
        return Project(self.analyser.store, folders, documents, self._names)

    def document(self, uri: str) -> Document | None:
        file = self.open_files.get(uri)
        return file.document if file else None

    def client_can(self, capability: str) -> bool:
        """Takes a dotted path into the client's capabilities."""
        found: object = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    async def compute(
        self, job: Callable[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        """Each job has a thread of its own: it waits for no other, and a cancelled request never starts."""
        if job not in self._workers:
            self._workers[job] = ThreadPoolExecutor(1, thread_name_prefix="writing")
        return await asyncio.wrap_future(self._workers[job].submit(job, *arguments, **named))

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
                analyser = _Announcing(self.analyser.overrides, self.analyser.store)
                work = self._analysts.submit(diagnose, analyser, file.document)
                work.add_done_callback(analyser.finish)
                file.diagnosis, file.unchecked = None, (file.document, analyser.read)
                file.diagnosis = await asyncio.wrap_future(work)
            if self.open_files.get(uri) is not file or file.diagnosis is None:
                return None
            if file.diagnosis is not before:
                for listener in self.listeners:
                    listener(file, file.diagnosis)
            return file.diagnosis

    async def analysis(self, uri: str) -> Analysis | None:
        """The model of the file as it is now, without waiting for any rule."""
        file = self.open_files.get(uri)
        if file is None:
            return None
        if file.diagnosis and not self._is_stale(file):
            return file.diagnosis.analysis
        if file.lock.locked() and file.unchecked and file.unchecked[0] is file.document:
            return await asyncio.shield(asyncio.wrap_future(file.unchecked[1]))
        return await self.compute(_model, self.analyser, file.document)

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
