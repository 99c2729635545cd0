"""How a long job tells where it is, and learns that it should stop."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done, 0 to 1, and the current step. May raise `CancelledError`."""


class CancelledError(Exception):
    """The user no longer wants the result."""


def no_progress(share: float, step: str) -> None:
    """For callers that do not watch."""
