"""How alike two call signs or numbers are."""

from atc_intent_client.callsigns import split


def is_slip(first: str, second: str) -> bool:
    """One character changed, or the same characters in another order."""
    if len(first) != len(second) or first == second:
        return False
    return sum(map(str.__ne__, first, second)) == 1 or sorted(first) == sorted(second)


def is_within(part: str, whole: str) -> bool:
    """Whether dropping characters from `whole` can leave `part`."""
    rest = iter(whole)
    return all(character in rest for character in part)


def is_garbled(heard: str, callsign: str) -> bool:
    """A radio key clips a call sign at either end, and the words beside it add to it."""
    (heard_airline, said), (airline, number) = split(heard), split(callsign)
    if heard_airline and airline and heard_airline != airline:
        return False
    if is_within(said, number) or is_within(number, said):
        return True
    return not (heard_airline and airline) and len(said) > 1 and (said[-2:] == number[-2:] or said in callsign)


def are_similar(first: str, second: str) -> bool:
    """Whether a crew could take one call sign for the other."""
    (first_airline, one), (second_airline, other) = split(first), split(second)
    if first_airline != second_airline:
        return one == other and bool(first_airline and second_airline)
    return len(one) > 2 and is_slip(one, other)
