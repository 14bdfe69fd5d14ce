"""manifests/cuda-12.9.yaml, from each source."""

import hashlib
import json
import subprocess

import pytest

import fakes
from harness import errors
from real import MANIFESTS, recorded_cuda, slow, written_to_user_home
from server import Server

NAME = "cuda-12.9"
MANIFEST = MANIFESTS / f"{NAME}.yaml"


@pytest.fixture(scope="module")
def envforge(new_home):
    made = new_home()
    made("create", MANIFEST, "--locked")
    return made


def test_it_loads_its_own_libraries_and_nothing_else_is_written(envforge):
    report = envforge.json("check", NAME, "--gpu", "GTX 1080 Ti", "--gpu", "RTX 5090")
    assert (report["versions"]["cudart"], report["versions"]["cudnn"]) == ("12.9", "9.10.2")
    assert all(path.startswith(str(envforge.path(NAME).resolve())) for path in report["libraries"])
    assert {gpu["code"] for reading in report["code"] for gpu in reading["gpus"]} == {"native"}
    assert (envforge.path(NAME) / "cuda/nvvm/libdevice/libdevice.10.bc").is_file()
    assert "nothing changed" in envforge("create", MANIFEST).out
    assert not written_to_user_home(envforge)


@pytest.mark.parametrize("part", ["ops", "heuristic"])
def test_a_removed_or_swapped_part_is_named(envforge, part):
    """Another environment, with a whole cuDNN, is on the library path meanwhile."""
    envforge("create", MANIFEST, "--locked", "--name", part, "--no-check")
    file = envforge.path(part) / f"cuda/lib64/libcudnn_{part}.so.9.10.2"
    elsewhere = {"LD_LIBRARY_PATH": str(envforge.path(NAME) / "cuda/lib64")}
    file.unlink()
    first = errors(envforge.json("check", part, status=4, env=elsewhere))[0]
    assert first["cause"] == "missing-library" and file.name in first["message"]
    file.write_bytes(fakes.double("inert", "9.20.0"))
    first = errors(envforge.json("check", part, status=4, env=elsewhere))[0]
    assert first["cause"] == "wrong-library" and file.name in first["message"]


def test_another_home_gets_the_same_files_through_our_own_downloader(envforge, new_home):
    other = new_home()
    envforge("mirror", MANIFEST, other.folder / "mirror")
    with Server(other.folder / "mirror") as server:
        other("create", MANIFEST, "--locked", "--mirror", server.url)
    assert recorded_cuda(other, NAME) == recorded_cuda(envforge, NAME)


NVIDIA_NAMES = {"cuda-cudart_linux-64": "cuda_cudart", "cuda-nvvm-tools": "cuda_nvcc", "libcudnn": "cudnn"}


def repack(entry, folder, component, version, variant):
    """One store entry as an archive of NVIDIA's: a top folder with lib/ and LICENSE."""
    top = f"{component}-linux-x86_64-{version}{variant}-archive"
    relative = f"{component}/linux-x86_64/{top}.tar.xz"
    (folder / relative).parent.mkdir(parents=True)
    root = entry / "targets/x86_64-linux" if (entry / "targets").is_dir() else entry
    content = "nvvm" if component == "cuda_nvcc" else "lib"
    command = ["tar", "-I", "xz -0 -T0", "-cf", folder / relative, f"--transform=s,^,{top}/,S"]
    subprocess.run([*command, "-C", root, content, "-C", entry / "info/licenses", "."], check=True)
    data = (folder / relative).read_bytes()
    return {"relative_path": relative, "sha256": hashlib.sha256(data).hexdigest(), "size": str(len(data))}


@slow
def test_the_same_libraries_in_nvidias_layout(envforge, new_home):
    other = new_home()
    indexes = {"cuda": {}, "cudnn": {}}
    for package in envforge.json("info", NAME)["packages"]:
        if package["name"] in ("cuda-cudart", "cudnn", "libcudnn-dev"):
            continue
        component = NVIDIA_NAMES.get(package["name"], package["name"].replace("-", "_"))
        product = "cudnn" if component == "cudnn" else "cuda"
        entry = next(envforge.home.glob(f"store/v1/*-{package['sha256'][:32]}/files"))
        leaf = repack(
            entry,
            other.folder / f"mirror/nvidia/{product}/redist",
            component,
            package["version"],
            "_cuda12" if product == "cudnn" else "",
        )
        indexes[product][component] = {
            "version": package["version"],
            "linux-x86_64": {"cuda12": leaf} if product == "cudnn" else leaf,
        }
    other.write("mirror/nvidia/cuda/redist/redistrib_12.9.1.json", json.dumps(indexes["cuda"]))
    other.write("mirror/nvidia/cudnn/redist/redistrib_9.10.2.json", json.dumps(indexes["cudnn"]))
    with Server(other.folder / "mirror") as server:
        report = other.json(
            "create", other.write("m.yaml", MANIFEST.read_text() + "source: nvidia\n"), "--mirror", server.url
        )["check"]
    assert report["versions"] == envforge.json("check", NAME)["versions"]

    def libraries(home):
        return [line for line in recorded_cuda(home, NAME) if line[1] != "l" and "include/" not in line[0]]

    assert libraries(other) == libraries(envforge)
