"""What radios, speakers, typists and recognisers do to a transmission."""

import string
from collections.abc import Mapping
from dataclasses import replace

from atc_intent.words import PUNCTUATION, normal_form, split_words
from atc_intent_build.corpus import names
from atc_intent_build.corpus.rendering import Token
from atc_intent_build.corpus.saying import Voice

# A word -> the intent and action that it gives away on its own.
Cues = Mapping[str, tuple[str, str]]

_MISHEARD = {
    "to": ("two", "too"),
    "two": ("to", "too"),
    "for": ("four",),
    "four": ("for", "fore"),
    "one": ("won",),
    "a": ("alpha",),
    "i": ("india",),
    "reduce": ("reduced",),
    "climb": ("clime", "climbed"),
    "contact": ("contract", "contacts"),
    "eight": ("ate",),
    "zero": ("oh",),
    "cleared": ("clear",),
    "descend": ("descent", "decent"),
    "descent": ("descend",),
    "wait": ("weight",),
    "knots": ("nots", "not", "knot"),
    "right": ("write",),
    "wind": ("winds", "win"),
    "maintain": ("maintaining",),
    "mach": ("mark", "mac"),
    "via": ("by",),
    "squawk": ("squak", "squad", "squawks"),
    "qnh": ("q n h", "quebec november hotel"),
    "ils": ("i l s",),
    "takeoff": ("take off",),
    "standby": ("stand by",),
    "pushback": ("push back",),
    "洞": ("动", "栋"),
    "幺": ("腰", "妖", "么"),
    "近": ("进",),
    "置": ("至",),
}
_DROPPABLE = frozenset(("the", "a", "and", "is", "on", "of", "at", "to", "your", "are", "please", "的", "了", "到"))
_UNITS = frozenset(("feet", "knots", "degrees", "miles", "meters"))
_HESITATIONS = {"en": ("uh", "uh", "uh", "uh", "and", "and uh"), "zh": ("呃", "啊", "嗯", "那个")}
_JUNK = ("unintelligible", "unk", "inaudible", "sir", "yeah", "okay", "so", "now", "please", "noise", "well", "then")


def disturb(tokens: list[Token], voice: Voice, cues: Cues) -> list[Token]:
    if voice.chance(0.3 if voice.mandarin else 0.62):
        tokens = _without_punctuation(tokens, spaces=voice.mandarin and voice.chance(0.35))
    elif voice.chance(0.3):
        tokens = [token for token in tokens if token.key != "," or voice.chance(0.5)]
    if voice.chance(0.35):
        # Some recognisers confuse sound-alikes all the time.
        confusion = 0.4 if voice.chance(0.08) else 0.04
        tokens = [heard for token in tokens for heard in _mishear(token, voice, cues, confusion)]
    if voice.chance(0.04):
        tokens = _repeat(tokens, voice)
    if voice.chance(0.2):
        tokens = _interrupt(tokens, voice)
    if not voice.mandarin and voice.chance(0.08 if voice.written else 0.25):
        tokens = _cut(tokens, voice, cues, at_end=True)
    if not voice.mandarin and voice.chance(0.02 if voice.written else 0.1):
        tokens = _cut(tokens[::-1], voice, cues, at_end=False)[::-1]
    return tokens


def _without_punctuation(tokens: list[Token], *, spaces: bool) -> list[Token]:
    kept, parted = [], False
    for token in tokens:
        if token.key not in PUNCTUATION:
            kept.append(replace(token, gap="\t" if spaces else " ") if parted else token)
        parted = token.key in PUNCTUATION
    return kept


def _reworded(token: Token, words: str) -> list[Token]:
    return [replace(token, gap=" ", text=word, key=normal_form(word)) for word in words.split()]


def _mishear(token: Token, voice: Voice, cues: Cues, confusion: float) -> list[Token]:
    if token.key in _MISHEARD and voice.chance(confusion):
        return _reworded(token, voice.pick(*_MISHEARD[token.key]))
    if token.slot or token.key in PUNCTUATION:
        return [token]
    if token.key in _DROPPABLE and voice.chance(0.12):
        return []
    if voice.chance(0.012):
        return [token, replace(token, gap=" ")]
    if len(token.text) > 4 and token.text.isalpha() and voice.chance(0.04):
        at = voice.rng.randrange(1, len(token.text))
        slip = voice.pick("", "", voice.pick(*string.ascii_lowercase), token.text[at] * 2)
        return _reworded(token, token.text[:at] + slip + token.text[at + 1 :])
    if token.key not in cues and token.key.isascii() and token.key.isalpha() and voice.chance(0.015):
        return _reworded(token, names.invented(voice, voice.rng.randint(1, 2)))
    return [token]


def _repeat(tokens: list[Token], voice: Voice) -> list[Token]:
    """Says one instruction or its value again at the end, as emphasis does, or a readback on the same recording."""
    scope = voice.rng.choice([token.scope for token in tokens] or [None])
    said = [token for token in tokens if scope and token.scope is scope]
    slots = {token.slot: replace(token.slot) for token in said if token.slot}
    if len(slots) == 1 and voice.chance(0.5):
        said = [token for token in said if token.slot]
    copy = scope and replace(scope)
    again = [replace(token, scope=copy, slot=token.slot and slots[token.slot]) for token in said]
    return [*tokens, replace(again[0], gap=" "), *again[1:]] if again else tokens


def _interrupt(tokens: list[Token], voice: Voice) -> list[Token]:
    """Adds a hesitation anywhere, or a stray word outside the values."""
    at = voice.rng.randint(0, len(tokens))
    inside = 0 < at < len(tokens)
    stray = Token(" ", "", "")
    if inside:
        before, after = tokens[at - 1], tokens[at]
        if not after.gap and not voice.mandarin:
            return tokens
        if before.scope is after.scope:
            stray.scope, stray.in_condition = after.scope, before.in_condition and after.in_condition
        stray.slot = after.slot if before.slot is after.slot else None
    if voice.mandarin and stray.scope:
        return tokens
    if stray.slot:
        words = _HESITATIONS[voice.language][0]
    elif voice.mandarin or voice.chance(0.6):
        words = voice.pick(*_HESITATIONS[voice.language])
    else:
        words = voice.pick(*_JUNK) if voice.chance(0.5) else names.invented(voice, voice.rng.randint(1, 2))
    return [*tokens[:at], *_reworded(stray, words), *tokens[at:]]


def _cut(tokens: list[Token], voice: Voice, cues: Cues, *, at_end: bool) -> list[Token]:
    """Drops the last words, unless that leaves the label of the broken instruction in doubt."""
    if len(tokens) < 2:
        return tokens
    size = max(1, len(tokens) - voice.rng.choice((0, 0, 1, 1, 2, 2, 3, 4, 5, 6, 8, 11)))
    kept, last = tokens[:size], tokens[size - 1]
    lost = [token for token in tokens[size:] if last.scope and token.scope is last.scope]
    if last.scope and lost:
        label = last.scope.intent, last.scope.action
        rest = [token for token in kept if token.scope is last.scope]
        lost_only_value = at_end and all(token.slot or token.key in _UNITS for token in lost) and len(rest) > 2
        if not lost_only_value and not any(cues.get(token.key) == label for token in rest):
            if not _says_nothing(rest, at_end):
                return tokens
            kept[-len(rest) :] = [replace(token, scope=None, slot=None, in_condition=False) for token in rest]
            last = kept[-1]
    if last.slot and size < len(tokens) and tokens[size].slot is last.slot:
        last.slot.value = None
    if last.text.isalpha() and len(last.text) > 3 and voice.chance(0.7):
        length = voice.rng.randrange(2 if last.slot or not last.scope else len(last.text) // 2, len(last.text))
        kept[-1:] = _reworded(last, last.text[:length] if at_end else last.text[-length:])
        if last.slot:
            last.slot.value = None
    return kept


def _says_nothing(stump: list[Token], at_end: bool) -> bool:
    """A digit or two, a runway's name or a function word is too little to tell an intent."""
    words = [token for token in stump if not token.slot]
    on_runway = any(token.slot and token.slot.type == "runway" for token in stump)
    is_empty = all(token.key in _DROPPABLE or token.key in ("runway", "we", "you", "i") for token in words)
    return is_empty and (len(stump) <= 2 or (on_runway and at_end))


def noise_words() -> list[str]:
    phrases = (*_JUNK, *(phrase for table in (_MISHEARD, _HESITATIONS) for group in table.values() for phrase in group))
    return [key for phrase in phrases for key in split_words(phrase).keys]
