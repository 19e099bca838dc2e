"""One run of Triton: its releases, its health and its end."""

import contextlib
import time
from collections.abc import Callable, Sequence

from atc_intent.contract import ENGINES
from atc_intent.release import Release
from atc_intent.serving.admin import Admin, RefusalError
from atc_intent.serving.heartbeat import Heartbeats
from atc_intent.serving.installation import ServerError
from atc_intent.serving.layout import ENSEMBLE, ROUTER
from atc_intent.serving.process import TritonProcess
from atc_intent.serving.settings import Settings
from atc_intent.serving.staging import stage
from atc_intent_client.retrying import is_neighbours_fault, is_overload

_START_SECONDS = 120
DRAIN_SECONDS = 20
_PROBE_EVERY, _PROBE_SECONDS, _STALL_SECONDS = 2, 0.5, 6
_FAILED_PROBES = 3


class Triton:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._admin, self._process = settings, Admin(settings.http_port), TritonProcess()
        self._heartbeats = Heartbeats(self._process.repository)
        self._probed_at, self._failed_probes = 0.0, 0
        # A fault that another thread has found.
        self.condemned: str | None = None

    def start(self, releases: Sequence[Release], abandoned: Callable[[], bool]) -> None:
        """Returns once the first release, which is the live one, has given real answers."""
        stage(self._process.repository, releases, self._settings)
        if self._settings.restage:
            self._settings.restage(self._process.repository)
        self._process.start(self._settings, self._admin)
        deadline = time.monotonic() + _START_SECONDS
        while self._process.status is None and time.monotonic() < deadline and not abandoned():
            try:
                return self._admin.probe(ENSEMBLE, seconds=10)
            except ServerError as error:
                # Clients that waited for this start may fill the queue before us.
                if _is_the_callers_doing(error):
                    return None
                if isinstance(error, RefusalError):
                    raise self._process.failure(f"Triton started, but cannot answer: {error}") from None
            if fault := self._heartbeats.fault():
                raise self._process.failure(f"Triton could not start: {fault}")
            time.sleep(0.05)
        raise self._process.failure("Triton could not start" if self._process.status else "Triton did not get ready")

    def fault(self) -> str | None:
        """Why this Triton must be replaced. Overload is no reason, as long as the backends get on with their work."""
        if (status := self._process.status) is not None:
            return f"Triton stopped with status {status}"
        if fault := self.condemned or self._heartbeats.fault():
            return fault
        stalled = self._heartbeats.seconds_without_progress() > _STALL_SECONDS
        if time.monotonic() - self._probed_at < _PROBE_EVERY and not self._failed_probes:
            return None
        self._probed_at = time.monotonic()
        try:
            self._admin.probe(ENSEMBLE, seconds=_PROBE_SECONDS)
            self._failed_probes = 0
        except ServerError as error:
            self._failed_probes += isinstance(error, RefusalError) and not _is_the_callers_doing(error)
            if stalled or self._failed_probes >= _FAILED_PROBES:
                return f"the probe failed: {error}"
        return None

    def load(self, releases: Sequence[Release]) -> None:
        """Makes these the loaded releases, and warms them. The first must be live already."""
        numbers, before = {release.number for release in releases}, self._admin.versions(ROUTER)
        stage(self._process.repository, releases, self._settings)
        # A router needs its engines from its first request to its last.
        if numbers <= before:
            self._admin.load(ROUTER)
            self._await(lambda: self._admin.versions(ROUTER) == numbers)
        for model in (*ENGINES, ROUTER):
            self._admin.load(model)
        for number in numbers - before:
            try:
                self._admin.probe(ROUTER, version=number, seconds=60)
            except RefusalError as error:
                if not _is_the_callers_doing(error):
                    raise self._process.failure(f"release {number} cannot answer: {error}") from None

    def switch(self, releases: Sequence[Release]) -> None:
        """Makes the first of the loaded releases live. Requests in flight end on the one they began with."""
        stage(self._process.repository, releases, self._settings)
        self._admin.load(ENSEMBLE)

    def drain(self) -> None:
        """SIGTERM alone would fail the requests in flight, whose engine calls find the server stopping."""
        deadline = time.monotonic() + DRAIN_SECONDS
        with contextlib.suppress(ServerError):
            for model in (ENSEMBLE, ROUTER):
                self._admin.unload(model)
                self._await(lambda model=model: not self._admin.versions(model), deadline)  # type: ignore[misc]
        self._process.terminate(3)

    def kill(self) -> None:
        self._process.kill()

    def _await(self, condition: Callable[[], bool], deadline: float | None = None) -> None:
        deadline = deadline or time.monotonic() + DRAIN_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise ServerError(f"requests are still in flight after {DRAIN_SECONDS} s")
            time.sleep(0.05)


def _is_the_callers_doing(error: ServerError) -> bool:
    return is_overload(str(error)) or is_neighbours_fault(str(error))
