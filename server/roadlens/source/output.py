"""Writing files whole or not at all."""

import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from roadlens.source.files import real_path
from roadlens.source.findings import RefusalError


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Nothing is replaced until every new file is complete on the disk."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            target = real_path(path)
            if target.exists() and not target.is_file():
                raise RefusalError(f"cannot write {path}: it is a folder, a device or a pipe")
            draft = drafts[target] = target.with_name(f".roadlens-{secrets.token_hex(6)}.tmp")
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise RefusalError(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
