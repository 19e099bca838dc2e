"""Probes for an orchestrator. Triton's own stay true after a backend has died."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def answering_probes(address: tuple[str, int], probes: Mapping[str, Callable[[], bool]]) -> Iterator[None]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            if self.path not in probes:
                status = HTTPStatus.NOT_FOUND
            else:
                status = HTTPStatus.OK if probes[self.path]() else HTTPStatus.SERVICE_UNAVAILABLE
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_arguments: object) -> None:
            """Probes come every second."""

    with ThreadingHTTPServer(address, Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
