"""Two ways to load a server: as fast as it answers, and at a rate that takes no notice of it."""

import asyncio
import selectors
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import cycle, islice
from typing import NamedTuple, TypeVar

import grpc
import numpy as np

from atc_intent_client import ClientError
from atc_intent_client.retrying import is_overload
from atc_intent_loadtest import wire
from atc_intent_loadtest.timing import batched, passes

Result = TypeVar("Result")
Infer = Callable[..., Awaitable[bytes]]
_CONNECT_SECONDS, _ARRIVAL_TIMEOUT, _SATURATED_TIMEOUT = 10, 10, 300


class Arrivals(NamedTuple):
    """Rates are requests a second. A failed request counts in the latencies with the time that it took."""

    offered: float
    achieved: float
    requests: int
    failed: int
    p50_ms: float
    p99_ms: float
    max_ms: float
    # How late the generator itself sent. It is part of the latencies.
    send_lag_p99_ms: float
    # Of the failed ones, those that the server turned away as overloaded, and how long after sending.
    refused: int
    refusal_p50_ms: float | None


def _drive(url: str, load: Callable[[Infer], Awaitable[Result]]) -> Result:
    async def connected() -> Result:
        async with grpc.aio.insecure_channel(url, [("grpc.max_receive_message_length", -1)]) as channel:
            try:
                await asyncio.wait_for(channel.channel_ready(), _CONNECT_SECONDS)
                return await load(channel.unary_unary(wire.INFER))
            except TimeoutError:
                raise ClientError(f"{url}: no server answers") from None
            except grpc.aio.AioRpcError as error:
                raise ClientError(f"{url}: {error.details()}") from None

    # epoll rounds each sleep up to a millisecond, which is as long as an answer takes.
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selectors.SelectSelector())) as runner:
        return runner.run(connected())


def saturate(url: str, texts: Sequence[str], *, rows: int, in_flight: int, seconds: float) -> float:
    """Texts a second, in requests of `rows`."""
    requests = [(len(batch), wire.request(batch)) for batch in batched(texts, rows)]

    async def load(infer: Infer) -> float:
        waiting, started = passes(requests, seconds), time.perf_counter()

        async def caller() -> int:
            answered = 0
            for size, request in waiting:
                if wire.has_error(await infer(request, timeout=_SATURATED_TIMEOUT)):
                    raise ClientError(f"{url}: a row was refused, and a refusal is no throughput")
                answered += size
            return answered

        answered = sum(await asyncio.gather(*(caller() for _ in range(in_flight))))
        return round(answered / (time.perf_counter() - started), 1)

    return _drive(url, load)


def arrive(url: str, texts: Sequence[str], *, rate: float, seconds: float, rows: int = 1) -> Arrivals:
    """Evenly spaced requests. Latency counts from when a request was due, so a stall cannot hide."""
    requests, count = [wire.request(batch) for batch in batched(texts, rows)], max(round(rate * seconds), 1)
    latencies, lags, succeeded = np.zeros(count), np.zeros(count), np.zeros(count, bool)
    refusals: list[float] = []

    async def load(infer: Infer) -> float:
        async def send(index: int, request: bytes, due: float) -> None:
            lags[index] = time.perf_counter() - due
            try:
                succeeded[index] = not wire.has_error(await infer(request, timeout=_ARRIVAL_TIMEOUT))
            except grpc.aio.AioRpcError as error:
                if is_overload(error.details() or ""):
                    refusals.append(time.perf_counter() - due - lags[index])
            latencies[index] = time.perf_counter() - due

        started = time.perf_counter()
        async with asyncio.TaskGroup() as group:
            for index, request in enumerate(islice(cycle(requests), count)):
                due = started + index / rate
                if (early := due - time.perf_counter()) > 0 or index % 16 == 0:
                    # A generator that is behind catches up in bursts, and still lets answers in.
                    await asyncio.sleep(early)
                group.create_task(send(index, request, due))
        return max(time.perf_counter() - started, count / rate)

    elapsed, good = _drive(url, load), int(succeeded.sum())
    milliseconds = (1000 * np.append(np.percentile(latencies, [50, 99, 100]), np.percentile(lags, 99))).round(3)
    p50, p99, longest, lag = milliseconds.tolist()
    refusal = round(1000 * float(np.median(refusals)), 3) if refusals else None
    rates = round(rate, 1), round(good / elapsed, 1)
    return Arrivals(*rates, count, count - good, p50, p99, longest, lag, len(refusals), refusal)
