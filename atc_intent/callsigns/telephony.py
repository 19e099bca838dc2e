"""The table of airlines' spoken names."""

import csv
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from rapidfuzz import fuzz, process

from atc_intent.words import split_words

BUNDLED_TABLE = Path(__file__).with_name("telephony.csv")


def read_rows(path: Path) -> list[tuple[str, str]]:
    """The (designator, telephony) rows of a two-column table, with or without its header."""
    rows = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        cells = [cell.strip() for cell in next(csv.reader([re.sub("[;\t]", ",", line)]), []) if cell.strip()]
        if not cells or cells[0].casefold() == "designator":
            continue
        if len(cells) != 2 or not re.fullmatch("[A-Za-z]{3}", cells[0]):
            raise ValueError(f"{path}, line {number}: expected a three-letter designator and a name, got {line!r}")
        rows.append((cells[0].upper(), cells[1]))
    return rows


@cache
def bundled_rows() -> list[tuple[str, str]]:
    return read_rows(BUNDLED_TABLE)


class Telephony:
    """Looks a designator up by spoken name, ignoring spaces. A later row overrides an earlier one."""

    def __init__(self, rows: Iterable[tuple[str, str]]) -> None:
        self._by_name = {"".join(split_words(name).keys): designator for designator, name in rows}
        self._names = list(self._by_name)
        self.designators = frozenset(self._by_name.values())

    def exact(self, name: str) -> str | None:
        return self._by_name.get(name)

    def nearest(self, name: str) -> str | None:
        """The airline whose name this misspells. Short names are too close to one another to guess."""
        match = process.extractOne(name, self._names, scorer=fuzz.ratio, score_cutoff=88) if len(name) > 5 else None
        return self._by_name[match[0]] if match else None
