"""Each reply as a line of JSON, with what following the frequency adds to it."""

import sys
from typing import Any, TextIO

import orjson

from atc_intent.report import Entry
from atc_intent.report.text import paragraph
from atc_intent_client.following import Finding


class JsonReport:
    """One line for each transmission. A file's last line also carries the findings of its end."""

    def __init__(self, file: TextIO, *, live: bool) -> None:
        self._file, self._live = file, live
        self._held: dict[str, Any] | None = None

    def add(self, entry: Entry) -> None:
        self._write()
        self._held = {**entry.reply, **entry.heard}
        if self._live:
            self._write()

    def finish(self, findings: list[Finding]) -> None:
        if self._held:
            self._held["findings"] = self._held["findings"] + findings
            self._write()
        else:
            sys.stderr.writelines(map(paragraph, findings))

    def _write(self) -> None:
        if self._held:
            self._file.buffer.write(orjson.dumps(self._held, option=orjson.OPT_APPEND_NEWLINE))
        self._held = None
