"""The server, put together from its features."""

import logging
import pkgutil
import sys
from importlib import import_module

from roadlens.lsp import features
from roadlens.lsp.session import Session


def serve() -> None:
    logging.basicConfig(
        stream=sys.stderr, level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s"
    )
    session = Session()
    for feature in pkgutil.iter_modules(features.__path__):
        import_module(f"{features.__name__}.{feature.name}").register(session)
    session.start_io()
