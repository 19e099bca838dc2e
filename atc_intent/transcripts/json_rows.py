"""Reads JSONL, and JSON documents such as Whisper's."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from atc_intent.transcripts.lines import Lines
from atc_intent.transcripts.record import LineError, Record, make_record


def opens_an_object(line: str) -> bool:
    """A transcript's own braces, as in "{noise} roger", do not."""
    return re.match(r'\s*\{\s*("|$)', line) is not None


def read_jsonl(lines: Lines) -> Iterator[Record]:
    for number, line in lines:
        if line and not line.isspace():
            yield _record(_loads(line, number), number)


def read_document(lines: Lines) -> Iterator[Record]:
    """A document is often one long line, so its records are numbered by segment."""
    number, first = next(((number, line) for number, line in lines if line.strip()), (0, ""))
    if not first:
        return
    try:
        document = _loads(first, number)
    except LineError:
        document = _loads("\n".join([first, *(line for _, line in lines)]), number)
    segments = _segments(document)
    if segments is None:
        # JSONL is often saved as .json.
        yield _record(document, number)
        yield from read_jsonl(lines)
        return
    for index, segment in enumerate(segments, 1):
        record = _record(segment, index, unit="segment")
        # Whisper puts a space before each text. A bare list is the user's own, and may have spans.
        yield record if segments is document else record._replace(text=record.text.strip())
    for number, line in lines:
        if line.strip():
            raise LineError(number, "more follows the end of the JSON document: keep one document in each file")


def _segments(document: Any) -> list[Any] | None:
    match document:
        case list(segments) | {"segments": list(segments)}:
            return segments
        case {"transcription": list(segments)}:
            return list(map(_from_whisper_cpp, segments))
    return None


def _from_whisper_cpp(segment: Any) -> Any:
    match segment:
        case {"offsets": {"from": int(milliseconds)}}:
            return {**segment, "time": milliseconds / 1000}
    return segment


def _loads(text: str, line: int) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    # Slower, but it reads the NaN that Python writes, in Whisper's scores for one.
    try:
        return json.loads(text)
    except json.JSONDecodeError as problem:
        raise LineError(line + problem.lineno - 1, f"not valid JSON at column {problem.colno}: {problem.msg}") from None
    except (RecursionError, ValueError) as problem:
        raise LineError(line, f"cannot read this JSON: {problem}") from None


def _record(row: Any, number: int, *, unit: str = "line") -> Record:
    if not isinstance(row, dict):
        raise LineError(number, f'expected an object such as {{"text": "..."}}, not {row!r:.60}', unit=unit)
    fields = {name.strip().lower(): value for name, value in row.items()}
    if len(fields) < len(row):
        raise LineError(number, f"two names differ only in case or spacing: {', '.join(row)}", unit=unit)
    if "text" not in fields:
        raise LineError(number, f'there is no "text" among the fields ({", ".join(row)})', unit=unit)
    text = fields.pop("text")
    if not isinstance(text, str):
        raise LineError(number, f'"text" must be a string, not {json.dumps(text):.60}', unit=unit)
    return make_record(text, number, fields, unit=unit)
