"""The Arm build under qemu, with real packages. `scripts/cross aarch64 test` runs this."""

import os
import shutil
import subprocess

import pytest

import arm
import fake_python
import fakes
from harness import SOURCE, STACK, Envforge
from server import Server

GH200 = ["--gpu", "GH200", "--driver", "580"]
CROSS = [SOURCE / "scripts/cross", "aarch64"]
LOAD = """import ctypes, os, platform, numpy
version = ctypes.c_int()
ctypes.CDLL("libcudart.so.12").cudaRuntimeGetVersion(ctypes.byref(version))
print(platform.machine(), version.value, int(numpy.ones(3).sum()))
assert os.environ["ENVFORGE_PREFIX"] in open("/proc/self/maps").read()
"""


@pytest.fixture
def intel(tmp_path):
    envforge = Envforge(tmp_path / "lab", base_env=os.environ)
    for setting in (".condarc", ".mambarc", ".netrc", ".config"):
        if os.path.exists(original := os.path.expanduser(f"~/{setting}")):
            (envforge.folder / "user" / setting).symlink_to(original)
    yield envforge
    shutil.rmtree(envforge.folder)


def emulated(envforge, mode, *arguments, **env):
    """Arm gets no client and no index, so all that it needs must come from the mirror."""
    offline = {"PATH": "/usr/bin:/bin", "https_proxy": "http://127.0.0.1:9"}
    own = {name: envforge.env[name] for name in ("HOME", "ENVFORGE_HOME", "ENVFORGE_SYSROOT")}
    command = [*CROSS, mode, *map(str, arguments)]
    done = subprocess.run(
        command,
        env={**offline, **own, **env},
        cwd=envforge.folder,
        text=True,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_arm_installs_from_a_mirror_made_here_and_shares_a_home(intel):
    fake_python.publish_source(intel.folder, "homemade", "1.0", {"homemade.py": "text = 'built'"})
    body = "python: 3.12\ncuda: 12.9\ncudnn: none\nsource: wheels\nplatforms: [linux-64, linux-aarch64]\n"
    manifest = intel.manifest(body + "pip: [numpy, pypi/homemade-1.0.tar.gz]\n")
    intel(
        "mirror", manifest, "mirror", "--allow-build", env={"ENVFORGE_HOME": str(intel.folder / "controller")}
    )
    create = ["create", manifest, "--locked", "--mirror", "mirror", "--allow-build"]
    assert "Everything that needs no GPU passed" in emulated(intel, "run", *create)
    assert emulated(intel, "run", "run", "demo", "--", "python", "-c", LOAD) == "aarch64 12090 3\n"
    assert "arch: aarch64" in emulated(intel, "run", "probe")

    # This machine joins, and must rebuild Arm's stack without running any of it.
    intel(*create)
    python = [intel.path() / "bin/python", "-c", "import homemade\n" + LOAD]
    assert subprocess.check_output(python, text=True) == "x86_64 12090 3\n"
    assert emulated(intel, "exec", *python) == "aarch64 12090 3\n"
    assert "nothing changed" in emulated(intel, "run", *create)
    intel("verify", "demo")


def test_the_smoke_train_passes_on_a_gpu_with_no_memory_of_its_own(tmp_path, monkeypatch):
    """The libraries are doubles, built for Arm. Each result is compared with the CNN's CPU reference."""
    monkeypatch.setattr(fakes, "DOUBLES", SOURCE / "build/aarch64/tests/doubles")
    envforge = Envforge(tmp_path)
    toolkit = fakes.installed(tmp_path / "toolkit", "13.0.2", "9.14.0")
    gpu = {"FAKE_GPUS": "NVIDIA GB10:121", "FAKE_DRIVER": "580.95.05", **arm.NO_MEMORY}
    driver = str(fakes.install_driver(tmp_path / "driver"))
    said = emulated(
        envforge, "run", "check", "--cuda-home", toolkit, "--require-gpu", LD_LIBRARY_PATH=driver, **gpu
    )
    assert "GB10" in said and "loss" in said


@pytest.mark.parametrize(("framework", "package"), [("jax", "pjrt"), ("pytorch", "torch")])
def test_real_frameworks_for_a_gh200_have_its_code(intel, framework, package):
    intel("create", intel.manifest(f"framework: {framework}\n"), *GH200)
    lock = (intel.folder / "demo.lock").read_text()
    assert "aarch64.whl" in lock and "x86_64" not in lock
    (audited,) = (
        each for each in intel.json("audit", "demo", *GH200)["packages"] if each["name"].endswith(package)
    )
    assert "9.0" in audited["native"]


def test_the_tarball_needs_only_glibc(tmp_path):
    tarball = subprocess.check_output([SOURCE / "scripts/package", "tarball", "aarch64"], text=True).strip()
    assert tarball.endswith("-linux-aarch64.tar.gz")
    subprocess.run(["tar", "-xf", tarball, "-C", tmp_path], check=True)
    envforge = Envforge(tmp_path / "lab")
    fakes.publish_cuda(tmp_path / "mirror", "12.9.1")
    fakes.publish_cudnn(tmp_path / "mirror", "9.10.2", [12])
    arm.publish_archives(tmp_path / "mirror")
    # The cross compiler's own folder has glibc, and none of envforge's other libraries.
    program = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", tmp_path / "envforge/bin/envforge"]
    with Server(tmp_path / "mirror") as server:
        command = [*program, "create", envforge.manifest(STACK), "--no-check", "--mirror", server.url]
        subprocess.run(command, env=envforge.env, check=True)
    assert (envforge.path() / "cuda/lib64/cuda_cudart-for-arm.txt").exists()
