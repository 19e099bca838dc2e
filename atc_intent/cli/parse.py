"""Print the instructions in each transmission of a file."""

import argparse
import sys

import orjson
from tqdm import tqdm

from atc_intent.cli import table
from atc_intent.cli.options import add_connection_options, add_encoding_option, connect
from atc_intent.cli.streaming import answer
from atc_intent.transcripts import read_records


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="transmissions; - is standard input")
    parser.add_argument("--json", action="store_true", help="print each reply as a line of JSON")
    parser.add_argument("--callsigns", default="", metavar="LIST", help='the aircraft on frequency: "BAW42A OKABC"')
    add_encoding_option(parser)
    add_connection_options(parser)


def run(options: argparse.Namespace) -> int:
    records, failures = read_records(options.file, encoding=options.encoding), 0
    # The bar would tangle with replies on the same terminal.
    quiet = sys.stdout.isatty() or not sys.stderr.isatty()
    with connect(options) as client, tqdm(unit=" lines", delay=2, disable=quiet) as progress:
        if not options.json:
            print(table.HEADER)
        for batch in answer(records, client, options.callsigns.split()):
            for record, reply in batch:
                if options.json:
                    sys.stdout.buffer.write(orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE))
                else:
                    print("\n".join(table.rows(reply)))
                if "error" in reply:
                    failures += 1
                    hint = "; name the file's encoding with --encoding" * (reply["error"]["code"] == "invalid_utf8")
                    progress.write(f"atc-intent: line {record.line}: {reply['error']['message']}{hint}", sys.stderr)
            sys.stdout.flush()
            progress.update(len(batch))
    return 1 if failures else 0
