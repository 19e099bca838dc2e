"""The `atc-intent` command."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from atc_intent.cli import bench, compile, evaluate, parse, release, review, serve, train
from atc_intent.serving.installation import ServerError
from atc_intent_client import ClientError

_COMMANDS = {
    "serve": serve,
    "parse": parse,
    "review": review,
    "train": train,
    "evaluate": evaluate,
    "release": release,
    "compile": compile,
    "bench": bench,
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="atc-intent", description="Reads air traffic control transcripts.")
    parser.add_argument("--version", action="version", version=version("atc-intent"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_options(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    logging.getLogger("atc_intent").addHandler(logging.StreamHandler())
    logging.getLogger("atc_intent").setLevel(logging.INFO)
    # As Ctrl-C does, these unwind the stack, which stops an embedded Triton.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        # nohup has set SIGHUP to be ignored.
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        return options.run(options)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes standard output once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ClientError, ServerError, OSError, ValueError) as problem:
        print(f"atc-intent: {problem}", file=sys.stderr)
        return 1
