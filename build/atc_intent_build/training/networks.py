"""Where each engine's network starts: from the lexicon, from a release, or from a model hub."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from atc_intent.contract import MAX_TOKENS
from atc_intent.engines.graphs import RANGE_SUFFIX
from atc_intent.labels import Labels
from atc_intent.release import Release
from atc_intent_build.models.asa import Asa
from atc_intent_build.models.ernie import Ernie
from atc_intent_build.models.layers import HubEncoder
from atc_intent_build.models.tagger import Tagger
from atc_intent_build.training.batches import Dataset
from atc_intent_build.training.lexicon import ENGLISH_MODEL, MEANING_MODEL, Lexicon, word_vectors

Model = Tagger | Ernie | Asa
_CLASSES: dict[str, type[Model]] = {"ssran": Tagger, "ernie": Ernie, "asa": Asa}
_SMALL_BERT = {
    "num_attention_heads": 4,
    "hidden_act": "relu",
    "max_position_embeddings": MAX_TOKENS,
    "hidden_dropout_prob": 0.0,
    "attention_probs_dropout_prob": 0.0,
}
BUNDLED_SETTINGS: dict[str, dict[str, Any]] = {
    "ssran": {
        "encoder": _SMALL_BERT
        | {"model_type": "bert", "hidden_size": 384, "num_hidden_layers": 4, "intermediate_size": 1536}
        | {"num_attention_heads": 12, "hidden_act": "gelu"},
        "layers": (0, 1, 2),
    },
    "ernie": {
        "encoder": _SMALL_BERT
        | {
            "model_type": "ernie",
            "use_task_id": True,
            "hidden_size": 192,
            "num_hidden_layers": 2,
            "intermediate_size": 384,
        }
    },
    "asa": {
        "encoder": _SMALL_BERT
        | {
            "model_type": "albert",
            "embedding_size": 128,
            "hidden_size": 160,
            "num_hidden_layers": 2,
            "intermediate_size": 320,
        },
        "width": 160,
    },
}


@dataclass
class Network:
    engine: str
    labels: Labels
    settings: dict[str, Any]
    tokenizer: Tokenizer
    origin: str

    def __post_init__(self) -> None:
        torch.manual_seed(0)
        self.model: Model = _CLASSES[self.engine](self.labels, **self.settings)


def sized_for(settings: dict[str, Any], lexicon: Lexicon) -> dict[str, Any]:
    return settings | {"encoder": settings["encoder"] | {"vocab_size": len(lexicon.vectors)}}


def from_lexicon(engine: str, lexicon: Lexicon) -> Network:
    origin = f"the lower layers of {ENGLISH_MODEL}" if engine == "ssran" else f"word vectors from {MEANING_MODEL}"
    network = Network(engine, Labels(), sized_for(BUNDLED_SETTINGS[engine], lexicon), lexicon.tokenizer, origin)
    (load_lower_layers if engine == "ssran" else load_word_vectors)(network.model, lexicon)
    return network


@torch.no_grad()
def load_lower_layers(model: nn.Module, lexicon: Lexicon) -> None:
    """Starts from the first layers of the English model, with its embeddings carried over to our vocabulary."""
    weights = AutoModel.from_pretrained(ENGLISH_MODEL).state_dict()
    theirs, table = AutoTokenizer.from_pretrained(ENGLISH_MODEL), weights["embeddings.word_embeddings.weight"]
    known, rows = theirs.vocab, word_vectors(lexicon, table.shape[1]) * table.std()
    for token, index in lexicon.tokenizer.get_vocab().items():
        if token.isascii():
            ids = [known[token]] if token in known else theirs.encode(token.lstrip("#"), add_special_tokens=False)
            rows[index] = table[ids].sum(0) / len(ids) ** 0.5
    weights["embeddings.word_embeddings.weight"] = rows
    weights["embeddings.position_embeddings.weight"] = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
    encoder = _hub_encoder(model)
    encoder.load_state_dict({name: weights[name] for name in encoder.state_dict()})


@torch.no_grad()
def load_word_vectors(model: nn.Module, lexicon: Lexicon) -> None:
    """Gives a new network pretrained embeddings, and positions that already know which ones are near."""
    for name, table in model.named_parameters():
        if name.endswith("word_embeddings.weight"):
            table.copy_(word_vectors(lexicon, table.shape[1]))
        elif name.endswith("position_embeddings.weight"):
            angles = torch.arange(len(table))[:, None] * 200 ** -torch.linspace(0, 1, table.shape[1] // 2)
            table.copy_(0.8 * torch.cat([angles.sin(), angles.cos()], 1))


def from_release(engine: str, release: Release) -> Network:
    settings, tokenizer = release.manifest["engines"][engine]["settings"], release.vocabularies()[engine].tokenizer
    network = Network(engine, release.labels, settings, tokenizer, f"release {release.number}")
    weights = {
        name: torch.from_numpy(w) for name, w in release.weights(engine).items() if not name.endswith(RANGE_SUFFIX)
    }
    network.model.load_state_dict(weights)
    return network


def from_hub(engine: str, name: str, labels: Labels) -> Network:
    """`name` is a model on the Hugging Face hub, or a folder that holds one."""
    settings: dict[str, Any] = {"encoder": hub_config(name)}
    settings |= {"layers": (0, 3, 4), "dropout": 0.1} if engine == "ssran" else {}
    network = Network(engine, labels, settings, AutoTokenizer.from_pretrained(name).backend_tokenizer, name)
    load_hub_weights(network.model, name)
    return network


def hub_config(name: str) -> dict[str, Any]:
    return AutoConfig.from_pretrained(name).to_diff_dict() | {"dtype": "float32"}


def load_hub_weights(model: nn.Module, name: str) -> None:
    _hub_encoder(model).load_state_dict(AutoModel.from_pretrained(name).state_dict())


def _hub_encoder(model: nn.Module) -> nn.Module:
    return next(module.model for module in model.modules() if isinstance(module, HubEncoder))


def row_weights(engine: str, data: Dataset) -> np.ndarray:
    """Each engine learns mostly from the texts that are routed to it, and a little from those that go astray."""
    several = data.intent_counts() > 1
    return np.where(several, *{"ssran": (1.0, 1.0), "ernie": (0.25, 1.0), "asa": (1.0, 0.5)}[engine])
