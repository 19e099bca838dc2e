"""Publishing and rolling back, on a running server."""

import logging
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from atc_intent.release import Release, ReleaseError
from atc_intent.rollout import gate
from atc_intent.rollout.repository import Repository
from atc_intent.serving.installation import ServerError
from atc_intent.serving.server import Server
from atc_intent_client import Client, ClientError
from atc_intent_client.reply import Reply

_GATE_SECONDS = 900
log = logging.getLogger(__name__)


class Rollouts:
    """Each change returns what it did. ReleaseError is a refusal, and ServerError may pass with time."""

    def __init__(self, server: Server, repository: Repository, cases: Callable[[], Sequence[gate.Case]]) -> None:
        self._server, self._repository, self._cases = server, repository, cases
        self._one_at_a_time = threading.Lock()
        self._scored: tuple[Sequence[gate.Case], dict[int, dict[str, float]]] = (), {}

    def publish(self, folder: Path | str, tolerance: float = gate.TOLERANCE) -> str:
        with self._one_at_a_time:
            live, offered = self._server.releases[0], Release.open(Path(folder))
            if offered.manifest == live.manifest:
                return f"Release {live.number} is live already."
            self._keep_the_first(live)
            self._repository.kept(offered)
            with self._repository.snapshot(offered) as candidate:
                comparison = self._gate(candidate, live, tolerance)
                release = self._repository.keep(candidate)
            self._make_live(release, [*self._history(), release.number])
            return _logged(f"Release {release.number} is live, in place of {live.number}. {comparison}.")

    def roll_back(self, number: int | None = None) -> str:
        """To the release that was live before, or to any that the repository keeps."""
        with self._one_at_a_time:
            *earlier, live = self._history()
            if number is None and not earlier:
                raise ReleaseError(f"no release was live before {live}")
            number = earlier[-1] if number is None else number
            if number == live:
                return f"Release {live} is live already."
            until = len(earlier) - earlier[::-1].index(number) if number in earlier else None
            self._make_live(self._repository.release(number), earlier[:until] if until else [*earlier, live, number])
            return _logged(f"Release {number} is live again, in place of {live}.")

    def loaded(self) -> list[int]:
        """The live release first."""
        return [release.number for release in self._server.releases]

    def _history(self) -> list[int]:
        history, live = self._repository.history(), self._server.releases[0].number
        # They differ before the first change, and where the recorded release is damaged.
        return history[: len(history) - history[::-1].index(live)] if live in history else [live]

    def _keep_the_first(self, live: Release) -> None:
        """The release that the server began with may go with the next upgrade, and a rollback needs it."""
        if not self._repository.kept(live):
            with self._repository.snapshot(live) as copy:
                self._repository.keep(copy)

    def _make_live(self, release: Release, history: list[int]) -> None:
        standby = self._server.releases[0].number
        loaded = next((other for other in self._server.releases if other.number == release.number), release)
        self._server.make_live(loaded, lambda: self._repository.record(history, standby))

    def _gate(self, candidate: Release, live: Release, tolerance: float) -> str:
        cases = self._cases()
        if cases != self._scored[0]:
            self._scored = cases, {}
        known = self._scored[1]
        try:
            new = gate.scores(cases, self._answers(candidate, cases))
        except (ServerError, ClientError) as problem:
            raise ReleaseError(f"it does not load and answer: {problem}") from None
        if live.number not in known:
            known[live.number] = gate.scores(cases, self._answers(live, cases))
        comparison = gate.judge(new, known[live.number], tolerance)
        known[candidate.number] = new
        return comparison

    def _answers(self, release: Release, cases: Sequence[gate.Case]) -> list[Reply]:
        """From a Triton of its own: a release that crashes or hangs must not do so beside the live one."""
        with Server(self._server.settings.private(release)) as server, Client(server.url, retry=False) as client:
            return client.parse_many((case.text for case in cases), timeout=_GATE_SECONDS)


def _logged(outcome: str) -> str:
    log.info(outcome)
    return outcome
