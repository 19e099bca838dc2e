"""A CSV file with one row for each transmission."""

import csv
import re
from collections import deque
from typing import TextIO

from atc_intent.cli.table import printable
from atc_intent.report import Entry
from atc_intent_client.following import Finding
from atc_intent_client.following.frequency import WAIT_TRANSMISSIONS
from atc_intent_client.following.items import items_of

_COLUMNS = ("line", "time", "recording", "speaker", "aircraft", "text", "intents", "values", "readback", "findings")
# Spreadsheets run a cell that starts so, in full-width forms too. Some split a row at semicolons, quoted or not.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])""")


class SheetReport:
    def __init__(self, file: TextIO) -> None:
        # Without the byte-order mark, Excel reads the file in the local code page.
        file.write("\ufeff")
        self._writer = csv.writer(file)
        self._writer.writerow(_COLUMNS)
        # Rows wait here until no later line can add a finding about them.
        self._waiting: deque[tuple[Entry, list[str]]] = deque()

    def add(self, entry: Entry) -> None:
        self._waiting.append((entry, []))
        self._place(entry.heard["findings"])
        if len(self._waiting) > 2 * WAIT_TRANSMISSIONS:
            self._write(*self._waiting.popleft())

    def finish(self, findings: list[Finding]) -> None:
        self._place(findings)
        while self._waiting:
            self._write(*self._waiting.popleft())

    def _place(self, findings: list[Finding]) -> None:
        for finding in findings:
            rows = (notes for entry, notes in reversed(self._waiting) if entry.heard["line"] == finding["line"])
            next(rows, self._waiting[0][1]).append(f"{finding['kind']}: {finding['message']}")

    def _write(self, entry: Entry, notes: list[str]) -> None:
        reply, heard = entry.reply, entry.heard
        items = (item for instruction in reply.get("instructions", ()) for item in items_of(instruction, reply["text"]))
        cells = (
            entry.recording or "",
            heard["role"],
            " ".join(heard["flights"]),
            reply["text"],
            " ".join(reply.get("intents", ())),
            ", ".join(f"{item.topic} {item}" for item in items if item.assigned and item.words),
            heard["readback"]["verdict"] if heard["readback"] else "",
            " | ".join([f"error: {reply['error']['message']}", *notes] if "error" in reply else notes),
        )
        self._writer.writerow([heard["line"], entry.time, *(_FORMULA.sub("'", printable(cell)) for cell in cells)])
