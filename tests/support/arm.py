"""Makes a mirror of doubles serve Arm too."""

import json
import os
import shutil
import sys

import fake_python
import fakes

# A GB10 shares the host's memory, and NVML answers "not supported" when it is asked how much there is.
NO_MEMORY = {"FAKE_FAULT": "nvmlDeviceGetMemoryInfo:3"}


def for_arm(elf, page=65536):
    """The same file, with the header and the alignment of one for Arm. Nothing can run it."""
    data = bytearray(elf)
    data[18:20] = (183).to_bytes(2, "little")
    start, count = int.from_bytes(data[32:40], "little"), int.from_bytes(data[56:58], "little")
    for at in range(start, start + 56 * count, 56):
        if data[at : at + 4] == b"\1\0\0\0":
            data[at + 48 : at + 56] = page.to_bytes(8, "little")
    return bytes(data)


def publish_archives(mirror):
    """NVIDIA's archives again, under linux-sbsa."""
    for index_file in mirror.glob("nvidia/*/redist/redistrib_*.json"):
        index = json.loads(index_file.read_text())
        for name, component in index.items():
            if not isinstance(component, dict):
                continue
            usual = component["linux-x86_64"]
            variants = {"": usual} if "relative_path" in usual else usual
            copies = {}
            for variant, archive in variants.items():
                path = archive["relative_path"].replace("linux-x86_64", "linux-sbsa")
                files = {f"top/lib/{name}-for-arm.txt": path.encode()}
                copies[variant] = {
                    "relative_path": path,
                    **fakes.put(index_file.parent / path, fakes.tar(files, "w:xz")),
                }
            component["linux-sbsa"] = copies.get("", copies)
        index_file.write_text(json.dumps(index))


def publish(mirror):
    """Those archives, and a Python for linux-aarch64."""
    publish_archives(mirror)
    channel = mirror / "conda-forge"
    records = json.loads((channel / "linux-64/repodata.json").read_text())["packages"]
    files = {"bin/python": fakes.Link(os.path.realpath(sys.executable)), "share/for-arm": b"yes"}
    packages = {}
    for record in records.values():
        contents = files if record["name"] == "python" else {"share/pip/README": b"for Arm"}
        file, made = fake_python.conda_package(
            mirror / "aside", record["name"], record["version"], record["build"], contents
        )
        packages[file] = {**made, "subdir": "linux-aarch64"}
    shutil.move(mirror / "aside/linux-64", channel / "linux-aarch64")
    (channel / "linux-aarch64/repodata.json").write_text(
        json.dumps({"info": {"subdir": "linux-aarch64"}, "packages": packages})
    )
