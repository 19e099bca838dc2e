"""Progress on standard error, in lines that also read well in a log and from several processes."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
_SECONDS_BETWEEN_LINES = 30


def track(items: Iterable[Item], name: str, *, total: int, done: int = 0) -> Iterator[Item]:
    started = shown = time.monotonic()
    for count, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - shown > _SECONDS_BETWEEN_LINES or done + count == total:
            left = (now - started) / count * (total - done - count) / 60
            print(f"{name}: {done + count}/{total}, {left:.1f} min left", file=sys.stderr, flush=True)
            shown = now
