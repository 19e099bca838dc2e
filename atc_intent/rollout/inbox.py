"""Rolls out the release folders that are copied into a repository's inbox."""

import contextlib
import logging
import shutil
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from atc_intent.serving.installation import ServerError

# A folder is taken up once it has not changed from one look to the next.
_LOOK_SECONDS = 1
# For a server that was restarting.
_TRIES, _RETRY_SECONDS = 3, 15
REFUSAL_SUFFIX = ".refused.txt"
log = logging.getLogger(__name__)


class Inbox:
    def __init__(self, folder: Path, publish: Callable[[Path], object]) -> None:
        self._folder, self._publish = folder, publish
        self._last_seen: dict[Path, int] = {}
        self._tries, self._stopped = Counter[tuple[Path, int]](), threading.Event()

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            yield
        finally:
            self._stopped.set()

    def _watch(self) -> None:
        while not self._stopped.wait(_LOOK_SECONDS):
            before, self._last_seen = self._last_seen, {}
            # By length first, so that 9 comes before 10.
            for folder in sorted(self._folder.glob("[!.]*/"), key=lambda folder: (len(folder.name), folder.name)):
                # Files come and go while they are copied.
                with contextlib.suppress(OSError):
                    self._last_seen[folder] = changed = _last_change(folder)
                    if changed == before.get(folder) and self._is_due(folder, changed):
                        self._take(folder, changed)

    def _is_due(self, folder: Path, changed: int) -> bool:
        """A refused folder stays, and is tried again only when it changes, so a slow copy ends well."""
        note = _note(folder)
        is_refused = note.exists() and note.stat().st_mtime_ns >= changed
        return not is_refused and self._tries[folder, changed] < _TRIES

    def _take(self, folder: Path, changed: int) -> None:
        self._tries[folder, changed] += 1
        try:
            self._publish(folder)
        except Exception as problem:
            if isinstance(problem, ServerError) and self._tries[folder, changed] < _TRIES:
                log.warning("%s waits: %s", folder, problem)
                self._stopped.wait(_RETRY_SECONDS)
                return
            self._tries[folder, changed] = _TRIES
            log.warning("Refused %s: %s", folder, problem)
            if _last_change(folder) == changed:
                _note(folder).write_text(f"{problem}\n", "utf-8")
            return
        self._tries[folder, changed] = _TRIES
        _note(folder).unlink(missing_ok=True)
        # What was copied over it meanwhile is not in the repository.
        if _last_change(folder) == changed:
            # Out of sight in one step: half a folder must not be taken for a new one.
            bin_folder = tempfile.mkdtemp(prefix=".done-", dir=self._folder)
            folder.rename(Path(bin_folder, folder.name))
            shutil.rmtree(bin_folder, ignore_errors=True)


def _note(folder: Path) -> Path:
    return folder.with_name(folder.name + REFUSAL_SUFFIX)


def _last_change(folder: Path) -> int:
    """By ctime, which rsync and `cp -p` cannot set back."""
    return max(path.lstat().st_ctime_ns for path in (folder, *folder.rglob("*")))
