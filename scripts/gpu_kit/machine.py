"""Finds the CUDA and the GPU packages that this machine has, without loading any of them."""

from __future__ import annotations

import os
import re
import shutil
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

LIBRARY_FOLDERS = ["lib64", "lib", "extras/CUPTI/lib64", ".", "*/lib"]
SYSTEM_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")


class Cuda(NamedTuple):
    # The folders to take libraries from. The first that has a library supplies it.
    homes: list[Path]
    # The folder with the compiler's files, which may be of another CUDA than the libraries.
    toolkit: Path | None


def find_libraries(homes: list[Path], starts: list[str]) -> list[Path]:
    """The libraries whose names start so. They all come from the first folder that has any."""
    for home in homes:
        for part in LIBRARY_FOLDERS:
            for folder in sorted(home.glob(part)) if "*" in part else [home / part]:
                found = [file for start in starts for file in folder.glob(start + "*") if ".so" in file.name]
                if found:
                    return sorted(filter(Path.is_file, found))
    return []


def cuda_major(home: Path) -> str:
    versions = (
        re.match(r"libcudart\.so\.(\d+)", file.name) for file in find_libraries([home], ["libcudart."])
    )
    return next((each[1] for each in versions if each), "")


def find_cuda(given: list[Path]) -> Cuda:
    """Toolkits often lack cuDNN, and wheels the compiler's files, so the two are used together."""
    wheels = [Path(folder, "nvidia") for folder in sys.path if Path(folder, "nvidia").is_dir()][:1]
    nvcc = shutil.which("nvcc")
    usual = [
        Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda"),
        *([Path(nvcc).resolve().parents[1]] if nvcc else []),
    ]
    toolkits = given or [folder for folder in usual if folder.is_dir()][:1]
    homes = given + wheels if given else wheels + toolkits
    major = next(filter(None, map(cuda_major, homes)), "")
    homes = [home for home in homes if major and cuda_major(home) in ("", major)]
    # Distributions put cuDNN and NCCL beside their own libraries.
    if homes and not find_libraries(homes, ["libcudnn."]) and any(SYSTEM_LIBRARIES.glob("libcudnn.so*")):
        homes.append(SYSTEM_LIBRARIES)
    return Cuda(homes, next((each for each in toolkits if (each / "bin").is_dir()), None))


def plain_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def installed_packages() -> dict[str, metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    for each in metadata.distributions():
        if each.metadata["Name"]:
            found.setdefault(plain_name(each.metadata["Name"]), each)
    return found


def known_gpu_packages() -> set[str]:
    """The names in envforge's table. This Python may have no reader for YAML."""
    table = (Path(__file__).resolve().parents[2] / "manifests/matrix/gpu_packages.yaml").read_text("utf-8")
    values = re.findall(r"(?:- \{?name|package): (\[[^]]*\]|[\w-]+)", table)
    return set(re.findall(r"[\w-]+", " ".join(values)))
