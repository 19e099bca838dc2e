"""Reads transmissions from the files that users have."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple


class Record(NamedTuple):
    """One transmission. `fields` holds the row's other columns, under lower-case names."""

    text: str
    line: int
    fields: dict[str, Any]


def read_records(source: str, *, encoding: str = "utf-8") -> Iterator[Record]:
    lines = sys.stdin if source == "-" else Path(source).open(encoding=encoding)  # noqa: SIM115
    return (Record(line.strip(), number, {}) for number, line in enumerate(lines, 1) if line.strip())
