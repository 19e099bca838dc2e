"""From a release to plans that may take traffic."""

import sys
from collections.abc import Callable
from pathlib import Path

from atc_intent.release import Release
from atc_intent.serving.installation import ServerError, container_binary
from atc_intent.serving.server import Server
from atc_intent.serving.settings import Settings
from atc_intent_build.gpu.builder import Builder
from atc_intent_build.gpu.cache import cached_plans
from atc_intent_build.gpu.device import GpuError
from atc_intent_build.gpu.parity import Gate, ParityError
from atc_intent_client import Client, ClientError


def plan_source(cache: Path) -> Callable[[Release], Path]:
    """Checks each release's plans once, so that a restart of Triton does not wait for it again."""
    checked: dict[frozenset[tuple[str, str]], Path] = {}

    def plans(release: Release) -> Path:
        key = frozenset(release.manifest["checksums"].items())
        if key not in checked:
            checked[key] = checked_plans(cache, release)
        return checked[key]

    return plans


def checked_plans(cache: Path, release: Release) -> Path:
    """Cached plans are checked again, as the driver may have changed under them."""
    builder = Builder.for_this_gpu()
    # Fails now, and not after minutes of building.
    container_binary()
    plans = cached_plans(cache, release, builder)
    try:
        summary = check_served(Settings(release, plans=lambda _: plans))
    except (ParityError, ServerError, ClientError) as problem:
        raise GpuError(
            f"the plans for {builder.gpu} failed their check, and will not be served: {problem}\n"
            f"Delete {plans} to build them again, or run `atc-intent serve --device cpu`"
        ) from None
    print(f"Checked the plans on {builder.gpu}: {summary}", file=sys.stderr, flush=True)
    return plans


def check_served(settings: Settings) -> str:
    """A Triton of its own, on ports that no client knows, runs the plans just as the public one will."""
    gate = Gate(settings.release)
    with Server(settings) as server, Client(server.url, retry=False) as client:
        return gate.check(client.parse_many)
