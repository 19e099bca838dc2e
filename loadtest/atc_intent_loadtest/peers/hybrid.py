"""The paper's pipeline around any engines: a stock parser routes each text to ERNIE or to ASA."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import spacy
from spacy.language import Language

from atc_intent.contract import MAX_TOKENS
from atc_intent.labels import Labels
from atc_intent.release import Release
from atc_intent.tokens import padded
from atc_intent.words import HAN, split_words
from atc_intent_loadtest.peers import Answer
from atc_intent_loadtest.timing import batched

_STOCK = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}
_UNUSED = ["tagger", "senter", "ner", "attribute_ruler", "lemmatizer"]
_STOCK_RELATIONS = 45
# Texts within 4 tokens of each other share a call, so that little of it is padding.
_BUCKET_TOKENS, _BATCH = 4, 32


def describe_parsers() -> str:
    return " and ".join(
        name if spacy.util.is_package(name) else f"a stock-size spaCy parser with random weights in place of {name}"
        for name in _STOCK.values()
    )


def _parser(language: str) -> Language:
    if spacy.util.is_package(_STOCK[language]):
        return spacy.load(_STOCK[language], exclude=_UNUSED)
    nlp = spacy.blank(language)
    parser: Any = nlp.add_pipe("parser")
    for relation in ["conj", *map(str, range(_STOCK_RELATIONS - 1))]:
        parser.add_label(relation)
    nlp.initialize()
    return nlp


def pipeline(engines: Mapping[str, Callable[[np.ndarray], np.ndarray]]) -> Answer:
    parsers = {language: _parser(language) for language in _STOCK}
    # Ours gives phraseology fewer tokens than a stock vocabulary does, which is in the peer's favour.
    vocabulary = Release.bundled().vocabularies()["ernie"]

    def answer(texts: Sequence[str]) -> list[dict[str, Any]]:
        rows = [vocabulary.encode(split_words(text).keys)[:MAX_TOKENS] for text in texts]
        replies: list[dict[str, Any]] = [{"text": text} for text in texts]
        buckets = defaultdict(list)
        for language, parser in parsers.items():
            own = [(text, index) for index, text in enumerate(texts) if bool(HAN.search(text)) == (language == "zh")]
            for doc, index in parser.pipe(own, as_tuples=True):
                engine = "asa" if any(word.dep_ == "conj" for word in doc) else "ernie"
                buckets[engine, len(rows[index]) // _BUCKET_TOKENS].append(index)
        for (engine, _), bucket in buckets.items():
            for batch in batched(bucket, _BATCH):
                chances = engines[engine](padded([rows[index] for index in batch]))
                for index, steps in zip(batch, chances.argmax(-1).reshape(len(batch), -1).tolist(), strict=True):
                    # Label 0 is "none", which also ends ASA's sequence.
                    replies[index]["intents"] = [Labels.intents[label] for label in takewhile(bool, steps)]
        return replies

    return answer
