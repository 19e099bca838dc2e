"""Kills and hangs the server's processes under load."""

import signal
import time
from collections.abc import Sequence

import psutil

from atc_intent.contract import ENGINES
from atc_intent.serving.layout import ROUTER
from atc_intent_loadtest import commands
from atc_intent_loadtest.drills.callers import Callers
from atc_intent_loadtest.drills.outcome import Outcome, wait_until

_RECOVERY_SECONDS = 15
_SIGNALS = {"kill": signal.SIGKILL, "hang": signal.SIGSTOP}
EVERY_HARM = [(harm, victim) for harm in _SIGNALS for victim in (ROUTER, *ENGINES, "triton")]


def _process(server: commands.Serving, name: str) -> psutil.Process:
    # A backend's first argument is its model.py.
    sign = "--model-repository=" if name == "triton" else f"/models/{name}/"
    return next(process for process in server.processes() if any(sign in word for word in process.cmdline()))


def harm_each_process(harms: Sequence[tuple[str, str]] = EVERY_HARM) -> Outcome:
    recoveries, noticed, cleared = {}, [], []
    with commands.serve() as server, Callers(server.grpc) as callers:
        for harm, victim in harms:
            doomed = server.processes()[1:]
            _process(server, victim).send_signal(_SIGNALS[harm])
            harmed = time.monotonic()
            noticed.append(wait_until(lambda: not server.is_ready(), 60))
            wait_until(server.is_ready, 60)
            ready = time.monotonic()
            wait_until(lambda since=ready: callers.last_answered_from > since, 60)  # type: ignore[misc]
            recoveries[f"{harm} {victim}"] = round(time.monotonic() - harmed, 1)
            cleared.append(not any(map(_is_alive, doomed)))
    return Outcome(
        {"recovery_seconds": recoveries, **callers.tally},
        {
            "no wrong answer": not callers.tally["wrong"],
            "the client's retries hid every fault": not callers.tally["failed"],
            "the readiness probe was false each time": all(noticed),
            "no old process stayed": all(cleared),
            f"answers were back within {_RECOVERY_SECONDS} s": max(recoveries.values()) <= _RECOVERY_SECONDS,
        },
    )


def kill_a_replica(*, seconds: float) -> Outcome:
    with commands.serve() as doomed, commands.serve() as other, Callers(f"{doomed.grpc},{other.grpc}") as callers:
        time.sleep(seconds)
        shares = [server.metric("atc_intent_transmissions_total") for server in (doomed, other)]
        processes = doomed.processes()
        doomed.process.kill()
        time.sleep(seconds)
        cleared = wait_until(lambda: not any(map(_is_alive, processes)), 10)
    return Outcome(
        {"answered_by_each_before": shares, "longest_call_seconds": round(callers.longest_seconds, 2), **callers.tally},
        {
            "both replicas took traffic": all(shares),
            "the caller saw no failure": callers.tally.keys() == {"answered"},
            "the killed supervisor left no process": cleared,
        },
    )


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
