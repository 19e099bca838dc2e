"""How `atc-intent release` reaches the server: a socket in the repository, open to its owner alone."""

import contextlib
import json
import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from atc_intent.serving.installation import ServerError

_SOCKET = ".control"


class NoServerError(ServerError):
    """No running server uses the repository."""


@contextlib.contextmanager
def _address(repository: Path) -> Iterator[str]:
    """A socket's path may have only 107 bytes, so it goes by way of the open folder."""
    folder = os.open(repository, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{_SOCKET}"
    finally:
        os.close(folder)


@contextlib.contextmanager
def taking_commands(repository: Path, **commands: Callable[..., Any]) -> Iterator[None]:
    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            name, arguments = json.loads(self.rfile.readline())
            try:
                answer = {"result": commands[name](*arguments)}
            except Exception as problem:
                answer = {"error": str(problem) or repr(problem)}
            with contextlib.suppress(BrokenPipeError):
                self.wfile.write(json.dumps(answer).encode())

    path = repository / _SOCKET
    path.unlink(missing_ok=True)
    with (
        _address(repository) as address,
        socketserver.ThreadingUnixStreamServer(address, Handler, bind_and_activate=False) as server,
    ):
        server.daemon_threads = True
        server.server_bind()
        path.chmod(0o600)
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
            path.unlink(missing_ok=True)


def command(repository: Path, name: str, *arguments: object) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            with _address(repository) as address:
                connection.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            raise NoServerError(
                f"no running server uses {repository}: start `atc-intent serve`, or give its --repository"
            ) from None
        connection.sendall(json.dumps([name, arguments]).encode() + b"\n")
        with connection.makefile("rb") as file:
            answer = json.loads(file.read() or '{"error": "the server stopped; see `atc-intent release list`"}')
    if "error" in answer:
        raise ServerError(answer["error"])
    return answer["result"]
