"""The models of Tables 8 to 11 of the hybrid-detection paper, at the bundled size."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from atc_intent.contract import Column
from atc_intent.labels import Labels
from atc_intent.tokens import Vocabulary, padded, windows
from atc_intent.words import split_words
from atc_intent_build.experiments.heads import Denses, Dpcnn, Head, Rcnn, Rnn, TextCnn
from atc_intent_build.models.asa import Asa
from atc_intent_build.models.ernie import Ernie
from atc_intent_build.models.layers import IGNORED, cross_entropy, real_tokens
from atc_intent_build.training.batches import Batch
from atc_intent_build.training.lexicon import Lexicon
from atc_intent_build.training.networks import BUNDLED_SETTINGS, load_word_vectors, sized_for

_BATCH_SIZE = 64


class MultiClass(Ernie):
    """`Ernie`, with its losses, on any encoder and head."""

    def __init__(self, labels: Labels, *, encoder: dict[str, Any], head: type[Head] = Head) -> None:
        super().__init__(labels, encoder=encoder)
        self.head = head(self.encoder.width)

    def _logits(self, input_ids: Tensor) -> tuple[Tensor, Tensor]:
        mask = real_tokens(input_ids)
        states = self.encoder(input_ids, mask)
        return self.classify(self.head(states, mask)), states


class MultiLabel(MultiClass):
    """A yes or no for each intent."""

    def forward(self, input_ids: Tensor) -> Tensor:
        return self._logits(input_ids)[0].sigmoid()

    def loss(self, batch: Batch) -> Tensor:
        logits, states = self._logits(batch.input_ids)
        present = torch.zeros(logits.shape).scatter(1, batch.intents.clamp(min=0), 1.0)
        losses = functional.binary_cross_entropy_with_logits(logits.float(), present, reduction="none")[:, 1:].sum(1)
        # The windows of a long text have labels on their words only.
        labelled = batch.intents[:, 0] != IGNORED
        return (losses * labelled).mean() + cross_entropy(self.word_intents(states), batch.tags[..., Column.INTENT])


_ERNIE, _ASA = BUNDLED_SETTINGS["ernie"], BUNDLED_SETTINGS["asa"]
_ALBERT: dict[str, Any] = {"encoder": _ASA["encoder"]}
_BERT: dict[str, Any] = {"encoder": _ERNIE["encoder"] | {"model_type": "bert", "use_task_id": False}}
CONTENDERS: dict[str, tuple[type[Ernie | Asa], dict[str, Any]]] = {
    "ERNIE multi-label": (MultiLabel, _ERNIE),
    "ALBERT": (MultiLabel, _ALBERT),
    "ALBERT_Denses": (MultiLabel, _ALBERT | {"head": Denses}),
    "ALBERT_TextCNN": (MultiLabel, _ALBERT | {"head": TextCnn}),
    "AS": (Asa, _ASA | {"window": None}),
    "ASA GRU": (Asa, _ASA | {"cell": "gru"}),
    "ASA LSTM": (Asa, _ASA),
    "ERNIE multi-class": (Ernie, _ERNIE),
    "BERT": (MultiClass, _BERT),
    "BERT + CNN": (MultiClass, _BERT | {"head": TextCnn}),
    "BERT + RNN": (MultiClass, _BERT | {"head": Rnn}),
    "BERT + RCNN": (MultiClass, _BERT | {"head": Rcnn}),
    "BERT + DPCNN": (MultiClass, _BERT | {"head": Dpcnn}),
}


def untrained(name: str, lexicon: Lexicon) -> Ernie | Asa:
    torch.manual_seed(0)
    build, settings = CONTENDERS[name]
    model = build(Labels(), **sized_for(settings, lexicon))
    load_word_vectors(model, lexicon)
    return model


@torch.inference_mode()
def find_intents(model: Ernie | Asa, vocabulary: Vocabulary, texts: Sequence[str]) -> list[list[str]]:
    """A long text has the intents of all its windows."""
    rows = [
        (index, vocabulary.encode(keys[window.read]))
        for index, keys in enumerate(split_words(text).keys for text in texts)
        for window in windows(vocabulary.sizes(keys))
    ]
    rows.sort(key=lambda row: len(row[1]))
    found: list[set[int]] = [set() for _ in texts]
    for start in range(0, len(rows), _BATCH_SIZE):
        indices, ids = zip(*rows[start : start + _BATCH_SIZE], strict=True)
        for index, chances in zip(indices, model(torch.from_numpy(padded(ids))), strict=True):
            if isinstance(model, MultiLabel):
                found[index].update((chances > 0.5).nonzero().flatten().tolist())
            else:
                # Label 0 is "none", which also ends ASA's sequence.
                found[index].update(takewhile(bool, chances.argmax(-1).flatten().tolist()))
    return [[Labels.intents[label] for label in sorted(labels - {0})] for labels in found]
