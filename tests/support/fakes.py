"""Packs the doubles as NVIDIA and conda-forge pack the real libraries."""

import hashlib
import io
import json
import struct
import subprocess
import tarfile
import zipfile

from harness import BUILD

DOUBLES = BUILD / "tests" / "doubles"
CUDNN_PARTS = {
    7: [],
    8: ["ops_infer", "ops_train", "cnn_infer", "cnn_train", "adv_infer", "adv_train"],
    9: ["graph", "ops", "cnn", "adv", "heuristic", "engines_precompiled", "engines_runtime_compiled"],
}
CODE = {
    10: ([30, 50, 60, 70, 75], 70),
    11: ([35, 50, 60, 70, 80], 80),
    12: ([50, 60, 70, 80, 90, 120], 120),
    13: ([75, 80, 90, 120], 120),
}


class Link(str):
    """The target of a symbolic link, in a dict of files."""


class WithPrefix(bytes):
    """A binary of a conda package, with the folder that it was built for."""

    def __new__(cls, content, prefix):
        file = super().__new__(cls, content)
        file.keys = {"prefix_placeholder": prefix, "file_mode": "binary"}
        return file


def fatbin(sass, ptx, isa=(0, 0)):
    images = b"".join(
        struct.pack("<HHIQQHHIQQ", kind, 0, 48, 0, 0, isa[1], isa[0], arch, 0, 0)
        for kind, arch in [*((2, arch) for arch in sass), *([(1, ptx)] if ptx else [])]
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(images)) + images


def double(name, version, cuda_major=12):
    (file,) = DOUBLES.glob(f"{name}.*")
    data = file.read_bytes().replace(b"?" * 16, version.encode().ljust(16, b"\0"))
    code = fatbin(*CODE[cuda_major])
    at = data.index(b"@fatbin")
    if name == "nvrtc" and cuda_major == 10:
        data = data.replace(b"nvrtcGetCUBIN", b"nvrtcNotCUBIN").replace(
            b"nvrtcGetNumSupp", b"nvrtcNotNumSupp"
        )
    return data[:at] + code + data[at + len(code) :]


def library(stem, kind, version, cuda_major, stamp=None):
    major = version.split(".")[0]
    return {
        f"lib/{stem}.so.{version}": double(kind, stamp or version, cuda_major),
        f"lib/{stem}.so.{major}": Link(f"{stem}.so.{version}"),
    }


def toolkit(version):
    """Files by component."""
    major = int(version.split(".")[0])

    def lib(stem, kind="inert"):
        return library(stem, kind, version, major)

    return {
        "cuda_cudart": {
            **lib("libcudart", "cudart"),
            "lib/stubs/libcuda.so": b"stub",
            "include/cuda.h": b"// header",
        },
        "libcublas": {**lib("libcublas", "cublas"), **lib("libcublasLt")},
        "cuda_nvrtc": {**lib("libnvrtc", "nvrtc"), **lib("libnvrtc-builtins")},
        "cuda_cupti": lib("libcupti"),
        "libnvjitlink": lib("libnvJitLink"),
        **{name: lib(name, "math") for name in ("libcufft", "libcurand", "libcusolver", "libcusparse")},
        "libnvvm" if major >= 13 else "cuda_nvcc": {
            "nvvm/libdevice/libdevice.10.bc": b"bitcode",
            "bin/ptxas": b"#!/bin/sh\necho ptxas\n",
        },
    }


def cudnn(version, cuda_major, cuda_minor=0):
    files = library(
        "libcudnn", "cudnn", version, cuda_major, f"{version}.{cuda_major * 1000 + cuda_minor * 10}"
    )
    for part in CUDNN_PARTS[int(version.split(".")[0])]:
        files.update(library(f"libcudnn_{part}", "inert", version, cuda_major))
    return files


def tar(files, mode="w", **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode, format=tarfile.GNU_FORMAT, **options) as archive:
        for name, content in files.items():
            entry = content if isinstance(content, tarfile.TarInfo) else tarfile.TarInfo()
            entry.name = name
            if isinstance(content, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
            elif isinstance(content, bytes):
                entry.size, entry.mode = len(content), 0o4777 if "bin/" in name else 0o666
            archive.addfile(entry, io.BytesIO(content) if isinstance(content, bytes) else None)
    return buffer.getvalue()


def zip_archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def conda(files):
    """A .conda archive."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        for member, is_info in (("pkg-x.tar.zst", False), ("info-x.tar.zst", True)):
            plain = tar(
                {name: content for name, content in files.items() if name.startswith("info/") == is_info}
            )
            archive.writestr(
                member, subprocess.run(["zstd", "-c"], input=plain, capture_output=True, check=True).stdout
            )
    return buffer.getvalue()


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return {"sha256": hashlib.sha256(data).hexdigest(), "size": str(len(data))}


def nvidia_archive(folder, component, version, files, variant=""):
    top = f"{component}-linux-x86_64-{version}{variant}-archive"
    relative = f"{component}/linux-x86_64/{top}.tar.xz"
    inside = {
        (name if name.startswith(("/", "..")) else f"{top}/{name}"): content
        for name, content in {**files, "LICENSE": b"terms"}.items()
    }
    return {"relative_path": relative, **put(folder / relative, tar(inside, "w:xz", preset=0))}


def publish_cuda(root, version, components=None):
    folder = root / "nvidia/cuda/redist"
    index = {
        name: {"version": version, "linux-x86_64": nvidia_archive(folder, name, version, files)}
        for name, files in (components or toolkit(version)).items()
    }
    put(folder / f"redistrib_{version}.json", json.dumps({"release_date": "2025-01-01", **index}).encode())


def publish_cudnn(root, version, cuda_majors, files=None):
    folder = root / "nvidia/cudnn/redist"
    builds = {
        f"cuda{major}": nvidia_archive(
            folder, "cudnn", f"{version}.1", files or cudnn(version, major), f"_cuda{major}"
        )
        for major in cuda_majors
    }
    put(
        folder / f"redistrib_{version}.json",
        json.dumps({"cudnn": {"version": f"{version}.1", "linux-x86_64": builds}}).encode(),
    )


def install(folder, *groups):
    for files in groups:
        for name, content in files.items():
            if isinstance(content, Link):
                (folder / name).symlink_to(content)
            else:
                put(folder / name, content)
    return folder


def install_driver(folder):
    put(folder / "libcuda.so.1", (DOUBLES / "driver.so").read_bytes())
    put(folder / "libnvidia-ml.so.580.95.05", (DOUBLES / "nvml.so").read_bytes())
    (folder / "libnvidia-ml.so.1").symlink_to("libnvidia-ml.so.580.95.05")
    return folder


def installed(folder, cuda="12.9.1", cudnn_version="9.10.2"):
    """A whole CUDA that envforge did not install."""
    major, minor = map(int, cuda.split(".")[:2])
    nccl = library("libnccl", "nccl", "2.27.3", major)
    return install(
        folder, *toolkit(cuda).values(), nccl, cudnn(cudnn_version, major, minor) if cudnn_version else {}
    )
