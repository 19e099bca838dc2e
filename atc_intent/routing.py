"""Chooses the engine: ERNIE for one intent or none, ASA for several."""

from collections.abc import Sequence
from typing import Protocol

from atc_intent.tagging import Tagged

# Low, because ASA handles one intent well, and ERNIE cannot give two.
SAFETY_NET = 0.18
_SURE_SCOPE = 0.6


class Parser(Protocol):
    def relations(self, texts: Sequence[Tagged]) -> list[list[str]]:
        """The relations of each text's dependency tree, by LTP's names."""


class OwnParser:
    """The tree from the parsing head on SSRAN."""

    def relations(self, texts: Sequence[Tagged]) -> list[list[str]]:
        return [text.relations for text in texts]


def has_coordination(relations: Sequence[str]) -> bool:
    """Equation 1 of the hybrid-detection paper."""
    return "COO" in relations


def has_several_intents(relations: Sequence[str], tagged: Tagged) -> bool:
    """A missed COO would drop an instruction, so SSRAN's intent count and scopes get a say too."""
    scoped = {scope.intent for scope in tagged.scopes if scope.confidence > _SURE_SCOPE}
    return has_coordination(relations) or tagged.several > SAFETY_NET or len(scoped) > 1
