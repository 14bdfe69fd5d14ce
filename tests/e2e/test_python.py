"""Environments with Python, made by the real micromamba and uv from made-up packages."""

import subprocess

import pytest

import fake_python
from harness import STACK


@pytest.fixture
def envforge(envforge, python_mirror):
    envforge.mirror = python_mirror
    return envforge.with_clients()


def python(envforge, *arguments):
    return subprocess.check_output([envforge.path() / "bin/python", *arguments], env={}, text=True).strip()


def test_python_runs_with_no_activation_and_has_the_locked_packages(envforge):
    envforge.with_gpu().create(STACK + fake_python.MANIFEST + "env: {COLOUR: blue}\n", "--allow-build")
    assert python(envforge, *fake_python.HELLO) == "hello"
    assert python(envforge, "-c", "import os; print(os.environ['COLOUR'])") == "blue"
    assert {"python", "greeting", "words"} <= {
        each["name"] for each in envforge.json("info", "demo")["packages"]
    }
    envforge("verify", "demo")


def test_a_wheel_of_nvidia_goes_into_the_store_and_shows_in_both_places(envforge):
    envforge.create(f"{STACK}python: '{fake_python.SERIES}'\npip: [nvidia-nccl-cu12]\n", "--no-check")
    assert any(key.startswith("nvidia-nccl-cu12-") for key in envforge.store())
    site = envforge.path() / f"lib/python{fake_python.SERIES}/site-packages"
    assert (site / "nvidia/nccl/lib/libnccl.so.2").read_bytes() == (
        envforge.path() / "cuda/lib64/libnccl.so.2"
    ).read_bytes()


def test_a_source_package_is_built_only_with_consent(envforge):
    body = f"{STACK}python: '{fake_python.SERIES}'\npip: [homemade]\n"
    assert "--allow-build" in envforge.create(body, "--no-check", status=2).err
    envforge.create(body, "--no-check", "--allow-build")
    assert python(envforge, "-c", "import homemade; print(homemade.text)") == "built"


def test_a_removed_package_file_is_found_and_repaired(envforge):
    envforge.create(STACK + fake_python.MANIFEST, "--no-check")
    next(envforge.path().glob("lib/*/site-packages/words.py")).unlink()
    assert "words.py" in envforge("verify", "demo", status=4).out
    envforge("verify", "demo", "--repair")
    assert python(envforge, *fake_python.HELLO) == "hello"
