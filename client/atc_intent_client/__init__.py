"""The gRPC client of atc-intent."""

from importlib import import_module
from typing import TYPE_CHECKING

from atc_intent_client.errors import ClientError, DeadlineError, OverloadedError, RequestError, UnavailableError
from atc_intent_client.reply import Instruction, Reply, Value

if TYPE_CHECKING:
    from atc_intent_client.client import AsyncClient, Client, Tls

__all__ = [
    "AsyncClient",
    "Client",
    "ClientError",
    "DeadlineError",
    "Instruction",
    "OverloadedError",
    "Reply",
    "RequestError",
    "Tls",
    "UnavailableError",
    "Value",
]


def __getattr__(name: str) -> object:
    """Loads gRPC on first use: the server imports this package too, for `callsigns` alone."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("atc_intent_client.client"), name)
