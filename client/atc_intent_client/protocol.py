"""What goes over the wire, for both clients."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import rapidjson
from tritonclient.grpc import InferInput, InferResult

from atc_intent_client.reply import Reply

MODEL = "atc_intent"
# Version N of this model is release N. The ensemble has one version, and calls the live release.
PINNED_MODEL = "router"
# Far below the server's limits, so that no request holds up those behind it for long.
ROWS_PER_REQUEST, _BYTES_PER_REQUEST = 256, 32 << 10
# Of one caller's requests. With fewer, a core of the server idles between two.
IN_FLIGHT = 3


def requests(texts: Iterable[str | bytes], callsigns: Sequence[str], release: int | None) -> Iterator[dict[str, Any]]:
    """The arguments of each `infer` call."""
    if isinstance(texts, str | bytes):
        raise TypeError("parse_many takes several texts; use parse for one")
    listed = _encoded(callsigns if isinstance(callsigns, str) else " ".join(callsigns))
    name, version = (MODEL, "") if release is None else (PINNED_MODEL, str(release))
    for chunk in _chunks(map(_encoded, texts)):
        # CALLSIGNS always goes along: Triton batches only requests that carry the same inputs.
        inputs = [_column("TEXT", chunk), _column("CALLSIGNS", [listed] * len(chunk))]
        yield {"model_name": name, "model_version": version, "inputs": inputs}


def _encoded(row: str | bytes) -> bytes:
    # A lone surrogate becomes invalid UTF-8, which the server reports for that row alone.
    return row if isinstance(row, bytes) else row.encode(errors="surrogatepass")


def _chunks(rows: Iterable[bytes]) -> Iterator[list[bytes]]:
    chunk: list[bytes] = []
    size = 0
    for row in rows:
        if chunk and (len(chunk) == ROWS_PER_REQUEST or size + len(row) > _BYTES_PER_REQUEST):
            yield chunk
            chunk, size = [], 0
        chunk.append(row)
        size += len(row)
    if chunk:
        yield chunk


def _column(name: str, rows: list[bytes]) -> InferInput:
    return InferInput(name, [len(rows), 1], "BYTES").set_data_from_numpy(np.array(rows, np.object_).reshape(-1, 1))


def replies(result: InferResult) -> list[Reply]:
    return rapidjson.loads(b"[%b]" % b",".join(result.as_numpy("RESULT").ravel()))
