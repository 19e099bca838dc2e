"""spaCy's textcat_multilabel and ner, trained on our corpus, in the architectures that spaCy advises for a CPU."""

import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
from spacy import training
from spacy.language import Language
from spacy.tokens import Doc, Span

from atc_intent.labels import INTENTS, SLOTS
from atc_intent.words import Words, split_words
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.examples import Example
from atc_intent_loadtest.effort import Recipe
from atc_intent_loadtest.peers import Answer

_BAG_OF_WORDS = {
    "@architectures": "spacy.TextCatBOW.v3",
    "exclusive_classes": False,
    "ngram_size": 2,
    "no_output_layer": False,
}
# Each component's share of the time, batch size and first learning rate. Trained together, ner would take
# nearly all of the time, and it is the intents that are scored.
_PACES = {"textcat_multilabel": (0.75, 128, 0.02), "ner": (0.25, 32, 3e-3)}


def _doc(nlp: Language, words: Words) -> Doc:
    """Our words: one pipeline then reads both languages, and spellings come normalised."""
    # The bag of words fails on an empty document. No slot can start at a space.
    return Doc(nlp.vocab, words=words.keys or [" "])


def _labelled(nlp: Language, example: Example) -> training.Example:
    words = split_words(example.text)
    gold, entities = _doc(nlp, words), []
    for slot in example.slots:
        if inside := [index for index, (start, _) in enumerate(words.spans) if slot.span[0] <= start < slot.span[1]]:
            entities.append(Span(gold, inside[0], inside[-1] + 1, slot.type))
    gold.set_ents(entities)
    gold.cats = {intent: float(intent in example.intents) for intent in INTENTS}
    return training.Example(_doc(nlp, words), gold)


def prepare(folder: Path, recipe: Recipe) -> str:
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe("textcat_multilabel", config={"model": _BAG_OF_WORDS})
    ner: Any = nlp.add_pipe("ner")
    for slot in SLOTS:
        ner.add_label(slot)
    # The generator never runs dry, so the time alone ends the training.
    examples = (_labelled(nlp, example) for example in Generator(1).examples(10**9))
    first = list(islice(examples, 32))
    optimizer, seen = nlp.initialize(lambda: first), dict.fromkeys(_PACES, 0)
    for name, (share, batch, rate) in _PACES.items():
        started = time.monotonic()
        while (progress := (time.monotonic() - started) / (share * recipe.spacy_seconds)) < 1:
            optimizer.learn_rate = rate * (1 - progress)
            nlp.update(list(islice(examples, batch)), sgd=optimizer, exclude=list(_PACES.keys() - {name}))
            seen[name] += batch
    nlp.to_disk(folder / "pipeline")
    return (
        f"spaCy {spacy.about.__version__} textcat_multilabel (words and word pairs) and ner (4 x 96 CNN), trained for "
        f"{recipe.spacy_seconds:g} s on {seen['textcat_multilabel']:,} and {seen['ner']:,} generated transmissions"
    )


def load(folder: Path) -> Answer:
    nlp = spacy.load(folder / "pipeline")

    def answer(texts: Sequence[str]) -> list[dict[str, Any]]:
        split = list(map(split_words, texts))
        return [
            {
                "text": text,
                "intents": [intent for intent, chance in doc.cats.items() if chance > 0.5],
                "slots": [(slot.label_, words.spans[slot.start][0], words.spans[slot.end - 1][1]) for slot in doc.ents],
            }
            for text, words, doc in zip(texts, split, nlp.pipe(_doc(nlp, words) for words in split), strict=True)
        ]

    return answer
