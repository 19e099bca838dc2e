"""Requests as ready-made bytes: a load generator that shares the server's cores should take little of them."""

from collections.abc import Sequence

import numpy as np
from tritonclient.grpc import InferResult, service_pb2
from tritonclient.utils import serialize_byte_tensor

from atc_intent_client import Reply, protocol

INFER = "/inference.GRPCInferenceService/ModelInfer"


def request(texts: Sequence[str], callsigns: str | None = "") -> bytes:
    """With None, the request has no CALLSIGNS input, which our own client cannot leave out."""
    message = service_pb2.ModelInferRequest(model_name=protocol.MODEL)
    columns = {"TEXT": texts} | ({} if callsigns is None else {"CALLSIGNS": [callsigns] * len(texts)})
    for name, rows in columns.items():
        message.inputs.add(name=name, datatype="BYTES", shape=[len(rows), 1])
        message.raw_input_contents.append(serialize_byte_tensor(np.array(rows, np.object_)).item())
    return message.SerializeToString()


def replies(response: bytes) -> list[Reply]:
    return protocol.replies(InferResult(service_pb2.ModelInferResponse.FromString(response)))


def has_error(response: bytes) -> bool:
    # Inside a JSON string the quotes would be escaped, so this can only be the key.
    return b'"error":' in response
