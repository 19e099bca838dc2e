"""Runs and measures `atc-intent` as a user starts it, interpreter and all."""

import contextlib
import http.client
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from atc_intent.serving.installation import ServerError


class Serving(NamedTuple):
    process: subprocess.Popen[str]
    grpc: str
    http: str
    metrics: str
    probes: str
    repository: Path
    ready_seconds: float

    def processes(self) -> list[psutil.Process]:
        """`serve` first."""
        top = psutil.Process(self.process.pid)
        return [top, *top.children(recursive=True)]

    def is_ready(self) -> bool:
        try:
            return _get(self.probes, "/ready")[0] == 200
        except OSError:
            return False

    def metric(self, name: str, **labels: object) -> float:
        """The sum of the series that have these labels."""
        lines = [line for line in _get(self.metrics, "/metrics")[1].splitlines() if line.startswith(name + "{")]
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(line.rpartition(" ")[2]) for line in lines if all(pair in line for pair in wanted))

    def release(self, *arguments: object) -> str:
        """What `atc-intent release` prints. Its refusal is a ServerError."""
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with _started("release", *arguments, "--repository", self.repository, **pipes) as process:
            output, complaint = process.communicate()
        if process.returncode:
            raise ServerError(complaint)
        return output

    def memory_mb(self) -> int:
        """The PSS of `serve`, Triton and every backend process, so that shared pages count once."""
        return round(sum(process.memory_full_info().pss for process in self.processes()) / 1e6)


def _get(address: str, path: str) -> tuple[int, str]:
    with contextlib.closing(http.client.HTTPConnection(address, timeout=10)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()


@contextlib.contextmanager
def _started(*arguments: object, **options: Any) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-c", "import sys, atc_intent.cli; sys.exit(atc_intent.cli.main())"]
    with subprocess.Popen([*command, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def serve(*options: object) -> Iterator[Serving]:
    started = time.perf_counter()
    with _started("serve", "--grpc-port", 0, *options, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            if ready := re.search(r"gRPC (\S+), HTTP (\S+), metrics (\S+), probes (\S+), repository (.*)", line):
                seconds = round(time.perf_counter() - started, 2)
                yield Serving(process, ready[1], ready[2], ready[3], ready[4], Path(ready[5]), seconds)
                return
        raise ServerError("`atc-intent serve` stopped before it was ready")


def parse(file: Path, *options: object) -> dict[str, float]:
    """The time includes starting; the memory is the command's own, without a server's."""
    started, resident = time.perf_counter(), 0
    with _started("parse", "--json", *options, file, stdout=subprocess.DEVNULL) as process:
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            resident = max(resident, watched.memory_info().rss)
            time.sleep(0.01)
    if process.returncode:
        raise ServerError(f"`atc-intent parse` ended with status {process.returncode}")
    seconds = time.perf_counter() - started
    return {"seconds": round(seconds, 2), "peak_rss_mb": round(resident / 1e6)}
