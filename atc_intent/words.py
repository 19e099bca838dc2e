"""Splits a transcript into words: the unit that the models label and the rules read."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

Span = tuple[int, int]

_HAN = "\u3007\u3400-\u9fff"
HAN = re.compile(f"[{_HAN}]")
_LETTERS = rf"(?:[^\W\d_{_HAN}]|[\u0300-\u036f\u00ad])+"
_WORD = re.compile(
    rf"[xX][- ][rR][aA][yY]\b|{_LETTERS}(?:['’][a-zA-Z]{{1,5}}\b)?"
    r"|\d{1,2},\d\d0(?!\d)|\d+(?:[.．]\d+)?|(?<![\d.a-ln-zA-LN-Z])\.\d+"
    rf"|[{_HAN}]|[,;:，、；：]+|[.。!！?？…]+|[/°]"
)
PUNCTUATION = frozenset(",.?…/")

_SPELLINGS = {
    "alfa": "alpha",
    "juliett": "juliet",
    "juliette": "juliet",
    "whisky": "whiskey",
    "fox": "foxtrot",
    "x-ray": "xray",
    "x ray": "xray",
    "niner": "nine",
    "fife": "five",
    "tree": "three",
    "fower": "four",
    "fourty": "forty",
    "rwy": "runway",
    "twy": "taxiway",
    "hdg": "heading",
    "ft": "feet",
    "kt": "knots",
    "kts": "knots",
    "metres": "meters",
    "centre": "center",
    "localiser": "localizer",
    "ok": "okay",
    "°": "degrees",
    "〇": "零",
    **dict.fromkeys(("uhh", "uhhh", "um", "umm", "uhm", "er", "err", "erm", "eh", "ehm", "ah", "ahh"), "uh"),
}


class Words(NamedTuple):
    """`keys[i]` is the normal form of the characters at `spans[i]`."""

    keys: list[str]
    spans: list[Span]


def split_words(text: str) -> Words:
    keys: list[str] = []
    spans: list[Span] = []
    for match in _WORD.finditer(text):
        key = normal_form(match[0])
        if key in ("uh", "okay") and text[match.start() - 1 : match.start()].isdecimal():
            # In N523ER the last letters are no hesitation.
            keys += map(normal_form, match[0])
            spans += [(at, at + 1) for at in range(*match.span())]
        else:
            keys.append(key)
            spans.append(match.span())
    return Words(keys, spans)


@lru_cache(maxsize=1 << 16)
def normal_form(word: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", word) if unicodedata.category(c) not in ("Mn", "Cf"))
    key = plain.casefold().replace("’", "'")
    if key[-1:].isdecimal():
        return "".join(str(unicodedata.decimal(c, c)) for c in key if c != ",")
    if not key or key[0] in ",;:、":
        return ","
    if key[0] in ".。!?":
        return "?" if "?" in key else "…" if ".." in key else "."
    return _SPELLINGS.get(key, key)


# Long enough, and far enough from other words, that one slip of a key cannot mean anything else.
_KEYWORDS = (  # noqa: SIM905
    "approach approved altitude altimeter backtrack cleared climbing confirm contact continue decimal degrees "
    "departure descend descending direct established expedite foxtrot frequency heading holding hundred identified "
    "information intercept intersection localizer maintain maintaining november proceed quebec reduce reducing "
    "request restriction restrictions runway sierra squawk squawking taxiway thousand traffic uniform vacate vacated "
    "vectoring whiskey yankee charlie"
).split()


def respell(key: str) -> str:
    """The phraseology word that an unknown word misspells, or the word itself."""
    if len(key) < 6:
        return key
    match = process.extractOne(key, _KEYWORDS, scorer=OSA.distance, score_cutoff=1)
    return match[0] if match else key
