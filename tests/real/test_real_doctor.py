"""doctor on what real frameworks print, sound and broken."""

import shutil
import sys

import pytest

from harness import SOURCE, causes, errors
from real import MANIFESTS, micromamba, slow

pytestmark = slow


@pytest.fixture(scope="module")
def envforge(new_home):
    made = new_home()
    made("create", MANIFESTS / "tensorflow-2.5.yaml", "--locked", "--no-check", "--name", "old")
    return made


def explained(envforge, name, *command, **options):
    envforge.write("log", envforge("run", name, "--", *command, status=None, **options).said)
    return envforge.json("doctor", "--log", "log", status=None)


@pytest.mark.parametrize("name", ["tensorflow", "pytorch", "jax"])
def test_a_healthy_run_gets_no_error(new_home, name):
    envforge = new_home()
    envforge("create", MANIFESTS / f"{name}.yaml", "--locked", "--no-check")
    report = explained(envforge, name, "python", "-B", SOURCE / f"templates/probes/check_{name}.py")
    assert "@envforge\tdone" in (envforge.folder / "log").read_text() and report["ok"]
    (build,) = envforge.json("doctor", name)["frameworks"]
    assert all(path.startswith(str(envforge.path(name).resolve())) for path in build["libraries"].values())
    old_gpu = ["--python", envforge.path(name), "--gpu", "Tesla K80", "--driver", "470"]
    assert causes(envforge.json("doctor", *old_gpu, status=4)) == {"gpu-unsupported", "driver-too-old"}
    shutil.rmtree(envforge.folder)


@pytest.mark.parametrize(("package", "named"), [("protobuf==4.21.0", "protobuf"), ("numpy==1.24.4", "NumPy")])
def test_a_package_that_is_too_new(envforge, package, named):
    envforge("run", "old", "pip", "install", "--no-cache-dir", package)
    for report in (explained(envforge, "old", "python", "-c", "import tensorflow"), envforge.json("doctor", "old", status=4)):
        assert errors(report)[0]["cause"] == "python-package" and named in errors(report)[0]["message"]
    envforge("verify", "old", "--repair", "--drop-extras")


def test_a_missing_library(envforge):
    (envforge.path("old") / "cuda/lib64/libcudart.so.11.0").unlink()
    first = errors(explained(envforge, "old", "python", "-c", "import tensorflow"))[0]
    assert first["cause"] == "missing-library" and "libcudart.so.11.0" in first["message"]
    assert "missing-library" in causes(envforge.json("doctor", "--python", envforge.path("old"), status=4))
    envforge("verify", "old", "--repair")


def test_a_shadowing_cudnn(envforge):
    older = micromamba(envforge.folder / "older", "--no-deps", "cudnn=8.0.5") / "lib/libcudnn.so.8"
    report = envforge.json("doctor", "--python", envforge.path("old"), status=4, env={"LD_PRELOAD": str(older)})
    assert "built with cuDNN 8.1, and would load 8.0.5" in errors(report)[0]["message"]


def test_no_libdevice(envforge):
    (envforge.path("old") / "cuda/nvvm/libdevice/libdevice.10.bc").unlink()
    assert causes(envforge.json("doctor", "old", status=4)) == {"toolchain"}


def test_a_python_with_no_framework(envforge):
    assert "has no TensorFlow" in envforge("doctor", "--python", sys.executable, status=4).out
