"""What is measured on a running server."""

from typing import Any

from atc_intent_client import Client
from atc_intent_loadtest.bench.workload import Workload
from atc_intent_loadtest.drivers import arrive, saturate
from atc_intent_loadtest.effort import CORES, Effort
from atc_intent_loadtest.timing import p50_ms

JUDGED_LOAD = 0.7
_LOADS = (0.1, 0.3, 0.5, JUDGED_LOAD, 0.9)
_PEAK_IN_FLIGHT = 64


def one_pass(workload: Workload, effort: Effort) -> list[str]:
    return workload.texts(effort.rows * effort.requests_per_core * CORES)


def one_text_ms(url: str, workload: Workload, effort: Effort) -> float:
    with Client(url) as client:
        return p50_ms(client.parse, workload.texts(), effort.seconds)


def throughput(url: str, workload: Workload, effort: Effort, *, rows: int) -> float:
    # A request waits for each one that runs, so that no core idles between two.
    return saturate(url, one_pass(workload, effort), rows=rows, in_flight=2 * CORES, seconds=effort.seconds)


def contender(url: str, workload: Workload, effort: Effort, *, trained: bool) -> dict[str, Any]:
    """The figures that ours and the peers all have. The first two also warm the server up."""
    with Client(url, timeout=600) as client:
        return {
            "intent_f1": workload.intent_f1(client.parse_many(workload.texts())) if trained else None,
            "one_text_p50_ms": one_text_ms(url, workload, effort),
            "texts_per_second": throughput(url, workload, effort, rows=effort.rows),
        }


def under_load(url: str, workload: Workload, effort: Effort) -> dict[str, Any]:
    """The peak in requests of one text, and latency at fixed shares of it."""
    texts = one_pass(workload, effort)
    peak = saturate(url, texts, rows=1, in_flight=_PEAK_IN_FLIGHT, seconds=effort.seconds)
    curve = []
    for load in _LOADS:
        # The judged p99 gets more samples.
        seconds = effort.seconds * (2 if load == JUDGED_LOAD else 0.8)
        curve.append({"load": load, **arrive(url, texts, rate=load * peak, seconds=seconds)._asdict()})
    return {"peak_requests_per_second": peak, "curve": curve}
