"""The seeded generator: freely written transmissions, and new ones composed from clauses."""

import random
import tomllib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from atc_intent.labels import INTENTS
from atc_intent.words import split_words
from atc_intent_build.corpus.markup import Line, Piece, Scope, read_lines
from atc_intent_build.corpus.noise import disturb
from atc_intent_build.corpus.rendering import Token, assemble, render
from atc_intent_build.corpus.saying import Voice
from atc_intent_build.examples import Example

FOLDER = Path(__file__).parent
LANGUAGE_SHARES = {"en": 0.8, "zh": 0.2}
WRITTEN_SHARE = 0.45
CLAUSE_COUNT_WEIGHTS = (42, 33, 15, 6, 2.5, 1.5)
_HELD_OUT_ONE_IN = 30
# Each line of this file stands for many real transmissions.
_COMMON_FILE, _COMMON_REPEATS = "fragments.txt", 7
_JOINTS = {
    "en": (", ",) * 7 + (". ", ". ", " and ", ", and ", ", then ", ", also "),
    "zh": ("，",) * 9 + ("，然后", "，另外"),
}


class Language:
    """One language's clauses, frames and freely written lines."""

    def __init__(self, code: str, held_out: bool) -> None:
        folder = FOLDER / "phraseology" / code
        self.frames = read_lines(folder / "frames.txt")
        written = [line for path in sorted((FOLDER / "written" / code).glob("*.txt")) for line in read_lines(path)]
        self.written = [
            line for line in written if (zlib.crc32(line.markup.encode()) % _HELD_OUT_ONE_IN == 0) == held_out
        ]
        if not held_out:
            self.written += read_lines(FOLDER / "written" / code / _COMMON_FILE) * _COMMON_REPEATS
        self.clauses: dict[tuple[str, str], list[Line]] = defaultdict(list)
        for intent in INTENTS:
            for line in read_lines(folder / f"{intent}.txt"):
                for speaker in ("controller", "pilot") if line.speaker == "unknown" else (line.speaker,):
                    self.clauses[speaker, intent].append(line)
        self.borrowed: dict[tuple[str, str], list[list[Piece]]] = defaultdict(list)
        labels_of: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        rng = random.Random(0)
        for line in self.written:
            for scope, pieces in _self_contained_scopes(line.pieces(rng)):
                self.borrowed[line.speaker, scope.intent].append(pieces)
        for line in (*self.written, *(line for lines in self.clauses.values() for line in lines)):
            for piece in line.pieces(rng):
                for key in split_words(piece.text).keys if piece.scope else ():
                    labels_of[key][(piece.scope.intent, piece.scope.action) if piece.scope else ("", "")] += 1
        self.cues = {
            key: label
            for key, labels in labels_of.items()
            for label, count in labels.most_common(1)
            if count >= 8 and count > 0.42 * labels.total()
        }


def _self_contained_scopes(pieces: list[Piece]) -> Iterator[tuple[Scope, list[Piece]]]:
    """The scopes of a written line that would keep their label in other company."""
    scopes = [(scope, list(run)) for scope, run in groupby(pieces, key=lambda piece: piece.scope) if scope]
    intents = Counter(scope.intent for scope, _ in scopes)
    for scope, run in scopes:
        words = sum(len(split_words(piece.text).keys) for piece in run if not piece.placeholder)
        if intents[scope.intent] == 1 and words >= 2 and not any(piece.placeholder in ("cs", "cs2") for piece in run):
            yield scope, run


class Generator:
    """With `held_out`, gives only the freely written lines that training never sees."""

    def __init__(self, seed: int, *, held_out: bool = False) -> None:
        self._written_share = 1.0 if held_out else WRITTEN_SHARE
        self._rng = random.Random(seed)
        self._languages = {code: Language(code, held_out) for code in LANGUAGE_SHARES}
        self._situations = list(tomllib.loads((FOLDER / "situations.toml").read_text(encoding="utf-8")).values())

    def examples(self, count: int, *, noisy: bool = True) -> Iterator[Example]:
        for _ in range(count):
            yield self._example(noisy)

    def _example(self, noisy: bool) -> Example:
        rng = self._rng
        code = rng.choices(list(LANGUAGE_SHARES), list(LANGUAGE_SHARES.values()))[0]
        language = self._languages[code]
        voice = Voice(rng, code, written=rng.choices((0.0, 1.0, 0.5), (60, 33, 7))[0], groups=rng.random() < 0.25)
        speaker, pieces = self._transmission(language, voice)
        # Recognisers run transmissions together, and controllers address one aircraft after another.
        while voice.chance(0.04 if len(pieces) < 40 else 0.3) and len(pieces) < 90:
            next_speaker, more = self._transmission(language, voice)
            if next_speaker in (speaker, "unknown"):
                joint = "。" if voice.mandarin else voice.pick(". ", ". ", ", break, ", ", break break, ")
                pieces += [Piece(joint), *(replace(p, placeholder="cs2") if p.placeholder == "cs" else p for p in more)]
        tokens = render(pieces, voice)
        for _attempt in range(8):
            if _levels_fit_directions(tokens):
                break
            tokens = render(pieces, voice)
        tokens = disturb(tokens, voice, language.cues) if noisy else tokens
        return assemble(tokens, speaker, rng.choice((str, str, str.lower, str.upper)))

    def _transmission(self, language: Language, voice: Voice) -> tuple[str, list[Piece]]:
        rng = self._rng
        if voice.chance(self._written_share):
            line = rng.choice(language.written)
            return line.speaker, _readdress(line.pieces(rng), voice)
        frame = rng.choice(language.frames)
        pieces: list[Piece] = []
        for piece in frame.pieces(rng):
            before, marker, after = piece.text.partition("@")
            pieces += [Piece(before), *self._body(language, frame.speaker, voice), Piece(after)] if marker else [piece]
        return frame.speaker, pieces

    def _body(self, language: Language, speaker: str, voice: Voice) -> list[Piece]:
        rng = self._rng
        weights = rng.choices(self._situations, [situation["weight"] for situation in self._situations])[0]["intents"]
        count = rng.choices(range(1, 7), CLAUSE_COUNT_WEIGHTS)[0]
        intents = rng.choices(list(weights), list(weights.values()), k=count)
        if voice.chance(0.75):
            intents = list(dict.fromkeys(intents))
        if voice.chance(0.6):
            intents.sort(key=list(weights).index)
        body: list[Piece] = []
        for intent in intents:
            clause = self._clause(language, speaker, intent)
            # Wind beside a take-off or landing clearance belongs to that clearance.
            if intent == "notification" and {"takeoff", "landing_clearance"} & set(intents):
                while any(piece.placeholder == "wind" for piece in clause):
                    clause = self._clause(language, speaker, intent)
            body += [Piece(voice.pick(*_JOINTS[voice.language])), *clause] if body else clause
        return body

    def _clause(self, language: Language, speaker: str, intent: str) -> list[Piece]:
        rng = self._rng
        borrowed, own = language.borrowed[speaker, intent], language.clauses[speaker, intent]
        if own and (not borrowed or rng.random() < 0.65):
            return rng.choice(own).pieces(rng)
        pieces = rng.choice(borrowed)
        scope = pieces[0].scope and replace(pieces[0].scope)
        return [replace(piece, scope=scope) for piece in pieces]


def _readdress(pieces: list[Piece], voice: Voice) -> list[Piece]:
    """Drops the call sign at times, so that no wording is tied to having one."""
    if voice.chance(0.12) and any(piece.scope for piece in pieces) and all(p.placeholder != "cs2" for p in pieces):
        return [piece for piece in pieces if piece.placeholder != "cs"]
    return pieces


def _levels_fit_directions(tokens: list[Token]) -> bool:
    """In "out of X for Y" only the numbers tell a climb from a descent."""
    levels: dict[Scope, dict[str, int]] = defaultdict(dict)
    for token in tokens:
        scope, slot = token.scope, token.slot
        if scope and slot and slot.type == "altitude" and slot.value and scope.action in ("climb", "descend"):
            feet_per_unit = 100 if slot.value.startswith("FL") else 3 if slot.value.endswith("m") else 1
            levels[scope][slot.status] = int(slot.value.strip("FLftm")) * feet_per_unit
    return all(
        (said["assigned"] > said["reported"]) == (scope.action == "climb")
        for scope, said in levels.items()
        if {"assigned", "reported"} <= said.keys()
    )
