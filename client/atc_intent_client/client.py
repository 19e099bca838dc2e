"""The blocking and the asyncio client."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat
from typing import Any, ClassVar, Self

import tritonclient.grpc
import tritonclient.grpc.aio
from tritonclient.utils import InferenceServerException

from atc_intent_client.channel import Tls, channel_arguments
from atc_intent_client.protocol import IN_FLIGHT, replies, requests
from atc_intent_client.reply import Reply
from atc_intent_client.retrying import Attempts

DEFAULT_URL = "127.0.0.1:8001"
DEFAULT_TIMEOUT = 30.0


class _Connection:
    _TRITON: ClassVar[Any]

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        release: int | None = None,
        tls: Tls | None = None,
        retry: bool = True,
    ) -> None:
        """Calls take turns among the replicas in `url`: "HOST:PORT,HOST:PORT", or all the addresses of one name.

        `timeout` is in seconds, for a whole call with its retries. `release` pins a loaded release.
        """
        self.url, self.timeout, self.release, self.retry = url, timeout, release, retry
        self._triton = self._TRITON(**channel_arguments(url, tls))

    def _attempts(self, timeout: float | None) -> Attempts:
        return Attempts(self.url, self.timeout if timeout is None else timeout, retry=self.retry, release=self.release)


class Client(_Connection):
    """Safe to share between threads."""

    _TRITON = tritonclient.grpc.InferenceServerClient

    def parse(self, text: str | bytes, *, callsigns: Sequence[str] = (), timeout: float | None = None) -> Reply:
        """`callsigns` are the aircraft on frequency; they complete short call signs."""
        return self.parse_many([text], callsigns=callsigns, timeout=timeout)[0]

    def parse_many(
        self, texts: Iterable[str | bytes], *, callsigns: Sequence[str] = (), timeout: float | None = None
    ) -> list[Reply]:
        """One reply for each text, in order."""
        attempts, calls = self._attempts(timeout), list(requests(texts, callsigns, self.release))
        if len(calls) == 1:
            return self._ask(calls[0], attempts)
        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            return list(chain.from_iterable(pool.map(self._ask, calls, repeat(attempts))))

    def _ask(self, request: dict[str, Any], attempts: Attempts) -> list[Reply]:
        while True:
            try:
                return replies(self._triton.infer(**request, client_timeout=attempts.seconds_left()))
            except InferenceServerException as failure:
                time.sleep(attempts.pause_after(failure))

    def close(self) -> None:
        self._triton.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


class AsyncClient(_Connection):
    """`Client` for asyncio. Create it inside the running loop."""

    _TRITON = tritonclient.grpc.aio.InferenceServerClient

    async def parse(self, text: str | bytes, *, callsigns: Sequence[str] = (), timeout: float | None = None) -> Reply:
        return (await self.parse_many([text], callsigns=callsigns, timeout=timeout))[0]

    async def parse_many(
        self, texts: Iterable[str | bytes], *, callsigns: Sequence[str] = (), timeout: float | None = None
    ) -> list[Reply]:
        attempts, calls = self._attempts(timeout), list(requests(texts, callsigns, self.release))
        if len(calls) == 1:
            return await self._ask(calls[0], attempts)
        turns = asyncio.Semaphore(IN_FLIGHT)

        async def ask(request: dict[str, Any]) -> list[Reply]:
            async with turns:
                return await self._ask(request, attempts)

        tasks = [asyncio.create_task(ask(request)) for request in calls]
        try:
            return list(chain.from_iterable(await asyncio.gather(*tasks)))
        finally:
            for task in tasks:
                task.cancel()

    async def _ask(self, request: dict[str, Any], attempts: Attempts) -> list[Reply]:
        while True:
            try:
                return replies(await self._triton.infer(**request, client_timeout=attempts.seconds_left()))
            except InferenceServerException as failure:
                await asyncio.sleep(attempts.pause_after(failure))

    async def close(self) -> None:
        await self._triton.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()
