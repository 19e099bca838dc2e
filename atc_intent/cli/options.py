"""Options that several commands share."""

import argparse
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from atc_intent.release import Release
from atc_intent.serving.server import Server
from atc_intent.serving.settings import Settings
from atc_intent_client import Client, DeadlineError, OverloadedError, Tls

DEFAULT_PORTS = {"grpc": 8001, "http": 8000, "metrics": 8002, "health": 8003}
_FIRST_ANSWER_SECONDS = 3


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--release", type=Path, metavar="FOLDER", help="a release from `train` (default: the bundled one)"
    )
    parser.add_argument("--telephony", type=Path, metavar="CSV", help="more airlines, as rows of designator,telephony")
    parser.add_argument("--ltp", type=Path, metavar="FOLDER", help="route by this LTP checkpoint's parse, not by ours")


def add_connection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", metavar="HOST:PORT", help="running servers, parted by commas (default: start one)")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="for each request (default: 60)")
    parser.add_argument("--pin", type=int, metavar="N", help="use this loaded release, whichever is live")
    tls = parser.add_argument_group("TLS, with --url")
    tls.add_argument("--tls", action="store_true", help="use it, as each option below also does")
    tls.add_argument("--tls-ca", type=Path, metavar="PEM", help="the authority that signed the server's certificate")
    tls.add_argument("--tls-cert", type=Path, metavar="PEM", help="your certificate, for mutual TLS")
    tls.add_argument("--tls-key", type=Path, metavar="PEM", help="its key")
    tls.add_argument("--tls-name", metavar="NAME", help="the name in the server's certificate (default: that in --url)")
    add_model_options(parser)


def add_repository_option(parser: argparse.ArgumentParser) -> None:
    default = "~/.local/share/atc-intent/GRPC_PORT"
    parser.add_argument("--repository", type=Path, metavar="FOLDER", help=f"keeps the releases (default: {default})")


def default_repository(grpc_port: int) -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "atc-intent", str(grpc_port)).expanduser()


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
    tls = Tls(options.tls_ca, options.tls_cert, options.tls_key, options.tls_name)
    secure = options.tls or any(tls)
    if secure and not options.url:
        raise ValueError("the TLS options need --url")
    with contextlib.ExitStack() as stack:
        url = options.url or stack.enter_context(Server(server_settings(options))).url
        client = Client(url, timeout=options.timeout, release=options.pin, tls=tls if secure else None)
        stack.enter_context(client)
        # A mistyped address would otherwise be tried for the whole timeout. A busy server is no mistake.
        with contextlib.suppress(DeadlineError, OverloadedError):
            client.parse("", timeout=min(options.timeout, _FIRST_ANSWER_SECONDS))
        yield client
