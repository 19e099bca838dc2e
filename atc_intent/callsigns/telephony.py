"""The table of airlines' spoken names."""

import csv
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from rapidfuzz import fuzz, process

from atc_intent.words import split_words

BUNDLED_TABLE = Path(__file__).with_name("telephony.csv")
_COLUMNS = ("designator", "telephony")


def read_rows(path: Path) -> list[tuple[str, str]]:
    """The (designator, telephony) rows of a table: its only two columns, or those with these headers."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    table = [[cell.strip() for cell in next(csv.reader([re.sub("[;\t]", ",", line)]), [])] for line in lines]
    names = [list(map(str.casefold, cells)) for cells in table]
    header = next((index for index, cells in enumerate(names) if set(_COLUMNS) <= set(cells)), -1)
    columns = [names[header].index(name) for name in _COLUMNS] if header >= 0 else None
    rows = []
    for index in range(header + 1, len(table)):
        cells = table[index]
        chosen = [cell for cell in ([cells[c] for c in columns if c < len(cells)] if columns else cells) if cell]
        if len(chosen) == 2 and re.fullmatch("[A-Za-z]{3}", chosen[0]):
            rows.append((chosen[0].upper(), chosen[1]))
        elif any(cells) and not set(_COLUMNS) <= set(names[index]):
            raise ValueError(
                f"{path}, line {index + 1}: expected a three-letter designator and a name, got {lines[index]!r}"
            )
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
