"""Turns markup pieces into labelled tokens, and tokens into an example."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TypeVar

from atc_intent.labels import usual_status
from atc_intent.values.numbers import ALPHABET, ENGLISH_DIGITS, LETTERS, TEENS, TENS, read_number
from atc_intent.words import HAN, PUNCTUATION, Span, split_words
from atc_intent_build.corpus.markup import PLACEHOLDERS, Piece, Scope
from atc_intent_build.corpus.placeholders import FILLERS, Filling, passing_level
from atc_intent_build.corpus.saying import Voice
from atc_intent_build.examples import Example, ScopeLabel, SlotLabel

Label = TypeVar("Label", bound=Hashable)

_NUMBER_WORD = "|".join((*ENGLISH_DIGITS, *TEENS, *TENS, "niner", "hundred", "thousand"))
_SPOKEN_NUMBER = re.compile(
    rf"\b(?!one\b(?! (?:{_NUMBER_WORD}|point)))(?:{_NUMBER_WORD})(?:(?: point)? (?:{_NUMBER_WORD}))*\b"
)
_WRITTEN_NUMBER = re.compile(r"(?<![\w,.])\d{1,4}(?:\.\d+)?\b(?!,\d)")
_SPOKEN_LETTER = re.compile(rf"\b(?:{'|'.join(ALPHABET)})\b", re.IGNORECASE)
_UNIT_WORDS = re.compile(
    r"(flight level |level |FL ?|runway |heading )?(.+?)( feet| knots| degrees|米|节)?", re.IGNORECASE
)


@dataclass(eq=False)
class Slot:
    type: str
    status: str
    value: str | None


@dataclass(slots=True)
class Token:
    """A word as it is written, after the `gap` that parts it from the word before."""

    gap: str
    text: str
    key: str
    scope: Scope | None = None
    slot: Slot | None = None
    in_condition: bool = False


def render(pieces: list[Piece], voice: Voice) -> list[Token]:
    tokens: list[Token] = []
    addressees: dict[str, Filling] = {}
    gap = ""
    for piece in pieces:
        for text, slot in _parts(piece, voice, addressees):
            words, at = split_words(text), 0
            for key, (start, end) in zip(words.keys, words.spans, strict=True):
                # A dropped call sign or an empty choice leaves punctuation with nothing before it.
                if key not in PUNCTUATION or (tokens and tokens[-1].key not in PUNCTUATION):
                    tokens.append(
                        Token(gap + text[at:start], text[start:end], key, piece.scope, slot, piece.in_condition)
                    )
                gap, at = "", end
            gap += text[at:]
    return tokens


def _parts(piece: Piece, voice: Voice, addressees: dict[str, Filling]) -> list[tuple[str, Slot | None]]:
    name = piece.placeholder
    if name is None:
        return [(_restyle(piece.text, voice), None)]
    slot_type = PLACEHOLDERS[name]
    status = _status(piece, slot_type or "")
    if piece.text:
        filling = _literal(piece.text, slot_type, voice)
    elif name in ("cs", "cs2") and status != "cancelled":
        filling = addressees[name] = addressees.get(name) or FILLERS[name](voice)
    else:
        filling = (passing_level if name == "alt" and piece.status == "reported" else FILLERS[name])(voice)
    slot = Slot(slot_type, status, filling.value) if slot_type else None
    return [(filling.before, None), (filling.words, slot), (filling.after, None)]


def _literal(text: str, slot_type: str | None, voice: Voice) -> Filling:
    match = _UNIT_WORDS.fullmatch(text) if slot_type != "wind" else None
    before, words, after = match.groups("") if match else ("", text, "")
    if slot_type in ("taxi_route", "stand") and voice.writes():
        words = _SPOKEN_LETTER.sub(lambda letter: LETTERS[letter[0].lower()], words)
    return Filling(_restyle(words, voice), before=before, after=after)


def _status(piece: Piece, slot_type: str) -> str:
    if slot_type == "callsign":
        return piece.status or ("reported" if piece.placeholder == "other" else "assigned")
    if piece.status:
        return piece.status
    if piece.scope is None or piece.in_condition:
        return "reported"
    return usual_status(piece.scope.intent, piece.scope.action, slot_type)


def _restyle(text: str, voice: Voice) -> str:
    """Brings the numbers that a line spells out into this voice's style."""
    if voice.mandarin:
        return text
    if voice.writes():
        return _SPOKEN_NUMBER.sub(lambda match: read_number(split_words(match[0]).keys) or match[0], text)
    return _WRITTEN_NUMBER.sub(lambda match: voice.code(match[0], grouped=True), text)


def _gap(before: Token, token: Token) -> str:
    """Words from two pieces must not fuse into one."""
    if token.key in PUNCTUATION:
        return ""
    if HAN.match(before.text[-1]) or HAN.match(token.text[0]):
        return " " if token.gap == "\t" else ""
    fuses = before.text[-1].isdecimal() == token.text[0].isdecimal() or token.text[0] == "." or before.key in ",.?…"
    return "-" if token.gap == "-" else " " if token.gap or fuses else ""


def _runs(labels: list[Label | None], spans: list[Span]) -> Iterator[tuple[Label, Span]]:
    for label, group in groupby(zip(labels, spans, strict=True), key=lambda pair: pair[0]):
        run = [span for _, span in group]
        if label:
            yield label, (run[0][0], run[-1][1])


def assemble(tokens: list[Token], speaker: str, case: Callable[[str], str]) -> Example:
    text, spans = "", []
    for index, token in enumerate(tokens):
        text += _gap(tokens[index - 1], token) if index else ""
        word = case(token.text)
        spans.append((len(text), len(text) + len(word)))
        text += word
    scopes = [ScopeLabel(span, s.intent, s.action) for s, span in _runs([t.scope for t in tokens], spans)]
    return Example(
        text=text,
        intents=list(dict.fromkeys(scope.intent for scope in scopes)),
        speaker=speaker,
        scopes=scopes,
        slots=[SlotLabel(span, s.type, s.status, s.value) for s, span in _runs([t.slot for t in tokens], spans)],
        conditions=[span for _, span in _runs([t.in_condition for t in tokens], spans)],
    )
