"""Send transmissions at a fixed rate, and count each one's latency from when it was due."""

import argparse
import json
import sys
from collections.abc import Sequence

from atc_intent_client import ClientError
from atc_intent_client.client import DEFAULT_URL
from atc_intent_loadtest import traffic
from atc_intent_loadtest.drivers import arrive
from atc_intent_loadtest.objectives import add_objectives, verdict

_MAX_REQUESTS = 10_000_000


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m atc_intent_loadtest.arrivals", description=__doc__)
    parser.add_argument("--url", default=DEFAULT_URL, metavar="HOST:PORT", help="(default: %(default)s)")
    parser.add_argument("--rate", type=float, default=200, metavar="N", help="requests a second (default: 200)")
    parser.add_argument("--seconds", type=float, default=30, help="(default: 30)")
    add_objectives(parser)
    options = parser.parse_args(arguments)
    if not (options.rate > 0 and 0 < options.rate * options.seconds <= _MAX_REQUESTS):
        parser.error(f"--rate and --seconds must be above zero, and make at most {_MAX_REQUESTS:,} requests")
    texts = [example.text for example in traffic.transmissions()]
    try:
        result = arrive(options.url, texts, rate=options.rate, seconds=options.seconds)
    except ClientError as problem:
        sys.exit(str(problem))
    print(json.dumps(result._asdict()))
    return verdict(options, requests=result.requests, failed=result.failed, p99=result.p99_ms, also={})


if __name__ == "__main__":
    sys.exit(main())
