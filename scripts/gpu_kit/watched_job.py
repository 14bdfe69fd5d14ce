"""A job for `envforge watch`, in PyTorch or with nothing but cuBLAS.

Usage: watched_job.py pytorch|cublas busy|starved SECONDS
"""

import ctypes
import os
import sys
import time
from pathlib import Path
from typing import Callable


def load(stem: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(sorted(Path(os.environ["CUDA_HOME"], "lib64").glob(stem + ".so*"))[0]))


def require(status: int) -> None:
    if status != 0:
        sys.exit(f"A call to CUDA returned {status}.")


def product_in_pytorch(size: int) -> Callable[[], float]:
    """The function that it returns multiplies two matrices, and waits for the result."""
    import torch

    matrix = torch.rand(size, size, device="cuda" if torch.cuda.is_available() else "cpu")
    return lambda: float((matrix @ matrix)[0, 0])


def product_in_cublas(size: int) -> Callable[[], None]:
    cudart, cublas = load("libcudart"), load("libcublas")
    require(cudart.cudaSetDevice(0))
    require(cudart.cudaFree(None))
    handle = ctypes.c_void_p()
    require(cublas.cublasCreate_v2(ctypes.byref(handle)))
    a, c = ctypes.c_void_p(), ctypes.c_void_p()
    for matrix in (a, c):
        require(cudart.cudaMalloc(ctypes.byref(matrix), ctypes.c_size_t(4 * size * size)))
    values = b"\x3c" * (4 * size * size)
    host_to_device = 1
    require(cudart.cudaMemcpy(a, values, ctypes.c_size_t(len(values)), host_to_device))
    one, zero = ctypes.byref(ctypes.c_float(1)), ctypes.byref(ctypes.c_float(0))

    def multiply() -> None:
        require(cublas.cublasSgemm_v2(handle, 0, 0, size, size, size, one, a, size, a, size, zero, c, size))
        require(cudart.cudaDeviceSynchronize())

    return multiply


def seconds_for(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def main(library: str, kind: str, seconds: float) -> None:
    for size in (256, 512, 1024, 2048, 4096, 8192):
        multiply = product_in_pytorch(size) if library == "pytorch" else product_in_cublas(size)
        if min(seconds_for(multiply), seconds_for(multiply)) > 0.005:
            break
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        took = seconds_for(multiply)
        # A slow input pipeline keeps the CPU busy while the GPU waits.
        resume = time.monotonic() + (6 * took if kind == "starved" else 0)
        while time.monotonic() < resume:
            pass


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
