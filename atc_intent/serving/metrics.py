"""The router's Prometheus metrics, which Triton serves beside its own."""

import os
import threading
from collections import Counter
from collections.abc import Iterable
from typing import Any

import triton_python_backend_utils as triton

from atc_intent.serving.layout import LIVE, RELEASES, repository_of
from atc_intent_client.reply import Reply

# Each counter's label, and what it counts.
_COUNTERS = {
    "transmissions": ("route", "Transmissions answered"),
    "instructions": ("intent", "Instructions found"),
    "reviews": ("route", "Transmissions flagged for review"),
    "errors": ("code", "Rows and requests refused by the router"),
    "stage_seconds": ("stage", "Time that the router spent in each engine, and in its own work"),
}


class Metrics:
    """Counts here and reports from the heartbeat's thread, since each update is a round trip to Triton."""

    def __init__(self, args: dict[str, str]) -> None:
        self._release, self._live = args["model_version"], repository_of(args) / RELEASES / LIVE
        # Triton frees a series when any of its owners is unloaded, so no two processes may share one.
        self._labels = {"release": self._release, "worker": str(os.getpid())}
        self._families = {
            name: triton.MetricFamily(f"atc_intent_{name}_total", description, triton.MetricFamily.COUNTER)
            for name, (_, description) in _COUNTERS.items()
        }
        self._live_family = triton.MetricFamily(
            "atc_intent_release_live", "1 for the live release, 0 for another that is loaded", triton.MetricFamily.GAUGE
        )
        self._is_live = self._live_family.Metric(self._labels)
        self._series: dict[tuple[str, str], Any] = {}
        self._pending, self._lock = Counter[tuple[str, str]](), threading.Lock()

    def add(self, name: str, label: str, amount: float = 1) -> None:
        with self._lock:
            self._pending[name, label] += amount  # type: ignore[assignment]

    def count(self, replies: Iterable[Reply]) -> None:
        events = []
        for reply in replies:
            if "error" in reply:
                events.append(("errors", reply["error"]["code"]))
                continue
            events += [("instructions", instruction["intent"]) for instruction in reply["instructions"]]
            events.append(("transmissions", reply["route"]))
            if reply["review"]:
                events.append(("reviews", reply["route"]))
        with self._lock:
            self._pending.update(events)

    def report(self) -> None:
        with self._lock:
            pending, self._pending = self._pending, Counter()
        for (name, label), amount in pending.items():
            if (name, label) not in self._series:
                self._series[name, label] = self._families[name].Metric(self._labels | {_COUNTERS[name][0]: label})
            self._series[name, label].increment(amount)
        self._is_live.set(self._live.readlink().name == self._release)

    def close(self) -> None:
        """A series is withdrawn when its object goes, and must go before its family."""
        self._series.clear()
        del self._is_live
        self._families.clear()
        del self._live_family
