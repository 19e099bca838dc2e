"""Options that several commands share."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from atc_intent.release import Release
from atc_intent.serving.server import Server, Settings
from atc_intent_client import Client


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--release", type=Path, metavar="FOLDER", help="a release from `train` (default: the bundled one)"
    )
    parser.add_argument("--telephony", type=Path, metavar="CSV", help="more airlines, as rows of designator,telephony")
    parser.add_argument("--ltp", type=Path, metavar="FOLDER", help="route by this LTP checkpoint's parse, not by ours")


def add_connection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", metavar="HOST:PORT", help="a running server (default: start one for this command)")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="for each request (default: 60)")
    add_model_options(parser)


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the file, such as gb18030 or utf-16 (default: utf-8)")


def server_settings(options: argparse.Namespace, **listening: Any) -> Settings:
    release = Release.open(options.release) if options.release else Release.bundled()
    return Settings(release, telephony=options.telephony, ltp=options.ltp, **listening)


@contextlib.contextmanager
def connect(options: argparse.Namespace) -> Iterator[Client]:
    if options.url and (options.release or options.telephony or options.ltp):
        raise ValueError(
            "--release, --telephony and --ltp set up a server: give them to `serve`, not together with --url"
        )
    with contextlib.ExitStack() as stack:
        url = options.url or stack.enter_context(Server(server_settings(options))).url
        yield stack.enter_context(Client(url, timeout=options.timeout))
