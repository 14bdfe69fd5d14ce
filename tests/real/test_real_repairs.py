"""A real venv is broken in several ways, and the command that doctor gives must repair it."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from harness import Envforge
from real import slow

pytestmark = slow
PACKAGES = [
    "torch==2.5.1",
    "torchvision==0.20.1",
    "numpy==1.26.4",
    "pandas==2.1.4",
    "onnxruntime-gpu==1.20.0",
]
PROGRAM = """
import torch, torchvision, pandas, onnxruntime
torchvision.ops.nms(torch.zeros(1, 4), torch.zeros(1), 0.5)
if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
    # Asking for it makes ONNX Runtime warn, and go on with the CPU.
    from onnxruntime.datasets import get_example
    onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])
    raise SystemExit(1)
model = torch.nn.Conv2d(1, 1, 3)
model(torch.ones(1, 1, 8, 8)).sum().backward()
"""
BREAKAGES = {
    "a library is removed": (
        "pip uninstall -y nvidia-cublas-cu12",
        "torch 2.5.1 needs nvidia-cublas-cu12==12.4.5.8",
    ),
    "a library is too old": (
        "pip install --no-deps nvidia-nvjitlink-cu12==12.1.105",
        "12.1.105 lacks the symbol",
    ),
    "an older library is on the path": (
        "pip install --no-deps --target module nvidia-nvjitlink-cu12==12.1.105 && "
        "export LD_LIBRARY_PATH=$PWD/module/nvidia/nvjitlink/lib",
        "LD_LIBRARY_PATH puts the one in",
    ),
    "a library is cut short": (
        "truncate -s 40 venv/lib/*/site-packages/nvidia/curand/lib/libcurand.so.10",
        "is damaged",
    ),
    "a companion is of another release": ("pip install --no-deps torchvision==0.19.1", "torchvision 0.19.1"),
    "NumPy is too new": ("pip install --no-deps numpy==2.1.3", "pandas 2.1.4 needs numpy"),
    "a CPU build overwrites the GPU build": ("pip install --no-deps onnxruntime==1.20.0", "both install"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repairs")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", "--no-cache-dir", *PACKAGES], check=True)
    (folder / "train.py").write_text(PROGRAM)
    yield folder
    shutil.rmtree(folder)


def in_shell(folder, script):
    """Returns the variables that the script leaves."""
    said = subprocess.check_output(["bash", "-ec", f"{{ {script}; }} >&2; env -0"], cwd=folder, text=True)
    return dict(entry.split("=", 1) for entry in said.split("\0") if entry)


def train(folder, env):
    return subprocess.run(
        ["venv/bin/python", "train.py"], cwd=folder, env=env, capture_output=True, text=True
    )


def diagnose(folder, log, env):
    envforge = Envforge(folder / "doctor", base_env=env)
    return envforge.json("doctor", "--log", envforge.write("log", log), status=None)


def test_the_sound_venv_trains_and_its_log_has_no_error(folder):
    done = train(folder, os.environ)
    report = diagnose(folder, done.stdout + done.stderr, os.environ)
    assert done.returncode == 0 and report["ok"] and report["unrecognised"] == []


@pytest.mark.parametrize("name", BREAKAGES)
def test_doctors_command_repairs_it(folder, name):
    breakage, evidence = BREAKAGES[name]
    env = in_shell(folder, breakage.replace("pip ", "venv/bin/pip "))
    failed = train(folder, env)
    assert failed.returncode != 0
    finding = diagnose(folder, failed.stderr, env)["findings"][0]
    print(finding)
    assert evidence in finding["message"]
    (command,) = re.fullmatch("run `([^`]+)`", finding["fix"]).groups()
    path = f"export LD_LIBRARY_PATH={env.get('LD_LIBRARY_PATH', '')}"
    repaired = train(folder, in_shell(folder, f"{path}; {command}"))
    assert repaired.returncode == 0, repaired.stderr
