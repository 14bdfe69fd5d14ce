"""Real GPU packages: they are locked on one CUDA, audit clean and import. No GPU is used."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import CLIENTS, errors
from real import slow

HOST = ["--driver", "550", "--gpu", "A100"]
SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(name="mine", version="1", packages=["mine"], ext_modules=[CUDAExtension("mine._C", ["one.cu"])],
      cmdclass={"build_ext": BuildExtension})
"""
KERNEL = """#include <Python.h>
__global__ void one(float* x) { *x = 1; }
void launch(float* x) { one<<<1, 1>>>(x); }
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C", nullptr, -1, nullptr};
PyMODINIT_FUNC PyInit__C() { return PyModule_Create(&definition); }
"""


@pytest.fixture(scope="module")
def envforge(new_home):
    return new_home()


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("framework: pytorch 2.8.0\npip: [torchaudio]", {"torchaudio": "2.8.0"}),
        ("pip: [cupy, onnxruntime-gpu]", {"cupy-cuda12x": "14.", "onnxruntime-gpu": "1.26."}),
        pytest.param("pip: [vllm]", {"vllm": "0.19.", "torch": "2.10.0"}, marks=slow),
        ("framework: [tensorflow, pytorch]", {"tensorflow": "2.", "torch": "2.10.0"}),
        pytest.param(
            "framework: pytorch 2.6.0\npip: [flash-attn]",
            {"flash-attn": "2.", "cuda-nvcc-tools": "12.4."},
            marks=slow,
        ),
    ],
)
def test_packages_are_locked_for_the_stacks_cuda(envforge, body, wanted):
    envforge("lock", envforge.manifest(body + "\n"), *HOST, "--upgrade", "--allow-build")
    versions = dict(
        re.findall(r'name: ([\w-]+), version: "([^"]+)"', (envforge.folder / "demo.lock").read_text())
    )
    assert {name: versions[name][: len(start)] for name, start in wanted.items()} == wanted


@slow
def test_two_frameworks_and_their_libraries_audit_clean_and_run(envforge):
    body = "framework: [pytorch, jax]\npip: [torchaudio, bitsandbytes, cupy, onnxruntime-gpu]\n"
    report = envforge.json("create", envforge.manifest(body, "all"), *HOST)["check"]
    assert [each["name"] for each in report["frameworks"]] == ["pytorch", "jax"]
    tried = {each["name"]: each["ok"] for each in report["packages"]}
    assert tried == dict.fromkeys(["bitsandbytes", "cupy-cuda12x", "onnxruntime-gpu", "torchaudio"], True)
    assert envforge.json("audit", "all", *HOST)["ok"]


@slow
def test_an_extension_is_compiled_with_nvcc_and_reused(envforge):
    for path, text in (
        ("setup.py", SETUP),
        ("one.cu", KERNEL),
        ("mine/__init__.py", "import torch\nfrom . import _C"),
    ):
        envforge.write(f"project/{path}", text)
    manifest = envforge.write("project/envforge.yaml", "name: mine\npip: [-e .]\n")
    assert "Compiling mine" in envforge("create", manifest, *HOST, "--allow-build").err
    assert "Reusing the build" in envforge("create", manifest, *HOST, "--name", "again", "--no-check").err
    envforge("run", "again", "--", "python", "-c", "import mine")
    (mine,) = (each for each in envforge.json("audit", "again")["packages"] if each["name"] == "mine")
    assert (mine["cuda"], mine["native"]) == ("12", ["8.0"])


@slow
def test_each_mismatch_in_a_plain_venv_is_found(envforge):
    venv, wrong = (
        envforge.folder / "venv",
        ["torchaudio==2.11.0", "torchcodec", "onnxruntime-gpu", "cupy-cuda13x"],
    )
    subprocess.run([CLIENTS / "uv", "venv", venv], check=True)
    install = [CLIENTS / "uv", "pip", "install", "--no-cache", "--python", venv]
    subprocess.run([*install, "torch==2.8.0", *wrong], check=True)
    subprocess.run([*install, "--no-deps", "cudf-cu13==0.0.0a0"], check=True)
    # cuDNN needs the machine's zlib, and the tests' system root starts empty.
    (libraries := envforge.folder / "sysroot/usr/lib").mkdir(parents=True)
    (libraries / "libz.so.1").symlink_to(next(Path("/usr/lib").glob("*/libz.so.1")))
    report = envforge.json("audit", venv, *HOST, status=4)
    at_fault = {each["name"] for each in report["packages"] if errors(each)}
    # CuPy for CUDA 13 may bring that CUDA's bindings, which this driver cannot run either.
    expected = {"torchaudio", "torchcodec", "onnxruntime-gpu", "cupy-cuda13x", "cudf-cu13"}
    assert at_fault - {"cuda-bindings"} == expected
