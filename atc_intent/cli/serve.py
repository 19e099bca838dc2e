"""Serve the models on Triton, over gRPC and HTTP."""

import argparse
import contextlib
from dataclasses import replace

from atc_intent.cli.compile import add_cache_option
from atc_intent.cli.options import add_model_options, server_settings
from atc_intent.serving.server import LOOPBACK, Server

_DEFAULT_PORTS = {"grpc": 8001, "http": 8000, "metrics": 8002}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default=LOOPBACK, help="the address for gRPC (default: %(default)s)")
    for api, port in _DEFAULT_PORTS.items():
        default = f"{port}" if api == "grpc" else f"{port}, or any free port beside another --grpc-port"
        parser.add_argument(f"--{api}-port", type=int, metavar="N", help=f"0 is any free port (default: {default})")
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cpu", help="cuda runs the engines on TensorRT (default: cpu)"
    )
    add_cache_option(parser)
    add_model_options(parser)


def run(options: argparse.Namespace) -> int:
    # A second server needs only --grpc-port: its other ports then keep out of the first one's way.
    usual = options.grpc_port in (None, _DEFAULT_PORTS["grpc"])
    given = {api: getattr(options, f"{api}_port") for api in _DEFAULT_PORTS}
    ports = {f"{api}_port": _DEFAULT_PORTS[api] * usual if port is None else port for api, port in given.items()}
    settings = server_settings(options, host=options.host, **ports)
    if options.device == "cuda":
        from atc_intent_build.gpu.plans import checked_plans

        settings = replace(settings, plans=checked_plans(options.plan_cache, settings.release))
    with contextlib.suppress(KeyboardInterrupt), Server(settings) as server:
        print(
            f"atc-intent is ready: release {server.settings.release.number}, gRPC {options.host}:{server.grpc_port}, "
            f"HTTP {LOOPBACK}:{server.http_port}, metrics {LOOPBACK}:{server.metrics_port}",
            flush=True,
        )
        server.wait()
    return 0
