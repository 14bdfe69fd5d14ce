"""The packed kit of scripts/gpu-check, on real PyTorch, in other Linux systems with no network and no GPU."""

import re
import shutil
import subprocess

import pytest

from harness import CLIENTS, SOURCE
from lab_site import needs_root, sh
from real import micromamba, slow

pytestmark = [slow, needs_root]

# The system is conda-forge's glibc, and the few programs and libraries that every distribution has. It has
# no certificates. The work folder keeps its path inside it.
ENTER = """
set -e
system=$1 work=$2
mkdir -p "$system$work" "$system"/{proc,dev,tmp,usr/bin}
mount --bind "$work" "$system$work"
mount --rbind /dev "$system/dev"
mount --rbind /proc "$system/proc"
mkdir -p "$system/bin"
cp -L "$work"/tools/prefix/lib/{libstdc++.so.6,libgcc_s.so.1,libz.so.1} "$system/lib64"
for folder in bin usr/bin; do ln -sf "$work"/tools/prefix/bin/{env,sh} "$system/$folder"; done
exec env -i PATH="$work/tools/prefix/bin" HOME=/tmp "$(command -v chroot)" "$system" \
  "$work/gpu-kit/scripts/gpu-check" --python "$work/venv" --out "$work/report"
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    sh(SOURCE / "scripts/gpu-check", "--pack")
    assert (SOURCE / "build/gpu-kit.tar.xz").stat().st_size < 56 << 20
    sh("tar", "-xf", SOURCE / "build/gpu-kit.tar.xz", "-C", folder)
    tools = micromamba(folder / "tools", "python=3.12", "bash", "coreutils", "libstdcxx", "libzlib")
    sh(CLIENTS / "uv", "venv", "--python", tools / "bin/python", folder / "venv")
    sh(CLIENTS / "uv", "pip", "install", "--python", folder / "venv", "torch==2.11.0", "torchvision==0.26.0")
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize("glibc", ["2.39", "2.28"])
def test_the_kit_creates_pytorch_and_trains(work, tmp_path, glibc):
    (system,) = micromamba(tmp_path, f"sysroot_linux-64={glibc}").glob("x86_64-conda-linux-gnu/sysroot")
    command = ["unshare", "--mount", "--net", "bash", "-c", ENTER, "-", system, work]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 3, done.stdout + done.stderr
    print(done.stdout)
    report = (work / "report/report.txt").read_text()
    shutil.rmtree(tmp_path)
    assert f"glibc {glibc}" in report and "NO GPU WAS TESTED" in report
    assert re.search(r"launcher +passed: PyTorch 2.11.0\S* trained on the CPU", report)
    assert re.search(r"add-torchvision +passed: on the CPU", report)
