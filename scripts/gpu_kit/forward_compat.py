"""Puts a folder of NVIDIA's forward-compatibility libraries into a mirror, with table rows that need it."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import NamedTuple

from interpreter import add_to_channel


class Package(NamedTuple):
    folder: Path
    driver: str
    # The older drivers that it works with.
    branches: list[int]


def find_package(folder: Path) -> Package | None:
    library = (folder / "libcuda.so.1").resolve()
    driver = re.fullmatch(r"libcuda\.so\.(\d{3}\.[\d.]+)", library.name)
    if not driver or not library.is_file():
        return None
    # The library lists them in a note of its own.
    listed = re.search(rb'"driver":(\[[\d,]+\])', library.read_bytes())
    branches = json.loads(listed[1]) if listed else []
    return Package(folder, driver[1], [each for each in branches if each < int(driver[1][:3])])


def publish(package: Package, mirror: Path, cuda: str, capabilities: list[str]) -> str:
    """Returns a matrix file in which this CUDA needs the package's driver, so that the package gets used."""
    files: dict[str, Path | str] = {
        f"cuda-compat/{file.name}": file.resolve().name if file.is_symlink() else file
        for file in package.folder.glob("lib*.so*")
    }
    add_to_channel(mirror, "cuda-compat-impl", package.driver, files)
    series = ".".join(cuda.split(".")[:2])
    needs = [package.driver]
    row = {"version": series, "releases": {cuda: needs}, "floor": needs, "from": ["nvidia"]}
    return json.dumps(
        {
            "cuda": [{**row, "sass": sorted({"8.0", *capabilities})}],
            "forward_compat": [{"version": series, "driver": package.driver, "branches": package.branches}],
        }
    )
