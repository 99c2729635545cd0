"""Language server, command and library for driving scenarios and maps."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from roadlens.api import Converted, Finding, Loaded, RoadlensError, check, convert, load

__all__ = ["Converted", "Finding", "Loaded", "RoadlensError", "check", "convert", "load"]


def __getattr__(name: str) -> object:
    """The API is imported when it is first used, so that the command does not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("roadlens.api"), name)


def __dir__() -> list[str]:
    return __all__
