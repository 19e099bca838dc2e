"""Publishes and rolls back under Locust, between releases whose labels are in different orders."""

import tempfile
import time
from pathlib import Path

from atc_intent.release import Release
from atc_intent_client import Client
from atc_intent_loadtest import commands
from atc_intent_loadtest.drills.callers import locust
from atc_intent_loadtest.drills.outcome import Outcome, wait_until
from atc_intent_loadtest.reordering import reordered

_LONGEST_SECONDS = 3600


def roll_out_and_back(*, rounds: int, requests: int) -> Outcome:
    """Each round publishes a new release and rolls it back. The requests are spread over all the changes."""
    first, seconds, followed = Release.bundled(), dict[str, list[float]](publish=[], rollback=[]), []
    with (
        tempfile.TemporaryDirectory() as scratch,
        commands.serve() as server,
        Client(server.grpc, retry=False) as client,
        locust(server.grpc, "--pause", 0.02, seconds=_LONGEST_SECONDS) as tally,
    ):

        def answered() -> float:
            return server.metric("nv_inference_request_success", model="router")

        def await_share() -> None:
            # Triton forgets a version's counts when it unloads it, so each share is counted by itself.
            # The margin is for the supervisor's probes, which it counts too.
            due = answered() + 1.02 * requests / (2 * rounds + 1)
            wait_until(lambda: answered() >= due, 300)

        await_share()
        for number in range(first.number + 1, first.number + 1 + rounds):
            folder = reordered(first, Path(scratch, str(number)), number=number).folder
            for arguments, live in ((("publish", folder), number), (("rollback",), first.number)):
                started = time.monotonic()
                server.release(*arguments)
                seconds[arguments[0]].append(time.monotonic() - started)
                followed.append(client.parse("roger")["release"] == live)
                await_share()
    figures: dict[str, float] = {
        "rollouts": rounds,
        "rollbacks": rounds,
        "requests": tally["requests"],
        "failed_or_mixed": tally["failed"],
    }
    figures |= {f"longest_{change}_seconds": round(max(times), 1) for change, times in seconds.items()}
    return Outcome(
        figures,
        {
            f"at least {requests:,} requests": tally["requests"] >= requests,
            "none failed, and none mixed": tally["failed"] == tally["exit_code"] == 0,
            "each change took effect at once": all(followed),
        },
    )
