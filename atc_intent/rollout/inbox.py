"""Rolls out the release folders that are copied into a repository's inbox."""

import contextlib
import logging
import shutil
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from atc_intent.serving.installation import ServerError

# A folder is taken up once it has not changed from one look to the next.
_LOOK_SECONDS = 1
REFUSAL_SUFFIX = ".refused.txt"
log = logging.getLogger(__name__)
Contents = frozenset[tuple[Path, int, int]]


class Inbox:
    def __init__(self, folder: Path, publish: Callable[[Path], object]) -> None:
        self._folder, self._publish = folder, publish
        self._last_seen: dict[Path, Contents] = {}
        self._refused: dict[Path, Contents] = {}

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        stopped = threading.Event()

        def watch() -> None:
            while not stopped.wait(_LOOK_SECONDS):
                # Files come and go while they are copied.
                with contextlib.suppress(FileNotFoundError):
                    self.look()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def look(self) -> None:
        """A refused folder stays, and is tried again when it changes, so a slow copy ends well."""
        folders = [path for path in self._folder.iterdir() if path.is_dir() and not path.name.startswith(".")]
        # By length first, so that 9 comes before 10.
        folders.sort(key=lambda folder: (len(folder.name), folder.name))
        before, self._last_seen = self._last_seen, {folder: _contents(folder) for folder in folders}
        for folder, contents in self._last_seen.items():
            if contents == before.get(folder) and contents != self._refused.get(folder):
                self._take(folder, contents)

    def _take(self, folder: Path, contents: Contents) -> None:
        note = folder.with_name(folder.name + REFUSAL_SUFFIX)
        try:
            self._publish(folder)
        except ServerError as problem:
            return log.warning("%s waits: %s", folder, problem)
        except (ValueError, OSError) as problem:
            self._refused[folder] = contents
            log.warning("Refused %s: %s", folder, problem)
            with contextlib.suppress(OSError):
                note.write_text(f"{problem}\n", "utf-8")
            return None
        try:
            note.unlink(missing_ok=True)
            # Out of sight in one step: what a kill leaves of it must not be rolled out again.
            done = folder.rename(folder.with_name(f".{folder.name}.done"))
            done.unlink() if done.is_symlink() else shutil.rmtree(done)
        except OSError as problem:
            self._refused[folder] = contents
            log.warning("Remove %s, or the next start will roll it out again: %s", folder, problem)


def _contents(folder: Path) -> Contents:
    return frozenset((path, (stat := path.lstat()).st_size, stat.st_ctime_ns) for path in folder.rglob("*"))
