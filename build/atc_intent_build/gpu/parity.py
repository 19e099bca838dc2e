"""Compares a candidate's decoded answers with the float model's."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from atc_intent.contract import MAX_ENGINE_BATCH
from atc_intent.engines.cpu import cpu_engines
from atc_intent.recogniser import MAX_CHARACTERS, Recogniser
from atc_intent.release import Release
from atc_intent_build.corpus.generator import Generator
from atc_intent_build.gpu.device import GpuError
from atc_intent_client.reply import Reply

Parse = Callable[[Sequence[str]], list[Reply]]

# Rounding tips a near tie now and then, so each trial may differ in two answers and this share more.
TOLERATED_SHARE = 0.01
CONFIDENCE_TOLERANCE = 0.05
_SEED = 4090


class ParityError(GpuError):
    """The candidate answers differently from the float model."""


class Trial(NamedTuple):
    name: str
    batches: list[list[str]]


def trials() -> list[Trial]:
    """A plan can be wrong at some shapes alone, so each corner of the profile is judged by itself."""
    texts = [example.text for example in Generator(_SEED).examples(2 * MAX_ENGINE_BATCH)]
    long = [" ".join(texts[start : start + 10])[:MAX_CHARACTERS] for start in range(0, 80, 10)]
    return [
        Trial("in full batches", [texts]),
        Trial("one at a time", [[text] for text in (*texts[:48], "roger", "收到")]),
        Trial("longer than one window", [long]),
    ]


class Gate:
    def __init__(self, release: Release) -> None:
        reference = Recogniser(release, cpu_engines(release, int8=False))
        self._trials = [(trial, _answers(reference.parse, trial)) for trial in trials()]

    def check(self, candidate: Parse) -> str:
        """Raises ParityError, or says how many answers agree."""
        agreed = total = 0
        for trial, expected in self._trials:
            pairs = zip(expected, _answers(candidate, trial), strict=True)
            differences = [f"{old['text'][:200]!r}: {found}" for old, new in pairs if (found := difference(old, new))]
            allowed = 2 + int(TOLERATED_SHARE * len(expected))
            if len(differences) > allowed:
                summary = (
                    f"{len(differences)} of {len(expected)} transmissions sent {trial.name} got another answer "
                    f"than from the float model, and at most {allowed} may. For example:"
                )
                raise ParityError("\n  ".join([summary, *differences[:3]]))
            agreed, total = agreed + len(expected) - len(differences), total + len(expected)
        return f"{agreed} of {total} answers agree with the float model's"


def _answers(parse: Parse, trial: Trial) -> list[Reply]:
    return [reply for batch in trial.batches for reply in parse(batch)]


def difference(expected: Any, found: Any, path: str = "reply") -> str | None:
    """The first place where two replies disagree."""
    if isinstance(expected, dict) and isinstance(found, dict) and expected.keys() == found.keys():
        parts = [(expected[key], found[key], f"{path}.{key}") for key in expected]
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        parts = [(old, found[index], f"{path}[{index}]") for index, old in enumerate(expected)]
    else:
        # A NaN arrives in JSON as null.
        close = path.endswith(".confidence") and found is not None and abs(expected - found) <= CONFIDENCE_TOLERANCE
        return None if close or expected == found else f"{path} is {_shown(found)}, not {_shown(expected)}"
    return next(filter(None, (difference(*part) for part in parts)), None)


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:200]
