"""Sends a file or a live stream to the server, in order and with flat memory."""

import queue
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from atc_intent.transcripts import Record
from atc_intent_client import Client, Reply
from atc_intent_client.protocol import IN_FLIGHT, ROWS_PER_REQUEST

Answered = list[tuple[Record, Reply]]


def answer(records: Iterator[Record], client: Client, callsigns: Sequence[str] = ()) -> Iterator[Answered]:
    """Batches whatever has arrived, so that a live line is answered at once and a file goes in full requests."""
    arrived: queue.Queue[Record | Exception | None] = queue.Queue(ROWS_PER_REQUEST * IN_FLIGHT)
    threading.Thread(target=_read, args=(records, arrived), daemon=True).start()

    def ask(batch: list[Record]) -> Answered:
        return list(zip(batch, client.parse_many([record.text for record in batch], callsigns=callsigns), strict=True))

    pending: deque[Future[Answered]] = deque()
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        ended = False
        while not ended:
            while pending and (len(pending) == IN_FLIGHT or arrived.empty()):
                yield pending.popleft().result()
            items = [arrived.get()]
            items += [arrived.get() for _ in range(min(arrived.qsize(), ROWS_PER_REQUEST - 1))]
            ended = not isinstance(items[-1], Record)
            pending.append(pool.submit(ask, [item for item in items if isinstance(item, Record)]))
        yield from (future.result() for future in pending)
    if isinstance(items[-1], Exception):
        raise items[-1]


def _read(records: Iterator[Record], arrived: queue.Queue[Record | Exception | None]) -> None:
    try:
        for record in records:
            arrived.put(record)
        arrived.put(None)
    except Exception as problem:
        arrived.put(problem)
