"""The runbooks' files, in the forms that the peers take."""

import hashlib
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

MANIFESTS = Path(__file__).resolve().parents[1] / "manifests"
UNPACK_WHEEL = 'openssl sha256 "$0" && bsdtar -xOf "$0" >/dev/null'
UNPACK_CONDA = 'openssl sha256 "$0" && bsdtar -xOf "$0" "pkg-*" | zstd -dc >/dev/null'
NVIDIA_NAMES = {"cuda-cudart_linux-64": "cuda_cudart", "cuda-nvvm-tools": "cuda_nvcc", "libcudnn": "cudnn"}


@dataclass
class Package:
    name: str
    version: str
    source: str
    file: str
    sha256: str


def locked(lock: Path) -> list[Package]:
    fields = r'name: "?([^,"]+)"?, version: "?([^,"]+)"?, source: (\S+), file: "?([^,"]+).*sha256: "(\w+)'
    return [Package(*found) for found in re.findall(fields, lock.read_text())]


def conda_of(runbook: str) -> list[Package]:
    return [each for each in locked(MANIFESTS / f"{runbook}.lock") if each.source == "conda-forge"]


def write_explicit(file: Path, runbook: str, url: str) -> Path:
    file.write_text(
        "@EXPLICIT\n"
        + "".join(f"{url}/conda-forge/{each.file}#{each.sha256}\n" for each in conda_of(runbook))
    )
    return file


def write_requirements(file: Path, runbook: str) -> Path:
    wheels = [each for each in locked(MANIFESTS / f"{runbook}.lock") if each.source == "pypi"]
    file.write_text("".join(f"{each.name}=={each.version} --hash=sha256:{each.sha256}\n" for each in wheels))
    return file


def write_channel(mirror: Path, runbook: str) -> None:
    """A channel of just these files, with no dependencies, so that pixi installs no more than we do."""
    files = {each.file for each in conda_of(runbook)}
    for subdir in ("linux-64", "noarch"):
        index = json.loads((mirror / "conda-forge" / subdir / "repodata.json").read_text())
        folder = mirror / "same" / subdir
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for kind in ("packages", "packages.conda"):
            wanted = {name: record for name, record in index[kind].items() if f"{subdir}/{name}" in files}
            index[kind] = {
                name: {**record, "depends": [], "constrains": []} for name, record in wanted.items()
            }
            for name in wanted:
                (folder / name).symlink_to(mirror / "conda-forge" / subdir / name)
        (folder / "repodata.json").write_text(json.dumps(index))


def write_nvidia_layout(store: Path, folder: Path, threads: int) -> None:
    """cuda-12.9's libraries as NVIDIA packs them. xz writes one block with one thread, and many with more."""
    indexes: dict[str, dict[str, object]] = {"cuda": {}, "cudnn": {}}

    def repack(package: Package) -> None:
        component = NVIDIA_NAMES.get(package.name, package.name.replace("-", "_"))
        product = "cudnn" if component == "cudnn" else "cuda"
        files = next(store.glob(f"*-{package.sha256[:32]}/files"))
        top = f"{component}-linux-x86_64-{package.version}-archive"
        archive = folder / "nvidia" / product / "redist" / f"{top}.tar.xz"
        archive.parent.mkdir(parents=True, exist_ok=True)
        root = files / "targets/x86_64-linux" if (files / "targets").is_dir() else files
        # The fastest preset, in the blocks of the default one.
        xz = "xz -0 -T1" if threads == 1 else f"xz -0 -T{threads} --block-size=24MiB"
        content = "nvvm" if component == "cuda_nvcc" else "lib"
        subprocess.run(
            ["tar", "-I", xz, "-cf", archive, f"--transform=s,^,{top}/,S", "-C", root, content], check=True
        )
        data = archive.read_bytes()
        leaf = {
            "relative_path": archive.name,
            "sha256": hashlib.sha256(data).hexdigest(),
            "size": str(len(data)),
        }
        indexes[product][component] = {"version": package.version, "linux-x86_64": leaf}

    left_out = ("cuda-cudart", "cudnn", "libcudnn-dev")  # They hold no library.
    with ThreadPoolExecutor() as pool:
        list(pool.map(repack, [each for each in conda_of("cuda-12.9") if each.name not in left_out]))
    for product, label in (("cuda", "12.9.1"), ("cudnn", "9.10.2")):
        (folder / f"nvidia/{product}/redist/redistrib_{label}.json").write_text(json.dumps(indexes[product]))
