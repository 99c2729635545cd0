"""The files of the workspace, open or not, and what each of them names."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from roadlens.ide.checking import files_in
from roadlens.ide.settings import FILE_NAME
from roadlens.ide.writing.names import Names, path_of
from roadlens.ide.writing.support import writing_of
from roadlens.source.files import Files, FileStore, UnreadableError, read_document, real_path
from roadlens.source.text import Document

_ROOT_MARKS = (".git", FILE_NAME)
_USER_SUFFIXES = (".xosc",)
"""Only these name things in other files."""

NameCache = dict[Path, tuple[Document, Files, Names]]


@dataclass(frozen=True, eq=False)
class Project:
    store: FileStore
    folders: Sequence[Path] = ()
    """The editor's workspace folders."""
    open_documents: Sequence[Document] = ()
    cache: NameCache = field(default_factory=dict)

    def root_of(self, document: Document) -> Path | None:
        """The workspace folder that holds a file, or else its repository."""
        parents = path_of(document).parents
        folders = (folder for folder in map(real_path, self.folders) if folder in parents)
        marked = (parent for parent in parents if any((parent / mark).exists() for mark in _ROOT_MARKS))
        return next(folders, None) or next(marked, None)

    def documents(self, suffixes: Collection[str], around: Sequence[Document]) -> Iterator[Document]:
        """Those that are open, in the workspace folders, or in the repository or folder of `around`."""
        roots = [*self.folders, *(self.root_of(each) or path_of(each).parent for each in around)]
        for path in files_in([*(each.path for each in self.open_documents), *dict.fromkeys(roots)]):
            if path.suffix.lower() in suffixes:
                with suppress(UnreadableError):
                    yield self.store.buffer(real_path(path)) or read_document(path)

    def names(self, document: Document, offset: int = 0) -> Names:
        writing = writing_of(document)
        if writing is None:
            return Names(())
        if writing.names_at:
            return writing.names_at(document, offset)
        kept = self.cache.get(path_of(document))
        if kept is None or kept[0].text != document.text or kept[1].changed():
            files = Files(self.store)
            kept = self.cache[path_of(document)] = (document, files, writing.names(document, files))
        return kept[2]

    def users_of(self, used: Sequence[Document]) -> Iterator[tuple[Document, Names]]:
        """The files that can name things in any of these."""
        used = [each for each in used if (writing := writing_of(each)) and not writing.names_at]
        paths = set(map(path_of, used))
        for document in self.documents(_USER_SUFFIXES, used) if used else ():
            writing = writing_of(document)
            if writing and writing.may_use and any(writing.may_use(document, each) for each in used):
                names = self.names(document)
                if not paths.isdisjoint(names.sees):
                    yield document, names
