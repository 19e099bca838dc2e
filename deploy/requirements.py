"""Prints what the image installs: the package's dependencies, fitted to NVIDIA's Triton container."""

import os
import tomllib
from pathlib import Path

for requirement in tomllib.loads(Path("pyproject.toml").read_text())["project"]["dependencies"]:
    # The container has a Triton of its own.
    if not requirement.startswith("nvidia-pytriton"):
        print(requirement)

# The bindings alone, so that plans are built by the very libraries that Triton loads them with.
cuda, tensorrt = os.environ["CUDA_VERSION"].split("."), os.environ["TRT_VERSION"].split(".")
print(f"tensorrt-cu{cuda[0]}-bindings=={'.'.join(tensorrt[:3])}.*")
