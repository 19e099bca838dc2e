"""What a drill reports."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Outcome(NamedTuple):
    figures: dict[str, Any]
    # Each objective, and whether it was met.
    objectives: dict[str, bool]

    @property
    def missed(self) -> list[str]:
        return [objective for objective, is_met in self.objectives.items() if not is_met]


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
