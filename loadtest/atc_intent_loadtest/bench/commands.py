"""Runs and measures `atc-intent` as a user starts it, interpreter and all."""

import contextlib
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from atc_intent.release import Release
from atc_intent.serving.installation import ServerError


class Serving(NamedTuple):
    pid: int
    grpc: str
    http: str
    ready_seconds: float

    def memory_mb(self) -> int:
        """The PSS of `serve`, Triton and every backend process, so that shared pages count once."""
        top = psutil.Process(self.pid)
        return round(sum(process.memory_full_info().pss for process in (top, *top.children(recursive=True))) / 1e6)


@contextlib.contextmanager
def _started(*arguments: object, **options: Any) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-c", "import sys, atc_intent.cli; sys.exit(atc_intent.cli.main())"]
    with subprocess.Popen([*command, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def serve(release: Release) -> Iterator[Serving]:
    started = time.perf_counter()
    with _started("serve", "--grpc-port", 0, "--release", release.folder, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            if ready := re.search(r"gRPC ([\d.:]+).*HTTP ([\d.:]+)", line):
                yield Serving(process.pid, ready[1], ready[2], round(time.perf_counter() - started, 2))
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
