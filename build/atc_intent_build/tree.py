"""Derives a transmission's dependency tree from its scopes and slots."""

from atc_intent.words import PUNCTUATION

ROOT = -1
_NEVER_HEADS = PUNCTUATION | frozenset(
    "uh and the a an to of on at for we we'll we're i i'll i'm you you're you'll your it's is are can please now "  # noqa: SIM905
    "then just 你 我 们 请 呃 啊 的 那 个 先".split()
)


def dependency_tree(
    keys: list[str], scopes: list[tuple[range, str]], slots: list[tuple[range, str]]
) -> list[tuple[int, str]]:
    """Each word's head and relation, given the words of each (scope, intent) and each (slot, type).

    The first instruction's verb is the root. The verb of each further intent is its COO; a second
    instruction with an intent already named complements the first one (CMP), so COO means several intents.
    """
    in_slot = {word for words, _ in slots for word in words}
    verbs = [
        next((w for w in words if w not in in_slot and keys[w] not in _NEVER_HEADS), words[0]) for words, _ in scopes
    ]
    root = verbs[0] if verbs else 0
    governor = [root] * len(keys)
    for (words, _), verb in zip(scopes, verbs, strict=True):
        governor[words.start : words.stop] = [verb] * len(words)
    arcs = [(head, "WP" if key in PUNCTUATION else "ADV") for head, key in zip(governor, keys, strict=True)]
    for words, slot_type in slots:
        arcs[words.start : words.stop] = [(words[0], "ATT")] * len(words)
        arcs[words[0]] = (governor[words[0]], "SBV" if slot_type == "callsign" else "VOB")
    first_verb: dict[str, int] = {}
    for (_, intent), verb in zip(scopes, verbs, strict=True):
        arcs[verb] = (first_verb[intent], "CMP") if intent in first_verb else (root, "COO")
        first_verb.setdefault(intent, verb)
    arcs[root] = (ROOT, "HED")
    return arcs
