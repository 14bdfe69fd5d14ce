"""doctor --log together with an environment's files."""

import subprocess
import sys

import pytest

from fake_gpu import install, library
from harness import errors

LOST = "cannot open shared object file: No such file or directory"
JITLINK = "nvidia/nvjitlink/lib/libnvJitLink.so.12"


@pytest.fixture
def venv(envforge):
    """Its path has a space, and its Python would leave a trace if anything ran it."""
    folder = envforge.folder / "my venv"
    install(folder, "pip", "25.0", {"pip/__init__.py": "main"})
    install(
        folder,
        "nvidia-cuda-runtime-cu12",
        "12.4.127",
        {"nvidia/cuda_runtime/lib/libcudart.so.12": library("libcudart.so.12")},
    )
    core = library(
        "libtorch_cuda.so", ("libcudart.so.12",), (70, 80, 90) * 9, None, "void _ZN3c103newEv() {}"
    )
    needs = [
        "nvidia-cudnn-cu12==9.1.0.70; platform_system == 'Linux'",
        "nvidia-nvjitlink-cu12>=12.4",
        "optree; extra == 'tree'",
    ]
    install(
        folder, "torch", "2.6.0", {"torch/__init__.py": "import", "torch/lib/libtorch_cuda.so": core}, needs
    )
    envforge.write("my venv/bin/python", f"#!/bin/sh\ntouch '{envforge.folder}/ran'\n").chmod(0o755)
    return folder


def add_cudnn(venv):
    files = {f"nvidia/cudnn/lib/{name}": library(name) for name in ("libcudnn.so.9", "libcudnn_ops.so.9")}
    install(venv, "nvidia-cudnn-cu12", "9.1.0.70", files)


def explain(envforge, venv, error, *options, file="torch/__init__.py", **more):
    frame = f'  File "{venv}/lib/python3.12/site-packages/{file}", line 1, in <module>\n    load()\n'
    log = envforge.write("log", f"Traceback (most recent call last):\n{frame}{error}\n")
    report = envforge.json("doctor", "--log", log, *options, status=None, **more)
    assert not (envforge.folder / "ran").exists()
    return report


def pip(venv, arguments):
    return f"run `'{venv}/bin/python' -m pip {arguments}`"


def test_a_missing_library_gets_the_exact_requirement_of_the_package_that_needs_it(envforge, venv):
    install(venv, "any-release", "1.0", {"any_release.py": "import"}, ["nvidia-cudnn-cu12"])
    report = explain(envforge, venv, f"ImportError: libcudnn.so.9: {LOST}")
    (finding,) = report["findings"]
    assert "torch 2.6.0 needs nvidia-cudnn-cu12==9.1.0.70, and that is not installed" in finding["message"]
    assert finding["fix"] == pip(venv, "install 'nvidia-cudnn-cu12==9.1.0.70'")
    assert report["environment"] == str(venv)


def test_the_command_is_for_the_tool_that_made_the_environment(envforge, venv):
    (venv / "lib/python3.12/site-packages/pip-25.0.dist-info").rename(venv / "gone")
    (venv / "pyvenv.cfg").write_text("home = /nowhere/bin\nuv = 0.9.0\n")
    fix = explain(envforge, venv, "ModuleNotFoundError: No module named 'cv2'")["findings"][0]["fix"]
    assert f"`VIRTUAL_ENV='{venv}' uv pip install opencv-python`" in fix
    (venv / "conda-meta").mkdir()
    fix = explain(envforge, venv, f"ImportError: libcurand.so.10: {LOST}")["findings"][0]["fix"]
    assert fix == f"run `conda install libcurand --prefix '{venv}'`"


def test_an_environment_of_envforge_gets_its_own_commands(envforge):
    envforge.create()
    log = envforge.write("log", "ModuleNotFoundError: No module named 'sklearn'\n")
    fix = errors(envforge.json("doctor", "demo", "--log", log, status=4))[0]["fix"]
    assert f"`envforge add scikit-learn --manifest {envforge.folder}/demo.yaml --name demo`" in fix


def test_another_version_of_the_library_is_named_with_who_needs_which(envforge, venv):
    add_cudnn(venv)
    install(
        venv,
        "speech",
        "4.4.0",
        {"speech.libs/libcudnn-463fd6d5.so.8.9.7": library("libcudnn-463fd6d5.so.8.9.7")},
    )
    (finding,) = errors(explain(envforge, venv, "Could not load library libcudnn_ops_infer.so.8."))
    assert (
        "speech needs libcudnn_ops_infer.so.8, and the environment has libcudnn.so.9 from"
        in finding["message"]
    )
    assert "-m pip install --upgrade speech`" in finding["fix"]


def test_a_library_that_is_there_is_put_on_the_path(envforge, venv):
    add_cudnn(venv)
    (finding,) = errors(explain(envforge, venv, "Unable to load any of {libcudnn_ops.so.9}"))
    assert f"export LD_LIBRARY_PATH='{venv}/lib/python3.12/site-packages/nvidia/cudnn/lib'" in finding["fix"]


def test_a_missing_symbol_is_traced_to_an_old_package_or_to_the_library_path(envforge, venv):
    error = "ImportError: libcusparse.so.12: undefined symbol: __nvJitLinkNew, version libnvJitLink.so.12"
    old = library("libnvJitLink.so.12")
    site = install(venv, "nvidia-nvjitlink-cu12", "12.1.0", {JITLINK: old})
    (finding,) = errors(explain(envforge, venv, error))
    assert "libnvJitLink.so.12 of nvidia-nvjitlink-cu12 12.1.0 lacks the symbol" in finding["message"]
    assert finding["fix"] == pip(venv, "install 'nvidia-nvjitlink-cu12>=12.4'")

    (site / JITLINK).write_bytes(library("libnvJitLink.so.12", code="void __nvJitLinkNew() {}"))
    envforge.write("module/libnvJitLink.so.12", "").write_bytes(old)
    (finding,) = errors(
        explain(envforge, venv, error, env={"LD_LIBRARY_PATH": str(envforge.folder / "module")})
    )
    assert f"LD_LIBRARY_PATH puts the one in {envforge.folder}/module ahead" in finding["message"]


def test_an_extension_is_found_by_its_path_and_is_built_again(envforge, venv):
    code = "void _ZN3c103oldEv(); void run() { _ZN3c103oldEv(); }"
    site = install(venv, "fast-ops", "1.0", {"ops/_C.so": library("", ("libtorch_cuda.so",), code=code)})
    (finding,) = errors(
        explain(envforge, venv, f"ImportError: {site}/ops/_C.so: undefined symbol: _ZN3c103oldEv")
    )
    assert "fast-ops 1.0 was not built for torch 2.6.0" in finding["message"]
    assert "--no-build-isolation --no-binary fast-ops fast-ops`" in finding["fix"]


def test_a_companion_moves_to_the_installed_framework(envforge, venv):
    install(venv, "torchvision", "0.20.1", {"torchvision/__init__.py": "import"}, ["torch==2.5.1"])
    (finding,) = errors(explain(envforge, venv, "RuntimeError: operator torchvision::nms does not exist"))
    assert finding["fix"] == pip(venv, "install 'torchvision==0.21.0'")


def test_an_unknown_error_gets_the_misfits_of_the_package_that_raised_it(envforge, venv):
    add_cudnn(venv)
    install(venv, "nvidia-nvjitlink-cu12", "12.4.127", {JITLINK: library("libnvJitLink.so.12")})
    install(venv, "torchvision", "0.20.1", {"torchvision/__init__.py": "import"}, ["torch==2.5.1"])
    install(venv, "bystander", "1.0", {"bystander.py": "import"}, ["six"])
    report = explain(envforge, venv, "RuntimeError: dets must be a CUDA tensor")
    assert [each["fix"] for each in report["findings"]] == [pip(venv, "install 'torchvision==0.21.0'")]
    assert report["ok"] and len(report["unrecognised"]) == 1


def test_a_misfit_that_only_the_tables_know(envforge, venv):
    install(venv, "numpy", "2.1.0", {"numpy/__init__.py": "import"})
    install(venv, "pandas", "1.5.3", {"pandas/__init__.py": "import"}, ["numpy>=1.21"])
    (finding,) = errors(
        explain(envforge, venv, "ValueError: numpy.dtype size changed", file="pandas/__init__.py")
    )
    assert "pandas 1.5.3 needs numpy<2, and 2.1.0 is installed" in finding["message"]
    assert finding["fix"] == pip(venv, "install 'numpy<2'")


def test_a_cause_that_the_files_rule_out_is_dropped(envforge, venv):
    add_cudnn(venv)

    def causes(gpu, error="UnknownError: Failed to get convolution algorithm."):
        return [
            each["cause"]
            for each in explain(envforge, venv, error, "--gpu", gpu, "--driver", "580")["findings"]
        ]

    assert causes("A100") == ["out-of-memory", "wrong-library"]
    assert causes("RTX 5090")[0] == "gpu-unsupported"
    assert causes("A100", "RuntimeError: CUDA error: no kernel image is available") == ["toolchain"]
    assert causes("V100", "RuntimeError: FlashAttention only supports Ampere GPUs") == ["gpu-unsupported"]


def test_a_log_from_another_machine_gets_no_evidence_from_this_one(envforge, venv):
    report = explain(envforge, venv, f"ImportError: libcudnn.so.9: {LOST}", file="absent/__init__.py")
    assert report["environment"] is None and "evidence" not in report["findings"][0]["message"]


def test_the_report_has_the_audit_and_no_name(envforge, venv):
    explain(
        envforge,
        venv,
        f"ImportError: /home/maria/libcudnn.so.9: {LOST} token=hf_abcdefghijklmnop",
        "--report",
    )
    page = (envforge.folder / "envforge-report.md").read_text()
    assert [line for line in page.splitlines() if line.startswith("## ")][:3] == [
        "## Findings",
        "## Stack",
        "## Audit",
    ]
    assert "7.0 8.0 9.0" in page and "maria" not in page and "hf_abc" not in page


def test_a_folder_names_the_environment_and_its_other_faults_follow_as_warnings(envforge):
    folder = envforge.folder / "plain"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    install(folder, "viewer", "1.0", {"viewer/libview.so": b"cut short"})
    log = envforge.write("log", "RuntimeError: CUDA out of memory.\n")
    for given in ("plain", folder):
        report = envforge.json("doctor", given, "--log", log, status=4)
        assert report["environment"] == str(folder) and report["findings"][0]["cause"] == "out-of-memory"
        (further,) = [each for each in report["findings"] if "libview.so" in each["message"]]
        assert further["severity"] == "warning" and "pip --python" in further["fix"]


def test_the_only_cause_stays_with_the_objection(envforge, venv):
    error = "LLVM ERROR: PTX version 7.0 does not support target 'sm_80'"
    (finding,) = errors(explain(envforge, venv, error, "--gpu", "A100", "--driver", "580"))
    assert "\nbut: every installed package has machine code for this GPU" in finding["message"]


def test_this_machine_counts_for_a_log_whose_paths_lead_here_unless_it_names_another_gpu(envforge, venv):
    envforge.with_gpu(FAKE_FREE="1000", FAKE_HOLDER="7").write("sysroot/proc/7/comm", "game\n")
    error = "RuntimeError: cuDNN error: CUDNN_STATUS_NOT_INITIALIZED"
    assert "game (pid 7" in str(explain(envforge, venv, error))
    assert "game" not in str(explain(envforge, venv, error + "\nGPU: Tesla T4"))
