"""The server, put together from its features."""

import logging
import sys

from roadlens.lsp.features import code_actions, commands, diagnostics, hover, sync
from roadlens.lsp.session import Session


def serve() -> None:
    logging.basicConfig(
        stream=sys.stderr, level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s"
    )
    session = Session()
    for feature in (sync, diagnostics, hover, code_actions, commands):
        feature.register(session)
    session.start_io()
