"""Plans for the releases and the GPUs that are known not to go together."""

import pytest


def plan(envforge, body, driver, *gpus, status=0):
    described = [word for gpu in gpus for word in ("--gpu", gpu)]
    report = envforge.json("plan", envforge.manifest(body), "--driver", driver, *described, status=status)
    (host,) = report["hosts"]
    return host["stack"], {(each["severity"], each["cause"]): each["message"] for each in host["findings"]}


@pytest.mark.parametrize(
    ("release", "driver", "needed"),
    [
        ("2.17", "535.104.05", "545"),
        ("2.18", "535.104.05", "545"),
        ("2.19", "550", "555"),
        ("2.22", "550", "555"),
    ],
)
def test_tensorflow_on_hopper_needs_a_driver_that_reads_its_ptx(envforge, release, driver, needed):
    body = f"framework: tensorflow {release}\n"
    assert (
        f"PTX needs driver {needed}"
        in plan(envforge, body, driver, "H100", status=3)[1]["error", "driver-too-old"]
    )
    assert "only PTX" in plan(envforge, body, needed, "H100")[1]["warning", "ptx-jit"]
    assert "it has machine code for the GPU" in plan(envforge, body, "535", "A100")[1]["info", "harmless"]


@pytest.mark.parametrize(("driver", "release"), [("535", "2.16"), ("550", "2.18"), ("580", "2.22")])
def test_hopper_gets_the_newest_tensorflow_that_its_driver_can_run(envforge, driver, release):
    stack, findings = plan(envforge, "framework: tensorflow\n", driver, "H100")
    assert stack["framework_version"].startswith(release) and "it has machine code" not in str(findings)


def test_ptx_that_every_driver_reads_is_no_warning(envforge):
    findings = plan(envforge, "framework: tensorflow 2.12\n", "470", "RTX 3090")[1]
    assert {severity for severity, _ in findings} == {"info"}


def test_tensorflow_on_rtx_50(envforge):
    for release in ("2.18", "2.20"):
        body = f"framework: tensorflow {release}\n"
        assert (
            "INVALID_PTX" in plan(envforge, body, "580", "RTX 5090", status=3)[1]["error", "gpu-unsupported"]
        )
        assert ("warning", "gpu-unsupported") in plan(envforge, body + "jit: allow\n", "580", "RTX 5090")[1]
    assert (
        "may fail"
        in plan(envforge, "framework: tensorflow\n", "580", "RTX 5090")[1]["warning", "gpu-unsupported"]
    )


def test_jax_on_several_gpus_avoids_an_old_cudnn_beside_a_new_cublas(envforge):
    body = "framework: jax\ncudnn: 9.8\n"
    assert plan(envforge, body, "575", "H100")[0]["cuda"].startswith("12.9")
    assert plan(envforge, body, "575", "H100", "H100")[0]["cuda"].startswith("12.8")
    findings = plan(envforge, body + "cuda: 12.9\n", "575", "H100", "H100", status=3)[1]
    assert "multiplies matrices wrongly" in findings["error", "version-conflict"]


def test_ada_gets_a_cufft_that_works_or_a_warning(envforge):
    assert plan(envforge, "framework: pytorch 2.0\n", "550", "RTX 4090")[0]["build"] == "cu118"
    assert plan(envforge, "framework: pytorch 2.0\n", "550", "RTX 3090")[0]["build"] == "cu117"
    for body in ("framework: pytorch 1.13\n", "framework: pytorch 2.0\ncuda: 11.7\n"):
        stack, findings = plan(envforge, body, "550", "L4")
        assert stack["build"] == "cu117" and "CUFFT_INTERNAL_ERROR" in findings["warning", "gpu-unsupported"]
