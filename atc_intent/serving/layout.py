"""Names in the model repository."""

from pathlib import Path

from atc_intent.release import Release

ENSEMBLE = "atc_intent"
ROUTER = "router"
RELEASES = "releases"


def release_of(args: dict[str, str]) -> Release:
    """The release that a Python model serves, from the arguments of its `initialize`."""
    return Release.open(Path(args["model_repository"]).parent / RELEASES / args["model_version"])
