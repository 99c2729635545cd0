"""Checking many files, on all cores where that pays."""

import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from roadlens.cli.text_report import render_findings
from roadlens.ide.checking import PlacedFinding, check_file
from roadlens.ide.workspace import Workspace
from roadlens.source.findings import RefusalError

_FILES_PER_PROCESS = 16
"""With fewer, starting a process costs more than it saves."""


@dataclass(frozen=True)
class Result:
    findings: list[PlacedFinding]
    text: str
    fixes_applied: int


def check_all(paths: Sequence[Path], target: str | None, as_text: bool, fix: bool) -> Iterator[Result | None]:
    """In the order of `paths`, with None for a file that is not ours."""
    _workspace.cache_clear()
    check = partial(_check, target, as_text, fix)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = min(cores, len(paths) // _FILES_PER_PROCESS, 61)  # Windows can wait for no more
    # Fixes go one by one, since a file may be mended while another reads it.
    if processes < 2 or fix:
        yield from map(check, paths)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    yield check(paths[0])  # forked processes inherit what this imports and parses
    pool = ProcessPoolExecutor(processes, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    try:
        yield from pool.map(check, paths[1:], chunksize=2)
    except BrokenProcessPool as error:
        raise RefusalError("a checking process was killed, probably for want of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _workspace(target: str | None) -> Workspace:
    overrides: Mapping[str, str] = {"target": target} if target else {}
    return Workspace(overrides)


def _check(target: str | None, as_text: bool, fix: bool, path: Path) -> Result | None:
    checked = check_file(_workspace(target), path, fix=fix)
    if checked is None:
        return None
    text = render_findings(checked.document, checked.findings) if as_text else ""
    return Result(list(checked.placed()), text, checked.fixes_applied)
