"""Publishing and rolling back, on a running server."""

import logging
import shutil
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from atc_intent.release import Release, ReleaseError
from atc_intent.rollout import gate
from atc_intent.rollout.repository import Repository, number_taken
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
        # A rollback waits for a switch, and never for a gate.
        self._one_at_a_time, self._changing = threading.Lock(), threading.Lock()
        self._rollbacks = 0
        # Triton and its clients know a release by its number, even after its folder is deleted.
        self._served = {release.number: release.manifest for release in server.releases}
        self._scored: tuple[Sequence[gate.Case], dict[int, dict[str, float]]] = (), {}

    def publish(self, folder: Path | str, tolerance: float = gate.TOLERANCE, *, only_new: bool = False) -> str:
        """With `only_new`, a release that has been live is refused: a copy that recurs must not undo a rollback."""
        rollbacks = self._rollbacks
        with self._one_at_a_time:
            live, offered = self._server.releases[0], Release.open(Path(folder))
            if offered.manifest == live.manifest:
                return f"Release {live.number} is live already."
            if self._served.get(offered.number, offered.manifest) != offered.manifest:
                raise number_taken(offered)
            # The bundled release may go with the next upgrade, and a rollback needs it.
            self._repository.own_copy(live)
            if self._repository.kept(offered) and only_new:
                raise ReleaseError(
                    f"the repository has it already: `atc-intent release rollback {offered.number}` makes it live"
                )
            with self._repository.snapshot(offered) as candidate:
                comparison = self._gate(candidate, live, tolerance)
                with self._changing:
                    if rollbacks != self._rollbacks:
                        raise ReleaseError("there was a rollback while it was checked: publish it again")
                    release = self._go_live(candidate)
            return _logged(f"Release {release.number} is live, in place of {live.number}. {comparison}.")

    def roll_back(self, number: int | None = None) -> str:
        """To the release that was live before, or to any that the repository keeps."""
        meant = self._server.releases[0].number
        with self._changing:
            *earlier, live = self._history()
            if number is None and live != meant:
                raise ReleaseError(f"release {live} has just gone live: name the release to roll back to")
            if number is None and not earlier:
                raise ReleaseError(f"no release was live before {live}")
            number = earlier[-1] if number is None else number
            if number == live:
                return f"Release {live} is live already."
            until = len(earlier) - earlier[::-1].index(number) if number in earlier else None
            self._make_live(self._repository.release(number), earlier[:until] if until else [*earlier, live, number])
            self._rollbacks += 1
            return _logged(f"Release {number} is live again, in place of {live}.")

    def loaded(self) -> list[int]:
        """The live release first."""
        return [release.number for release in self._server.releases]

    def _history(self) -> list[int]:
        history, live = self._repository.history(), self._server.releases[0].number
        # They differ before the first change, and where the recorded release is damaged.
        return history[: len(history) - history[::-1].index(live)] if live in history else [live]

    def _go_live(self, candidate: Release) -> Release:
        is_new, release = not self._repository.kept(candidate), self._repository.keep(candidate)
        try:
            self._make_live(release, [*self._history(), release.number])
        except ServerError:
            if is_new and release not in self._server.releases:
                shutil.rmtree(release.folder)
            raise
        return release

    def _make_live(self, release: Release, history: list[int]) -> None:
        standby = self._server.releases[0].number
        self._served[release.number] = release.manifest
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
