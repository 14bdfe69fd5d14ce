"""Puts this Python, and other files of this machine, into a mirror as packages of conda-forge."""

from __future__ import annotations

import io
import json
import os
import sys
import tarfile
from pathlib import Path

from archives import link, sha256_of


def add_to_channel(
    mirror: Path, name: str, version: str, files: dict[str, Path | str], build: str = "0"
) -> None:
    """Each of `files` is a file to pack, or the target of a link."""
    record = {"name": name, "version": version, "build": build, "build_number": 0, "subdir": "linux-64"}
    paths = [
        {"_path": path, "path_type": "softlink", "size_in_bytes": 0}
        if isinstance(source, str)
        else {"_path": path, "path_type": "hardlink", "size_in_bytes": source.stat().st_size}
        for path, source in files.items()
    ]
    folder = mirror / "conda-forge/linux-64"
    file = folder / f"{name}-{version}-{build}.tar.bz2"
    with tarfile.open(file, "w:bz2", compresslevel=1) as archive:
        for path, content in (("index", record), ("paths", {"paths": paths, "paths_version": 1})):
            data = json.dumps(content).encode()
            entry = tarfile.TarInfo(f"info/{path}.json")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for path, source in files.items():
            if isinstance(source, str):
                archive.addfile(link(path, source))
            else:
                archive.add(source, path)
    index = json.loads((folder / "repodata.json").read_text())
    size = file.stat().st_size
    index["packages"][file.name] = {**record, "depends": [], "sha256": sha256_of(file), "size": size}
    (folder / "repodata.json").write_text(json.dumps(index))


def publish_python(mirror: Path) -> None:
    """The interpreter is a link to this one. micromamba adds pip to every Python, and here that is empty."""
    series = "{}.{}".format(*sys.version_info)
    build = "0_cp" + series.replace(".", "") if sys.version_info >= (3, 13) else "0_cpython"
    for subdir in ("linux-64", "noarch"):
        (mirror / "conda-forge" / subdir).mkdir(parents=True)
        index = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": {}}
        (mirror / "conda-forge" / subdir / "repodata.json").write_text(json.dumps(index))
    version = f"{series}.{sys.version_info[2]}"
    add_to_channel(mirror, "python", version, {"bin/python": os.path.realpath(sys.executable)}, build)
    add_to_channel(mirror, "pip", "99", {})
