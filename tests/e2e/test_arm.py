"""Arm hosts, as an x86-64 machine sees them. tests/arm has what runs under qemu."""

import json
import re
import subprocess

import pytest

import arm
import fake_python
import fakes
from cluster import without_gpu, write_host
from daily import MATRIX
from harness import STACK

GH200 = ("--gpu", "GH200", "--driver", "580")
HOSTS = ("--host", "hosts", "--no-check")


@pytest.fixture
def lab(project):
    arm.publish(project.mirror)
    project.matrix.write_text(MATRIX.replace("sass: [8.0]", "sass: [8.0, 9.0]"))
    for machine in ("x86_64", "aarch64"):
        files = {"fast.py": f"version = '{machine}'"}
        fake_python.publish_wheel(
            project.mirror, "fast", "1.0", files, tag=f"py3-none-manylinux2014_{machine}"
        )
    write_host(project.envforge, "a-intel", "H100", "580")
    write_host(project.envforge, "grace", "GH200", "580")
    without_gpu(project.envforge)
    project.edit("pip: [fast, \"six; platform_machine == 'aarch64'\"]\n")
    return project


def plan(envforge, body, *options, **more):
    return envforge.json("plan", envforge.manifest(body), *options, **more)["hosts"][0]


def platforms_of(lab):
    return [each["stack"]["platform"] for each in lab.json("info", "demo")["stacks"]]


def test_the_processor_follows_the_gpu_unless_it_is_given(envforge, wording):
    for options, platform in (
        (["--gpu", "NVIDIA GH200 480GB"], "linux-aarch64"),
        (["--gpu", "H100"], "linux-64"),
        (["--gpu", "H100", "--arch", "arm64"], "linux-aarch64"),
        (["--gpu", "GB10", "--arch", "x86_64"], "linux-64"),
        (["--host", write_host(envforge, "spark", "GB10", "580")], "linux-aarch64"),
        (["--host", envforge.write("h.yaml", "arch: aarch64\ngpus: [A100]\n")], "linux-aarch64"),
    ):
        assert plan(envforge, "framework: jax\n", *options)["stack"]["platform"] == platform
    wording.check(envforge("plan", "demo.yaml", "--arch", "ppc", status=2))


def test_only_builds_that_exist_for_arm_are_planned(envforge):
    assert "index" not in plan(envforge, "framework: pytorch 2.11\n", *GH200)["reasons"]["framework"]
    assert (
        "from PyTorch's index" in plan(envforge, "framework: pytorch 2.8\n", *GH200)["reasons"]["framework"]
    )
    for body, said, fix in (
        ("framework: pytorch 2.4", "run on the CPU only", "framework: pytorch 2.6"),
        ("framework: tensorflow", "have no GPU code", "framework: jax"),
        ("pip: [tensorflow==2.18.0]", "have no GPU code", "cuda: none"),
        ("framework: jax 0.4.27", "no wheel for Arm", "framework: jax 0.4.3"),
        ("cuda: 11.2", "no source has CUDA 11.2 for linux-aarch64", "cuda: "),
        ("pip: [faiss]", "faiss-cpu", ""),
    ):
        (finding,) = plan(envforge, body + "\n", *GH200, status=3)["findings"]
        assert said in finding["message"] and fix in finding["fix"], body
    assert plan(envforge, "framework: tensorflow\ncuda: none\n", *GH200)["stack"]["build"] == "cpu"
    assert plan(envforge, "pip: [onnxruntime-gpu]\n", *GH200)["stack"]["cuda"].startswith("13")
    assert "cu118" not in envforge("matrix", "pytorch", "--arch", "aarch64").out


def test_a_jetson_is_told_what_is_not_supported(envforge):
    for gpu in ("Jetson Orin Nano", "Orin (nvgpu)", "8.7"):
        assert (
            "JetPack" in plan(envforge, "framework: pytorch\n", "--gpu", gpu, status=3)["findings"][0]["fix"]
        )
    envforge.write("sysroot/proc/device-tree/model", "NVIDIA Jetson AGX Orin Developer Kit\0")
    assert "Jetson boards" in envforge("plan", "demo.yaml", status=3).out
    assert "this is a Jetson AGX Orin" in envforge("doctor", status=None).out
    assert plan(envforge, "framework: pytorch\ncuda: none\n")["stack"]


def test_one_lock_and_one_mirror_serve_both_kinds(lab):
    assert "2 stacks for 2 hosts" in lab("plan", "--host", "hosts").out
    lab("lock", "--host", "hosts/a-intel.yaml")
    fix = lab.json("create", "--locked", "--host", "hosts/grace.yaml", status=3)["error"]["fix"]
    lab(*re.search("`envforge (.*)`", fix)[1].split())
    usual, other = sorted(
        lab.lock.read_text().split("\n  - row")[1:], key=lambda entry: "linux-aarch64" in entry
    )
    assert (
        "linux-sbsa" in other and "x86_64" not in other and "linux-64" not in other and "aarch64" not in usual
    )
    assert ("name: six" in usual, "name: six" in other) == (False, True)

    lab("add", "words")
    assert lab.locked("words") == ["1.0", "1.0"]
    assert "micromamba is needed for linux-aarch64" in lab("mirror", "envforge.yaml", "site").err
    lab(
        "create",
        "--locked",
        *HOSTS,
        "--mirror",
        "site",
        env={"ENVFORGE_HOME": str(lab.envforge.folder / "other")},
    )
    lab("bundle", "envforge.yaml", "arm.tar", "--only", *GH200)
    assert b"manylinux2014_x86_64" not in (lab.envforge.folder / "arm.tar").read_bytes()


def test_the_manifest_may_ask_for_a_platform(lab, wording):
    lab.edit("platforms: [linux-aarch64]\n")
    for options in ([], ["--prune"]):
        assert {each["stack"]["platform"] for each in lab.json("lock", *options)["entries"]} == {
            "linux-64",
            "linux-aarch64",
        }
    lab("create", "--locked", "--no-check")
    assert platforms_of(lab) == ["linux-64"]
    lab.edit("platforms: [linux-arch64]\n")
    wording.check(lab("lock", status=2))


def test_one_name_serves_both_kinds(lab):
    assert "only its files were checked" in lab("create", "--host", "hosts", env={"LD_LIBRARY_PATH": ""}).out
    assert platforms_of(lab) == ["linux-64", "linux-aarch64"] and lab.installed("fast") == "x86_64"
    other = lab.envforge.path() / ".envforge/stacks/2"
    assert "aarch64" in next(other.glob("lib/*/site-packages/fast.py")).read_text()
    assert (other / "cuda/lib64/cuda_cudart-for-arm.txt").exists()
    activated = f"source {lab.envforge.path()}/activate; python -c 'import fast; print(fast.version)'"
    assert subprocess.check_output(["bash", "-ec", activated], text=True) == "x86_64\n"
    lab("verify", "demo")
    assert (
        "linux-aarch64.tar.gz" in lab("export", "demo", "--format", "docker", env={"ENVFORGE_STACK": "2"}).out
    )
    uname = lab.envforge.write("arm/uname", "#!/bin/sh\necho aarch64\n")
    uname.chmod(0o755)
    assert "run `envforge check demo` here once" in lab.python("-V", env={"PATH": str(uname.parent)}).stderr


def test_nothing_of_another_platform_is_run_or_passed_off_as_checked(lab, wording):
    said = lab("create", *GH200).out
    assert "only its files were checked" in said and "passed" not in said and lab.trainings() == 0
    wording.check(lab("run", "demo", "--", "true", status=3))
    wording.check(lab("check", "demo", status=3))
    assert "has no stack for linux-64" in lab.python("-V").stderr and lab.json("audit", "demo")["ok"]
    lab("regenerate", "demo", "--no-check")
    assert sorted(platforms_of(lab)) == ["linux-64", "linux-aarch64"] and lab.installed("fast") == "x86_64"


def test_what_must_be_built_on_arm_is_left_to_an_arm_machine(lab):
    lab.edit("pip: [homemade]\n")
    said = lab("create", *HOSTS, "--allow-build").err
    assert "cannot build the stack for grace, because homemade must be built from source" in said
    assert platforms_of(lab) == ["linux-64"]
    assert "on such a machine" in lab("create", *GH200, status=3).err and platforms_of(lab) == ["linux-64"]


def test_a_build_for_the_cpu_is_not_passed_off_as_a_gpu_stack(lab, wording):
    lab.matrix.write_text(
        lab.matrix.read_text().replace(
            'bare: ["quill=={version}"]', 'wheels: fixed\n    requires: ["quill=={version}"]'
        )
    )
    lab.manifest.write_text("name: demo\nframework: quill\n")
    wording.check(lab("lock", *GH200, status=3))


def test_a_site_may_add_rows_for_one_platform(envforge):
    row = "{name: tensorflow, releases: [2.21.0], package: tensorflow, bare: [tensorflow], python: '3.12', "
    row += "cuda: 13.0, cudnn: 9.14, sass: [9.0]}"
    envforge.env["ENVFORGE_MATRIX"] = str(
        envforge.write("arm.yaml", f"platform: linux-aarch64\nframeworks: [{row}]\n")
    )
    assert plan(envforge, "framework: tensorflow\n", *GH200)["stack"]["cuda"] == "13.0"
    assert plan(envforge, "framework: tensorflow 2.21\n", "--gpu", "H100")["stack"]["cuda"].startswith("12")


@pytest.mark.parametrize("page", [4096, 65536])
def test_the_audit_knows_arm_and_its_large_pages(envforge, page):
    name, data = fake_python.wheel(
        "kit", "1.0", {"kit/libkit.so": arm.for_arm(fakes.double("inert", "1.0"), page)}
    )
    (envforge.folder / name).write_bytes(data)
    assert ("64 KiB pages" in envforge("audit", name, *GH200).out) == (page == 4096)
    assert "a different processor, not for x86_64" in envforge("audit", name, status=4).out


def test_the_report_compares_each_platform_with_itself(envforge):
    envforge.with_gpu().create(STACK)
    result = envforge.json("check", "demo")
    environment = result["environment"]
    other = {**environment, "entry": "arm", "stack": {**environment["stack"], "platform": "linux-aarch64"}}
    for name, own in (("a", environment), ("b", environment), ("grace", other)):
        envforge.write(f"checks/{name}.json", json.dumps({**result, "host": name, "environment": own}))
    assert [each["drift"] for each in envforge.json("report", "checks")["hosts"]] == [[], [], []]


def test_a_gpu_with_no_memory_of_its_own_is_not_taken_to_be_full(envforge):
    envforge.with_gpu(FAKE_HOLDER="7", **arm.NO_MEMORY).create(STACK)
    assert envforge.json("check", "demo")["gpu"] == "passed"
    for command in (["doctor", "demo"], ["watch", "demo", "--interval", "60"]):
        findings = json.loads(
            envforge(*command, "--json", *(["--", "sleep", "0.3"] if "watch" in command else [])).out
        )["findings"]
        assert not [each for each in findings if "memory" in each["cause"]]
