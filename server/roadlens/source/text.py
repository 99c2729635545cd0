"""A file's text, and places in it."""

import re
from array import array
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n?|\n")


class Span(NamedTuple):
    """Character offsets into a text; `end` is excluded."""

    start: int
    end: int

    def touches(self, offset: int) -> bool:
        """Whether a cursor is in the span or directly behind it."""
        return self.start <= offset <= self.end


class Place(NamedTuple):
    """A line and a column in characters, both from 1."""

    line: int
    column: int


@dataclass(frozen=True, eq=False)
class Document:
    """One version of a file. Its text has no BOM and keeps its line ends."""

    path: Path
    text: str
    encoding: str = "utf-8"
    bom: bytes = b""

    @cached_property
    def _line_starts(self) -> "array[int]":
        starts = array("I", [0])
        starts.extend(match.end() for match in _LINE_END.finditer(self.text))
        return starts

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(line, offset - self._line_starts[line - 1] + 1)

    def line_span(self, line: int) -> Span:
        """A line without its line end. Lines past the last are empty."""
        starts = self._line_starts
        if line > len(starts):
            return Span(len(self.text), len(self.text))
        start = starts[line - 1]
        if line == len(starts):
            return Span(start, len(self.text))
        following = starts[line]
        return Span(start, following - (2 if self.text.endswith("\r\n", start, following) else 1))

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]
