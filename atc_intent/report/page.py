"""One HTML page that needs no network. The log goes in as JSON, and page.js shows a part of it at a time."""

import base64
import hashlib
import html
from pathlib import Path
from string import Template
from typing import TextIO

import orjson

from atc_intent.report import Entry
from atc_intent_client.following import Finding

_FOLDER = Path(__file__).parent


class PageReport:
    def __init__(self, file: TextIO, *, title: str) -> None:
        template, style, script = ((_FOLDER / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        name = html.escape(title.encode(errors="replace").decode())
        head, self._tail = (
            Template(part).substitute(title=name, style=style, script=script, digest=digest)
            for part in template.split("$rows")
        )
        self._file = file
        file.write(head)

    def add(self, entry: Entry) -> None:
        reply, heard, readback = entry.reply, entry.heard, entry.heard["readback"]
        # Later spans are painted over earlier ones.
        spans = [[*i["span"], "instruction", f"{i['intent']}: {i['action']}"] for i in reply.get("instructions", ())]
        spans += [[*v["span"], "value", v["type"]] for i in reply.get("instructions", ()) for v in i["values"]]
        spans += [[*aircraft["span"], "callsign", aircraft["callsign"]] for aircraft in reply.get("aircraft", ())]
        for problem in readback["problems"] if readback else ():
            if problem["span"]:
                spans.append([*problem["span"], problem["verdict"], f"expected {problem['expected']}"])
        verdict = "error" if "error" in reply else readback["verdict"] if readback else ""
        # In the order in which page.js names them.
        row = [heard["line"], entry.time, entry.recording, heard["role"], heard["flights"], heard["flight_phases"]]
        self._write(heard["findings"], [*row, reply["text"], reply.get("intents", []), verdict, spans], ",\n")

    def finish(self, findings: list[Finding]) -> None:
        self._write(findings, None, self._tail)

    def _write(self, findings: list[Finding], row: list[object] | None, end: str) -> None:
        brief = [[f["kind"], f["callsign"], f["message"], [quote["line"] for quote in f["evidence"]]] for f in findings]
        # No transcript may end the script element that holds it.
        self._file.write(orjson.dumps([row, brief]).decode().replace("<", "\\u003c") + end)
