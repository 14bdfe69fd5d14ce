"""Puts this Python into a mirror, as a package of conda-forge."""

from __future__ import annotations

import io
import json
import os
import sys
import tarfile
from pathlib import Path

from archives import link, sha256_of


def conda_package(
    folder: Path, name: str, version: str, build: str, links: dict[str, str]
) -> dict[str, object]:
    record = {"name": name, "version": version, "build": build, "build_number": 0, "subdir": "linux-64"}
    paths = [{"_path": path, "path_type": "softlink", "size_in_bytes": 0} for path in links]
    file = folder / f"{name}-{version}-{build}.tar.bz2"
    with tarfile.open(file, "w:bz2") as archive:
        for path, content in (("index", record), ("paths", {"paths": paths, "paths_version": 1})):
            data = json.dumps(content).encode()
            entry = tarfile.TarInfo(f"info/{path}.json")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for path, target in links.items():
            archive.addfile(link(path, target))
    return {file.name: {**record, "depends": [], "sha256": sha256_of(file), "size": file.stat().st_size}}


def publish_python(mirror: Path) -> None:
    """The interpreter is a link to this one. micromamba adds pip to every Python, and here that is empty."""
    series = "{}.{}".format(*sys.version_info)
    build = "0_cp" + series.replace(".", "") if sys.version_info >= (3, 13) else "0_cpython"
    for name in ("conda-forge/linux-64", "conda-forge/noarch"):
        (mirror / name).mkdir(parents=True)
    folder = mirror / "conda-forge/linux-64"
    interpreter = {"bin/python": os.path.realpath(sys.executable)}
    packages = {
        **conda_package(folder, "python", f"{series}.{sys.version_info[2]}", build, interpreter),
        **conda_package(folder, "pip", "99", "0", {}),
    }
    for subdir, listed in (("linux-64", packages), ("noarch", {})):
        index = {"info": {"subdir": subdir}, "packages": listed, "packages.conda": {}}
        (mirror / "conda-forge" / subdir / "repodata.json").write_text(json.dumps(index))
