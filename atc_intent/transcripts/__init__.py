"""Reads transmissions from the files that users have."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from atc_intent.transcripts import json_rows, subtitles, tables
from atc_intent.transcripts.lines import Lines, decodable, is_utf8, read_lines
from atc_intent.transcripts.record import LineError, Record

__all__ = ["Record", "read_records"]

_READERS: dict[str, Callable[[Lines], Iterator[Record]]] = {
    ".jsonl": json_rows.read_jsonl,
    ".ndjson": json_rows.read_jsonl,
    ".json": json_rows.read_document,
    ".csv": tables.read_table,
    ".tsv": tables.read_table,
    ".srt": subtitles.read_cues,
    ".vtt": subtitles.read_cues,
}


def read_records(source: str, *, encoding: str = "utf-8") -> Iterator[Record]:
    """Opens `source` now, and reads it as the records are asked for. `-` is standard input."""
    name = "standard input" if source == "-" else source
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"{name}: unknown --encoding {encoding!r}; try utf-8, utf-16, gb18030 or cp1252") from None
    # Not sys.stdin: Python aborts at exit if a daemon thread is waiting inside its buffer's lock.
    file = open(0 if source == "-" else source, "rb", buffering=0, closefd=source != "-")  # noqa: SIM115

    def records() -> Iterator[Record]:
        with file:
            lines = read_lines(file.fileno(), encoding)
            try:
                if reader := _READERS.get(Path(source).suffix.lower()):
                    yield from reader(decodable(lines, encoding))
                else:
                    yield from _by_first_line(lines, encoding)
            except LineError as problem:
                raise ValueError(f"{name}, {problem}") from None

    return records()


def _by_first_line(lines: Lines, encoding: str) -> Iterator[Record]:
    """Looks no further ahead, so that a live stream's first line is answered at once."""
    first = next(((number, line) for number, line in lines if line.strip()), None)
    if first is None:
        return iter(())
    lines = chain([first], lines)
    if json_rows.opens_an_object(first[1]):
        return json_rows.read_jsonl(decodable(lines, encoding))
    # The server refuses a row of bad UTF-8 by itself, so one damaged line need not end the stream.
    if not is_utf8(encoding):
        lines = decodable(lines, encoding)
    return (Record(text, number, {}) for number, line in lines if (text := line.strip()))
