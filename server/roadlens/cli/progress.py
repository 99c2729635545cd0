"""A progress bar on standard error, for terminals only."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from roadlens.source.progress import Progress, no_progress
from roadlens.source.wording import printable

_QUIET_S = 0.3


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    bar = bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, began = bar.add_task("", total=1), time.monotonic()

    def progress(share: float, step: str) -> None:
        bar.update(task, completed=share, description=printable(step))
        if time.monotonic() - began > _QUIET_S:
            bar.start()

    try:
        yield progress
    finally:
        if bar.live.is_started:
            bar.stop()
