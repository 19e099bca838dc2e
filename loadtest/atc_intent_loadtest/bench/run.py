"""The order of the measurements. Only one contender runs at a time."""

import platform
import re
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from atc_intent.release import Release
from atc_intent_loadtest import commands
from atc_intent_loadtest.bench import in_process, interfaces, served
from atc_intent_loadtest.bench.targets import headline
from atc_intent_loadtest.bench.workload import Workload
from atc_intent_loadtest.effort import CORES, Effort
from atc_intent_loadtest.peers import PEERS, TRAINED
from atc_intent_loadtest.peers.cache import Prepared, prepare_all
from atc_intent_loadtest.peers.serving import EMPTY, peer_server

_PRECISIONS = {"cpu": "int8", "cuda": "FP16 on a GPU"}


def benchmark(
    release: Release,
    workload: Workload,
    effort: Effort,
    cache: Path,
    *,
    peers: Sequence[str] = PEERS,
    device: str = "cpu",
) -> dict[str, Any]:
    started = time.monotonic()

    def announce(step: str) -> None:
        print(f"{time.monotonic() - started:4.0f} s  {step}", file=sys.stderr, flush=True)

    results: dict[str, Any] = {
        "release": release.number,
        "source": workload.source,
        "transmissions": len(workload.examples),
        "machine": _machine(),
    }
    announce(f"ours, on {len(workload.examples):,} transmissions: {workload.source}")
    with commands.serve("--release", release.folder, "--device", device, "--workers", CORES) as server:
        results |= {"ready_seconds": server.ready_seconds, "idle_memory_mb": server.memory_mb()}
        ours = served.contender(server.grpc, workload, effort, trained=True)
        results["served_in_64s"] = served.throughput(server.grpc, workload, effort, rows=in_process.BATCH)
        announce("ours at fixed arrival rates")
        results |= served.under_load(server.grpc, workload, effort)
        announce("each interface")
        results["interfaces"] = interfaces.clients(server, workload, effort)
        results["parse"] = interfaces.parse_command(server, release, workload, effort.parse_lines)
        results["memory_mb"] = server.memory_mb()
    announce("empty models")
    with peer_server(EMPTY) as empty:
        results["empty_p50_ms"] = served.one_text_ms(empty.url, workload, effort)
    announce("ours in-process")
    for key, processes in {"in_process": CORES, "in_one_process": 1}.items():
        results[key] = in_process.throughput(
            release, served.one_pass(workload, effort), effort.seconds, processes=processes
        )
    results["float_intent_f1"] = in_process.float_intent_f1(release, workload)
    announce(f"preparing the peers in {cache}")
    results["contenders"] = {"ours": ours | {"about": f"release {release.number}, {_PRECISIONS[device]}"}}
    for peer, prepared in prepare_all(peers, cache, effort.recipe).items():
        announce(peer)
        results["contenders"][peer] = _peer(peer, prepared, workload, effort)
    return headline(results) | results | {"seconds": round(time.monotonic() - started)}


def _peer(peer: str, preparation: Future[Prepared], workload: Workload, effort: Effort) -> dict[str, Any]:
    try:
        folder, about, cached = preparation.result()
        with peer_server(peer, folder) as server:
            figures = served.contender(server.url, workload, effort, trained=peer in TRAINED)
        return figures | {"about": about, "cached": cached}
    except Exception as problem:
        # Whatever another library raises, the other peers' figures are still wanted.
        return {"texts_per_second": None, "about": f"did not run: {type(problem).__name__}: {problem}"}


def _machine() -> dict[str, Any]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": CORES,
        # Anything else that runs spoils the figures.
        "busy_percent_before": psutil.cpu_percent(0.3),
        "python": platform.python_version(),
        "onnxruntime": version("onnxruntime"),
    }
