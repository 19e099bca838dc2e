"""The paper's pipeline as published: base-size ERNIE and ALBERT in eager torch."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from atc_intent.labels import Labels
from atc_intent_build.models.asa import Asa
from atc_intent_build.models.ernie import Ernie
from atc_intent_loadtest.effort import Recipe
from atc_intent_loadtest.peers import Answer, hybrid

ENGINES = ("ernie", "asa")
_BASE = {
    "vocab_size": 30_000,
    "hidden_size": 768,
    "num_attention_heads": 12,
    "intermediate_size": 3072,
    # ALBERT's default approximates it, in several slower steps.
    "hidden_act": "gelu",
}


def network(engine: str, layers: int) -> Ernie | Asa:
    torch.manual_seed(0)
    encoder = _BASE | {"num_hidden_layers": layers}
    if engine == "ernie":
        return Ernie(Labels(), encoder=encoder | {"model_type": "ernie", "use_task_id": True}).eval()
    return Asa(Labels(), encoder=encoder | {"model_type": "albert", "embedding_size": 128}).eval()


def describe(recipe: Recipe, runtime: str) -> str:
    size = f"{recipe.layers} x {_BASE['hidden_size']}"
    return f"{hybrid.describe_parsers()}, then ERNIE or ALBERT ({size}, random weights, our tokenizer) on {runtime}"


def prepare(folder: Path, recipe: Recipe) -> str:
    # Random weights are made about as fast as they would be read.
    (folder / "layers").write_text(str(recipe.layers))
    return describe(recipe, f"eager torch {torch.__version__}, FP32")


def load(folder: Path) -> Answer:
    torch.set_num_threads(1)
    layers = int((folder / "layers").read_text())
    return hybrid.pipeline({engine: partial(_run, network(engine, layers)) for engine in ENGINES})


@torch.inference_mode()
def _run(model: Ernie | Asa, input_ids: np.ndarray) -> np.ndarray:
    return model(torch.from_numpy(input_ids)).numpy()
