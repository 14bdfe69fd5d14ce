"""Packs installed Python packages into a mirror, as wheels, with all that they need.

Usage: wheels.py MIRROR TOOLKIT REQUIREMENT...
It prints a line for each wheel. TOOLKIT may be empty.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import os
import re
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Iterable, NamedTuple

from machine import cuda_major, installed_packages, plain_name

WRITTEN_BY_INSTALLERS = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json"}
# JAX and numba-cuda ask for these wheels, which a machine with a toolkit seldom has. For each: its folder
# under nvidia/, and where each of its folders finds its files in a toolkit.
FROM_TOOLKIT = {
    "nvidia-cuda-nvcc": ("cu13", {"bin": ["bin/ptxas", "bin/nvlink"]}),
    "nvidia-nvvm": (
        "cu13",
        {"lib": ["nvvm/lib64/libnvvm.so.4", "lib64/libnvvm.so.4"], "nvvm": ["nvvm/libdevice"]},
    ),
    "nvidia-cuda-crt": ("cu13", {"include": ["include/crt"]}),
    "nvidia-cuda-cccl": ("cu13", {"include": ["include/cccl", "include/nv"]}),
    "nvidia-cuda-nvcc-cu12": ("cuda_nvcc", {"bin": ["bin/ptxas"], "nvvm": ["nvvm/libdevice", "nvvm/lib64"]}),
    "nvidia-cuda-cccl-cu12": ("cuda_cccl", {"include": ["include/cuda", "include/nv"]}),
}


class Wheel(NamedTuple):
    name: str
    version: str
    tags: list[str]
    # By its path in the wheel, each file on disk, or the text of one.
    files: dict[str, Path | str]


def stem_of(name: str, version: str) -> str:
    return f"{name.replace('-', '_')}-{version}"


def of_installed(name: str, package: metadata.Distribution) -> Wheel:
    site = Path(str(package.locate_file("")))
    rows = [row[0] for row in csv.reader((package.read_text("RECORD") or "").splitlines()) if row]
    if not rows or not package.read_text("WHEEL"):
        sys.exit(
            f"{name} was not installed from a wheel, so it cannot be packed again. "
            "Give --python a venv that pip or uv has filled."
        )
    made_by_installer = {each.name for each in package.entry_points if each.group.endswith("_scripts")}
    data = stem_of(name, package.version) + ".data"
    files: dict[str, Path | str] = {}
    for row in rows:
        file = Path(os.path.normpath(site / row))
        # Images are often made smaller by deleting files that no program opens.
        if "__pycache__" in file.parts or not file.is_file():
            continue
        if not row.startswith("../"):
            if not (file.parent.suffix == ".dist-info" and file.name in WRITTEN_BY_INSTALLERS):
                files[row] = file
        elif file.parent.name != "bin":
            files[f"{data}/data/{re.sub(r'^(?:[.][.]/)+', '', row)}"] = file
        elif file.name not in made_by_installer and not re.fullmatch(r"pip[\d.]+", file.name):
            files[f"{data}/scripts/{file.name}"] = file
    return Wheel(
        name, package.version, re.findall(r"^Tag: (\S+)", package.read_text("WHEEL") or "", re.M), files
    )


def of_files(name: str, version: str, files: dict[str, Path]) -> Wheel:
    info, tag = (
        stem_of(name, version) + ".dist-info",
        "py3-none-manylinux2014_x86_64" if files else "py3-none-any",
    )
    texts = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    return Wheel(name, version, [tag], {**files, **texts})


def of_toolkit(name: str, toolkit: Path, requirements: Iterable[str]) -> Wheel:
    """It takes the highest version that a package names, since a toolkit does not say those of its parts."""
    top, folders = FROM_TOOLKIT[name]
    files = {}
    for folder, sources in folders.items():
        for source in (toolkit / each for each in sources):
            for file in filter(Path.is_file, [source, *source.rglob("*")] if source.is_dir() else [source]):
                files[f"nvidia/{top}/{folder}/{file.relative_to(source.parent)}"] = file
    named = [
        match[1]
        for match in (re.match(rf"{name} ?\(?[=>]=(\d+(?:\.\d+)*)", each) for each in requirements)
        if match
    ]
    version = max(
        named,
        key=lambda text: [int(part) for part in text.split(".")],
        default="13.0" if top == "cu13" else "12.0",
    )
    return of_files(name, version, files)


def needed_names(wanted: list[str], installed: dict[str, metadata.Distribution]) -> set[str]:
    """Of the markers, only extras count. A wheel too many does no harm, because uv chooses among them."""
    seen: set[tuple[str, str]] = set()
    waiting = list(wanted)
    while waiting:
        text, extras = re.findall(r"^([\w.-]+) *(?:\[([^]]*)\])?", waiting.pop())[0]
        name = plain_name(text)
        for extra in {"", *map(plain_name, extras.replace(",", " ").split())}:
            if (name, extra) not in seen and name in installed:
                for requirement in installed[name].requires or []:
                    if extra in map(
                        plain_name, re.findall(r"extra *== *['\"]([^'\"]+)", requirement) or [""]
                    ):
                        waiting.append(requirement)
            seen.add((name, extra))
    return {name for name, _ in seen}


def add_file(archive: zipfile.ZipFile, path: str, source: Path | str) -> tuple[str, str, int]:
    """Returns its row of RECORD."""
    entry, digest = zipfile.ZipInfo(path), hashlib.sha256()
    entry.file_size = source.stat().st_size if isinstance(source, Path) else 0
    entry.external_attr = (
        0o100755 if isinstance(source, Path) and source.stat().st_mode & 0o100 else 0o100644
    ) << 16
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(
        source.encode()
    ) as reader, archive.open(entry, "w") as writer:
        block = reader.read(1 << 20)
        # The installer has written the path of its Python here.
        if ".data/scripts/" in path:
            block = re.sub(rb"\A#!.*python.*", b"#!python", block)
        while block:
            digest.update(block)
            writer.write(block)
            block = reader.read(1 << 20)
    return path, "sha256=" + base64.urlsafe_b64encode(digest.digest()).rstrip(b"=").decode(), entry.file_size


def write(wheel: Wheel, folder: Path) -> str:
    """It is not compressed, because that would take minutes."""
    tags = (".".join(dict.fromkeys(part)) for part in zip(*(tag.split("-") for tag in wheel.tags)))
    file = folder / f"{stem_of(wheel.name, wheel.version)}-{'-'.join(tags)}.whl"
    if file.exists():
        return f"{file.name} is there already"
    record_path = next(path for path in wheel.files if re.fullmatch(r"[^/]+\.dist-info/WHEEL", path)).replace(
        "/WHEEL", "/RECORD"
    )
    draft = folder.parent / file.name
    with zipfile.ZipFile(draft, "w") as archive:
        record = io.StringIO()
        rows = [add_file(archive, path, source) for path, source in wheel.files.items()]
        csv.writer(record, lineterminator="\n").writerows([*rows, (record_path, "", "")])
        archive.writestr(record_path, record.getvalue())
    draft.replace(file)
    return f"{file.name} has {len(rows)} files"


def publish(folder: Path, toolkit: Path | None, wanted: list[str]) -> None:
    installed = installed_packages()
    requirements = [each for package in installed.values() for each in package.requires or []]
    # Every environment gets these three. Nothing is built here, so an empty one does for one that is lacking.
    basics = {"pip", "setuptools", "wheel"}
    usable = {
        name: each for name, each in installed.items() if name not in basics or each.read_text("RECORD")
    }
    wheels = [of_files(name, "70", {}) for name in basics - set(usable)]
    for name in sorted(needed_names([*wanted, *basics], usable)):
        if name in usable:
            wheels.append(of_installed(name, usable[name]))
        elif (
            toolkit
            and name in FROM_TOOLKIT
            and cuda_major(toolkit) in ("", "12" if name.endswith("cu12") else "13")
        ):
            wheels.append(of_toolkit(name, toolkit, requirements))
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        print(*pool.map(lambda wheel: write(wheel, folder), wheels), sep="\n")


if __name__ == "__main__":
    publish(Path(sys.argv[1], "pypi"), Path(sys.argv[2]) if sys.argv[2] else None, sys.argv[3:])
