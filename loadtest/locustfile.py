"""Locust's entry point: options, the scenario's shape, and the verdict. See docs/load-testing.md."""

import argparse
import signal
import sys
from typing import Any

from locust import LoadTestShape, events
from locust.env import Environment
from locust.runners import WorkerRunner

from atc_intent.serving.settings import LOOPBACK
from atc_intent_loadtest import traffic
from atc_intent_loadtest.objectives import add_objectives, verdict
from atc_intent_loadtest.scenarios import SCENARIOS
from atc_intent_loadtest.users import CHECKER, Batches, Plain, Stock, WithCallsigns  # noqa: F401


@events.init_command_line_parser.add_listener
def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scenario", choices=list(SCENARIOS), default="steady", help="how the number of users moves")
    add("--pause", type=float, default=0.1, metavar="SECONDS", help="a user's mean pause for each text (default: 0.1)")
    add(
        "--min-right", type=float, default=70.0, metavar="PERCENT", help="texts with the labelled intents (default: 70)"
    )
    add("--min-rate", type=float, default=0.0, metavar="N", help="requests a second, over the run (default: 0)")
    add_objectives(parser)
    # Locust would listen on every address, and wait for workers for ever.
    parser.set_defaults(num_users=20, web_host=LOOPBACK, master_bind_host=LOOPBACK, expect_workers_max_wait=60)


@events.init.add_listener
def generate_traffic_before_the_clock_starts(**_: Any) -> None:
    traffic.transmissions()


@events.init.add_listener
def report_on_sigterm(**_: Any) -> None:
    # Locust sets its own handler only after a shape has run to its end. A background job starts deaf to SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))


class Shape(LoadTestShape):
    use_common_options = True

    def tick(self) -> tuple[int, float] | None:
        options: Any = self.runner and self.runner.environment.parsed_options
        users = SCENARIOS[options.scenario].users(self.get_run_time(), peak=options.num_users, seconds=options.run_time)
        # Each change is made at once: a burst that arrives gradually is none.
        return None if users is None else (users, options.num_users)


@events.report_to_master.add_listener
def send_tally(data: dict[str, Any], **_: Any) -> None:
    data["tally"] = dict(CHECKER.tally)
    CHECKER.tally.clear()


@events.worker_report.add_listener
def add_tally(data: dict[str, Any], **_: Any) -> None:
    CHECKER.tally.update(data["tally"])


@events.quitting.add_listener
def judge(environment: Environment, **_: Any) -> None:
    runner, options, total = environment.runner, environment.parsed_options, environment.stats.total
    if runner is None or options is None or isinstance(runner, WorkerRunner):
        return
    right = 100 * CHECKER.tally["right"] / max(CHECKER.tally.total(), 1)
    print(f"Checked {CHECKER.tally.total()} answers: {right:.1f}% have exactly the labelled intents.", file=sys.stderr)
    environment.process_exit_code = verdict(
        options,
        requests=total.num_requests,
        failed=total.num_failures,
        p99=total.get_response_time_percentile(0.99),
        also={
            f"{right:.1f}% of the answers are right, under {options.min_right:g}": right < options.min_right,
            f"{total.total_rps:.1f} requests a second, under {options.min_rate:g}": total.total_rps < options.min_rate,
            "a user raised an exception": bool(runner.exceptions),
        },
    )
