"""Windows hosts, as a Linux machine sees them. tests/windows has what runs under Wine."""

import shutil

import pytest

import fake_python
import fakes
import windows
from harness import STACK, causes

WINDOWS = ("--os", "windows", "--gpu", "RTX 3090")


def plan(envforge, body, driver="581", **more):
    return envforge.json("plan", envforge.manifest(body), *WINDOWS, "--driver", driver, **more)["hosts"][0]


@pytest.fixture
def zips(envforge):
    mirror = shutil.copytree(envforge.mirror, envforge.folder / "zips")
    windows.publish_archives(mirror, lambda _: windows.pe_file())
    return mirror


def test_the_drivers_are_judged_by_their_numbers_for_windows(envforge):
    assert plan(envforge, "cuda: 12.0\n", "528.33")["stack"]["platform"] == "win-64"
    # CUDA 12 needs 525.60.13 on Linux, and 527.41 on Windows.
    assert causes(plan(envforge, "cuda: 12.0\n", "526.98", status=3)) == {"driver-too-old"}
    envforge("plan", "demo.yaml", "--gpu", "RTX 3090", "--driver", "526.98")


def test_no_build_for_the_cpu_is_planned_as_a_gpu_stack(envforge):
    assert plan(envforge, "framework: tensorflow\n")["stack"]["framework_version"] == "2.10.1"
    assert "from PyTorch's index" in plan(envforge, "framework: pytorch\n")["reasons"]["framework"]
    for body, said in (
        ("framework: tensorflow 2.16", "ended with 2.10"),
        ("pip: [tensorflow==2.12.0]", "ended with 2.10"),
        ("framework: jax", "only for Linux"),
        ("pip: [vllm]", "only for Linux"),
    ):
        (finding,) = plan(envforge, body + "\n", status=3)["findings"]
        assert said in finding["message"] and "WSL2" in finding["message"] + finding["fix"], body
        assert "the rest of the manifest" not in finding["message"]
    assert plan(envforge, "framework: jax\ncuda: none\n")["stack"]["build"] == "cpu"
    assert "Visual Studio" in plan(envforge, "toolchain: true\n", status=3)["findings"][0]["message"]


def test_linux_locks_and_mirrors_for_windows_but_does_not_install(envforge, zips):
    manifest = envforge.manifest(STACK + "platforms: [linux-64, win-64]\n")
    entries = envforge.json("lock", manifest, "--mirror", zips)["entries"]
    assert {each["stack"]["platform"] for each in entries} == {"linux-64", "win-64"}
    envforge("mirror", manifest, "copy", "--mirror", zips)
    assert list(envforge.folder.glob("copy/nvidia/cuda/redist/cuda_cudart/windows-x86_64/*.zip"))
    assert "Windows" in envforge("runbook", manifest).out
    said = envforge("create", manifest, *WINDOWS, "--mirror", zips, status=3).err
    assert "cannot install a stack for win-64" in said and envforge.leftovers() == []


def test_a_lock_for_linux_alone_names_the_command_that_adds_windows(envforge, zips):
    envforge("lock", envforge.manifest(), "--mirror", zips)
    host = envforge.write("laptop.yaml", "os: windows\ndriver: 581.15\ngpus: [RTX 3090]\n")
    fix = envforge.json("bundle", "demo.yaml", "b.tar", "--only", "--host", host, "--locked", status=3)[
        "error"
    ]["fix"]
    assert "envforge lock" in fix


def wheel_with(envforge, dll):
    name, data = fake_python.wheel("kit", "1.0", {"kit/_kit.pyd": dll}, tag="py3-none-win_amd64")
    (envforge.folder / name).write_bytes(data)
    return name


def test_the_audit_reads_pe_files(envforge):
    dll = windows.pe_file(
        {"cudart64_12.dll": ["cudaMalloc"], "KERNEL32.dll": ["Sleep"]}, code=fakes.fatbin([86], None)
    )
    name = wheel_with(envforge, dll)
    (package,) = envforge.json("audit", name, *WINDOWS, "--driver", "581")["packages"]
    assert (package["cuda"], package["native"]) == ("12", ["8.6"])
    older = envforge.json("audit", name, "--os", "windows", "--gpu", "V100", "--driver", "581", status=4)
    assert causes(older) == {"gpu-unsupported"}
    # The wheel says which system it is for, unless the user has named one.
    assert "win-64: no error" in envforge("audit", name, "--gpu", "RTX 3090").out
    assert "a different system" in envforge("audit", name, "--os", "linux", "--gpu", "RTX 3090", status=4).out
    assert "truncated" in envforge("audit", wheel_with(envforge, dll[:-40]), *WINDOWS, status=4).out
