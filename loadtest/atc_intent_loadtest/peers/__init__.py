"""What we are measured against.

A peer is a module with `prepare(folder, recipe)`, which trains or exports it and says exactly what it is,
and `load(folder)`, which gives its `Answer` inside Triton.
"""

from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

Answer = Callable[[Sequence[str]], list[dict[str, Any]]]
# The longest to prepare comes first.
PEERS = ("spacy", "int8_base", "paper_stack", "tfidf")
# The others have random weights.
TRAINED = ("spacy", "tfidf")


def module(peer: str) -> ModuleType:
    return import_module(f"{__name__}.{peer}")
