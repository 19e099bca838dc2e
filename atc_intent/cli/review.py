"""Check the readbacks in a frequency's log, and print the findings."""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from atc_intent.cli.options import add_connection_options, add_encoding_option, connect
from atc_intent.cli.streaming import answer
from atc_intent.report import Entry, Report
from atc_intent.report.json_lines import JsonReport
from atc_intent.report.page import PageReport
from atc_intent.report.sheet import SheetReport
from atc_intent.report.text import TextReport
from atc_intent.transcripts import read_records
from atc_intent_client.following import Frequency


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", metavar="LOG", help="one frequency's transmissions, in order; - is standard input")
    add("--json", action="store_true", help="print each reply as a line of JSON, with `readback` and `findings`")
    add("--html", nargs="?", const="-", metavar="FILE", help="write a self-contained page (without FILE: print it)")
    add("--csv", nargs="?", const="-", metavar="FILE", help="write a row for each transmission (without FILE: print)")
    add("--callsigns", default="", metavar="LIST", help='the aircraft on frequency: "BAW42A OKABC"')
    add_encoding_option(parser)
    add_connection_options(parser)


def run(options: argparse.Namespace) -> int:
    _check_outputs(options)
    records, frequency, failures = read_records(options.log, encoding=options.encoding), Frequency(), 0
    # The bar would tangle with findings on the same terminal.
    quiet = sys.stdout.isatty() or not sys.stderr.isatty()
    with (
        connect(options) as client,
        _reports(options) as reports,
        tqdm(unit=" lines", delay=2, disable=quiet) as progress,
    ):
        try:
            for batch in answer(records, client, options.callsigns.split()):
                for record, reply in batch:
                    time, speaker, recording = map(record.fields.get, ("time", "speaker", "recording"))
                    heard = frequency.hear(reply, time=time, speaker=speaker, recording=recording, line=record.line)
                    for report in reports:
                        report.add(Entry(reply, heard, time, recording))
                    if "error" in reply:
                        failures += 1
                        progress.write(f"atc-intent: line {record.line}: {reply['error']['message']}", sys.stderr)
                sys.stdout.flush()
                progress.update(len(batch))
        finally:
            # Ctrl-C is how a live review ends, and its page must still be whole.
            findings = frequency.finish()
            for report in reports:
                report.finish(findings)
    return 1 if failures else 0


def _check_outputs(options: argparse.Namespace) -> None:
    if options.json + (options.html == "-") + (options.csv == "-") > 1:
        raise ValueError("only one of --json, --html and --csv can be printed: give --html or --csv a FILE")
    files = [Path(name).resolve() for name in (options.log, options.html, options.csv) if name and name != "-"]
    if len(set(files)) < len(files):
        raise ValueError("LOG, --html and --csv must be different files")


@contextlib.contextmanager
def _reports(options: argparse.Namespace) -> Iterator[list[Report]]:
    with contextlib.ExitStack() as stack:

        def opened(name: str) -> TextIO:
            target = sys.stdout.fileno() if name == "-" else name
            return stack.enter_context(open(target, "w", encoding="utf-8", newline="", closefd=name != "-"))

        reports: list[Report] = []
        if options.html:
            title = "standard input" if options.log == "-" else Path(options.log).name
            reports.append(PageReport(opened(options.html), title=title))
        if options.csv:
            reports.append(SheetReport(opened(options.csv)))
        if options.json:
            reports.append(JsonReport(sys.stdout, live=not Path(options.log).is_file()))
        elif "-" not in (options.html, options.csv):
            reports.append(TextReport(sys.stdout))
        yield reports
