"""Reads SRT and WebVTT: one cue is one transmission."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

import webvtt

from atc_intent.transcripts.lines import Lines
from atc_intent.transcripts.record import LineError, Record, make_record
from atc_intent.transcripts.times import to_seconds

_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_POSITION = re.compile(r"\{\\an\d\}")


def read_cues(lines: Lines) -> Iterator[Record]:
    """Gives the library one block at a time: on a whole file it has no line numbers, and drops a damaged cue."""
    stripped = ((number, line.strip()) for number, line in lines)
    blocks = (list(block) for filled, block in groupby(stripped, key=lambda row: bool(row[1])) if filled)
    title, has_cues = None, False
    for index, block in enumerate(blocks):
        number, first = block[0]
        timings = [row for row, (_, line) in enumerate(block) if "-->" in line]
        if len(timings) > 1:
            raise LineError(block[timings[1]][0], "a blank line is missing before this cue")
        if timings:
            has_cues = True
            yield _record(block[timings[0] :])
        elif index == 0 and not first.isdecimal() and not _NOT_A_CUE.match(first):
            title = number
        elif not _NOT_A_CUE.match(first):
            raise LineError(number, f"{first[:60]!r} is in no cue: a cue has `start --> end`, and no blank line inside")
    if title and not has_cues:
        raise LineError(title, "there is no cue with `start --> end`: name a file of plain lines .txt")


def _record(cue: list[tuple[int, str]]) -> Record:
    (number, timing), *payload = cue
    # An SRT cue is a WebVTT cue with decimal commas.
    source = "\n".join(["WEBVTT", "", timing.replace(",", "."), *(line for _, line in payload)])
    try:
        (caption,) = webvtt.from_string(source).captions
    except (ValueError, webvtt.errors.MalformedCaptionError):
        raise LineError(number, f"cannot read the times in {timing!r}: write 00:01:02.500 --> 00:01:04.000") from None
    text = " ".join(html.unescape(_POSITION.sub("", caption.text)).split())
    fields = {"time": caption.start, "end": to_seconds(caption.end), "speaker": caption.voice}
    return make_record(text, number, fields)
