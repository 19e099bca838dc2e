"""Reads the corpus markup described in docs/corpus.md. Run it on files to check them."""

import random
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from atc_intent.labels import ACTIONS_OF, STATUSES
from atc_intent_build.examples import one_of

SPEAKER_CODES = {"C": "controller", "P": "pilot", "U": "unknown"}
# Placeholder -> the slot that it fills, or None where its words carry no label.
PLACEHOLDERS: dict[str, str | None] = {
    **dict.fromkeys(("cs", "cs2", "other"), "callsign"),
    **dict.fromkeys(("alt", "fl", "feet"), "altitude"),
    **dict.fromkeys(("speed", "mach"), "speed"),
    **dict.fromkeys(("qnh", "inhg"), "qnh"),
    **dict.fromkeys(("twy", "route"), "taxi_route"),
    "hdg": "heading",
    "deg": "relative_turn",
    "rate": "vertical_rate",
    "freq": "frequency",
    "rwy": "runway",
    "proc": "procedure",
    **{name: name for name in ("unit", "squawk", "stand", "fix", "offset", "wind", "atis")},
    **dict.fromkeys(("n", "time", "clock", "city", "type", "airline", "compass", "hello", "bye")),
}

_CHOICE = re.compile(r"\(([^()]*)\)")
_PIECE = re.compile(
    r"\[(?P<intent>\w+)(?:\.(?P<action>\w+))? "
    r"|\{(?P<name>\w+)(?:/(?P<status>\w+))?(?:=(?P<literal>[^{}\[\]]+))?\}"
    r"|(?P<mark>[\]<>])|(?P<words>[^\[\]{}<>()|]+)|(?P<stray>.)"
)


@dataclass(frozen=True, eq=False)
class Scope:
    """One pair of square brackets. Two scopes with the same labels are still two scopes."""

    intent: str
    action: str


@dataclass(frozen=True)
class Piece:
    """Plain words, or a placeholder (whose `text` is empty unless the line spells it out)."""

    text: str
    placeholder: str | None = None
    status: str | None = None
    scope: Scope | None = None
    in_condition: bool = False


@dataclass(frozen=True)
class Line:
    speaker: str
    markup: str

    def pieces(self, rng: random.Random) -> list[Piece]:
        markup, changed = self.markup, 1
        while changed:
            markup, changed = _CHOICE.subn(lambda match: rng.choice(match[1].split("|")), markup)
        return list(_parse(markup))


def _parse(markup: str) -> Iterator[Piece]:
    scope, in_condition = None, False
    for match in _PIECE.finditer(markup):
        mark = match["mark"]
        if match["intent"] and not scope:
            scope = _scope(match["intent"], match["action"])
        elif mark == "]" and scope and not in_condition:
            scope = None
        elif mark == (">" if in_condition else "<") and scope:
            in_condition = not in_condition
        elif match["name"]:
            one_of(match["name"], tuple(PLACEHOLDERS), "placeholder")
            one_of(match["status"] or STATUSES[0], STATUSES, "status")
            yield Piece(match["literal"] or "", match["name"], match["status"], scope, in_condition)
        elif match["words"]:
            yield Piece(match["words"], scope=scope, in_condition=in_condition)
        else:
            raise ValueError(f"misplaced {match[0]!r} before {markup[match.end() :][:20]!r}")
    if scope:
        raise ValueError(f"[{scope.intent} is never closed")


def _scope(intent: str, action: str | None) -> Scope:
    one_of(intent, tuple(ACTIONS_OF), "intent")
    action = action or ACTIONS_OF[intent][0]
    one_of(action, ACTIONS_OF[intent], f"action of {intent}")
    return Scope(intent, action)


def read_lines(path: Path, *, checks: int = 1) -> list[Line]:
    """The lines of a markup file, each checked on `checks` draws of its choices."""
    lines, problems, rng = [], [], random.Random(0)
    for number, row in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not row.strip() or row.startswith("#"):
            continue
        code, _, markup = row.partition(" ")
        try:
            one_of(code, tuple(SPEAKER_CODES), "speaker")
            lines.append(Line(SPEAKER_CODES[code], markup))
            for _draw in range(checks):
                lines[-1].pieces(rng)
        except ValueError as problem:
            problems.append(f"{path}:{number}: {problem}")
    if problems:
        raise ValueError("\n".join(problems))
    return lines


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(f"{name}: {len(read_lines(Path(name), checks=8))} lines")
