"""Names that the supervisor and the backends share."""

from pathlib import Path

from atc_intent.release import Release

ENSEMBLE = "atc_intent"
ROUTER = "router"
RELEASES = "releases"
# A link to the live release, beside the others.
LIVE = "live"
HEARTBEATS = "heartbeats"
# The id of the supervisor's own requests, which our metrics leave out.
PROBE_ID = "atc-intent-probe"


def repository_of(args: dict[str, str]) -> Path:
    """`args` are those of a Python model's `initialize`."""
    return Path(args["model_repository"]).parent


def release_of(args: dict[str, str]) -> Release:
    return Release.open(repository_of(args) / RELEASES / args["model_version"])
