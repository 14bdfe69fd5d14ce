"""plan, probe, matrix and init as commands. The rules themselves are in tests/unit."""

import pytest

from harness import BINARY, BUILD, SOURCE, causes

RUNBOOKS = sorted((SOURCE / "manifests").glob("*.yaml"))


def test_a_refusal_comes_before_any_download_with_a_way_out(envforge, server):
    host = ["--driver", "535.104.05", "--gpu", "RTX 3090"]
    (plan,) = envforge.json("plan", SOURCE / "manifests/tensorflow-2.2.yaml", *host, status=3)["hosts"]
    assert plan["stack"] is None and causes(plan) == {"ptx-jit"}
    assert plan["suggestions"][0]["manifest"] == {
        "framework": "tensorflow 2.4.4",
        "cuda": "11.0",
        "cudnn": "8.0.5",
    }
    assert (
        "tensorflow 2.4.4"
        in envforge.create("framework: tensorflow 2.2\n", *host, mirror=server.url, status=3).err
    )
    assert not server.requests and not envforge.leftovers()


def test_a_lab_gets_a_table(envforge):
    hosts = [
        f"--host={SOURCE}/manifests/hosts/{name}.yaml" for name in ("gtx-1080-ti", "rtx-3090", "rtx-5090")
    ]
    assert "2 stacks for 3 hosts" in envforge("plan", SOURCE / "manifests/lab.yaml", *hosts).out
    assert "is up to date" in envforge("lock", SOURCE / "manifests/lab.yaml", "--offline", *hosts).out


@pytest.mark.parametrize("runbook", RUNBOOKS, ids=lambda path: path.stem)
def test_each_runbook_has_a_current_lock(envforge, runbook):
    assert envforge.json("lock", runbook, "--offline")["changed"] is False
    assert "://" not in runbook.with_suffix(".lock").read_text()


def test_what_probe_prints_plans_as_the_machine_does(envforge):
    envforge.with_gpu("NVIDIA GeForce GTX 1080 Ti:61,Unheard-of {x}:86", "535.104.05")
    envforge.manifest("framework: pytorch\n")
    host = envforge.write("node.yaml", envforge("probe").out)
    assert 'driver: "535.104.05"' in host.read_text()
    assert envforge.json("plan", "demo.yaml", "--host", host) == envforge.json("plan", "demo.yaml")


def test_the_binary_embeds_the_current_files():
    binary = BINARY.read_bytes()
    folders = ("templates", "kernels")
    files = [path for folder in folders for path in (SOURCE / folder).rglob("*.*") if path.suffix != ".pyc"]
    files += [*BUILD.glob("helpers/*"), *BUILD.glob("tables/*")]
    assert [path.name for path in files if path.read_bytes() not in binary] == []


def test_no_gpu_is_a_normal_case(envforge):
    assert "gpus: []" in envforge("probe").out
    assert "no NVIDIA GPU was found" in envforge("plan", envforge.manifest("framework: jax\n")).out


@pytest.mark.parametrize(
    "banner",
    [
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  410.48  Thu Sep  6",
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  410.48  Release Build",
    ],
)
def test_without_nvml_the_kernel_module_tells(envforge, banner):
    envforge.write("sysroot/proc/driver/nvidia/version", banner + "\nGCC version: 12.2.0\n")
    envforge.write(
        "sysroot/proc/driver/nvidia/gpus/0000:01:00.0/information",
        "Model: \t\t GeForce GTX 1080 Ti\nIRQ: 1\n",
    )
    host = envforge.json("probe")
    assert (host["driver"], host["gpus"][0]["capability"]) == ("410.48", "6.1")


def test_a_driver_that_crashes_its_caller_is_survived(envforge):
    assert causes(envforge.with_gpu(FAKE_FAULT="nvmlInit_v2:abort").json("probe")) == {"driver-broken"}


def test_init_writes_a_manifest_that_fits_and_overwrites_nothing(envforge):
    envforge.with_gpu("GTX 1080 Ti:61")("init")
    assert envforge.json("plan")["hosts"][0]["stack"]["build"] == "cu126"
    text = (envforge.folder / "envforge.yaml").read_text()
    envforge("init", "--framework", "jax", status=2)
    assert (envforge.folder / "envforge.yaml").read_text() == text


def test_matrix_filters_by_version_and_host(envforge):
    assert [
        row["pytorch"] for row in envforge.json("matrix", "torch", ">=2.14", "--gpu", "1080 Ti")["pytorch"]
    ] == ["2.14.0", "2.14.1"]
    assert envforge.json("matrix", "cuda", "--gpu", "sm_61")["cuda"][-1]["cuda"] == "12.9.2"
    assert [row["gpu"] for row in envforge.json("matrix", "gpus", "rtx3090")["gpus"]] == [
        "GeForce RTX 3090",
        "GeForce RTX 3090 Ti",
    ]


def test_a_site_adds_rows_in_its_own_file(envforge):
    envforge.manifest("cuda: 13.9\n")
    envforge("plan", "demo.yaml", "--gpu", "Zeta 1", status=2)
    envforge.write(
        "home/matrix.yaml",
        "gpus: [{capability: 12.0, models: [Zeta 1]}]\n"
        "cuda: [{version: 13.9, releases: {13.9.0: 700}, sass: [12.0], from: [nvidia]}]\n",
    )
    assert envforge.json("plan", "demo.yaml", "--gpu", "Zeta 1")["hosts"][0]["findings"] == []
    assert causes(
        envforge.json("plan", "demo.yaml", "--gpu", "Zeta 1", "--driver", "690", status=3)["hosts"][0]
    ) == {"driver-too-old"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["paln"], "did you mean `plan`"),
        (["plan", "--fast"], "plan --help"),
        (["plan", "demo.yaml", "--gpu", "RTX 3099"], "RTX 3090"),
        (["plan", "demo.yaml", "--driver", "12.4"], "Driver Version"),
        (["plan", "demo.yaml", "--host", "absent.yaml"], "absent.yaml"),
        (["plan", "/dev/zero"], "over 1 MiB"),
        (["create", "demo.yaml", "--mirror", "ftp://x"], "neither a folder"),
        (["check"], "there is no envforge.yaml"),
    ],
)
def test_bad_usage_is_exit_2_with_a_next_step(envforge, arguments, words):
    envforge.manifest()
    said = envforge(*arguments, status=2).err
    assert words in said and "fix:" in said
    assert envforge.json(*arguments, status=2)["ok"] is False


def test_init_takes_no_version_for_the_manifests_name(envforge):
    assert '"tensorflow 2.16"' in envforge("init", "--framework", "tensorflow", "2.16", status=2).err
    assert not (envforge.folder / "2.16").exists()


def test_wsl2_is_offered_only_where_the_stack_fits_there(envforge):
    host = ("--gpu", "RTX 3090", "--driver", "560", "--os", "windows")
    for release, is_offered in (("2.2", False), ("2.16", True)):
        refusal = envforge("plan", envforge.manifest(f"framework: tensorflow {release}\n"), *host, status=3)
        assert ("WSL2" in refusal.said) == is_offered


def test_a_gpu_package_beside_cuda_none_gets_a_fix_that_works(envforge):
    said = envforge("plan", envforge.manifest("cuda: none\npip: [cupy]\n"), status=3).out
    assert "fix: take `cuda: none` out" in said
    envforge("plan", envforge.manifest("pip: [cupy]\n"))


def test_the_last_release_for_a_platform_is_not_called_the_newest(envforge):
    manifest = envforge.manifest("framework: tensorflow\n")
    plan = envforge.json("plan", manifest, "--os", "windows", "--gpu", "RTX 3050", "--driver", "580")
    assert plan["hosts"][0]["reasons"]["framework"] == "the newest release with a GPU build for win-64"
