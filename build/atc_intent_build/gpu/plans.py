"""From a release to plans that may take traffic."""

import sys
from pathlib import Path

from atc_intent.release import Release
from atc_intent.serving.installation import ServerError, container_binary
from atc_intent.serving.server import Server, Settings
from atc_intent_build.gpu.builder import Builder
from atc_intent_build.gpu.cache import cached_plans
from atc_intent_build.gpu.device import GpuError
from atc_intent_build.gpu.parity import Gate, ParityError
from atc_intent_client import Client, ClientError


def checked_plans(cache: Path, release: Release) -> Path:
    """Cached plans are checked again, as the driver may have changed under them."""
    builder = Builder.for_this_gpu()
    # Fails now, and not after minutes of building.
    container_binary()
    plans = cached_plans(cache, release, builder)
    try:
        summary = check_served(Settings(release, plans=plans))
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
    with Server(settings) as server, Client(server.url) as client:
        return gate.check(client.parse_many)
