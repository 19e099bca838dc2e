"""Compares the items of an instruction with those of its readback."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from atc_intent_client.following.items import NAMES, SAFETY_VALUES, TAKEOFF, Item
from atc_intent_client.following.likeness import is_slip, is_within
from atc_intent_client.following.results import Problem, Verdict

_WORST_FIRST: tuple[Verdict, ...] = ("wrong_aircraft", "mismatch", "uncertain", "incomplete")
_GUESS_BELOW = 0.4
_NOISE_BELOW = 0.1
_SAME_NAME_ABOVE = 0.6


def agrees(told: Item, said: Item) -> bool:
    if told.value is None or said.value is None:
        return False
    if told.topic != said.topic:
        # The models can only guess what a bare number is, and the instruction tells.
        guessed = told.topic in SAFETY_VALUES and not said.sure
        return guessed and _digits(said) in (_digits(told), _digits(told)[told.topic == "frequency" :])
    if told.limit and said.limit and told.limit != said.limit:
        return False
    if told.topic in NAMES:
        one, other = str(told.value).replace(" ", ""), str(said.value).replace(" ", "")
        return (
            is_within(*sorted((one, other), key=len)) or SequenceMatcher(None, one, other).ratio() >= _SAME_NAME_ABOVE
        )
    if told.value == said.value:
        return True
    if told.topic == "frequency":
        # 127.12 is the older name of the channel 127.125.
        shorter, longer = sorted((_digits(told), _digits(said)), key=len)
        return longer == f"{shorter}5" and longer[-2:] in ("25", "75") and len(longer) == 6
    if told.topic == "runway":
        return told.value == str(said.value)[:2]
    expected, heard = _amount(told), _amount(said)
    if expected is None or heard is None or (told.unit != said.unit and {told.unit, said.unit} != {"FL", "ft"}):
        return False
    return heard == expected or told.limit == ("at_most" if heard < expected else "at_least")


def compare(told: Sequence[Item], said: Sequence[Item]) -> dict[Item, Problem]:
    """The items of `told` that were not read back rightly."""
    problems = {}
    spare = [item for item in said if item.assigned and not any(agrees(t, item) for t in _peers(item, told))]
    for item in told:
        peers = _peers(item, said)
        if item.topic == "intent" or any(agrees(item, other) for other in peers or spare):
            # "Line up, cleared for take-off" repeats a line-up rightly, and is the worst readback there is.
            rival = next((other for other in spare if other.value == TAKEOFF), None)
            if rival and rival.sure and item.topic == "runway_use":
                problems[item] = _problem("mismatch", item, rival)
        elif rivals := [other for other in peers if other in spare]:
            rival = max(rivals, key=lambda other: (other.value is not None, other.confidence))
            if item.topic not in NAMES or (item.sure and rival.sure):
                problems[item] = _problem(_difference(item, rival), item, rival)
        elif item.required and item.confidence >= _GUESS_BELOW:
            problems[item] = _problem("incomplete", item, None)
    return problems


def worst(problems: Sequence[Problem]) -> Verdict:
    return min((problem["verdict"] for problem in problems), key=_WORST_FIRST.index, default="ok")


def describe(problem: Problem) -> str:
    item, expected, heard = problem["item"].replace("qnh", "QNH"), problem["expected"], problem["heard"]
    if item == "runway_use":
        told, heard = f'"{expected}"', heard and f'"{heard}"'
    else:
        told = f"{item.replace('_', ' ')} {expected}"
    return f"{told} read back as {heard}" if heard else f"{told} not read back"


def _peers(item: Item, others: Sequence[Item]) -> list[Item]:
    """Keeps "cross 28R, hold short of 28L" apart from the same runways the other way round."""
    same = [other for other in others if other.topic == item.topic]
    return (item.topic == "runway" and [other for other in same if other.intent == item.intent]) or same


def _difference(told: Item, said: Item) -> Verdict:
    if told.value is None or said.value is None or told.topic in NAMES:
        return "uncertain"
    if told.topic == "runway" and said.value == str(told.value)[:2]:
        return "incomplete"
    if _is_cut_off(said, told) or _is_cut_off(told, said):
        return "uncertain"
    least = min(told.confidence, said.confidence)
    if told.topic in SAFETY_VALUES and told.unit == said.unit and least >= _NOISE_BELOW and _is_near(told, said):
        # The likeness itself shows that both were understood, however unsure the models were of a bare number.
        return "mismatch"
    clear = least >= _GUESS_BELOW if told.topic in ("turn", "direction") else told.sure and said.sure
    return "mismatch" if clear and (told.unit == said.unit or told.topic == "altitude") else "uncertain"


def _is_cut_off(part: Item, whole: Item) -> bool:
    digits = _digits(part).lstrip("0") if part.topic == "runway" else _digits(part)
    return part.last and digits != _digits(whole) and _digits(whole).startswith(digits)


def _is_near(told: Item, said: Item) -> bool:
    pad = str.ljust if told.topic == "frequency" else str.rjust
    expected, heard = (pad(_digits(item), 6, "0") for item in (told, said))
    return is_slip(expected, heard) or is_slip(_digits(told).rstrip("LRC"), _digits(said).rstrip("LRC"))


def _digits(item: Item) -> str:
    return str(item.value).removesuffix(".0").replace(".", "")


def _amount(item: Item) -> float | None:
    return item.value * (100 if item.unit == "FL" else 1) if isinstance(item.value, int | float) else None


def _problem(verdict: Verdict, told: Item, said: Item | None) -> Problem:
    heard, span = (str(said), said.span) if said else (None, None)
    return {"verdict": verdict, "item": told.topic, "expected": str(told), "heard": heard, "span": span}
