"""Load that runs while a drill does its harm: Locust's users, who never retry, or our own client."""

import contextlib
import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from atc_intent_client import Client, ClientError
from atc_intent_loadtest import traffic
from atc_intent_loadtest.answers import Checker, WrongAnswerError

_LOCUSTFILE = Path(__file__).parents[2] / "locustfile.py"
_THREADS = 8


@contextlib.contextmanager
def locust(url: str, *options: object, seconds: int) -> Iterator[Counter[str]]:
    """Ends with the block, or after `seconds`. Only then has the tally its `requests`, `failed` and `exit_code`."""
    if not _LOCUSTFILE.exists():
        raise FileNotFoundError("this drill needs loadtest/locustfile.py: run it in a checkout")
    command = [sys.executable, "-m", "locust", "-f", _LOCUSTFILE, "--headless", "--json", "-H", url, "-t", seconds]
    # Latency is not what a drill judges.
    command += ["--only-summary", "--loglevel", "WARNING", "--stop-timeout", 10, "--max-p99", 10_000, *options]
    tally = Counter[str]()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        try:
            yield tally
        finally:
            process.terminate()
            output = process.communicate()[0]
    for row in json.loads(output or "[]"):
        tally.update(requests=row["num_requests"], failed=row["num_failures"])
    tally["exit_code"] = process.returncode


class Callers:
    """Threads that share one client. Its answers before the harm are those that must come after."""

    def __init__(self, url: str) -> None:
        self.tally = Counter[str]()
        # When the latest request that has been answered was sent, and the longest that any took.
        self.last_answered_from, self.longest_seconds = 0.0, 0.0
        self._client, self._checker, self._stopped = Client(url), Checker(), threading.Event()
        self._examples = traffic.transmissions()[:300]
        self._threads = [threading.Thread(target=self._call) for _ in range(_THREADS)]

    def __enter__(self) -> "Callers":
        self._checker.check(self._examples, "", self._client.parse_many(example.text for example in self._examples))
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join()
        self._client.close()

    def _call(self) -> None:
        while not self._stopped.wait(0.01):
            example, sent = random.choice(self._examples), time.monotonic()
            try:
                self._checker.check([example], "", [self._client.parse(example.text)])
                self.last_answered_from = max(self.last_answered_from, sent)
                self.tally["answered"] += 1
            except ClientError as problem:
                print(problem, file=sys.stderr)
                self.tally["failed"] += 1
            except WrongAnswerError:
                self.tally["wrong"] += 1
            self.longest_seconds = max(self.longest_seconds, time.monotonic() - sent)
