"""How a server listens, and what it runs on."""

import ipaddress
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from atc_intent.callsigns.telephony import read_rows
from atc_intent.release import Release
from atc_intent_client.channel import check_pem_files

LOOPBACK = "127.0.0.1"
MAX_QUEUE = 256
WORKERS = 2


class ServerTls(NamedTuple):
    """PEM files. With `client_authority`, only clients with a certificate from it are served."""

    certificate: Path
    key: Path
    client_authority: Path | None = None


@dataclass(frozen=True)
class Settings:
    """A port of 0 is any free one. HTTP has no TLS, and stays on loopback whatever `host` is."""

    release: Release = field(default_factory=Release.bundled)
    # Loaded beside the live release, for clients that pin it and for a rollback.
    standby: Release | None = None
    host: str = LOOPBACK
    grpc_port: int = 0
    http_port: int = 0
    # Metrics and probes, which hold no transcripts.
    monitor_host: str = LOOPBACK
    metrics_port: int = 0
    health_port: int = 0
    tls: ServerTls | None = None
    insecure: bool = False
    max_queue: int = MAX_QUEUE
    workers: int = WORKERS
    telephony: Path | None = None
    ltp: Path | None = None
    # Gives the folder of a release's TensorRT plans. Without it, the engines run on the CPU.
    plans: Callable[[Release], Path] | None = None
    # Edits the staged model repository before Triton loads it. The benchmark swaps its peers in this way.
    restage: Callable[[Path], None] | None = None

    def __post_init__(self) -> None:
        if min(self.max_queue, self.workers) < 1:
            raise ValueError("--max-queue and --workers must be at least 1")
        if self.tls:
            check_pem_files(self.tls.client_authority, self.tls.certificate, self.tls.key)
        elif not (self.insecure or _is_loopback(self.host)):
            raise ValueError(
                f"{self.host} can be reached from other machines, and transcripts would travel in the clear: "
                "give --tls-cert and --tls-key, or --insecure inside a network that you trust"
            )
        if self.telephony:
            read_rows(self.telephony)

    def addresses(self) -> dict[str, tuple[str, int]]:
        return {
            "grpc": (self.host, self.grpc_port),
            "http": (LOOPBACK, self.http_port),
            "metrics": (self.monitor_host, self.metrics_port),
            "health": (self.monitor_host, self.health_port),
        }

    def private(self, release: Release) -> "Settings":
        """For a server that runs `release` just as this one would, on ports that no client knows."""
        return Settings(release, workers=1, telephony=self.telephony, ltp=self.ltp, plans=self.plans)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(socket.gethostbyname(host)).is_loopback
    except socket.gaierror as problem:
        raise ValueError(f"--host {host}: {problem.strerror}") from None
