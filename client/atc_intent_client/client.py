"""The blocking and the asyncio client."""

from collections.abc import Iterable, Sequence
from typing import Self

import tritonclient.grpc
import tritonclient.grpc.aio

from atc_intent_client.protocol import replies, requests, typed_errors
from atc_intent_client.reply import Reply

DEFAULT_URL = "127.0.0.1:8001"
DEFAULT_TIMEOUT = 30.0


class Client:
    """Safe to share between threads. `timeout` is in seconds, for a whole call."""

    def __init__(self, url: str = DEFAULT_URL, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.url, self.timeout = url, timeout
        self._triton = tritonclient.grpc.InferenceServerClient(url)

    def parse(self, text: str | bytes, *, callsigns: Sequence[str] = (), timeout: float | None = None) -> Reply:
        """`callsigns` are the aircraft on frequency; they complete short call signs."""
        return self.parse_many([text], callsigns=callsigns, timeout=timeout)[0]

    def parse_many(
        self, texts: Iterable[str | bytes], *, callsigns: Sequence[str] = (), timeout: float | None = None
    ) -> list[Reply]:
        """One reply for each text, in order."""
        calls = requests(texts, callsigns, self.timeout if timeout is None else timeout)
        with typed_errors(self.url):
            return [reply for call in calls for reply in replies(self._triton.infer(**call))]

    def close(self) -> None:
        self._triton.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


class AsyncClient:
    """`Client` for asyncio. Create it inside the running loop."""

    def __init__(self, url: str = DEFAULT_URL, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.url, self.timeout = url, timeout
        self._triton = tritonclient.grpc.aio.InferenceServerClient(url)

    async def parse(self, text: str | bytes, *, callsigns: Sequence[str] = (), timeout: float | None = None) -> Reply:
        return (await self.parse_many([text], callsigns=callsigns, timeout=timeout))[0]

    async def parse_many(
        self, texts: Iterable[str | bytes], *, callsigns: Sequence[str] = (), timeout: float | None = None
    ) -> list[Reply]:
        calls = requests(texts, callsigns, self.timeout if timeout is None else timeout)
        with typed_errors(self.url):
            return [reply for call in calls for reply in replies(await self._triton.infer(**call))]

    async def close(self) -> None:
        await self._triton.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()
