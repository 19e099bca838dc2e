"""The gRPC client of atc-intent."""

from atc_intent_client.client import AsyncClient, Client
from atc_intent_client.errors import ClientError, DeadlineError, RequestError, UnavailableError
from atc_intent_client.reply import Instruction, Reply, Value

__all__ = [
    "AsyncClient",
    "Client",
    "ClientError",
    "DeadlineError",
    "Instruction",
    "Reply",
    "RequestError",
    "UnavailableError",
    "Value",
]
