"""One transmission, and the fields that mean the same in every format."""

from typing import Any, NamedTuple

from atc_intent.transcripts.times import to_seconds

TIME_NAMES = ("time", "start", "start_time", "timestamp")
# How pandas, R, spreadsheets and people write a missing value.
_NO_TIME = ("NaN", "nan", "NaT", "NA", "N/A", "n/a", "#N/A", "-")


class Record(NamedTuple):
    """One transmission. `fields` holds the row's other columns, under lower-case names."""

    text: str
    line: int
    fields: dict[str, Any]


class LineError(ValueError):
    """`read_records` adds the file's name."""

    def __init__(self, line: int, cause: str, *, unit: str = "line") -> None:
        super().__init__(f"{unit} {line}: {cause}")


def make_record(text: str, line: int, fields: dict[str, Any], *, unit: str = "line") -> Record:
    """Leaves `time` as seconds and `speaker` and `recording` as strings, or absent where they are empty."""
    for name in ("speaker", "recording"):
        if name in fields:
            if _is_empty(fields[name]):
                del fields[name]
            else:
                fields[name] = str(fields[name]).strip()
    for name in TIME_NAMES:
        if name in fields and not _is_empty(fields[name]) and fields[name] not in _NO_TIME:
            try:
                fields["time"] = to_seconds(fields[name])
            except ValueError as problem:
                raise LineError(line, f"{name} {fields[name]!r} {problem}", unit=unit) from None
            break
    else:
        fields.pop("time", None)
    return Record(text, line, fields)


def _is_empty(value: object) -> bool:
    # Only NaN, which pandas writes for a missing value, differs from itself.
    return not value.strip() if isinstance(value, str) else value is None or value != value
