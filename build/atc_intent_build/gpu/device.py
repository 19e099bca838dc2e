"""Asks NVIDIA's driver which GPU is here."""

import ctypes

_MAJOR, _MINOR = 75, 76  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_*


class GpuError(ValueError):
    """The models cannot run on a GPU here."""


def find_gpu() -> str:
    """The first visible GPU, such as "NVIDIA GeForce RTX 4090 SM89". Plans are built for it, and run on it."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise _no_gpu("NVIDIA's driver (libcuda.so.1) is not installed") from None
    device, major, minor, name = ctypes.c_int(), ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(256)
    status = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
        or driver.cuDeviceGetAttribute(ctypes.byref(major), _MAJOR, device)
        or driver.cuDeviceGetAttribute(ctypes.byref(minor), _MINOR, device)
    )
    if status:
        raise _no_gpu(f"NVIDIA's driver answered with CUDA error {status}")
    return f"{name.value.decode()} SM{major.value}{minor.value}"


def _no_gpu(cause: str) -> GpuError:
    return GpuError(
        f"no GPU found: {cause}. Check `nvidia-smi`, give a container the GPU (`--gpus all`), "
        "or run `atc-intent serve --device cpu`"
    )
