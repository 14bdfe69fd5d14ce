"""Imports one GPU package and runs one small operation in it: check_packages.py MODULE gpu|cpu.

Each function below has its module's name. It returns where its operation ran, or "" if that needs a GPU
and there is none. A module that has no function here is only imported.
"""

import importlib
import os
import sys
import tempfile
import wave
from typing import Any, Callable, Dict

from common import describe, say, say_imports

OPERATIONS: Dict[str, Callable[[Any, str], str]] = {}
# What packages say when they cannot even be imported on a machine with no GPU.
NO_GPU = (
    "libcuda.so",
    "libnvidia-ml",
    "nvcuda.dll",
    "nvml.dll",
    "cudaErrorInsufficientDriver",
    "cudaErrorNoDevice",
    "no NVIDIA driver",
    "No NVIDIA GPU",
    "0 active drivers",
)


class WrongResult(Exception):
    pass


def expect(found: Any, wanted: Any) -> None:
    if found != wanted:
        raise WrongResult(f"it gave {found}, where {wanted} is right")


def operation(function: Callable[[Any, str], str]) -> None:
    OPERATIONS[function.__name__] = function


def gpu_operation(function: Callable[[Any], None]) -> None:
    def run(module: Any, place: str) -> str:
        if place != "gpu":
            return ""
        function(module)
        return place

    OPERATIONS[function.__name__] = run


def tensor(values: Any, place: str = "gpu") -> Any:
    import torch

    return torch.tensor(values).to("cuda" if place == "gpu" else "cpu")


@operation
def torchvision(module: Any, place: str) -> str:
    boxes = tensor([[0.0, 0, 2, 2], [0, 0, 2, 2], [5, 5, 6, 6]], place)
    operations = importlib.import_module("torchvision.ops")
    expect(operations.nms(boxes, tensor([0.9, 0.8, 0.7], place), 0.5).tolist(), [0, 2])
    return place


@operation
def torchaudio(module: Any, place: str) -> str:
    signal, top, bottom = (tensor(each, place) for each in ([[0.5, 0.5]], [0.5, 0.0], [1.0, 0.0]))
    expect(module.functional.lfilter(signal, bottom, top).tolist(), [[0.25, 0.25]])
    return place


@operation
def torchcodec(module: Any, place: str) -> str:
    decoders = importlib.import_module("torchcodec.decoders")
    path = os.path.join(tempfile.mkdtemp(), "silence.wav")
    with wave.open(path, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    expect(decoders.AudioDecoder(path).get_all_samples().data.shape[-1], 800)
    return "cpu"


@gpu_operation
def triton(module: Any) -> None:
    # Triton reads a kernel's names from its module.
    globals()["tl"] = importlib.import_module("triton.language")

    # Triton gives annotations a meaning of its own, so this has none.
    def double(pointer):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        tl.store(pointer, 2 * tl.load(pointer))  # type: ignore[name-defined]  # noqa: F821

    values = tensor([3.0])
    module.jit(double)[(1,)](values)
    expect(values.tolist(), [6.0])


def attend(attention: Callable[..., Any]) -> None:
    """With equal values, attention gives that value whatever the weights are."""
    ones = tensor([[[[1.0] * 64]] * 8]).half()
    expect(round(attention(ones, ones, ones).float().mean().item(), 2), 1.0)


@gpu_operation
def xformers(module: Any) -> None:
    attend(importlib.import_module("xformers.ops").memory_efficient_attention)


@gpu_operation
def flash_attn(module: Any) -> None:
    attend(module.flash_attn_func)


@operation
def bitsandbytes(module: Any, place: str) -> str:
    # Older releases can do nothing without a GPU.
    if place != "gpu" and not hasattr(module, "backends"):
        return ""
    packed, state = module.functional.quantize_blockwise(tensor([1.0] * 4096, place))
    expect(round(module.functional.dequantize_blockwise(packed, state).mean().item(), 2), 1.0)
    return place


@gpu_operation
def vllm(module: Any) -> None:
    values, result = tensor([[2.0] * 64]).half(), tensor([[0.0] * 64]).half()
    weights = tensor([1.0] * 64).half()
    importlib.import_module("vllm._custom_ops").rms_norm(result, values, weights, 1e-6)
    expect(round(result.float().mean().item(), 2), 1.0)


@gpu_operation
def deepspeed(module: Any) -> None:
    accelerator = importlib.import_module("deepspeed.accelerator").get_accelerator()
    expect((2 * tensor([3.0]).to(accelerator.device_name())).device.type, "cuda")


@operation
def torch_scatter(module: Any, place: str) -> str:
    largest, _ = module.scatter_max(tensor([1.0, 3.0, 2.0], place), tensor([0, 0, 1], place))
    expect(largest.tolist(), [3.0, 2.0])
    return place


@operation
def torch_sparse(module: Any, place: str) -> str:
    matrix = module.SparseTensor.from_dense(tensor([[2.0, 0.0], [0.0, 3.0]], place))
    expect((matrix @ tensor([[1.0], [1.0]], place)).tolist(), [[2.0], [3.0]])
    return place


@operation
def torch_geometric(module: Any, place: str) -> str:
    degrees = importlib.import_module("torch_geometric.utils").degree(tensor([0, 0, 1], place))
    expect(degrees.tolist(), [2.0, 1.0])
    return place


@gpu_operation
def cupy(module: Any) -> None:
    square = module.ones((4, 4), dtype="float32")
    expect(float((square @ square + 1).sum()), 80.0)


@gpu_operation
def numba_cuda(module: Any) -> None:
    import numpy

    def double(values: Any) -> None:
        values[0] *= 2

    values = module.to_device(numpy.array([3.0]))
    module.jit(double)[1, 1](values)
    expect(values.copy_to_host().tolist(), [6.0])


@operation
def onnxruntime(module: Any, place: str) -> str:
    import numpy

    def field(number: int, content: bytes) -> bytes:
        return bytes([number << 3 | 2, len(content)]) + content

    # The model y = Relu(x) for two floats, in ONNX's own encoding.
    floats = field(2, field(1, b"\x08\x01" + field(2, field(1, b"\x08\x02"))))
    node = field(1, field(1, b"x") + field(2, b"y") + field(4, b"Relu"))
    graph = node + field(2, b"g") + field(11, field(1, b"x") + floats) + field(12, field(1, b"y") + floats)
    model = b"\x08\x06" + field(7, graph) + field(8, b"\x10\x0b")
    provider = "CUDAExecutionProvider" if place == "gpu" else "CPUExecutionProvider"
    session = module.InferenceSession(model, providers=[provider])
    # It falls back to the CPU if it cannot load the provider.
    expect(session.get_providers()[0], provider)
    expect(session.run(None, {"x": numpy.array([-1, 2], "float32")})[0].tolist(), [0.0, 2.0])
    return place


@gpu_operation
def tensorrt(module: Any) -> None:
    expect(module.Builder(module.Logger()).create_builder_config() is None, False)


@gpu_operation
def cudf(module: Any) -> None:
    expect(int(module.Series([1, 2, 3]).sum()), 6)


@operation
def faiss(module: Any, place: str) -> str:
    import numpy

    index = module.IndexFlatL2(2)
    if place == "gpu":
        resources = module.StandardGpuResources()
        resources.noTempMemory()
        index = module.index_cpu_to_gpu(resources, 0, index)
    index.add(numpy.array([[0, 0], [5, 5]], "float32"))
    expect(index.search(numpy.array([[4, 4]], "float32"), 1)[1].tolist(), [[1]])
    return place


def try_operation(name: str, module: Any, place: str) -> None:
    run = OPERATIONS.get(name.replace(".", "_"))
    try:
        say("ran-on", run(module, place) if run else "")
    except (AttributeError, TypeError, ModuleNotFoundError) as error:
        if isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith(name):
            raise
        # A much older or newer release may be sound, and only have other functions than the ones used here.
        say("other-interface", describe(error))


def main(name: str, place: str) -> None:
    try:
        say("step", "importing")
        module = importlib.import_module(name)
        say("step", "running an operation")
        try_operation(name, module, place)
        say("done")
    except WrongResult as error:
        say("failure", "wrong-result", error)
    except Exception as error:
        text = describe(error)
        lacks_gpu = place != "gpu" and any(sign in text for sign in NO_GPU)
        say("failure", "needs-driver" if lacks_gpu else "exception", text)
    say_imports()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
