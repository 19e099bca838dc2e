"""Reads CSV and TSV, as spreadsheets and people write them."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from atc_intent.transcripts.lines import Lines
from atc_intent.transcripts.record import TIME_NAMES, LineError, Record, make_record

_TEXT_NAMES = ("text", "transcript", "transcription", "transmission", "utterance")
_HEADER_WITHIN_LINES = 50
# A table of one column has no delimiter, and its commas are text.
_NO_DELIMITER = "\x1f"


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    text_name: str


def read_table(lines: Lines) -> Iterator[Record]:
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    if not any(line.strip() for _, line in top) and len(top) < _HEADER_WITHIN_LINES:
        return
    header = _find_header(top)
    names, text_column = header.names, header.names.index(header.text_name)
    # Whisper's own TSV counts in milliseconds, and never quotes.
    whisper = header.delimiter == "\t" and names == ["start", "end", "text"]
    for number, cells in _rows(chain(top[header.line :], lines), header, quoted=not whisper):
        if len(cells) <= text_column or any(cells[len(names) :]):
            raise LineError(
                number,
                f"the row has {len(cells)} cells and the header {len(names)}: "
                f"give each column a cell, and put quotes around a text with {header.delimiter!r} in it",
            )
        # Joined files repeat their header.
        if cells[text_column].lower() == header.text_name and _names(cells) == names:
            continue
        fields = dict(zip(names, cells, strict=False))
        fields.pop("", None)
        if whisper and fields["start"].isdecimal():
            fields["time"] = f"{fields['start']}e-3"
        elif header.delimiter == ";":
            # Spreadsheets use semicolons where the comma marks decimals.
            for name in TIME_NAMES:
                if name in fields:
                    fields["time"] = fields[name].replace(",", ".")
                    break
        yield make_record(fields.pop(header.text_name), number, fields)


def _rows(lines: Lines, header: _Header, *, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        # Strict mode would refuse spaces after a closing quote.
        (line.rstrip(" ") + "\n" for _, line in lines),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        # Otherwise one open quote silently swallows the rows below it.
        strict=True,
    )
    number = header.line + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as problem:
        raise LineError(number, f'check the quotes: close each, and write one in a text as "" ({problem})') from None


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_header(top: list[tuple[int, str]]) -> _Header:
    """The header tells the delimiter; csv.Sniffer would be misled by the commas in speech."""
    candidates = []
    for number, line in top:
        for delimiter in ",;\t|":
            names = _names(
                next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
            )
            if text_name := next((name for name in _TEXT_NAMES if name in names), None):
                candidates.append(_Header(number, delimiter if len(names) > 1 else _NO_DELIMITER, names, text_name))
    if not candidates:
        number, line = next((row for row in top if row[1].strip()), top[0])
        raise LineError(number, f"no header names a text column: call it {' or '.join(_TEXT_NAMES)}, in {line[:80]!r}")
    # A title such as "Transcript" must lose to the real header below it.
    header = min(candidates, key=lambda found: (found.text_name != "text", sum(map(bool, found.names)) == 1))
    if repeated := [name for name in header.names if name and header.names.count(name) > 1]:
        raise LineError(header.line, f"two columns are named {repeated[0]!r}: rename one")
    return header
