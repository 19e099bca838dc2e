"""Too much load, and load for a long time."""

import time

from atc_intent_loadtest import commands, traffic
from atc_intent_loadtest.drills.callers import locust
from atc_intent_loadtest.drills.outcome import Outcome, wait_until
from atc_intent_loadtest.drivers import arrive, saturate

# A generator in Python cannot send ten times the sustainable rate in requests of one text.
_ROWS = 16
_FLAT = 1.05
_SAMPLES = 20
# So that the load outlasts the last sample.
_MARGIN = 90


def overload(*, seconds: float) -> Outcome:
    """Twice, since the first flood grows the buffers to their bounds, and the second shows whether they stay there."""
    texts, memory = [example.text for example in traffic.transmissions()], []
    with commands.serve() as server:
        pids = {process.pid for process in server.processes()}
        peak = saturate(server.grpc, texts, rows=_ROWS, in_flight=4, seconds=seconds / 4) / _ROWS
        memory.append(server.memory_mb())
        for _ in range(2):
            flood = arrive(server.grpc, texts, rate=10 * peak, seconds=seconds / 2, rows=_ROWS)
            memory.append(server.memory_mb())
        after = arrive(server.grpc, texts, rate=peak / 2, seconds=seconds / 2, rows=_ROWS)
        is_same = pids == {process.pid for process in server.processes()}
    return Outcome(
        {"sustainable": round(peak, 1), "flood": flood._asdict(), "after": after._asdict(), "memory_mb": memory},
        {
            "the excess was refused as overload": 0 < flood.refused == flood.failed,
            "some requests were still answered": flood.achieved > 0,
            "nothing failed afterwards": not after.failed,
            "nothing was restarted": is_same,
            "memory stayed flat": memory[2] <= _FLAT * memory[1],
        },
    )


def soak(*, seconds: int) -> Outcome:
    memory = []
    with commands.serve() as server:
        pids = {process.pid for process in server.processes()}
        with locust(server.grpc, "--scenario", "soak", "-u", 40, seconds=seconds + _MARGIN) as tally:
            wait_until(lambda: server.metric("atc_intent_transmissions_total"), 60)
            for _ in range(_SAMPLES):
                time.sleep(seconds / _SAMPLES)
                memory.append(server.memory_mb())
        is_same = pids == {process.pid for process in server.processes()}
    return Outcome(
        {"seconds": seconds, **tally, "memory_mb": memory},
        {
            "none failed": tally["failed"] == tally["exit_code"] == 0,
            "nothing was restarted": is_same,
            "memory stayed flat": max(memory[_SAMPLES // 2 :]) <= _FLAT * max(memory[: _SAMPLES // 2]),
        },
    )
