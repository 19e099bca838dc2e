"""When to try again. Parsing changes nothing on the server, so only a request's own faults make a retry pointless."""

import random
import re
import time

from tritonclient.utils import InferenceServerException

from atc_intent_client.errors import ClientError, DeadlineError, OverloadedError, RequestError, UnavailableError

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5
# A replica that is stopping has unloaded the release; when this many tries in a row say so, none has it.
_TRIES_FOR_A_RELEASE = 6
_ERRORS: dict[str | None, type[ClientError]] = {
    "StatusCode.UNAVAILABLE": UnavailableError,
    "StatusCode.CANCELLED": UnavailableError,
    "StatusCode.DEADLINE_EXCEEDED": DeadlineError,
    "StatusCode.INVALID_ARGUMENT": RequestError,
    "StatusCode.RESOURCE_EXHAUSTED": RequestError,
}
# Triton gives these the status of a lost connection or of a bad request; only the message tells them apart.
_OVERLOADED = ("Exceeds maximum queue size", "Request timeout expired")
_NOT_LOADED = ("Request for unknown model", "is not ready")
# Triton fails a whole batch for one wrongly framed tensor. Ours are framed rightly, so it was another caller's.
_NEIGHBOURS_FAULT = re.compile("incomplete string data|string elements")


def is_overload(message: str) -> bool:
    return any(sign in message for sign in _OVERLOADED)


def is_neighbours_fault(message: str) -> bool:
    return _NEIGHBOURS_FAULT.search(message) is not None


class Attempts:
    """The tries of one call, inside its deadline."""

    def __init__(self, url: str, timeout: float, *, retry: bool, release: int | None) -> None:
        self._url, self._retry, self._release = url, retry, release
        self._deadline = time.monotonic() + timeout
        self._pause, self._misses = _FIRST_PAUSE, 0

    def seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), 1e-6)

    def pause_after(self, failure: InferenceServerException) -> float:
        """How long to wait before the next try. Raises a ClientError where there is to be none."""
        message = failure.message() or ""
        kind = _ERRORS.get(failure.status(), ClientError)
        is_missing = any(sign in message for sign in _NOT_LOADED)
        self._misses = self._misses + 1 if is_missing and self._release is not None else 0
        if self._misses >= (_TRIES_FOR_A_RELEASE if self._retry else 1):
            kind, message = RequestError, f"release {self._release} is not loaded; see `atc-intent release list`"
        elif is_missing or is_neighbours_fault(message):
            kind = UnavailableError
        elif is_overload(message):
            kind = OverloadedError
        # Spread out, so that callers that failed together do not come back together.
        pause, self._pause = self._pause * random.uniform(0.5, 1), min(2 * self._pause, _LONGEST_PAUSE)
        if not self._retry or kind in (RequestError, DeadlineError) or pause + _FIRST_PAUSE >= self.seconds_left():
            raise kind(f"{self._url}: {message}") from failure
        return pause
