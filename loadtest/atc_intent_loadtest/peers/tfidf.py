"""The floor: a linear classifier on TF-IDF, which finds intents and nothing else."""

import pickle
from collections.abc import Sequence
from itertools import compress, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from atc_intent.labels import INTENTS
from atc_intent.words import split_words
from atc_intent_build.corpus.generator import Generator
from atc_intent_loadtest.effort import Recipe
from atc_intent_loadtest.peers import Answer


def _terms(text: str) -> list[str]:
    keys = split_words(text).keys
    return [*keys, *map(" ".join, pairwise(keys))]


def prepare(folder: Path, recipe: Recipe) -> str:
    examples = list(Generator(1).examples(recipe.training_texts))
    vectoriser = TfidfVectorizer(analyzer=_terms, min_df=2, sublinear_tf=True)
    features = vectoriser.fit_transform([example.text for example in examples])
    fitted = [LinearSVC(random_state=0).fit(features, [intent in e.intents for e in examples]) for intent in INTENTS]
    # One matrix, so that a batch is one product.
    weights, biases = np.stack([svm.coef_[0] for svm in fitted], 1), np.concatenate([svm.intercept_ for svm in fitted])
    (folder / "model.pickle").write_bytes(pickle.dumps((vectoriser, weights, biases)))
    return f"linear SVMs on TF-IDF of words and word pairs, trained on {len(examples):,} generated transmissions"


def load(folder: Path) -> Answer:
    vectoriser, weights, biases = pickle.loads((folder / "model.pickle").read_bytes())

    def answer(texts: Sequence[str]) -> list[dict[str, Any]]:
        found = (vectoriser.transform(texts) @ weights + biases > 0).tolist()
        return [{"text": text, "intents": list(compress(INTENTS, row))} for text, row in zip(texts, found, strict=True)]

    return answer
