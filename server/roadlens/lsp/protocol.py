"""pygls's protocol, less a leak."""

from concurrent.futures import Future
from typing import Any

from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def _check_handler_result(self, future: Future[Any]) -> None:
        """pygls 3.0 keeps the future of every notification for good: 2 kB for each keystroke."""
        for message_id in [key for key, kept in self._request_futures.items() if kept is future]:
            del self._request_futures[message_id]
        super()._check_handler_result(future)
