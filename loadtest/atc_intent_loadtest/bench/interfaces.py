"""Times each way of calling the server, the caller's own work included."""

import asyncio
import contextlib
import http.client
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from atc_intent.release import Release
from atc_intent.words import split_words
from atc_intent_client import AsyncClient, Client, ClientError
from atc_intent_client.protocol import MODEL
from atc_intent_loadtest import commands
from atc_intent_loadtest.bench.workload import Workload
from atc_intent_loadtest.effort import Effort
from atc_intent_loadtest.timing import batched, p50_ms, texts_per_second

Call = Callable[[Sequence[str]], object]


@contextlib.contextmanager
def _sync(server: commands.Serving) -> Iterator[Call]:
    with Client(server.grpc) as client:
        yield client.parse_many


@contextlib.contextmanager
def _asyncio(server: commands.Serving) -> Iterator[Call]:
    async def connect() -> AsyncClient:
        return AsyncClient(server.grpc)

    with asyncio.Runner() as runner:
        client = runner.run(connect())
        yield lambda texts: runner.get_loop().run_until_complete(client.parse_many(texts))
        runner.run(client.close())


@contextlib.contextmanager
def _http(server: commands.Serving) -> Iterator[Call]:
    def call(texts: Sequence[str]) -> object:
        columns = {"TEXT": texts, "CALLSIGNS": [""] * len(texts)}
        inputs = [{"name": n, "datatype": "BYTES", "shape": [len(texts), 1], "data": d} for n, d in columns.items()]
        connection.request("POST", f"/v2/models/{MODEL}/infer", orjson.dumps({"inputs": inputs}))
        body = orjson.loads(connection.getresponse().read())
        if "error" in body:
            raise ClientError(f"{server.http}: {body['error']}")
        return list(map(orjson.loads, body["outputs"][0]["data"]))

    with contextlib.closing(http.client.HTTPConnection(server.http, timeout=60)) as connection:
        yield call


def clients(server: commands.Serving, workload: Workload, effort: Effort) -> list[dict[str, Any]]:
    """One call at a time, on the shortest and the longest tenth of the texts."""
    ordered = sorted(workload.texts(), key=lambda text: len(split_words(text).keys))
    tenth, seconds, rows = max(len(ordered) // 10, 1), effort.seconds / 5, []
    for name, connect in {"sync": _sync, "asyncio": _asyncio, "http": _http}.items():
        with connect(server) as call:
            rows += [
                {
                    "interface": name,
                    "texts": length,
                    "mean_words": round(sum(len(split_words(text).keys) for text in texts) / tenth, 1),
                    "one_text_p50_ms": p50_ms(call, batched(texts, 1), seconds),
                    "texts_per_second": texts_per_second(call, batched(texts, effort.rows), seconds),
                }
                for length, texts in {"short": ordered[:tenth], "long": ordered[-tenth:]}.items()
            ]
    return rows


def parse_command(server: commands.Serving, release: Release, workload: Workload, lines: int) -> list[dict[str, Any]]:
    options = {"embedded": ("--release", release.folder), "--url": ("--url", server.grpc)}
    with tempfile.TemporaryDirectory() as scratch:
        file, rows = Path(scratch, "transmissions.txt"), []
        for kind, count in (("embedded", 1), ("--url", 1), ("--url", lines)):
            file.write_text("".join(" ".join(text.split()) + "\n" for text in workload.texts(count)), "utf-8")
            rows.append({"server": kind, "lines": count, **commands.parse(file, *options[kind])})
    return rows
