"""Serve the models on Triton, over gRPC and HTTP."""

import argparse
import contextlib
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from atc_intent.cli.compile import add_cache_option
from atc_intent.cli.options import (
    DEFAULT_PORTS,
    add_model_options,
    add_repository_option,
    default_repository,
    server_settings,
)
from atc_intent.rollout.control import taking_commands
from atc_intent.rollout.inbox import Inbox
from atc_intent.rollout.repository import Repository
from atc_intent.rollout.rollouts import Rollouts
from atc_intent.serving.server import Server
from atc_intent.serving.settings import LOOPBACK, MAX_QUEUE, WORKERS, ServerTls, Settings


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default=LOOPBACK, help="the address for gRPC; beyond loopback it needs TLS (default: %(default)s)")
    add("--monitor-host", default=LOOPBACK, metavar="HOST", help="for metrics and probes (default: %(default)s)")
    for api, port in DEFAULT_PORTS.items():
        default = f"{port}" if api == "grpc" else f"{port}, or any free port beside another --grpc-port"
        add(f"--{api}-port", type=int, metavar="N", help=f"0 is any free port (default: {default})")
    add("--tls-cert", type=Path, metavar="PEM", help="serve gRPC over TLS with this certificate, and close HTTP")
    add("--tls-key", type=Path, metavar="PEM", help="its key")
    add("--tls-client-ca", type=Path, metavar="PEM", help="serve only clients with a certificate from this authority")
    add("--insecure", action="store_true", help="listen beyond loopback without TLS")
    add(
        "--max-queue",
        type=int,
        default=MAX_QUEUE,
        metavar="N",
        help="requests that may wait: more rides out longer bursts, and answers later (default: %(default)s)",
    )
    add("--workers", type=int, default=WORKERS, metavar="N", help="cores to use, at 200 MB each (default: %(default)s)")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="cuda runs the engines on TensorRT (default: cpu)")
    add_repository_option(parser)
    add_cache_option(parser)
    add_model_options(parser)


def run(options: argparse.Namespace) -> int:
    from atc_intent_build.evaluation.gate_cases import gate_cases

    settings = _settings(options)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        repository = Repository(options.repository or _own_repository(settings.grpc_port, stack))
        stack.enter_context(repository.held())
        server = stack.enter_context(
            Server(_resumed(settings, repository, stack, is_chosen=options.release is not None))
        )
        stack.callback(server.drain)
        rollouts = Rollouts(server, repository, lambda: gate_cases(repository.gate_file))
        stack.enter_context(
            taking_commands(
                repository.folder, publish=rollouts.publish, rollback=rollouts.roll_back, loaded=rollouts.loaded
            )
        )
        stack.enter_context(Inbox(repository.inbox, partial(rollouts.publish, only_new=True)).watched())
        print(_ready_line(server, repository), flush=True)
        server.wait()
    return 0


def _settings(options: argparse.Namespace) -> Settings:
    # A second server needs only --grpc-port: its other ports then keep out of the first one's way.
    usual = options.grpc_port in (None, DEFAULT_PORTS["grpc"])
    given = {api: getattr(options, f"{api}_port") for api in DEFAULT_PORTS}
    ports = {f"{api}_port": DEFAULT_PORTS[api] * usual if port is None else port for api, port in given.items()}
    tls = ServerTls(options.tls_cert, options.tls_key, options.tls_client_ca)
    if any(tls) and not (tls.certificate and tls.key):
        raise ValueError("TLS needs both --tls-cert and --tls-key")
    passed_on = {name: getattr(options, name) for name in ("host", "monitor_host", "insecure", "max_queue", "workers")}
    settings = server_settings(options, tls=tls if any(tls) else None, **passed_on, **ports)
    if options.device == "cpu":
        return settings
    from atc_intent_build.gpu.plans import plan_source

    return replace(settings, plans=plan_source(options.plan_cache))


def _own_repository(grpc_port: int, stack: contextlib.ExitStack) -> Path:
    """A server on any free port could not find its repository again, so it keeps none."""
    if grpc_port:
        return default_repository(grpc_port)
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="atc-releases-")))


def _resumed(settings: Settings, repository: Repository, stack: contextlib.ExitStack, *, is_chosen: bool) -> Settings:
    """--release is where a repository starts. After a publish or a rollback, the repository decides."""
    recorded = repository.to_serve()
    if not recorded:
        if not is_chosen:
            return settings
        # The user's folder may change or go, and Triton reads the release again at each restart.
        return replace(settings, release=stack.enter_context(repository.snapshot(settings.release)))
    if is_chosen and not repository.kept(settings.release):
        raise ValueError(
            f"{repository.folder} has release {recorded[0].number} live, and does not know {settings.release.folder}: "
            "leave --release out and publish it, or choose another --repository"
        )
    return replace(settings, release=recorded[0], standby=next(iter(recorded[1:]), None))


def _ready_line(server: Server, repository: Repository) -> str:
    settings = server.settings
    http = "with TLS" if settings.tls else f"HTTP {LOOPBACK}:{server.http_port}"
    return (
        f"atc-intent is ready: release {server.releases[0].number}, gRPC {settings.host}:{server.grpc_port}, {http}, "
        f"metrics {settings.monitor_host}:{server.metrics_port}, probes {settings.monitor_host}:{server.health_port}, "
        f"repository {repository.folder}"
    )
