"""Compiles a graph to a plan, with the same code on plain TensorRT and on TensorRT for RTX."""

import importlib
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

import onnx

from atc_intent.contract import INPUT, MAX_ENGINE_BATCH, MAX_TOKENS
from atc_intent_build.gpu.device import GpuError, find_gpu

# The least, the usual and the greatest [batch, length]. Kernels are chosen for the usual one.
PROFILE = (1, 1), (8, 32), (MAX_ENGINE_BATCH, MAX_TOKENS)


@dataclass(frozen=True)
class Builder:
    trt: ModuleType
    gpu: str
    cross_compiles: bool = False

    @classmethod
    def for_this_gpu(cls) -> "Builder":
        """Plain TensorRT, whose plans Triton loads."""
        gpu = find_gpu()
        # The bindings alone use the container's libraries, which are the ones that Triton uses.
        return cls(_load("tensorrt", "build the plans in the image of deploy/Dockerfile"), gpu)

    @classmethod
    def for_rtx(cls, capability: str) -> "Builder":
        """TensorRT for RTX needs no GPU. Triton cannot load its plans: they only show that the graphs compile."""
        trt = _load("tensorrt_rtx", 'run `pip install ".[dev]"` in a checkout')
        choices = [name for name in trt.ComputeCapability.__members__ if name.startswith("SM")]
        if capability not in choices:
            raise GpuError(f"{capability!r} is no compute capability; choose from {', '.join(choices)}")
        return cls(trt, capability, cross_compiles=True)

    @property
    def version(self) -> str:
        return f"TensorRT{'-RTX' if self.cross_compiles else ''} {self.trt.__version__}"

    def parse(self, model: onnx.ModelProto) -> tuple[Any, Any, Any]:
        """TensorRT's builder, network and parser. The parser owns the weights, so keep it while building."""
        trt = self.trt
        builder = trt.Builder(_logger(trt))
        network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
        parser = trt.OnnxParser(network, _logger(trt))
        if not parser.parse(model.SerializeToString()):
            errors = "; ".join(str(parser.get_error(index)) for index in range(parser.num_errors))
            raise GpuError(f"{self.version} cannot read the graph of {model.graph.name}: {errors}")
        return builder, network, parser

    def build(self, model: onnx.ModelProto) -> bytes:
        builder, network, _parser = self.parse(model)
        config, profile = builder.create_builder_config(), builder.create_optimization_profile()
        profile.set_shape(INPUT, *PROFILE)
        config.add_optimization_profile(profile)
        # TF32 would round what the graph keeps in FP32 as coarsely as FP16 does.
        config.clear_flag(self.trt.BuilderFlag.TF32)
        if self.cross_compiles:
            config.num_compute_capabilities = 1
            config.set_compute_capability(getattr(self.trt.ComputeCapability, self.gpu), 0)
        plan = builder.build_serialized_network(network, config)
        if plan is None:
            raise GpuError(f"{self.version} could not build {model.graph.name} for {self.gpu}: see its errors above")
        return bytes(plan)


def _load(package: str, remedy: str) -> ModuleType:
    problems = []
    for name in (package, f"{package}_bindings"):
        try:
            return importlib.import_module(name)
        except ImportError as problem:
            problems.append(str(problem))
    raise GpuError(f"{package} is not installed ({'; '.join(problems)}): {remedy}")


@cache
def _logger(trt: ModuleType) -> Any:
    """TensorRT keeps the first logger that it is given, for the life of the process."""
    return trt.Logger(trt.Logger.WARNING)
