"""Puts a peer in the router's place, behind our ensemble and on our Triton."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from atc_intent.contract import ENGINES
from atc_intent.serving.layout import ENSEMBLE, ROUTER
from atc_intent.serving.server import Server
from atc_intent.serving.settings import Settings
from atc_intent_client.protocol import ROWS_PER_REQUEST
from atc_intent_loadtest.effort import CORES

EMPTY = "empty"


def peer_server(peer: str, folder: Path = Path()) -> Server:
    return Server(Settings(restage=partial(_swap, peer, folder)))


def _swap(peer: str, folder: Path, repository: Path) -> None:
    for model, source in {ROUTER: "router_model", **dict.fromkeys(ENGINES, EMPTY)}.items():
        for path in repository.glob(f"{model}/*/model.py"):
            path.write_text(f"from atc_intent_loadtest.peers.{source} import TritonPythonModel\n")
    with _edited(repository / ROUTER) as router, _edited(repository / ENSEMBLE) as ensemble:
        router.parameters["peer"].string_value, router.parameters["folder"].string_value = peer, str(folder)
        if peer != EMPTY:
            # Instances of one thread never wait for each other, as the threads of one instance do.
            router.instance_group[0].count = CORES
            # A slow peer's requests wait longer than ours may.
            router.dynamic_batching.ClearField("default_queue_policy")
            # Otherwise one instance takes all the full requests that wait, and the other idles.
            router.max_batch_size = ensemble.max_batch_size = ROWS_PER_REQUEST


@contextlib.contextmanager
def _edited(model: Path) -> Iterator[ModelConfig]:
    path = model / "config.pbtxt"
    config = text_format.Parse(path.read_text(), ModelConfig())
    yield config
    path.write_text(text_format.MessageToString(config))
