"""Snippets that mark the expected range as «value» and the cursor as ‸."""

import re

from roadlens.source.text import Span


def unmark(marked):
    """The text without its marks, and the marked spans in order. A cursor is an empty span."""
    text, spans = "", []
    for piece in re.split("(«[^»]*»|‸)", marked):
        plain = piece.strip("«»‸")
        if plain != piece:
            spans.append(Span(len(text), len(text) + len(plain)))
        text += plain
    return text, spans
