"""Each backend process shows that it is alive by touching a file. Triton notices neither a dead nor a hung one."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from atc_intent.serving.layout import HEARTBEATS, repository_of

_BEAT_SECONDS = 0.5
_SILENT_SECONDS = 4
# No step of honest work comes near this: an engine call has at most contract.MAX_CALL_TOKENS.
_STEP_SECONDS = 4
_PROGRESS = "progress"


class Heartbeat:
    """Beats from a thread, for as long as no step of the process's work takes too long."""

    def __init__(self, args: dict[str, str], on_beat: Callable[[], None] = lambda: None) -> None:
        folder = repository_of(args) / HEARTBEATS
        folder.mkdir(exist_ok=True)
        self._file, self._on_beat = folder / f"{args['model_name']}-{args['model_version']}.{os.getpid()}", on_beat
        self._busy_since: float | None = None
        self._has_worked, self._stopped = False, threading.Event()
        self._file.touch()
        self._thread = threading.Thread(target=self._beat, daemon=True)
        self._thread.start()

    def busy(self) -> None:
        """A step begins."""
        self._busy_since, self._has_worked = time.monotonic(), True

    def idle(self) -> None:
        """The process waits for another, which answers for its own time."""
        self._busy_since = None

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()
        self._file.unlink()

    def _beat(self) -> None:
        while not self._stopped.wait(_BEAT_SECONDS):
            since = self._busy_since
            if since is None or time.monotonic() - since < _STEP_SECONDS:
                self._file.touch()
            if self._has_worked:
                self._has_worked = False
                self._file.with_name(_PROGRESS).touch()
            self._on_beat()


class Heartbeats:
    """The supervisor's side. It only looks whether files change, so that setting the clock upsets nothing."""

    def __init__(self, repository: Path) -> None:
        self._folder = repository / HEARTBEATS
        self._seen: dict[Path, tuple[int, float]] = {}

    def fault(self) -> str | None:
        for file in self._folder.glob("*.*"):
            pid = file.suffix[1:]
            # A process that ends in order removes its file first.
            if not _is_running(pid) and file.exists():
                return f"backend {file.stem} (process {pid}) has died"
            if self._unchanged_for(file) > _SILENT_SECONDS:
                return f"backend {file.stem} (process {pid}) hangs"
        return None

    def seconds_without_progress(self) -> float:
        return self._unchanged_for(self._folder / _PROGRESS)

    def _unchanged_for(self, file: Path) -> float:
        try:
            touched = file.stat().st_mtime_ns
        except FileNotFoundError:
            return 0.0
        if self._seen.get(file, (None,))[0] != touched:
            self._seen[file] = touched, time.monotonic()
        return time.monotonic() - self._seen[file][1]


def _is_running(pid: str) -> bool:
    try:
        # Triton does not reap its children, so a dead one stays as a zombie.
        return Path("/proc", pid, "stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
