"""Finds Triton, from pip or in NVIDIA's container, and what it needs to run this interpreter's packages."""

import importlib.util
import os
import platform
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import atc_intent

_GLIBC = (2, 35)


class ServerError(RuntimeError):
    """Triton cannot start, or stopped by itself."""


class Installation(NamedTuple):
    command: list[str]
    environment: dict[str, str]


def find_triton(scratch: Path, *, tensorrt: bool) -> Installation:
    """The Triton from pip has the Python backend alone, and the image of deploy/Dockerfile goes without it."""
    if not tensorrt and (importlib.util.find_spec("pytriton") or not shutil.which("tritonserver")):
        return embedded_triton(scratch)
    binary = container_binary()
    return Installation([str(binary), f"--backend-directory={binary.parents[1] / 'backends'}"], _environment())


def container_binary() -> Path:
    binary = Path(shutil.which("tritonserver") or "/opt/tritonserver/bin/tritonserver").resolve()
    if not (binary.parents[1] / "backends" / "tensorrt").is_dir():
        raise ServerError(
            f"a GPU needs a Triton with the tensorrt backend, and there is none at {binary}: "
            "use NVIDIA's container, with `docker compose -f deploy/compose.yaml up`"
        )
    return binary


def embedded_triton(scratch: Path) -> Installation:
    package = importlib.util.find_spec("pytriton")
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < _GLIBC:
        raise ServerError(
            "the embedded Triton needs Linux with glibc 2.35 or later (Ubuntu 22.04, Debian 12). "
            "Run the server on such a machine, and reach it with --url"
        )
    if package is None or package.origin is None:
        raise ServerError("Triton is not installed: run `pip install nvidia-pytriton==0.7.0`")
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    libdir = Path(sysconfig.get_config_var("LIBDIR"))
    folders = libdir, libdir / (sysconfig.get_config_var("MULTIARCH") or ""), Path(sys.base_prefix, "lib")
    libpython = next((path for folder in folders for path in folder.glob(f"libpython{python}.so.1.0")), None)
    if libpython is None:
        raise ServerError(
            f"Triton's Python backend needs the shared library libpython{python}.so.1.0, and {folders[0]} has none. "
            f"Install it (`apt install libpython{python}`), or use a Python built with --enable-shared"
        )

    triton = Path(package.origin).with_name("tritonserver")
    backend = scratch / "backends" / "python"
    backend.mkdir(parents=True)
    stub = triton / "python_backend_stubs" / python / "triton_python_backend_stub"
    for file in (*(triton / "backends" / "python").glob("*.*"), stub):
        (backend / file.name).symlink_to(file)
    libraries = [str(triton.parent.with_name("nvidia_pytriton.libs")), str(libpython.parent)]
    environment = _environment() | {
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [*libraries, os.environ.get("LD_LIBRARY_PATH")]))
    }
    return Installation([str(triton / "bin" / "tritonserver"), f"--backend-directory={backend.parent}"], environment)


def _environment() -> dict[str, str]:
    environment = os.environ | {
        # The backend's interpreter takes its standard library from the first python3 on the PATH.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join([*sys.path[1:], str(Path(atc_intent.__file__).parents[1])]),
        # Each model is a process of its own; pools of idle threads in each would only cost memory.
        "OPENBLAS_NUM_THREADS": "1",
        "TOKENIZERS_PARALLELISM": "false",
        # A new __pycache__ makes Triton take a loaded version for changed, and load it again.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    # With PYTHONHOME set, the backend starts an isolated interpreter that ignores PYTHONPATH.
    environment.pop("PYTHONHOME", None)
    return environment
