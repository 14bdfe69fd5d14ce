"""The build backend (PEP 517) by which pip, pipx and uv install envforge from a clone or a git URL."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUMMARY = "CUDA, cuDNN and a deep-learning framework that fit the machine, without root"


def version() -> str:
    found = re.search(
        r"project\(envforge VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    )
    if not found:
        raise SystemExit("CMakeLists.txt does not give envforge's version.")
    return found[1]


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    """With this, an installer can learn the name and the version without compiling anything."""
    folder = Path(metadata_directory, f"envforge-{version()}.dist-info")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: envforge\nVersion: {version()}\nSummary: {SUMMARY}\n"
        f"Description-Content-Type: text/markdown\n\n{(ROOT / 'README.md').read_text(encoding='utf-8')}",
        encoding="utf-8",
    )
    return folder.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if sys.platform != "linux":
        raise SystemExit("envforge is built on Linux. For Windows, use the zip: see docs/installing.md.")
    printed = subprocess.check_output(["bash", str(ROOT / "scripts/package"), "wheel"], text=True)
    return Path(shutil.copy(printed.splitlines()[-1], wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"envforge-{version()}"
    metadata = ROOT / "build" / prepare_metadata_for_build_wheel(str(ROOT / "build"))
    (metadata / "METADATA").rename(metadata / "PKG-INFO")
    archive = Path(sdist_directory, f"{name}.tar.gz").resolve()
    options = [f"--prefix={name}/", f"--add-file={metadata / 'PKG-INFO'}", f"--output={archive}"]
    subprocess.run(["git", "-C", str(ROOT), "archive", *options, "HEAD"], check=True)
    return archive.name


if __name__ == "__main__":
    print(prepare_metadata_for_build_wheel(sys.argv[1]))
