"""Run the drills at full size. Each starts its own servers on loopback, and prints a line of JSON."""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial

from atc_intent_loadtest.drills import endurance, kills, rollouts
from atc_intent_loadtest.drills.outcome import Outcome

_DRILLS: dict[str, Callable[[], Outcome]] = {
    "rollouts": partial(rollouts.roll_out_and_back, rounds=20, requests=100_000),
    "kills": kills.harm_each_process,
    "replicas": partial(kills.kill_a_replica, seconds=10),
    "overload": partial(endurance.overload, seconds=40),
    "soak": partial(endurance.soak, seconds=20 * 60),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m atc_intent_loadtest.drills", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(_DRILLS), default=list(_DRILLS), help="(default: all)")
    missed = False
    for name in parser.parse_args().only:
        outcome = _DRILLS[name]()
        print(json.dumps({"drill": name, **outcome.figures, "missed": outcome.missed}), flush=True)
        missed |= bool(outcome.missed)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
