"""Findings for a terminal."""

from collections import Counter
from typing import TextIO

from atc_intent.cli.table import printable
from atc_intent.report import Entry
from atc_intent_client.following import Finding


def paragraph(finding: Finding) -> str:
    kind = finding["kind"].replace("_", " ").upper()
    lines = [f"line {finding['line']}: {kind}, {finding['callsign'] or 'no call sign'}: {finding['message']}"]
    lines += [f"  {quote['line']:>6}  {quote['text']}" for quote in finding["evidence"]]
    return "\n".join(map(printable, lines)) + "\n\n"


class TextReport:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._transmissions = 0
        self._verdicts: Counter[str] = Counter()
        self._kinds: Counter[str] = Counter()

    def add(self, entry: Entry) -> None:
        self._transmissions += 1
        if readback := entry.heard["readback"]:
            self._verdicts[readback["verdict"]] += 1
        self._print(entry.heard["findings"])

    def finish(self, findings: list[Finding]) -> None:
        self._print(findings)
        print(f"Transmissions: {self._transmissions:,}", file=self._file)
        for name, counts in (("Readbacks", self._verdicts), ("Findings", self._kinds)):
            parts = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in counts.most_common())
            print(f"{name}: {parts or 'none'}", file=self._file)

    def _print(self, findings: list[Finding]) -> None:
        for finding in findings:
            self._kinds[finding["kind"]] += 1
            self._file.write(paragraph(finding))
