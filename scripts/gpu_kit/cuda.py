"""Packs this machine's CUDA into a mirror, as NVIDIA's archives.

Usage: cuda.py MIRROR CUDA_FOLDER...
It prints the lines of a manifest that asks for what it has packed, or a comment that says what is lacking.
"""

from __future__ import annotations

import ctypes
import json
import os
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from archives import link, sha256_of
from machine import find_libraries

# NVIDIA's name for each component, and what the names of its libraries start with.
COMPONENTS = {
    "cuda_cudart": ["libcudart."],
    "libcublas": ["libcublas.", "libcublasLt."],
    "cuda_nvrtc": ["libnvrtc.", "libnvrtc-builtins."],
    "cuda_cupti": ["libcupti."],
    "libnvjitlink": ["libnvJitLink."],
    **{name: [name + "."] for name in ("libcufft", "libcurand", "libcusolver", "libcusparse")},
    "cudnn": ["libcudnn"],
}


def pack_component(folder: Path, name: str, version: str, files: dict[str, Path]) -> dict[str, str]:
    """It is not compressed, because that would take minutes."""
    top = f"{name}-linux-x86_64-{version}-archive"
    relative = f"{name}/linux-x86_64/{top}.tar"
    (folder / relative).parent.mkdir(parents=True)
    packed: dict[Path, str] = {}
    with tarfile.open(folder / relative, "w", dereference=True) as archive:
        # A library's longest name is that of the file, and the others become links to it.
        for place in sorted(files, key=len, reverse=True):
            first = packed.setdefault(files[place].resolve(), place)
            if first == place:
                archive.add(files[place], f"{top}/{place}")
            else:
                archive.addfile(link(f"{top}/{place}", os.path.basename(first)))
    size = (folder / relative).stat().st_size
    return {"relative_path": relative, "sha256": sha256_of(folder / relative), "size": str(size)}


def load(files: dict[str, Path], stem: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(next(file for file in files.values() if file.name.startswith(stem + ".so"))))


def cuda_version(files: dict[str, Path]) -> str:
    major, minor = ctypes.c_int(), ctypes.c_int()
    load(files, "libnvrtc").nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return f"{major.value}.{minor.value}.0"


def cudnn_version(files: dict[str, Path]) -> str:
    parts = [ctypes.c_int() for _ in range(3)]
    for kind, part in enumerate(parts):
        load(files, "libcudnn").cudnnGetProperty(kind, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)


def publish_cuda(mirror: Path, homes: list[Path]) -> str:
    found = {
        name: {"lib/" + file.name: file for file in find_libraries(homes, starts)}
        for name, starts in COMPONENTS.items()
    }
    lacking = [name for name, files in found.items() if not files and name not in ("cudnn", "libnvjitlink")]
    libdevice = [
        file
        for home in homes
        for file in [
            *home.glob("nvvm/libdevice/libdevice.10.bc"),
            *home.glob("*/nvvm/libdevice/libdevice.10.bc"),
        ]
    ]
    if lacking or not libdevice:
        return f"# This CUDA lacks {', '.join(lacking) or 'libdevice'}.\n"
    cuda = cuda_version(found["cuda_nvrtc"])
    cudnn = cudnn_version(found["cudnn"]) if found["cudnn"] else "none"
    major = int(cuda.split(".")[0])
    found["libnvvm" if major >= 13 else "cuda_nvcc"] = {"nvvm/libdevice/libdevice.10.bc": libdevice[0]}

    for product, version in (("cuda", cuda), ("cudnn", cudnn)):
        folder = mirror / "nvidia" / product / "redist"
        names = [name for name, files in found.items() if files and (name == "cudnn") == (product == "cudnn")]
        with ThreadPoolExecutor() as pool:
            jobs = {name: pool.submit(pack_component, folder, name, version, found[name]) for name in names}
        index = {name: {"version": version, "linux-x86_64": job.result()} for name, job in jobs.items()}
        if index:
            (folder / f"redistrib_{version}.json").write_text(json.dumps(index))
    return f"source: nvidia\ncuda: {cuda}\ncudnn: {cudnn}\n"


if __name__ == "__main__":
    print(publish_cuda(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]]), end="")
