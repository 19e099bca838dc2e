"""Checks the answers that come back under load."""

from collections import Counter
from collections.abc import Sequence

from atc_intent_build.examples import Example
from atc_intent_client import Reply


class WrongAnswerError(Exception):
    """A reply that no model's mistake explains."""


class Checker:
    """A model may miss a label, so those are counted in `tally`. Anything else that is wrong raises."""

    def __init__(self) -> None:
        self.tally: Counter[str] = Counter()
        self._first: dict[tuple[int, str, str], object] = {}

    def check(self, examples: Sequence[Example], callsigns: str | None, replies: Sequence[Reply]) -> None:
        if [reply["text"] for reply in replies] != [example.text for example in examples]:
            raise WrongAnswerError("the replies are not those of the texts sent")
        for example, reply in zip(examples, replies, strict=True):
            if "error" in reply:
                raise WrongAnswerError(f"a row failed with {reply['error']['code']}")
            # Confidences may move in their last digit with the batch; nothing else may.
            answer = reply["callsigns"], [{**instruction, "confidence": 0} for instruction in reply["instructions"]]
            if self._first.setdefault((reply["release"], example.text, callsigns or ""), answer) != answer:
                raise WrongAnswerError("one release gave two different answers to one text")
            self.tally["right" if set(reply["intents"]) == set(example.intents) else "wrong"] += 1
