"""What goes over the wire, for both clients."""

import contextlib
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import rapidjson
from tritonclient.grpc import InferInput, InferResult
from tritonclient.utils import InferenceServerException

from atc_intent_client.errors import ClientError, DeadlineError, RequestError, UnavailableError
from atc_intent_client.reply import Reply

MODEL = "atc_intent"
ROWS_PER_REQUEST = 256
_ERRORS: dict[str | None, type[ClientError]] = {
    "StatusCode.UNAVAILABLE": UnavailableError,
    "StatusCode.DEADLINE_EXCEEDED": DeadlineError,
    "StatusCode.INVALID_ARGUMENT": RequestError,
    "StatusCode.NOT_FOUND": RequestError,
}


def requests(texts: Iterable[str | bytes], callsigns: Sequence[str], timeout: float) -> Iterator[dict[str, Any]]:
    """The arguments of each `infer` call. The timeout covers them all."""
    if isinstance(texts, str | bytes):
        raise TypeError("parse_many takes several texts; use parse for one")
    deadline, rows = time.monotonic() + timeout, iter(texts)
    listed = callsigns if isinstance(callsigns, str) else " ".join(callsigns)
    while chunk := list(islice(rows, ROWS_PER_REQUEST)):
        # CALLSIGNS always goes along: Triton batches only requests that carry the same inputs.
        inputs = [_column("TEXT", chunk), _column("CALLSIGNS", [listed] * len(chunk))]
        yield {"model_name": MODEL, "inputs": inputs, "client_timeout": max(deadline - time.monotonic(), 1e-6)}


def _column(name: str, rows: Sequence[str | bytes]) -> InferInput:
    # A lone surrogate becomes invalid UTF-8, which the server reports for that row alone.
    encoded = [row if isinstance(row, bytes) else row.encode(errors="surrogatepass") for row in rows]
    return InferInput(name, [len(rows), 1], "BYTES").set_data_from_numpy(np.array(encoded, np.object_).reshape(-1, 1))


def replies(result: InferResult) -> list[Reply]:
    return rapidjson.loads(b"[%b]" % b",".join(result.as_numpy("RESULT").ravel()))


@contextlib.contextmanager
def typed_errors(url: str) -> Iterator[None]:
    try:
        yield
    except InferenceServerException as error:
        raise _ERRORS.get(error.status(), ClientError)(f"{url}: {error.message()}") from error
