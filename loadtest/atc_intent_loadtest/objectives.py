"""What a load test must achieve to exit with 0."""

import argparse
import sys


def add_objectives(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--max-p99", type=float, default=100.0, metavar="MS", help="the 99th percentile of latency (default: 100)")
    add("--max-failed", type=float, default=0.0, metavar="PERCENT", help="requests that may fail (default: 0)")


def verdict(options: argparse.Namespace, *, requests: int, failed: int, p99: float, also: dict[str, bool]) -> int:
    """Prints the missed objectives, and gives the exit code. `also` maps further complaints to whether they apply."""
    complaints = {
        "no request was answered": requests == failed,
        f"{failed} of {requests} requests failed, over {options.max_failed:g}%": (
            100 * failed > options.max_failed * requests
        ),
        f"p99 is {p99:g} ms, over {options.max_p99:g}": p99 > options.max_p99,
    }
    missed = [complaint for complaint, applies in (complaints | also).items() if applies]
    for complaint in missed:
        print(f"Missed an objective: {complaint}", file=sys.stderr)
    return 1 if missed else 0
