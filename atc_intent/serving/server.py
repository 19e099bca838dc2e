"""The supervisor: keeps a real Triton answering, on the same ports, with the releases that it was given."""

import contextlib
import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from atc_intent.release import Release
from atc_intent.serving.health import answering_probes
from atc_intent.serving.installation import ServerError
from atc_intent.serving.settings import LOOPBACK, Settings
from atc_intent.serving.triton import Triton

_WATCH_SECONDS = 0.1
_LONGEST_PAUSE = 30
_LOAD_SECONDS = 8
# By then Triton has failed to start this long, and a new container is worth a try.
_HOPELESS_SECONDS = 300
log = logging.getLogger(__name__)


class Server:
    """Use it in a `with` block: it is ready on entry, and leaves nothing behind."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        # The live one first.
        self.releases = [release for release in (self.settings.release, self.settings.standby) if release]
        self.is_ready = False
        self._down_since: float | None = None
        self._stopping, self._switching = threading.Event(), threading.Lock()
        self._loading, self._watcher_ended = threading.Lock(), threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self.settings = settings = _with_claimed_ports(self.settings)
        self.grpc_port, self.http_port, self.metrics_port, self.health_port = (
            port for _, port in settings.addresses().values()
        )
        probes = {"/ready": lambda: self.is_ready, "/live": self._has_hope}
        with contextlib.ExitStack() as cleanup:
            cleanup.enter_context(answering_probes(settings.addresses()["health"], probes))
            self._triton = Triton(settings)
            cleanup.callback(lambda: self._triton.kill())
            self._start()
            self.is_ready = True
            self._watcher.start()
            cleanup.callback(self._stop_watching)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._cleanup.close()

    @property
    def url(self) -> str:
        return f"{LOOPBACK if self.settings.host == '0.0.0.0' else self.settings.host}:{self.grpc_port}"

    def wait(self) -> None:
        """Blocks until a signal interrupts it."""
        # Not `join`: once a signal has interrupted it, it no longer waits.
        self._watcher_ended.wait()
        raise ServerError("the supervisor has stopped")

    def drain(self) -> None:
        """Refuses new requests, and answers those in flight."""
        self._stop_watching()
        # A load that is under way would bring back what the drain unloads.
        self._loading.acquire(timeout=_LOAD_SECONDS)
        self._triton.drain()

    def make_live(self, release: Release, commit: Callable[[], None]) -> None:
        """Loads and warms `release`, calls `commit`, and switches. The release before it stays loaded."""
        with self._loading:
            self._make_live(release, commit)

    def _make_live(self, release: Release, commit: Callable[[], None]) -> None:
        triton, before = self._triton, self.releases
        if not self.is_ready:
            raise ServerError("the server is restarting or stopping: try again")
        try:
            if release not in before:
                triton.load([*before, release])
            with self._switching:
                if triton is not self._triton or not self.is_ready:
                    raise ServerError("the server restarted or stopped meanwhile: try again")
                commit()
                self.releases = [release, before[0]]
                self._switch(triton, [release, *(other for other in before if other != release)])
        finally:
            # Where this Triton has died, the next one starts with the right releases.
            with contextlib.suppress(ServerError, OSError):
                if triton is self._triton and self.is_ready:
                    triton.load(self.releases)

    def _switch(self, triton: Triton, releases: list[Release]) -> None:
        try:
            triton.switch(releases)
        except (ServerError, OSError) as problem:
            # The change is committed, so a new Triton completes it.
            triton.condemned = f"it did not switch to release {releases[0].number}: {problem}"

    def _start(self) -> None:
        try:
            self._triton.start(self.releases, self._stopping.is_set)
        except (ServerError, ValueError) as problem:
            if len(self.releases) == 1 or self._stopping.is_set():
                raise
            log.warning("Starting without the standby: %s", problem)
            self._triton.kill()
            self._triton, self.releases = Triton(self.settings), self.releases[:1]
            self._start()

    def _has_hope(self) -> bool:
        since = self._down_since
        return since is None or time.monotonic() - since < _HOPELESS_SECONDS

    def _stop_watching(self) -> None:
        self._stopping.set()
        self.is_ready = False
        self._watcher.join()
        self.is_ready = False

    def _watch(self) -> None:
        try:
            while not self._stopping.wait(_WATCH_SECONDS):
                if fault := self._triton.fault():
                    self.is_ready = False
                    log.warning("Restarting Triton: %s", fault)
                    self._restart()
        finally:
            self._watcher_ended.set()

    def _restart(self) -> None:
        self._down_since = began = time.monotonic()
        pause = 0.5
        while not self._stopping.is_set():
            # First, as a switch that hangs in this Triton holds the lock.
            self._triton.kill()
            try:
                with self._switching:
                    self._triton = Triton(self.settings)
                    self._start()
            except (ServerError, OSError, ValueError) as problem:
                log.warning("Trying again in %g s: %s", pause, problem)
                self._stopping.wait(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                self.is_ready, self._down_since = True, None
                return log.warning("Triton answers again, after %.1f s", time.monotonic() - began)


def _with_claimed_ports(settings: Settings) -> Settings:
    ports: dict[str, Any] = {}
    with contextlib.ExitStack() as sockets:
        for api, address in settings.addresses().items():
            try:
                ports[f"{api}_port"] = sockets.enter_context(socket.create_server(address)).getsockname()[1]
            except (OSError, OverflowError) as problem:
                number = getattr(problem, "errno", None) or 0
                cause = os.strerror(number) if number > 0 else problem
                raise ServerError(
                    f"cannot listen on {address[0]}:{address[1]}: {cause}. Choose another with --{api}-port"
                ) from None
    return replace(settings, **ports)
