"""The whole path of a batch of transmissions: tag, route, name the intents, merge."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from atc_intent.callsigns.addressees import Addressees
from atc_intent.callsigns.hints import parse_hints
from atc_intent.callsigns.telephony import Telephony
from atc_intent.contract import Engine
from atc_intent.labels import NONE, PHASES, PHASES_OF
from atc_intent.merging import Verdict, merge
from atc_intent.release import Release
from atc_intent.routing import OwnParser, Parser, has_several_intents
from atc_intent.tagging import Tagged, gather
from atc_intent.tokens import Window, engine_calls, windows
from atc_intent.words import Words, split_words

if TYPE_CHECKING:
    from atc_intent_client.reply import Reply

SCHEMA_VERSION = 1
MAX_CHARACTERS = 4000
MAX_CALLSIGNS_CHARACTERS = 4000
_ECHOED_CHARACTERS = 200
_DISREGARD = re.compile(r"disregard|忽略|作废|当我没说", re.IGNORECASE)


class RowError(ValueError):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Text(NamedTuple):
    text: str
    words: Words
    windows: list[Window]


def _decoded(row: bytes | str, name: str, limit: int) -> str:
    try:
        text = row if isinstance(row, str) else row.decode()
    except UnicodeDecodeError as problem:
        raise RowError("invalid_utf8", f"{name} is not UTF-8: {problem.reason} at byte {problem.start}") from None
    if len(text) > limit:
        raise RowError("too_long", f"{name} has {len(text):,} characters, and the limit is {limit:,}")
    return text


def _hints(row: bytes | str) -> list[str]:
    listed = _decoded(row, "CALLSIGNS", MAX_CALLSIGNS_CHARACTERS)
    try:
        return parse_hints(listed)
    except ValueError as problem:
        raise RowError("invalid_callsigns", str(problem)) from None


class Recogniser:
    def __init__(
        self,
        release: Release,
        engines: Mapping[str, Engine],
        *,
        parser: Parser | None = None,
        extra_telephony: Sequence[tuple[str, str]] = (),
    ) -> None:
        self._release, self._engines = release, engines
        self._parser = parser or OwnParser()
        self._telephony = Telephony([*release.telephony_rows(), *extra_telephony])
        self._vocabularies = release.vocabularies()

    def parse(self, rows: Sequence[bytes | str], callsigns: Sequence[bytes | str] | None = None) -> list[Reply]:
        """One reply for each row. A bad row gets an error of its own."""
        replies: list[Reply] = []
        accepted: list[tuple[Reply, list[str]]] = []
        for row, listed in zip(rows, callsigns or [""] * len(rows), strict=True):
            reply: Reply = {"text": "", "schema": SCHEMA_VERSION, "release": self._release.number}
            replies.append(reply)
            try:
                reply["text"] = _decoded(row, "TEXT", MAX_CHARACTERS)
                accepted.append((reply, _hints(listed) if listed else []))
            except RowError as problem:
                start = row[:_ECHOED_CHARACTERS]
                reply["text"] = reply["text"] or (start if isinstance(start, str) else start.decode(errors="replace"))
                reply["error"] = {"code": problem.code, "message": str(problem)}
        texts = [self.split(reply["text"]) for reply, _ in accepted]
        tagged = self.tag(texts)
        several = list(map(has_several_intents, self._parser.relations(tagged), tagged))
        verdicts = {
            multi: self._verdicts(
                "asa" if multi else "ernie", [t for t, m in zip(texts, several, strict=True) if m == multi]
            )
            for multi in (False, True)
        }
        for (reply, hints), tags, multi in zip(accepted, tagged, several, strict=True):
            verdict = next(verdicts[multi])
            try:
                self._fill(reply, tags, verdict, hints, "multi" if multi else "single")
            except Exception as problem:
                # A fault in our rules must not fail the other callers' texts, which share the batch.
                reply["error"] = {"code": "internal", "message": f"the text could not be read: {problem!r}"}
        return replies

    def split(self, text: str) -> Text:
        words = split_words(text)
        sizes = [vocabulary.sizes(words.keys) for vocabulary in set(self._vocabularies.values())]
        return Text(text, words, windows(sizes[0] if len(sizes) == 1 else list(map(max, *sizes))))

    def _run(self, engine: str, texts: Sequence[Text]) -> Iterator[list[np.ndarray]]:
        """The engine's outputs for each window of each text."""
        encode = self._vocabularies[engine].encode
        for batch in engine_calls(encode(text.words.keys[window.read]) for text in texts for window in text.windows):
            yield from map(list, zip(*self._engines[engine](batch), strict=True))

    def tag(self, texts: Sequence[Text]) -> list[Tagged]:
        outputs, result = self._run("ssran", texts), []
        for text, words, parts in texts:
            tags, scores = [], []
            for read, keep in parts:
                firsts = list(accumulate(self._vocabularies["ssran"].sizes(words.keys[read]), initial=1))
                kept = firsts[keep.start - read.start : keep.stop - read.start]
                window_tags, window_scores = next(outputs)
                tags.append(window_tags.take(kept, 0))
                scores.append(window_scores.take(kept, 0))
            result.append(gather(text, words, _by_column(tags), _by_column(scores), self._release.labels))
        return result

    def _verdicts(self, engine: str, texts: Sequence[Text]) -> Iterator[Verdict]:
        names, outputs = self._release.labels.intents, self._run(engine, texts)
        for text in texts:
            intents: dict[str, None] = {}
            totals, ran_out = [0.0] * len(names), False
            for _window in text.windows:
                steps = next(outputs)[0].reshape(-1, len(names))
                named = [names[index] for index in steps.argmax(1).tolist()]
                count = named.index(NONE) if NONE in named else len(named)
                intents.update(dict.fromkeys(named[:count]))
                ran_out |= engine == "asa" and count == len(named)
                totals = list(map(max, totals, steps[: count + 1].sum(0).clip(max=1).tolist()))
            yield Verdict(list(intents), dict(zip(names, totals, strict=True)), ran_out)

    def _fill(self, reply: Reply, tagged: Tagged, verdict: Verdict, hints: list[str], route: str) -> None:
        addressees = Addressees(tagged, self._telephony, hints)
        instructions, reasons = merge(tagged, verdict, addressees, self._release.calibration)
        intents = list(dict.fromkeys(instruction["intent"] for instruction in instructions))
        reply["route"] = route
        reply["speaker"] = tagged.speaker
        reply["review_reasons"] = sorted({*reasons, *addressees.reasons})
        reply["review"] = bool(reply["review_reasons"])
        reply["callsigns"] = [aircraft["callsign"] for aircraft in addressees.aircraft]
        reply["aircraft"] = addressees.aircraft
        reply["intents"] = intents
        reply["phases"] = _phases(intents)
        # With no instruction or value of its own to withdraw, it withdraws the transmission before.
        has_values = any(slot.type not in ("callsign", "unit") for slot in tagged.slots)
        reply["disregard"] = not instructions and not has_values and _DISREGARD.search(tagged.text) is not None
        reply["instructions"] = instructions


def _by_column(parts: list[np.ndarray]) -> list[Any]:
    return (parts[0] if len(parts) == 1 else np.concatenate(parts)).T.tolist() if parts else []


def _phases(intents: list[str]) -> list[str]:
    """The phases that allow every intent or, where none does ("line up, cleared for take-off"), any of them."""
    allowed = [PHASES_OF[intent] for intent in intents if PHASES_OF[intent] != PHASES]
    common = [phase for phase in PHASES if all(phase in phases for phases in allowed)]
    return common or [phase for phase in PHASES if any(phase in phases for phases in allowed)]
