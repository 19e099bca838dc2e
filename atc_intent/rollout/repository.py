"""The folder in which a server keeps its releases, and which of them is live. Every change is one rename."""

import contextlib
import fcntl
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from atc_intent.release import Release, ReleaseError

FORMAT = 1
log = logging.getLogger(__name__)


def number_taken(release: Release) -> ReleaseError:
    return ReleaseError(f"another release has the number {release.number}: change `release` in this one's manifest")


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.gate_file = self.folder / "gate.jsonl"
        self.inbox, self._releases, self._incoming, self._state = (
            self.folder / name for name in ("inbox", "releases", ".incoming", "live.json")
        )

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """One server at a time changes a repository."""
        for folder in (self.inbox, self._releases):
            folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ValueError(f"another server uses {self.folder}: give this one its own --repository") from None
            shutil.rmtree(self._incoming, ignore_errors=True)
            yield

    def history(self) -> list[int]:
        """The releases that a rollback steps back through, and last the live one. Empty until the first change."""
        if not self._state.exists():
            return []
        try:
            state = json.loads(self._state.read_bytes())
            is_newer, history = state["format"] > FORMAT, list(map(int, state["history"]))
        except (ValueError, KeyError, TypeError) as problem:
            raise ValueError(f"{self._state} is damaged: {problem!r}") from None
        if is_newer:
            raise ValueError(f"{self.folder} has format {state['format']}, newer than {FORMAT}: upgrade atc-intent")
        return history

    def record(self, history: list[int], standby: int) -> None:
        draft = self._state.with_name(".live.partial")
        draft.write_text(json.dumps({"format": FORMAT, "history": history, "standby": standby}) + "\n")
        _move_durably(draft, self._state)

    def to_serve(self) -> list[Release]:
        """The live release and its standby. Where the live one is damaged, the one before it takes its place."""
        history = self.history()
        whole = self._whole(history[::-1])
        live = next(whole, None)
        if live is None:
            if history:
                raise ReleaseError(f"{self._releases} holds no whole release that has been live")
            return []
        standby = json.loads(self._state.read_bytes()).get("standby")
        return [live, *self._whole([standby] if standby not in (None, live.number) else [])]

    def numbers(self) -> list[int]:
        return sorted(int(folder.name) for folder in self._releases.glob("*") if folder.name.isdecimal())

    def release(self, number: int) -> Release:
        if number not in self.numbers():
            raise ReleaseError(f"the repository has no release {number}")
        return Release.open(self._releases / str(number))

    def kept(self, release: Release) -> Release | None:
        """Our copy of it. A number names one release for ever."""
        if release.number not in self.numbers():
            return None
        try:
            kept = self.release(release.number)
        except ReleaseError:
            # A damaged copy gives way to a whole one.
            return None
        if kept.manifest != release.manifest:
            raise number_taken(release)
        return kept

    @contextlib.contextmanager
    def snapshot(self, release: Release) -> Iterator[Release]:
        """A copy of our own, so that what is checked is what is served, whatever happens to the original."""
        self._incoming.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._incoming) as scratch:
            copy = shutil.copytree(release.folder, Path(scratch, "release"), copy_function=shutil.copyfile)
            copy.chmod(0o755)
            yield Release.open(copy)

    def keep(self, snapshot: Release) -> Release:
        if kept := self.kept(snapshot):
            return kept
        place = self._releases / str(snapshot.number)
        shutil.rmtree(place, ignore_errors=True)
        _move_durably(snapshot.folder, place)
        return Release.open(place)

    def own_copy(self, release: Release) -> Release:
        if kept := self.kept(release):
            return kept
        with self.snapshot(release) as copy:
            return self.keep(copy)

    def _whole(self, numbers: list[int]) -> Iterator[Release]:
        for number in numbers:
            try:
                yield self.release(number)
            except ReleaseError as problem:
                log.warning("Release %d cannot be served: %s", number, problem)


def _move_durably(source: Path, target: Path) -> None:
    for path in (*source.rglob("*"), source):
        _flush(path)
    source.replace(target)
    _flush(target.parent)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
