"""Runs a real Triton as a child process."""

import contextlib
import os
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from atc_intent.callsigns.telephony import read_rows
from atc_intent.release import Release
from atc_intent.serving.installation import ServerError, find_triton
from atc_intent.serving.staging import MODELS, stage
from atc_intent_client import Client, ClientError, UnavailableError

LOOPBACK = "127.0.0.1"
# Whoever can load a model can run code, so these APIs take a key that only this process knows.
_CLOSED_APIS = "model-repository,shared-memory,logging,trace"
_START_SECONDS = 120
# Several intents, then one, so that every engine has answered before the server counts as ready.
_PROBES = ("turn left heading two four zero descend flight level eight zero", "cleared to land")


@dataclass(frozen=True)
class Settings:
    """A port of 0 is any free one. HTTP and metrics have no TLS, and stay on loopback whatever `host` is."""

    release: Release = field(default_factory=Release.bundled)
    host: str = LOOPBACK
    grpc_port: int = 0
    http_port: int = 0
    metrics_port: int = 0
    telephony: Path | None = None
    ltp: Path | None = None
    # A folder of TensorRT plans that have passed the parity gate. Without it, the engines run on the CPU.
    plans: Path | None = None
    # Edits the staged model repository before Triton loads it. The benchmark swaps its peers in this way.
    restage: Callable[[Path], None] | None = None


class Server:
    """Use it in a `with` block: it is ready on entry, and leaves nothing behind."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as self._cleanup:
            self._start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    @property
    def url(self) -> str:
        return f"{LOOPBACK if self.settings.host == '0.0.0.0' else self.settings.host}:{self.grpc_port}"

    def wait(self) -> None:
        """Blocks for as long as Triton runs."""
        self._process.wait()
        raise self._failure(f"Triton stopped with status {self._process.returncode}")

    def _start(self) -> None:
        settings = self.settings
        wanted = {
            "grpc": (settings.host, settings.grpc_port),
            "http": (LOOPBACK, settings.http_port),
            "metrics": (LOOPBACK, settings.metrics_port),
        }
        ports = _claim_ports(wanted)
        self.grpc_port, self.http_port, self.metrics_port = ports.values()
        scratch = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="atc-intent-")))
        triton = find_triton(scratch, tensorrt=settings.plans is not None)
        stage(scratch / "models", settings.release, _router_options(settings), settings.plans)
        if settings.restage:
            settings.restage(scratch / "models")
        self._log, self._region_prefix, key = scratch / "triton.log", f"{scratch.name}-", secrets.token_hex(16)
        arguments = [
            f"--model-repository={scratch / 'models'}",
            "--model-control-mode=explicit",
            *(f"--load-model={model}" for model in MODELS),
            "--disable-auto-complete-config",
            *(f"--{api}-address={host}" for api, (host, _) in wanted.items()),
            *(f"--{api}-port={port}" for api, port in ports.items()),
            f"--grpc-restricted-protocol={_CLOSED_APIS}:admin-key={key}",
            f"--http-restricted-api={_CLOSED_APIS}:admin-key={key}",
            f"--backend-config=python,shm-region-prefix-name={self._region_prefix}",
            "--allow-gpu-metrics=false",
        ]
        with self._log.open("wb") as log:
            # In a session of its own, Ctrl-C reaches us alone, and we stop Triton in order.
            self._process = subprocess.Popen(
                triton.command + arguments,
                env=triton.environment,
                # The backend imports from its working folder first.
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._cleanup.callback(self._stop)
        self._await_answers()

    def _await_answers(self) -> None:
        """Triton's own readiness flag can be true while every request fails, so ask for a real answer."""
        deadline, problem = time.monotonic() + _START_SECONDS, "no answer"
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                with Client(self.url) as client:
                    client.parse_many(_PROBES)
                return
            except UnavailableError as error:
                problem = str(error)
                time.sleep(0.05)
            except ClientError as error:
                raise self._failure(f"Triton started, but cannot answer: {error}") from None
        raise self._failure(
            "Triton could not start" if self._process.poll() is not None else f"Triton is not ready: {problem}"
        )

    def _failure(self, summary: str) -> ServerError:
        lines = self._log.read_text(errors="replace").splitlines()
        errors = [line for line in lines if line.startswith(("E", "error")) or "error while loading" in line]
        return ServerError("\n".join([f"{summary}. From its log:", *(line[:400] for line in (errors or lines)[-3:])]))

    def _stop(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for region in Path("/dev/shm").glob(f"{self._region_prefix}*"):
            region.unlink(missing_ok=True)


def _router_options(settings: Settings) -> dict[str, str]:
    if settings.telephony:
        read_rows(settings.telephony)
    paths = {"telephony": settings.telephony, "ltp": settings.ltp}
    return {name: str(path.resolve(strict=True)) for name, path in paths.items() if path}


def _claim_ports(wanted: dict[str, tuple[str, int]]) -> dict[str, int]:
    ports = {}
    with contextlib.ExitStack() as sockets:
        for api, address in wanted.items():
            try:
                ports[api] = sockets.enter_context(socket.create_server(address)).getsockname()[1]
            except (OSError, OverflowError) as problem:
                number = getattr(problem, "errno", None) or 0
                cause = os.strerror(number) if number > 0 else problem
                raise ServerError(
                    f"cannot listen on {address[0]}:{address[1]}: {cause}. Choose another with --{api}-port"
                ) from None
    return ports
