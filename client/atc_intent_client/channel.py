"""Where and how both clients connect."""

import json
import socket
import ssl
from pathlib import Path
from typing import Any, NamedTuple

import grpc

from atc_intent_client.errors import UnavailableError

_OPTIONS = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    # gRPC would otherwise wait up to two minutes before it tries a restarted server, and 30 s before it looks for one.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # A machine that vanishes closes no connection. Pings go only while a call waits.
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.keepalive_timeout_ms", 5000),
    ("grpc.http2.ping_timeout_ms", 5000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Tls(NamedTuple):
    """PEM files. Without `authority`, gRPC's own list is trusted; `certificate` and `key` are for mutual TLS."""

    authority: Path | str | None = None
    certificate: Path | str | None = None
    key: Path | str | None = None
    # The name in the servers' certificates, where it is not the one in the address.
    server_name: str | None = None


def channel_arguments(url: str, tls: Tls | None) -> dict[str, Any]:
    """For tritonclient's InferenceServerClient."""
    replicas = [replica.strip() for replica in url.split(",")]
    is_list = len(replicas) > 1 and not url.startswith(("ipv4:", "ipv6:"))
    target = "ipv4:" + ",".join(map(_numeric, replicas)) if is_list else url
    if tls is None:
        return {"url": target, "channel_args": _OPTIONS}
    if bool(tls.certificate) != bool(tls.key):
        raise ValueError("mutual TLS needs both a certificate and its key")
    check_pem_files(tls.authority, tls.certificate, tls.key)
    files = (Path(file).read_bytes() if file else None for file in (tls.authority, tls.key, tls.certificate))
    name = tls.server_name or (replicas[0].rpartition(":")[0] if is_list else None)
    options = _OPTIONS + ([("grpc.default_authority", name)] if name else [])
    return {"url": target, "channel_args": options, "creds": grpc.ssl_channel_credentials(*files)}


def check_pem_files(authority: Path | str | None, certificate: Path | str | None, key: Path | str | None) -> None:
    """gRPC would say only that it cannot connect, or that its socket is in use."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        if certificate:
            context.load_cert_chain(certificate, key, password="")
    except OSError as problem:
        raise ValueError(f"{certificate} and {key} are no PEM certificate and its unencrypted key: {problem}") from None
    try:
        if authority:
            context.load_verify_locations(authority)
    except OSError as problem:
        raise ValueError(f"{authority} is no PEM certificate: {problem}") from None


def _numeric(replica: str) -> str:
    """gRPC's lists of addresses take no names."""
    host, _, port = replica.rpartition(":")
    if not (host and port.isdecimal()):
        raise ValueError(f"{replica!r} is no HOST:PORT")
    try:
        return f"{socket.gethostbyname(host)}:{port}"
    except socket.gaierror as problem:
        raise UnavailableError(f"{replica}: {problem.strerror}") from None
