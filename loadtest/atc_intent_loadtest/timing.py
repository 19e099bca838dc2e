"""Stopwatches for work that runs in this thread."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def passes(items: Sequence[Item], seconds: float) -> Iterator[Item]:
    """Whole passes for at least this long, so that a slow contender meets the same texts as a fast one."""
    deadline = time.perf_counter() + seconds
    yield from items
    while time.perf_counter() < deadline:
        yield from items


def texts_per_second(
    call: Callable[[Sequence[str]], object], batches: Sequence[Sequence[str]], seconds: float
) -> float:
    count, started = 0, time.perf_counter()
    for batch in passes(batches, seconds):
        call(batch)
        count += len(batch)
    return round(count / (time.perf_counter() - started), 1)


def p50_ms(call: Callable[[Item], object], items: Sequence[Item], seconds: float) -> float:
    call(items[0])
    times, deadline = [], time.perf_counter() + seconds
    for item in cycle(items):
        started = time.perf_counter()
        call(item)
        times.append(time.perf_counter() - started)
        if started > deadline:
            break
    return round(1000 * statistics.median(times), 3)
