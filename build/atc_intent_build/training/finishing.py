"""The last steps of any training run: export, calibrate the confidences, score."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from atc_intent.engines.cpu import cpu_engines
from atc_intent.merging import Calibration, logit
from atc_intent.recogniser import Recogniser
from atc_intent.release import Release
from atc_intent_build.evaluation.metrics import intent_scores
from atc_intent_build.examples import Example
from atc_intent_build.training.export import write_manifest, write_release
from atc_intent_build.training.networks import Network


def finish(
    output: Path,
    number: int,
    networks: Sequence[Network],
    typical: Sequence[str],
    held_out: Sequence[Example],
    provenance: str,
) -> Release:
    # Built beside its place and then moved, so that `output` is never half a release.
    draft = output.with_name(f".{output.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    texts = [example.text for example in held_out]
    release = write_release(draft, number, networks, typical, provenance)
    replies = Recogniser(release, cpu_engines(release)).parse(texts)
    confidences, outcomes = [], []
    for example, reply in zip(held_out, replies, strict=True):
        for found in reply.get("instructions", []):
            confidences.append(found["confidence"])
            same_action = example.scopes is None or any(
                s[1:] == (found["intent"], found["action"]) for s in example.scopes
            )
            outcomes.append(found["intent"] in example.intents and same_action)
    scores = intent_scores([example.intents for example in held_out], [reply.get("intents", []) for reply in replies])
    calibration = fit_calibration(confidences, outcomes)._asdict()
    write_manifest(
        draft, release.manifest | {"calibration": calibration, "scores": {"validation_intent_f1": scores.micro.f1}}
    )
    draft.rename(output)
    return Release.open(output)


def fit_calibration(confidences: Sequence[float], outcomes: Sequence[bool]) -> Calibration:
    """Logistic regression by Newton's method, pulled toward no change so that a few examples cannot upset it."""
    features = np.array([[logit(confidence), 1.0] for confidence in confidences]).reshape(-1, 2)
    unchanged, pull = np.array(Calibration()), 3.0
    weights = unchanged.copy()
    for _ in range(60):
        predicted = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (predicted - np.array(outcomes, float)) + pull * (weights - unchanged)
        curvature = (features.T * predicted * (1 - predicted)) @ features + pull * np.eye(2)
        weights -= np.linalg.solve(curvature, gradient).clip(-0.1, 0.1)
    return Calibration(*weights.round(4).tolist())
