"""How the number of users moves over a run."""

import math
from collections.abc import Callable
from typing import NamedTuple


class Scenario(NamedTuple):
    seconds: int
    # From the share of the run that has passed to the share of the users that are active.
    level: Callable[[float], float]

    def users(self, elapsed: float, *, peak: int, seconds: int | None = None) -> int | None:
        """None once the run is over."""
        progress = elapsed / (seconds or self.seconds)
        return max(round(peak * self.level(progress)), 1) if progress < 1 else None


SCENARIOS = {
    "steady": Scenario(60, lambda _: 1),
    "ramp": Scenario(120, lambda progress: (math.floor(10 * progress) + 1) / 10),
    # Three bursts, each followed by a lull that shows whether the queue drains.
    "burst": Scenario(70, lambda progress: 1 if math.floor(7 * progress) % 2 else 0.1),
    # Users come and go, so that connections open and close throughout.
    "soak": Scenario(3600, lambda progress: 0.75 + 0.25 * math.cos(2 * math.pi * 12 * progress)),
}
