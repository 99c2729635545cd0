"""Writing an action's files without losing what the user typed into earlier ones."""

import hashlib
from pathlib import Path

from roadlens.ide.language import Output
from roadlens.source.files import FileStore, UnreadableError, read_document, real_path
from roadlens.source.output import write_files


class OutputWriter:
    """Remembers what it wrote. Any other content at an output's path may be the user's work."""

    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._written: dict[Path, bytes] = {}

    def at_risk(self, output: Output) -> list[Path]:
        """The files to ask about before `write`."""
        return [path for path, content in output.files.items() if self._holds_other_work(path, content)]

    def write(self, output: Output) -> None:
        write_files(output.files)
        self._written.update({path: _digest(content) for path, content in output.files.items()})

    def _holds_other_work(self, path: Path, new_content: bytes) -> bool:
        try:
            if not path.is_file():
                return False
            buffer = self._store.buffer(real_path(path))
            if buffer and buffer.text != read_document(path).text:
                return True
            return _digest(path.read_bytes()) not in (self._written.get(path), _digest(new_content))
        except (OSError, UnreadableError):
            return True


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
